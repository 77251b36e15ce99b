"""The settings of a lobby, and those that a group's rounds and rooms share."""

from typing import Annotated, Any, Literal

from django import forms
from pydantic import BeforeValidator, Field

from negotiation.specs import Spec

LOBBY, ROOM = "lobby", "room"
MAX_SIZE = 6
MAX_WAIT_SECONDS = 7200
MAX_CENTS_A_MINUTE = 1000
WHEN_GONE = {"end": "ends if somebody goes", "agent": "an agent replaces whoever goes"}


def names_in(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _as_text(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


# One line of text, as in the admin's form. A file may give a list.
FactorNames = Annotated[str, BeforeValidator(_as_text), Field(max_length=400)]


class LobbyOptions(Spec):
    size: int = Field(default=2, ge=1, le=MAX_SIZE)
    wait_seconds: int = Field(default=300, ge=1, le=MAX_WAIT_SECONDS)
    when_unmatched: Literal["release", "agents"] = "release"
    cents_a_minute: int = Field(default=15, ge=0, le=MAX_CENTS_A_MINUTE)
    group_factors: FactorNames = ""
    seat_factors: FactorNames = ""


class MeetingOptions(Spec):
    ready_seconds: int = Field(default=180, ge=10, le=MAX_WAIT_SECONDS)
    when_gone: Literal["end", "agent"] = "end"


def lobby_fields() -> dict[str, forms.Field]:
    return {
        "size": forms.IntegerField(label="People in a group", min_value=1, max_value=MAX_SIZE),
        "wait_seconds": forms.IntegerField(
            label="Longest wait (seconds)", min_value=1, max_value=MAX_WAIT_SECONDS
        ),
        "when_unmatched": forms.ChoiceField(
            label="After that wait",
            choices=[
                ("release", "Let the person go, with pay for the wait"),
                ("agents", "Fill the empty seats with agents, and flag it"),
            ],
        ),
        "cents_a_minute": forms.IntegerField(
            label="Pay for the wait (cents a minute)",
            min_value=0,
            max_value=MAX_CENTS_A_MINUTE,
            help_text="For those who are let go, in the currency that you pay in.",
        ),
        "group_factors": forms.CharField(
            label="Factors that a group shares",
            required=False,
            max_length=400,
            help_text="Their names, with commas between. A factor that decides which round or room the "
            "group plays, or its scenario or limits, is shared anyway.",
        ),
        "seat_factors": forms.CharField(
            label="Factors that are dealt over the seats",
            required=False,
            max_length=400,
            help_text="Members of a group get different levels of these, such as with an assistant and "
            "without. Any other factor is assigned to each person alone.",
        ),
    }


def meeting_fields() -> dict[str, forms.Field]:
    return {
        "ready_seconds": forms.IntegerField(
            label="Time to get ready (seconds)",
            min_value=10,
            max_value=MAX_WAIT_SECONDS,
            help_text="From when the first member is ready. Whoever is not ready by then has gone. "
            "Allow for the pages that come before this step.",
        ),
        "when_gone": forms.ChoiceField(
            label="When a member has gone",
            choices=[
                ("end", "End it, without penalty for those who stayed"),
                ("agent", "Hand the seat to an agent, and flag it"),
            ],
        ),
    }
