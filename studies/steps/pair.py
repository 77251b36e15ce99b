from collections.abc import Iterator
from datetime import datetime
from random import Random
from typing import Any
from uuid import UUID

from negotiation.actions.record import flag_session
from negotiation.actions.sessions import start_session
from negotiation.models import Session
from negotiation.pairs.actions.absence import give_up_seat, has_given_up, note_return, was_left_waiting
from negotiation.pairs.actions.erasure import erase_seat
from negotiation.pairs.rules import AbsenceRule, paired
from parley.documents import DocumentError
from parley.live.absence import AWAY
from studies.design.document import Design, StepSpec
from studies.design.fields import declare
from studies.design.plan import PlannedStep
from studies.exit_statuses import ExitStatus
from studies.lobby.models import Meeting, Seating
from studies.lobby.options import WHEN_GONE, MeetingOptions
from studies.models import Visit
from studies.setups import partner_in, seat_problems, session_setup, setup_problems
from studies.step_kind import CurrentStep, FormData, Result, Transition, Verdict, stop_at
from studies.steps.desk_bot import play_at_desk
from studies.steps.group import NO_LOBBY, GroupStep, lobby_before, seating_of
from studies.steps.rounds import Rounds, RoundsOptions
from studies.steps.seating import erase_traces, own_seat
from support_agent.models import Assistant

MIN_GRACE_SECONDS, MAX_GRACE_SECONDS = 15, 3600


class PairOptions(MeetingOptions, RoundsOptions):
    grace_seconds: int = declare(
        90,
        "grace period (seconds)",
        "Whoever is disconnected from the desk for this long has gone.",
        ge=MIN_GRACE_SECONDS,
        le=MAX_GRACE_SECONDS,
    )
    discloses_agent: bool = declare(
        True, "say when an agent has the other seat", "Hiding it is deception, which needs ethical approval."
    )


class Pair(GroupStep, Rounds):
    name = "pair"
    label = "Rounds between two people"
    description = (
        "Counted rounds for a lobby's groups of two. Roles are drawn, and the partner in the settings "
        "is the agent that fills an empty seat."
    )
    template = "studies/steps/pair.html"
    Options = PairOptions

    def summary(self, options: dict[str, Any]) -> list[str]:
        pair = PairOptions(**options)
        return [f"rounds: {pair.rounds}", WHEN_GONE[pair.when_gone]]

    def rounds(self, step: StepSpec) -> int:
        return PairOptions(**step.options).rounds

    def problems(self, design: Design, planned: PlannedStep) -> Iterator[str]:
        lobby, treatment = lobby_before(design, planned), design.treatment(planned.levels, planned.step)
        if lobby is None or lobby.size != 2:
            yield f"Its lobby forms groups of {lobby.size}. Make it 2." if lobby else NO_LOBBY
        elif treatment.time_limit is None:
            yield "Somebody who stopped answering would hold the other up for ever. Give it a time limit."
        elif (
            treatment.scenario is None
            or lobby.when_unmatched == "agents"
            or PairOptions(**planned.step.options).when_gone == "agent"
        ):
            yield from setup_problems(design, treatment)
        else:
            try:
                yield from seat_problems(design, treatment)
            except DocumentError as error:
                yield str(error)

    def role_of(self, current: CurrentStep) -> int:
        swaps = current.treatment.role == "alternating" and self._rounds_played(current) % 2
        return super().role_of(current) ^ int(swaps)

    def context(self, current: CurrentStep) -> dict[str, Any]:
        discloses = PairOptions(**current.step.options).discloses_agent
        return super().context(current) | self.meeting_context(current, discloses_agents=discloses)

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        return self.prepare(current, data) or super().submit(current, data)

    def begin(self, meeting: Meeting, seatings: list[Seating]) -> None:
        group, options = meeting.group, PairOptions(**meeting.step.options)
        design, rng = group.lobby.version.design, Random(f"{group.seed}:{meeting.number}")
        shared = design.treatment(seatings[0].visit.levels, meeting.step)
        # Only a preview can have an empty seat and no partner for it.
        agent = partner_in(design, shared)
        if agent is None and len(seatings) == 1:
            return
        rule = AbsenceRule(
            grace_seconds=None if group.lobby.is_for_bots else options.grace_seconds,
            stand_in=agent if options.when_gone == "agent" else None,
            discloses_agent=options.discloses_agent,
        )
        seats, guests = {}, {}
        for seating in seatings:
            person = seating.visit.participant
            seat = paired(own_seat(stop_at(person, seating.visit.position, seating.visit)), rule)
            own = {"scope": person.scope, "next_url": person.get_absolute_url()}
            assert person.guest is not None
            seats[seating.role], guests[seating.role] = seat.model_copy(update=own), person.guest
        visit = seatings[0].visit
        scenario = self.scenario_of(stop_at(visit.participant, visit.position, visit))
        setup = session_setup(design, shared, seats, 0, rng, scenario=scenario)
        meeting.session = start_session(setup, guests, group.ownership)
        if len(seatings) == 1:
            cause = "Nobody came to the lobby." if group.people == 1 else "The other member had gone."
            flag_session(meeting.session.pk, "agent_filled_seat", cause)

    def venue_of(self, meeting: Meeting) -> Session | None:
        return meeting.session

    def give_up_seat(self, seating: Seating, cause: str) -> None:
        give_up_seat(_session_id(seating), seating.role, cause)

    def erase_seat(self, seating: Seating) -> None:
        erase_seat(_session_id(seating), seating.role)
        erase_traces(Session.objects.get(pk=_session_id(seating)), seating.role)
        # What the other's assistant remembers for its next prompt quotes them. The chat is kept apart.
        Assistant.objects.filter(seat__session=_session_id(seating)).update(messages=[])

    def follow(self, current: CurrentStep, seating: Seating) -> Verdict:
        self._link(current, seating)
        verdict = Rounds.settle(self, current)
        if has_given_up(_session_id(seating), seating.role):
            return ExitStatus.TIMED_OUT
        if verdict == Transition.NEXT:
            note_return(_session_id(seating), seating.role)
        return verdict

    def result_of(self, visit: Visit) -> Result | None:
        if (seat := visit.seat) is None or was_left_waiting(seat):
            return None
        if seat.session.attendances.filter(role=seat.role, absence=AWAY).exists():
            decimals = seat.session.domain.scale.decimals
            return Result(seat.discounted_utility or 0, seat.reserved_value, agreed=False, decimals=decimals)
        return super().result_of(visit)

    def abandon(self, current: CurrentStep) -> None:
        if seating := seating_of(current):
            self._link(current, seating)

    def last_active_in(self, current: CurrentStep, meeting: Meeting) -> datetime | None:
        return Rounds.last_active(self, current)

    def play_as_bot(self, seating: Seating, rng: Random) -> None:
        if session := seating.meeting.session:
            play_at_desk(session.seats.get(role=seating.role), rng)

    @staticmethod
    def _rounds_played(current: CurrentStep) -> int:
        return sum(
            planned.step.name == current.step.name
            for planned in current.participant.plan[: current.visit.position]
        )

    @staticmethod
    def _link(current: CurrentStep, seating: Seating) -> None:
        """A visit is written under its own participant's lock, so each member links their own."""
        visit = current.visit
        if visit.session_id is None and seating.meeting.session_id:
            visit.session, visit.role = seating.meeting.session, seating.role
            visit.save(update_fields=["session", "role"])


def _session_id(seating: Seating) -> UUID:
    assert seating.meeting.session_id is not None
    return seating.meeting.session_id
