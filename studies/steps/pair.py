from collections.abc import Iterator
from datetime import datetime
from random import Random
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User
from pydantic import Field

from negotiation.actions.record import flag_session
from negotiation.actions.sessions import start_session
from negotiation.pairs.absence import has_given_up
from negotiation.pairs.rules import AbsenceRule, paired
from negotiation.specs import SeatSetup, SessionSetup
from parley.documents import DocumentError
from studies.design.document import Design, StepSpec
from studies.design.setups import person_seat, seat_problems, setup_problems
from studies.lobby.models import Meeting, Seating
from studies.lobby.options import WHEN_GONE, MeetingOptions, meeting_fields
from studies.lobby.step import NO_LOBBY, GroupStep, lobby_before, seating_of
from studies.steps.base import Place, Verdict
from studies.steps.desk_bot import play_at_desk
from studies.steps.rounds import Rounds, RoundsOptions
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop

MIN_GRACE_SECONDS, MAX_GRACE_SECONDS = 15, 3600


class PairOptions(MeetingOptions, RoundsOptions):
    grace_seconds: int = Field(default=90, ge=MIN_GRACE_SECONDS, le=MAX_GRACE_SECONDS)
    discloses_agent: bool = True


class Pair(GroupStep, Rounds):
    name = "pair"
    label = "Rounds between two people"
    description = (
        "Counted rounds for a lobby's groups of two. Roles are drawn, and the partner in the settings "
        "is the agent that fills an empty seat."
    )
    template = "studies/steps/pair.html"
    Options = PairOptions

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        grace = forms.IntegerField(
            label="Grace period (seconds)",
            min_value=MIN_GRACE_SECONDS,
            max_value=MAX_GRACE_SECONDS,
            help_text="Whoever is disconnected from the desk for this long has gone.",
        )
        discloses = forms.BooleanField(
            label="Say when an agent has the other seat",
            required=False,
            help_text="Hiding it is deception, which needs ethical approval.",
        )
        own = {"grace_seconds": grace, "discloses_agent": discloses}
        return super().option_fields(user) | meeting_fields() | own

    def summary(self, options: dict[str, Any]) -> list[str]:
        pair = PairOptions(**options)
        return [f"rounds: {pair.rounds}", WHEN_GONE[pair.when_gone]]

    def rounds(self, step: StepSpec) -> int:
        return PairOptions(**step.options).rounds

    def problems(self, design: Design, stop: "Stop") -> Iterator[str]:
        lobby, treatment = lobby_before(design, stop), design.treatment(stop.levels, stop.step)
        if lobby is None or lobby.size != 2:
            yield f"Its lobby forms groups of {lobby.size}. Make it 2." if lobby else NO_LOBBY
        elif treatment.time_limit is None:
            yield "Somebody who stopped answering would hold the other up for ever. Give it a time limit."
        elif (
            treatment.scenario is None
            or lobby.when_unmatched == "agents"
            or PairOptions(**stop.step.options).when_gone == "agent"
        ):
            yield from setup_problems(design, treatment)
        else:
            try:
                yield from seat_problems(design, treatment)
            except DocumentError as error:
                yield str(error)

    def role_of(self, place: Place) -> int:
        swaps = place.treatment.role == "alternating" and self._rounds_played(place) % 2
        return super().role_of(place) ^ int(swaps)

    def context(self, place: Place) -> dict[str, Any]:
        discloses = PairOptions(**place.step.options).discloses_agent
        context = super().context(place) | self.meeting_context(place, discloses_agents=discloses)
        context["role"] = context["scenario"].roles[self.role_of(place)]
        return context

    def begin(self, meeting: Meeting, seatings: list[Seating]) -> None:
        group, options = meeting.group, PairOptions(**meeting.step.options)
        design, rng = group.lobby.version.design, Random(f"{group.seed}:{meeting.number}")
        shared = design.treatment(seatings[0].visit.levels, meeting.step)
        # Only a preview can have an empty seat and no partner for it.
        agent = design.materials.partner.get(shared.partner or "")
        if agent is None and len(seatings) == 1:
            return
        rule = AbsenceRule(
            grace_seconds=None if group.lobby.is_for_bots else options.grace_seconds,
            stand_in=agent if options.when_gone == "agent" else None,
            discloses_agent=options.discloses_agent,
        )
        seats, guests = [SeatSetup(partner=agent)] * 2, {}
        for seating in seatings:
            person = seating.visit.participant
            treatment = design.treatment(seating.visit.levels, meeting.step).met_by(person.source)
            seat = paired(person_seat(design, treatment), rule)
            own = {"scope": person.scope, "next_url": person.get_absolute_url()}
            assert person.guest is not None
            seats[seating.role], guests[seating.role] = seat.model_copy(update=own), person.guest
        first_mover = {"participant": 0, "partner": 1, "random": rng.randrange(2)}[shared.first_mover]
        setup = SessionSetup(
            scenario=design.materials.scenario[shared.scenario or ""],
            seats=(seats[0], seats[1]),
            first_mover=1 if first_mover else 0,
            n_steps=shared.n_steps,
            time_limit=shared.time_limit,
            seed=rng.getrandbits(31),
        )
        meeting.session = start_session(setup, guests, group.ownership)
        if len(seatings) == 1:
            cause = "Nobody came to the lobby." if group.people == 1 else "The other member had gone."
            flag_session(meeting.session.pk, "agent_filled_seat", cause)

    def follow(self, place: Place, seating: Seating) -> Verdict:
        self._link(place, seating)
        assert seating.meeting.session_id is not None
        if has_given_up(seating.meeting.session_id, seating.role):
            return WayOut.TIMED_OUT
        return Rounds.settle(self, place)

    def abandon(self, place: Place) -> None:
        if seating := seating_of(place):
            self._link(place, seating)

    def last_active_in(self, place: Place, meeting: Meeting) -> datetime | None:
        return Rounds.last_active(self, place)

    def play_as_bot(self, seating: Seating, rng: Random) -> None:
        if session := seating.meeting.session:
            play_at_desk(session.seats.get(role=seating.role), rng)

    @staticmethod
    def _rounds_played(place: Place) -> int:
        return sum(
            stop.step.name == place.step.name for stop in place.participant.plan[: place.visit.position]
        )

    @staticmethod
    def _link(place: Place, seating: Seating) -> None:
        """A visit is written under its own participant's lock, so each member links their own."""
        visit = place.visit
        if visit.session_id is None and seating.meeting.session_id:
            visit.session, visit.role = seating.meeting.session, seating.role
            visit.save(update_fields=["session", "role"])
