"""How a pilot went."""

from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean

from django.db.models import Q

from studies.design.conditions import label_of
from studies.exit_statuses import ExitStatus
from studies.exports.participants import people_in
from studies.exports.selection import Selection
from studies.lobby.results import room_results
from studies.models import Pilot


@dataclass(frozen=True)
class BotReport:
    pk: int
    code: str
    cell: str
    exit_status: str
    # Counted rounds and rooms.
    rounds: int
    seconds: float | None
    calls: int
    tokens: int
    cost: Decimal
    # Each fallback of the bot's and of its sessions, with its cause.
    flags: dict[str, str]


@dataclass(frozen=True)
class PilotReport:
    bots: list[BotReport]

    @property
    def is_running(self) -> bool:
        return any(not bot.exit_status for bot in self.bots)

    @property
    def finished(self) -> list[BotReport]:
        return [bot for bot in self.bots if bot.exit_status == ExitStatus.DONE]

    @property
    def summary(self) -> str:
        done = self.finished
        text = f"{len(done)} of {len(self.bots)} finished."
        if done:
            seconds, costs = fmean(bot.seconds or 0 for bot in done), [bot.cost for bot in done]
            text += f" Per participant: {seconds:.1f} s, not counting a person's time to read and think, and "
            if calls := fmean(bot.calls for bot in done):
                mean = sum(costs) / len(costs)
                text += f"{calls:.1f} LLM calls, which cost ${mean:.4f} (at most ${max(costs):.4f})."
            else:
                text += "no LLM calls."
        if flagged := sum(bool(bot.flags) for bot in self.bots):
            text += f" {flagged} met a fallback."
        return text


def pilot_report(pilot: Pilot) -> PilotReport:
    bots = []
    for batch in Selection(pilot.study, include_test=True, only=Q(pilot=pilot)).batches():
        for person in people_in(batch):
            bot = person.participant
            sessions = (each.session for each in batch.rounds if each.visit.participant_id == bot.pk)
            bots.append(
                BotReport(
                    pk=bot.pk,
                    code=bot.code,
                    cell=label_of(bot.cell),
                    exit_status=bot.exit_status,
                    rounds=person.rounds_finished + sum(each.seat is not None for each in room_results(bot)),
                    seconds=person.seconds,
                    calls=len(person.calls),
                    tokens=sum(call.prompt_tokens + call.completion_tokens for call in person.calls),
                    cost=sum((call.cost or Decimal(0) for call in person.calls), Decimal(0)),
                    flags=bot.flags
                    | {flag: cause for each in sessions for flag, cause in each.flags.items()},
                )
            )
    return PilotReport(bots)
