"""The settings of a round, any of which a factor or a step can change."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from negotiation.specs import MAX_SECONDS, MAX_STEPS, Spec


class Treatment(Spec):
    """A scenario, partner or profile is a key of the design's `materials`.

    `studies.models.RoundSettings` has a column of the same name for each field.
    """

    scenario: str | None = None
    role: Literal["first", "second", "alternating"] = "first"
    partner: str | None = None
    first_mover: Literal["participant", "partner", "random"] = "participant"
    n_steps: int | None = Field(default=10, ge=1, le=MAX_STEPS)
    time_limit: int | None = Field(default=600, ge=1, le=MAX_SECONDS)

    view: Literal["simple", "full"] = "simple"
    may_switch_view: bool = False
    # None offers the tools of the view.
    tools: tuple[str, ...] | None = None
    generator: str | None = None

    assistant: str | None = None
    # None means that the researcher has not chosen.
    assistant_starts_on: bool | None = None
    # None keeps what the assistant's profile says.
    autonomy: Literal["suggest", "semi", "full"] | None = None
    capabilities: tuple[str, ...] | None = None
    proactive: tuple[str, ...] | None = None
    guard: bool | None = None
    autopilot: str | None = None

    def changed(self, changes: dict[str, Any]) -> "Treatment":
        return Treatment.model_validate(self.model_dump() | changes) if changes else self

    def met_by(self, source: str) -> "Treatment":
        """Unless the researcher chose, people from Prolific find the assistant switched off."""
        starts_off = source == "prolific" and self.assistant_starts_on is None
        return self.changed({"assistant_starts_on": False}) if starts_off else self


def _as_stored(changes: dict[str, Any]) -> dict[str, Any]:
    return Treatment.model_validate(changes).model_dump(mode="json", include=set(changes))


# Some of a treatment's fields. One that is absent stays as it was.
Changes = Annotated[dict[str, Any], AfterValidator(_as_stored)]
