"""What a kind of step must offer."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from random import Random
from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib.auth.models import User
from django.utils.datastructures import MultiValueDict

from negotiation.specs import Spec
from studies.design.document import Design, StepSpec
from studies.design.treatment import Treatment
from studies.models import Participant, Visit
from studies.ways_out import WayOut

if TYPE_CHECKING:
    from studies.design.plan import Stop

FormData = MultiValueDict[str, str]
# The kinds that a participant should be prepared for.
AFTER_PREPARING = ("practice", "rounds", "lobby", "pair", "room", "debrief")


class Go(Enum):
    STAY = "stay"
    NEXT = "next"


Verdict = Go | WayOut


@dataclass(frozen=True)
class Place:
    """Where a participant is now."""

    participant: Participant
    stop: "Stop"
    visit: Visit

    @property
    def step(self) -> StepSpec:
        return self.stop.step

    @property
    def treatment(self) -> Treatment:
        return self.participant.design.treatment(self.stop.levels, self.step).met_by(self.participant.source)

    def random(self, purpose: str) -> Random:
        """The same for the same study seed, participant and stop."""
        seed = self.participant.design.rules.seed
        return Random(f"{seed}:{self.participant.code}:{self.visit.position}:{purpose}")


class StepKind:
    """As it stands, a page of text with a button.

    `settle`, `submit` and `abandon` run under the participant's lock. The visit is saved after `submit`.
    """

    name: str
    label: str
    description: str
    default_title: str
    # Extends studies/step.html.
    template = "studies/step.html"
    # Validates `StepSpec.options`.
    Options: type[Spec] = Spec

    has_items = False
    # It is played `rounds` times, has round settings, and other steps can go before or after each round.
    has_rounds = False
    is_counted = False
    may_repeat = False
    # It is played by a group that a lobby formed.
    needs_group = False
    # Whoever times out with only such steps left has finished.
    asks_nothing = False
    # The admin suggests putting a new one before the first step of these kinds.
    goes_before: tuple[str, ...] = ("debrief",)

    def option_fields(self, user: User) -> dict[str, forms.Field]:
        """The admin's fields for `Step.options`. Their cleaned values must be JSON."""
        return {}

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

    def problems(self, design: Design, stop: "Stop") -> Iterable[str]:
        """What prevents publishing. Asked for each stop of each condition."""
        return ()

    def context(self, place: Place) -> dict[str, Any]:
        return {}

    def settle(self, place: Place) -> Verdict:
        """Asked on arrival and whenever the participant is looked at: has the stop ended by itself?"""
        return Go.STAY

    def submit(self, place: Place, data: FormData) -> Verdict:
        return Go.NEXT

    def url_after_submit(self, place: Place) -> str:
        """Where a person goes whose submission left them at this stop."""
        return place.participant.get_absolute_url()

    def last_active(self, place: Place) -> datetime | None:
        """Until when the participant counts as active, away from the study's own pages."""
        return None

    def abandon(self, place: Place) -> None:
        """The participant leaves the study here. Stop what is running for them."""

    def bot_turn(self, place: Place, rng: Random) -> dict[str, list[str]] | None:
        """What a bot submits. A kind may act by itself and return None, and is then asked again."""
        return {}
