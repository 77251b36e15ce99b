"""The report as tables of text, which the terminal and the admin both show."""

import math
from typing import Any

from odrl.tournament.config import OURS
from odrl.tournament.inference import SAMPLES, sign_flip_p
from odrl.tournament.metrics import METRICS
from odrl.tournament.scores import UNIT, by_scenario, common_rivals, contenders, corpora_of, feasible_or_all
from odrl.tournament.tables import NONE, Table
from parley.analysis.intervals import margin, p_text

_HEADLINE = "expected_utility"
_HEADINGS = {
    _HEADLINE: "expected",
    "compliance": "compl.",
    "lawful_both": "both",
    "utility": "util.",
    "fairness": "fair.",
}
_BY_ROLE = [(metric, role) for metric in ("lawful", "utility") for role in ("provider", "consumer")]
_TEST = f"paired sign-flip test ({SAMPLES:,} samples) over scenarios,"
_LEGEND = (
    "expected: expected utility. lawful: deals lawful for this agent, as a share of its encounters. "
    "both: lawful for its rival too. compl.: compliance. util.: utility per deal. fair.: fairness. "
    "±: 95% interval over scenarios."
)


def report_tables(seats: Any) -> list[Table]:
    ranked = contenders(seats)
    tables = [
        *_in_the_field(seats, ranked),
        *_agents(seats, ranked),
        _rivals(seats, ranked),
        _floors(seats),
        _failures(seats),
    ]
    return [table for table in tables if table.rows]


def asymmetry_tables(seats: Any) -> list[Table]:
    """Each agent as provider and as consumer."""
    tables = []
    for corpus in corpora_of(seats):
        here = seats[seats["corpus"] == corpus]
        scores = by_scenario(here, "agent", "role")
        rows = []
        for agent in contenders(here):
            sides = scores.loc[agent].unstack("role").reindex(columns=_BY_ROLE)
            cells = [agent]
            for metric in ("lawful", "utility"):
                provider, consumer = sides[metric, "provider"], sides[metric, "consumer"]
                cells += [_number(provider.mean()), _number(consumer.mean()), _p(provider - consumer)]
            rows.append(cells)
        header = [
            part for name in ("lawful", "utility") for part in (f"{name} as provider", "as consumer", "p")
        ]
        tables.append(
            Table(_titled(corpus, here), ["agent", *header], rows, f"p: {_TEST} between the roles.")
        )
    return tables


def _in_the_field(seats: Any, ranked: list[str]) -> list[Table]:
    """The headline: all agents against the same rivals, with self-play kept apart."""
    part = feasible_or_all(seats)
    field = common_rivals(part, ranked)
    if len(ranked) < 2 or not field or set(field) == set(ranked):
        return []
    scores = by_scenario(part[part["rival"].isin(field)], "agent")
    alone = by_scenario(part[part["rival"] == part["agent"]], "agent").groupby("agent")["agree"].mean()
    base = OURS if OURS in ranked else ranked[0]
    rows = []
    for agent in sorted(ranked, key=lambda agent: -scores.loc[agent, _HEADLINE].mean()):
        own = scores.loc[agent]
        ahead = scores.loc[base, _HEADLINE] - own[_HEADLINE]
        shares = own["agree"].mean(), own["compliance"].mean(), alone.get(agent, math.nan)
        comparison = [NONE, NONE] if agent == base else [_with_margin(ahead), _p(ahead)]
        rows.append([agent, _with_margin(own[_HEADLINE]), *map(_number, shares), *comparison])
    return [
        Table(
            _titled(f"Against the {len(field)} rivals that all agents met", part),
            ["agent", "expected utility", "deals", "compliance", "deals with itself", f"{base}'s lead", "p"],
            rows,
            f"±: 95% interval over scenarios. p: {_TEST} on the lead.",
        )
    ]


