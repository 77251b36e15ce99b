"""What a kind of step must offer."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from random import Random
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.datastructures import MultiValueDict

from negotiation.specs import PartnerSpec, Spec
from studies.design.document import Design, StepSpec
from studies.design.fields import form_field_for
from studies.design.kinds import installed_kinds
from studies.design.plan import PlannedStep
from studies.design.treatment import Treatment
from studies.exit_statuses import ExitStatus
from studies.models import Participant, Visit

__all__ = ["CurrentStep", "FormData", "StepKind", "Transition"]

FormData = MultiValueDict[str, str]
# The kinds that a participant should be prepared for.
AFTER_PREPARING = ("practice", "rounds", "lobby", "pair", "room", "debrief")


class Transition(Enum):
    STAY = "stay"
    NEXT = "next"


Verdict = Transition | ExitStatus


@dataclass(frozen=True)
class CurrentStep:
    """Where a participant is now."""

    participant: Participant
    planned: PlannedStep
    visit: Visit

    @property
    def step(self) -> StepSpec:
        return self.planned.step

    @property
    def treatment(self) -> Treatment:
        return self.participant.design.treatment(self.planned.levels, self.step).met_by(
            self.participant.source
        )

    @property
    def round(self) -> "CurrentStep | None":
        """The round that this stop is or goes with, or else the last one that they played."""
        participant, position = self.participant, self.planned.round_position
        if position == self.visit.position:
            return self
        if position is None:
            played = participant.visits.filter(position__lt=self.visit.position, session__isnull=False).last()
            return stop_at(participant, played.position, played) if played else None
        return stop_at(participant, position, participant.visits.filter(position=position).first())

    def random(self, purpose: str) -> Random:
        """The same for the same study seed, participant and stop."""
        seed = self.participant.design.rules.seed
        return Random(f"{seed}:{self.participant.code}:{self.visit.position}:{purpose}")


def stop_at(participant: Participant, position: int, visit: Visit | None = None) -> CurrentStep:
    """Without a visit, as it will be when they get there."""
    visit = visit or Visit(participant=participant, position=position)
    return CurrentStep(participant, participant.plan[position], visit)


@dataclass(frozen=True)
class Result:
    """Of a round or a room, by the points that it showed. A utility of 1 is 100 points."""

    utility: float
    reserved_value: float
    agreed: bool
    decimals: int = 1


class StepKind:
    """As it stands, a page of text with a button.

    `settle`, `submit` and `abandon` run under the participant's lock. The visit is saved after `submit`.
    """

    name: str
    label: str
    description: str
    default_title: str
    # Extends studies/step.html, which shows the context's `body`, if any, above its button.
    template = "studies/step.html"
    # Validates `StepSpec.options`.
    Options: type[Spec] = Spec

    has_items = False
    # It is played `rounds` times, has round settings, and other steps can go before or after each round.
    has_rounds = False
    is_counted = False
    may_repeat = False
    # It can depend on earlier answers.
    may_be_skipped = False
    # The variables that are set on its page alone.
    own_variables: tuple[str, ...] = ()
    # It is played by a group that a lobby formed.
    needs_group = False
    # Whoever times out with only such steps left has finished.
    asks_nothing = False
    # The admin suggests putting a new one before the first step of these kinds.
    goes_before: tuple[str, ...] = ("debrief",)

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        """The admin's fields for `Step.options`: one for each option that is declared with a label."""
        return {
            name: form_field_for(name, each) for name, each in self.Options.model_fields.items() if each.title
        }

    def summary(self, options: dict[str, Any]) -> list[str]:
        """A draft's main options in a few words each, for the list of steps."""
        return []

    def freeze_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """From a draft's options to a version's. A kind that refers to rows copies them here."""
        return options

    def thaw_options(self, options: dict[str, Any], user: User | None) -> dict[str, Any]:
        """The reverse, for a study that this user imports or clones."""
        return options

    def rounds(self, step: StepSpec) -> int:
        return 0

    def texts(self, step: StepSpec) -> list[str]:
        """The texts among its options that may hold variables."""
        return []

    def opponents(self, step: StepSpec) -> Iterable[PartnerSpec]:
        """The partners among its options."""
        return ()

    def role_of(self, current: CurrentStep) -> int:
        """In a round, the participant's role. It must be known before the round begins."""
        return 0

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        """What prevents publishing. Asked for each stop of each condition."""
        return ()

    def context(self, current: CurrentStep) -> dict[str, Any]:
        return {}

    def settle(self, current: CurrentStep) -> Verdict:
        """Asked on arrival and whenever the participant is looked at: has the stop ended by itself?"""
        return Transition.STAY

    def submit(self, current: CurrentStep, data: FormData) -> Verdict:
        return Transition.NEXT

    def url_after_submit(self, current: CurrentStep) -> str:
        """Where a person goes whose submission left them at this stop."""
        return current.participant.get_absolute_url()

    def last_active(self, current: CurrentStep) -> datetime | None:
        """Until when the participant counts as active, away from the study's own pages."""
        return None

    def abandon(self, current: CurrentStep) -> None:
        """The participant leaves the study here. Stop what is running for them."""

    def result_of(self, visit: Visit) -> Result | None:
        """For the bonus, if it is counted or a group's. None if it broke through no fault of theirs."""
        return None

    def bot_turn(self, current: CurrentStep, rng: Random) -> dict[str, list[str]] | None:
        """What a bot submits. A kind may act by itself and return None, and is then asked again."""
        return {}


def step_kinds() -> dict[str, StepKind]:
    return installed_kinds()


def kind_of(step: StepSpec) -> StepKind:
    return installed_kinds()[step.kind]
