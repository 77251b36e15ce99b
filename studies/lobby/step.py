"""What a group's rounds and rooms have in common as steps of a study."""

from datetime import datetime
from random import Random
from typing import TYPE_CHECKING, Any

from parley.jobs.running import run_due_jobs
from studies.budgets import has_run_out
from studies.design.conditions import applies
from studies.design.document import Design, WhenBudgetEnds
from studies.lobby.meetings import take_seat
from studies.lobby.models import Meeting, Seating, Ticket
from studies.lobby.options import LOBBY, LobbyOptions
from studies.lobby.pages import waiting_page
from studies.steps.base import FormData, Go, Place, StepKind, Verdict
from studies.steps.rounds import in_words
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop

NO_LOBBY = "There is no lobby before it to form its groups. Add one."


def lobby_before(design: Design, stop: "Stop") -> LobbyOptions | None:
    earlier = design.steps[: design.steps.index(stop.step)]
    lobbies = [step for step in earlier if step.kind == LOBBY and applies(step.only_for, stop.levels)]
    return LobbyOptions(**lobbies[-1].options) if lobbies else None


def ticket_of(place: Place) -> Ticket:
    return place.participant.tickets.select_related("visit", "group").latest("pk")


def seating_of(place: Place) -> Seating | None:
    return Seating.objects.select_related("meeting").filter(visit=place.visit).first()


class GroupStep(StepKind):
    """Each member reads their brief and says that they are ready. Then it begins for all at once."""

    needs_group = True

    def role_of(self, place: Place) -> int:
        return ticket_of(place).seat or 0

    def begin(self, meeting: Meeting, seatings: list[Seating]) -> None:
        """Set the meeting's session or room, under the group's lock. Agents take the other seats."""
        raise NotImplementedError

    def follow(self, place: Place, seating: Seating) -> Verdict:
        """`settle`, once it has begun."""
        raise NotImplementedError

    def last_active_in(self, place: Place, meeting: Meeting) -> datetime | None:
        raise NotImplementedError

    def play_as_bot(self, seating: Seating, rng: Random) -> None:
        raise NotImplementedError

    def meeting_context(self, place: Place, *, discloses_agents: bool) -> dict[str, Any]:
        seating, group = seating_of(place), ticket_of(place).group
        meeting = seating.meeting if seating else None
        assert group is not None
        return {
            "meeting": meeting,
            "page": waiting_page(place.visit) if meeting and not meeting.begun_at else None,
            "has_agents": discloses_agents and group.people < LobbyOptions(**group.lobby.step.options).size,
            "is_alone": discloses_agents and group.people == 1,
            "time_to_get_ready": in_words(place.step.options["ready_seconds"]),
        }

    def settle(self, place: Place) -> Verdict:
        participant, seating = place.participant, seating_of(place)
        if ticket_of(place).dropped_at:
            return WayOut.TIMED_OUT
        if seating is None:
            must_leave = participant.design.rules.when_budget_ends == WhenBudgetEnds.LEAVE
            return WayOut.OVER_BUDGET if must_leave and has_run_out(participant) else Go.STAY
        if seating.meeting.is_called_off and "called_off" not in participant.flags:
            participant.flags["called_off"] = f'A member of their group had gone by "{place.step.name}".'
            participant.save(update_fields=["flags"])
        has_begun = seating.meeting.begun_at and not seating.meeting.is_called_off
        return self.follow(place, seating) if has_begun else Go.STAY

    def submit(self, place: Place, data: FormData) -> Verdict:
        if seating := seating_of(place):
            # They go on only from the page that told them.
            return Go.NEXT if seating.meeting.is_called_off and "go_on" in data else Go.STAY
        ticket = ticket_of(place)
        # Members' plans can differ in their pages, but not in their meetings.
        take_seat(ticket, place.visit, ticket.seatings.count() + 1, self.role_of(place), self.begin)
        return self.settle(place)

    def url_after_submit(self, place: Place) -> str:
        seating = seating_of(place)
        venue = seating and (seating.meeting.session or seating.meeting.room)
        return venue.get_absolute_url() if venue else place.participant.get_absolute_url()

    def last_active(self, place: Place) -> datetime | None:
        if (seating := seating_of(place)) is None:
            return None
        meeting = seating.meeting
        return self.last_active_in(place, meeting) or meeting.begun_at or meeting.deadline

    def abandon(self, place: Place) -> None:
        """`studies.lobby.departures` does it, since a member may leave at any step."""

    def bot_turn(self, place: Place, rng: Random) -> dict[str, list[str]] | None:
        seating = seating_of(place)
        if seating is None or seating.meeting.is_called_off:
            return {"go_on": ["yes"]}
        if seating.meeting.begun_at:
            self.play_as_bot(seating, rng)
        run_due_jobs(seating.meeting.group.ownership.scope)
        return None
