"""The settings of a lobby, and those that a group's rounds and rooms share."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from negotiation.specs import Spec
from studies.design.fields import declare, declare_later
from studies.design.panels import as_one_line

LOBBY, ROOM = "lobby", "room"
MAX_SIZE = 6
MAX_WAIT_SECONDS = 7200
MAX_CENTS_A_MINUTE = 1000
WHEN_GONE = {"end": "ends if somebody goes", "agent": "an agent replaces whoever goes"}


# One line of text, as in the admin's form. A file may give a list.
FactorNames = Annotated[str, BeforeValidator(as_one_line), Field(max_length=400)]


class LobbyOptions(Spec):
    size: int = declare(2, "people in a group", ge=1, le=MAX_SIZE)
    wait_seconds: int = declare(300, "longest wait (seconds)", ge=1, le=MAX_WAIT_SECONDS)
    when_unmatched: Literal["release", "agents"] = declare(
        "release",
        "after that wait",
        choices={
            "release": "Let the person go, with pay for the wait",
            "agents": "Fill the empty seats with agents, and flag it",
        },
    )
    cents_a_minute: int = declare(
        15, "pay for the wait (cents a minute)", "For those who are let go.", ge=0, le=MAX_CENTS_A_MINUTE
    )
    currency: Literal["GBP", "USD"] | None = declare(
        None,
        "currency of that pay",
        choices={None: "That of the bonus step, or of the Prolific account", "GBP": "GBP", "USD": "USD"},
        exclude_if=lambda currency: currency is None,
    )
    group_factors: FactorNames = declare(
        "",
        "factors that a group shares",
        "Their names, with commas between. A factor that decides which round or room the group plays, "
        "or its scenario or limits, is shared anyway.",
    )
    seat_factors: FactorNames = declare(
        "",
        "factors that are dealt over the seats",
        "Members of a group get different levels of these, such as with an assistant and without. "
        "Any other factor is assigned to each person alone.",
    )
    led_by_instructor: bool = declare_later(
        False,
        "an instructor forms the pairs",
        "People give their name, and wait to be started from the Class tab.",
    )
    new_partners: bool = declare_later(
        False,
        "new partners, and swapped roles",
        "No pair of an earlier lobby meets again. A class's draw always does so.",
    )

    @property
    def draws_pairs(self) -> bool:
        return self.led_by_instructor or self.new_partners


class MeetingOptions(Spec):
    ready_seconds: int = declare(
        180,
        "time to get ready (seconds)",
        "From when the first member is ready. Whoever is not ready by then has gone. "
        "Allow for the pages that come before this step.",
        ge=10,
        le=MAX_WAIT_SECONDS,
    )
    when_gone: Literal["end", "agent"] = declare(
        "end",
        "when a member has gone",
        choices={
            "end": "End it, without penalty for those who stayed",
            "agent": "Hand the seat to an agent, and flag it",
        },
    )