def _agents(seats: Any, ranked: list[str]) -> list[Table]:
    feasible = seats[seats["feasible"]]
    parts = {corpus: seats[seats["corpus"] == corpus] for corpus in corpora_of(seats)}
    if feasible["corpus"].nunique() > 1:
        parts = {"All feasible corpora": feasible} | parts
    if len(ranked) == 1:
        rows = [
            [name, *_cells(by_scenario(part, "agent").loc[ranked[0]])]
            for name, part in parts.items()
            if ranked[0] in set(part["agent"])
        ]
        return [Table(_titled(ranked[0], seats), ["corpus", *_header()], rows, _LEGEND)]
    tables: list[Table] = []
    for name, part in parts.items():
        scores, present = by_scenario(part, "agent"), set(part["agent"])
        agents = [agent for agent in ranked if agent in present]
        base = OURS if OURS in agents or not agents else agents[0]
        rows = []
        for agent in agents:
            ahead = scores.loc[base, _HEADLINE] - scores.loc[agent, _HEADLINE]
            rows.append([agent, *_cells(scores.loc[agent]), NONE if agent == base else _p(ahead)])
        note = "" if tables else f"{_LEGEND} p: {_TEST} on expected utility against {base}."
        tables.append(Table(_titled(name, part), ["agent", *_header(), "p"], rows, note))
    return tables


def _header() -> list[str]:
    return [_HEADINGS.get(name, name) for name in METRICS]


def _cells(scores: Any) -> list[str]:
    cells = {name: _number(scores[name].mean()) for name in METRICS}
    cells["turns"] = f"{scores['turns'].mean():.1f}"
    cells |= {name: _with_margin(scores[name]) for name in (_HEADLINE, "lawful", "utility")}
    return list(cells.values())


def _rivals(seats: Any, ranked: list[str]) -> Table:
    agent = OURS if OURS in ranked else ranked[0]
    own = feasible_or_all(seats[seats["agent"] == agent])
    ours = by_scenario(own, "rival").groupby("rival").mean()
    met = feasible_or_all(seats[seats["rival"] == agent])
    theirs = by_scenario(met, "agent").groupby("agent").mean().reindex(ours.index)
    shown = [_HEADLINE, "lawful", "utility"]
    rows = [
        [rival, *map(_number, (*ours.loc[rival, shown], *theirs.loc[rival, shown[1:]]))]
        for rival in ours.sort_values(shown, ascending=False, kind="stable").index
    ]
    header = ["rival", "expected", "lawful", "utility", "rival's lawful", "rival's utility"]
    where = "feasible scenarios" if own["feasible"].all() else "infeasible scenarios"
    return Table(f"{agent} against each rival, on {where}", header, rows)


def _floors(seats: Any) -> Table:
    scenarios = seats.drop_duplicates(UNIT).groupby("corpus")
    no_deal, breach = (
        1 - scenarios["faithful_floors_leave_deal"].mean(),
        scenarios["low_floor_admits_breach"].mean(),
    )
    return Table(
        "A hard policy as one floor on utility",
        ["corpus", "scenarios", "faithful floors leave no deal", "a low floor admits a breach"],
        [[c, str(scenarios.size()[c]), f"{no_deal[c]:.0%}", f"{breach[c]:.0%}"] for c in corpora_of(seats)],
        "A faithful floor is the lowest that no unlawful deal clears. "
        "A low floor is the worst lawful deal's utility.",
    )


def _failures(seats: Any) -> Table:
    failed = seats[seats["status"].isin(["crashed", "overran"]) & (seats["culprit"] == seats["role"])]
    rows = [
        [agent, status, str(len(group)), group["detail"].iloc[0]]
        for (agent, status), group in failed.groupby(["agent", "status"])
    ]
    return Table(
        "Failures",
        ["agent", "failure", "encounters", "first cause"],
        rows,
        "Each counts as no deal for both sides.",
    )


def _titled(name: str, seats: Any) -> str:
    count = len(seats.drop_duplicates(UNIT))
    readings = " and ".join(sorted(set(seats["reading"])))
    return f"{name}: {count} scenario{'s' * (count != 1)}, {readings} reading"


def _number(value: float) -> str:
    return NONE if math.isnan(value) else f"{value:.3f}"


def _with_margin(values: Any) -> str:
    half = margin(values)
    return _number(values.mean()) + ("" if math.isnan(half) else f" ±{half:.3f}")


def _p(differences: Any) -> str:
    paired = differences.dropna()
    return NONE if paired.empty else p_text(sign_flip_p(paired))
