"""What a group's rounds and rooms have in common as steps of a study."""

from datetime import datetime
from random import Random
from typing import Any

from parley.jobs.running import run_due_jobs
from parley.live.actions import add_flag
from studies.budgets import GROUP_OVER_BUDGET, has_run_out, was_refused
from studies.design.conditions import applies
from studies.design.document import Design, WhenBudgetEnds
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.lobby.actions.meetings import take_seat
from studies.lobby.activities import Activity
from studies.lobby.models import Meeting, Seating, Ticket
from studies.lobby.options import LOBBY, LobbyOptions
from studies.lobby.pages import waiting_page
from studies.step_kind import CurrentStep, FormData, StepKind, Transition, Verdict, kind_of
from studies.steps.asking import bot_answers
from studies.steps.rounds import in_words

__all__ = ["GroupStep"]

NO_LOBBY = "There is no lobby before it to form its groups. Add one."


def lobby_before(design: Design, planned: PlannedStep) -> LobbyOptions | None:
    earlier = design.steps[: design.steps.index(planned.step)]
    lobbies = [step for step in earlier if step.kind == LOBBY and applies(step.only_for, planned.levels)]
    return LobbyOptions(**lobbies[-1].options) if lobbies else None


def ticket_of(current: CurrentStep) -> Ticket:
    return current.participant.tickets.select_related("visit", "group").latest("pk")


def seating_of(current: CurrentStep) -> Seating | None:
    return Seating.objects.select_related("meeting").filter(visit=current.visit).first()


class GroupStep(Activity, StepKind):
    """Each member reads their brief and says that they are ready. Then it begins for all at once."""

    needs_group = True
    may_be_skipped = False

    def role_of(self, current: CurrentStep) -> int:
        return ticket_of(current).seat or 0

    def draw_key(self, current: CurrentStep) -> tuple[str, int]:
        """For a pool. It is the same for all members, whose plans differ only in their pages."""
        ticket = ticket_of(current)
        assert ticket.group is not None
        since_lobby = current.participant.plan[ticket.visit.position : current.visit.position]
        return f"{ticket.group.seed}:draw", sum(kind_of(planned.step).needs_group for planned in since_lobby)

    def follow(self, current: CurrentStep, seating: Seating) -> Verdict:
        """`settle`, once it has begun."""
        raise NotImplementedError

    def last_active_in(self, current: CurrentStep, meeting: Meeting) -> datetime | None:
        raise NotImplementedError

    def play_as_bot(self, seating: Seating, rng: Random) -> None:
        raise NotImplementedError

    def meeting_context(self, current: CurrentStep, *, discloses_agents: bool) -> dict[str, Any]:
        seating, group = seating_of(current), ticket_of(current).group
        meeting = seating.meeting if seating else None
        assert group is not None
        return {
            "meeting": meeting,
            "is_called_off": meeting and self.is_called_off(meeting),
            "page": waiting_page(current.visit) if meeting and not meeting.begun_at else None,
            "has_agents": discloses_agents and group.people < LobbyOptions(**group.lobby.step.options).size,
            "is_alone": discloses_agents and group.people == 1,
            "time_to_get_ready": in_words(current.step.options["ready_seconds"]),
        }

    def settle(self, current: CurrentStep) -> Verdict:
        participant, seating = current.participant, seating_of(current)
        if ticket_of(current).dropped_at:
            return ExitStatus.TIMED_OUT
        if seating is None:
            must_leave = participant.design.rules.when_budget_ends == WhenBudgetEnds.LEAVE
            return ExitStatus.OVER_BUDGET if must_leave and has_run_out(participant) else Transition.STAY
        if self.is_called_off(seating.meeting):
            add_flag(participant, "called_off", f'A member of their group had gone by "{current.step.name}".')
        has_begun = seating.meeting.begun_at and not self.is_called_off(seating.meeting)
        verdict = self.follow(current, seating) if has_begun else Transition.STAY
        if verdict == Transition.NEXT and was_refused(seating.meeting.group.ownership.scope):
            add_flag(participant, GROUP_OVER_BUDGET, f'At "{current.step.name}".')
        return verdict

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        if seating := seating_of(current):
            # They go on only from the page that told them.
            return (
                Transition.NEXT
                if self.is_called_off(seating.meeting) and "go_on" in data
                else Transition.STAY
            )
        ticket = ticket_of(current)
        # Members' plans can differ in their pages, but not in their meetings.
        take_seat(ticket, current.visit, ticket.seatings.count() + 1, self.role_of(current))
        return self.settle(current)

    def url_after_submit(self, current: CurrentStep) -> str:
        seating = seating_of(current)
        venue = seating and self.venue_of(seating.meeting)
        return venue.get_absolute_url() if venue else current.participant.get_absolute_url()

    def last_active(self, current: CurrentStep) -> datetime | None:
        if (seating := seating_of(current)) is None:
            return None
        meeting = seating.meeting
        return self.last_active_in(current, meeting) or meeting.begun_at or meeting.deadline

    def abandon(self, current: CurrentStep) -> None:
        """`studies.lobby.actions.departures` does it, since a member may leave at any step."""

    def bot_turn(self, current: CurrentStep, rng: Random) -> dict[str, list[str]] | None:
        seating = seating_of(current)
        if seating is None or self.is_called_off(seating.meeting):
            return {"go_on": ["yes"], **bot_answers(current, rng)}
        if seating.meeting.begun_at:
            self.play_as_bot(seating, rng)
        run_due_jobs(seating.meeting.group.ownership.scope)
        return None
