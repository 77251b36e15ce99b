"""Everything that happened in a session, in order. It shows both seats, so it is for researchers alone."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from negotiation.models import Session
from negotiation.panels import panels_of


class Entry(NamedTuple):
    at: datetime
    who: str
    what: str
    detail: str
    is_move: bool = False


def timeline(session: Session) -> list[Entry]:
    return sorted(_entries(session), key=lambda entry: entry.at)


def _entries(session: Session) -> Iterator[Entry]:
    def who(role: int | None, actor: str) -> str:
        return actor if role is None else f"{session.setup.scenario.roles[role].name} ({actor})"

    for move in session.moves.all():
        lines = [move.message and f"“{move.message}”"]
        if move.offer:
            terms = "; ".join(f"{name}: {value}" for name, value in session.domain.describe(move.offer))
            worth = " and ".join(
                session.domain.scale.figure(session.domain.utility(role, move.offer)) for role in (0, 1)
            )
            lines.insert(0, f"{terms}. Worth {worth}{'' if session.domain.scale.unit else ' points'}.")
        what = f"{move.number}. {move.get_kind_display()}"
        yield Entry(move.created_at, who(move.role, move.actor), what, "\n".join(filter(None, lines)), True)
    for activity in session.activities.all():
        detail = ", ".join(
            f"{key}: {round(value, 4) if isinstance(value, float) else value}"
            for key, value in activity.value.items()
            if key != "actor" and value not in ("", {})
        )
        yield Entry(activity.created_at, who(activity.role, activity.actor), activity.kind, detail)
    for seat in session.seats.all():
        for panel in panels_of(seat).values():
            for at, actor, what, text in panel.transcript(seat):
                yield Entry(at, who(seat.role, actor), what, text)
