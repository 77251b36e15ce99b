"""What the readers of real conversations share."""

import re
import unicodedata
from typing import Any

from mediation.conversation import MAX_TURNS
from mediation.errors import InputError
from mediation.runs.record import Run
from mediation.scenarios.schema import Agenda, Scenario
from parley.documents import parse


def id_for(name: str) -> str:
    """The same id for a name, whatever its letter case and spacing."""
    return re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")[:60]


def transcript_run(scenario: Scenario | Agenda, turns: list[dict[str, Any]], source: str) -> Run:
    if not 1 <= len(turns) <= MAX_TURNS:
        raise InputError(f"{source} has {len(turns):,} turns. A conversation has from 1 to {MAX_TURNS:,}.")
    document = {
        "status": "complete",
        "configuration": {"source": "transcript", "scenario": scenario.slug, "max_turns": len(turns)},
        "scenario": scenario,
        "conversation": [{**turn, "number": number} for number, turn in enumerate(turns, 1)],
    }
    return parse(Run, document, source)
