"""The prompts are the text files beside this one. These functions write the parts that fill them."""

import functools
import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from mediation.conversation import Talk, Turn
from mediation.scenarios.schema import Agenda, Brief

RECENT_TURNS = 30


@functools.cache
def bundled_prompts(*, few_calls: bool = False) -> Mapping[str, str]:
    """Those for `few_calls` each do the work of several. Whatever freezes prompts so freezes that choice."""
    paths = sorted(Path(__file__).parent.glob("**/*.txt" if few_calls else "*.txt"))
    return MappingProxyType({path.stem: path.read_text(encoding="utf-8").strip() for path in paths})


def has_few_calls(prompts: Mapping[str, str]) -> bool:
    return "party_urges" in prompts


def digest(prompts: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(dict(prompts), sort_keys=True).encode()).hexdigest()[:12]


def quoted(value: object) -> str:
    """On one line and in quotes, so that what a speaker says cannot pass for another turn."""
    return json.dumps(value, ensure_ascii=False)


def agenda_text(agenda: Agenda) -> str:
    lines = [agenda.title, agenda.background, "", "Parties (id: name):"]
    lines += [f"- {party.id}: {party.name}. {party.role}" for party in agenda.parties]
    lines += ["", "Topics (id: name), each with its options (id: meaning):"]
    for topic in agenda.topics:
        lines.append(f"- {topic.id}: {topic.name}. {topic.description}")
        lines += [f"    {option}: {meaning}" for option, meaning in topic.options.items()]
    return "\n".join(lines)


def brief_text(party: Brief) -> str:
    lines = [party.brief, "", "Points for each option:"]
    lines += [
        f"- {topic}: " + ", ".join(f"{option} {value:g}" for option, value in points.items())
        for topic, points in party.points.items()
    ]
    return "\n".join([*lines, f"Points if there is no agreement: {party.walk_away:g}"])


def turns_text(turns: Iterable[Turn]) -> str:
    return "\n".join(_turn_line(turn) for turn in turns) or "Nobody has spoken yet."


def talk_values(talk: Talk) -> dict[str, object]:
    """What the prompts of parties and mediators have in common. Positions cover what has scrolled away."""
    table = talk.on_the_table
    return {
        "agenda": agenda_text(talk.agenda),
        "conversation": turns_text(talk.turns[-RECENT_TURNS:]),
        "positions": quoted(talk.positions),
        "table": f"{quoted(table.package)}, with the votes {quoted(table.votes)}" if table else "none",
        "remaining": _remaining(talk),
    }


def _remaining(talk: Talk) -> str:
    if (clock := talk.clock) is None:
        return f"Turns left before the final vote, which must be unanimous: {talk.turns_left}"
    silence = f" Nobody has spoken for {clock.silence:.0f} seconds." if clock.silence else ""
    return (
        f"This is a live chat with {clock.total - clock.elapsed:.0f} seconds left. "
        f"There is a deal only if every party accepts the package on the table by then.{silence}"
    )


def _turn_line(turn: Turn) -> str:
    line = f"{turn.number}. {turn.speaker}: {quoted(turn.text)}"
    if turn.package:
        verb = {None: "tables", True: "accepts", False: "refuses"}[turn.vote]
        line += f" [{verb} {quoted(turn.package)}]"
    return line
