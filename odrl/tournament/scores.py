"""From encounters to each agent's scores. Every mean is taken within a scenario first."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from odrl.tournament.corpora import STANDARD
from odrl.tournament.metrics import METRICS
from odrl.tournament.results import Row

UNIT = ["corpus", "scenario"]


def seats_of(rows: Iterable[Row]) -> Any:
    """A table with two lines for each encounter, one from each side."""
    games = pd.DataFrame(map(vars, sorted(rows, key=lambda row: row.key)))
    sides = []
    for role, other in (("provider", "consumer"), ("consumer", "provider")):
        own, theirs = (games[f"{side}_utility"].astype(float) for side in (role, other))
        agreed, lawful = games["status"] == "agreed", games[f"{role}_lawful"].astype(float)
        columns = {
            "role": role,
            "agent": games[role],
            "rival": games[other],
            "expected_utility": (own * lawful).where(agreed, games[f"{role}_reserved_value"]),
            "lawful": lawful,
            "agree": agreed.astype(float),
            "compliance": lawful.where(agreed),
            "lawful_both": lawful * games[f"{other}_lawful"],
            "utility": own,
            "nash": (own * theirs).fillna(0),
            "fairness": 1 - (own - theirs).abs(),
        }
        sides.append(games.assign(**columns))
    return pd.concat(sides, ignore_index=True)


def by_scenario(seats: Any, *groups: str) -> Any:
    return seats.groupby([*groups, *UNIT])[list(METRICS)].mean().fillna({"compliance": 1})


def summary(seats: Any) -> dict[str, dict[str, dict[str, float | None]]]:
    """{corpus: {agent: {metric: value}}}. A mean over no contracts is None."""
    found: dict[str, dict[str, dict[str, float | None]]] = {}
    for (corpus, agent), means in by_scenario(seats, "agent").groupby(["corpus", "agent"]).mean().iterrows():
        values = {name: None if pd.isna(value) else float(value) for name, value in means.items()}
        found.setdefault(corpus, {})[agent] = values
    return found


def contenders(seats: Any) -> list[str]:
    """The agents that played themselves too, best first. The others were only there as their rivals."""
    names = seats.loc[seats["agent"] == seats["rival"], "agent"]
    own = seats[seats["agent"].isin(names)] if len(names) else seats
    scores = by_scenario(own, "agent").groupby("agent")["expected_utility"].mean()
    return list(scores.sort_values(ascending=False, kind="stable").index)


def common_rivals(seats: Any, agents: list[str]) -> list[str]:
    """The rivals that each of these agents met. Against them, all faced the same task."""
    met = seats[seats["agent"].isin(agents)].groupby("rival")["agent"].nunique()
    return list(met.index[met == len(agents)])


def feasible_or_all(seats: Any) -> Any:
    return seats[seats["feasible"]] if seats["feasible"].any() else seats


def corpora_of(seats: Any) -> list[str]:
    """The standard ones first, in their usual order."""
    present = set(seats["corpus"])
    return [name for name in STANDARD if name in present] + sorted(present - STANDARD.keys())
