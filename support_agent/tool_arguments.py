"""The built-in LLM tools as a model sees them. Each class's docstring is the tool's description."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from parley.documents import read_json

# Some models write a nested object as a string of JSON.
Terms = Annotated[
    dict[str, Any],
    BeforeValidator(lambda value: read_json(value, "outcome") if isinstance(value, str) else value),
]
KEPT = ("type", "description", "enum")
TOOL_NAME = "A name from list_tools."
OUTCOME = "A value for each issue to change, by the issue's name."


class SendToast(BaseModel):
    """Show the person a short notification."""

    message: str
    level: Literal["info", "success", "warning", "error"] = "info"


class ShowOnBoard(BaseModel):
    """Write Markdown on the board at the bottom of the page, where it stays in view."""

    content: str
    append: bool = False


class GetNegotiationState(BaseModel):
    """Read the negotiation as it is now."""


class ListTools(BaseModel):
    """List the person's analysis tools, with their panes and whether they are visible and enabled."""


class SetToolEnabled(BaseModel):
    """Enable or disable an analysis tool."""

    name: str = Field(description=TOOL_NAME)
    enabled: bool


class SetToolVisible(BaseModel):
    """Show or hide an analysis tool's tab."""

    name: str = Field(description=TOOL_NAME)
    visible: bool


class MoveTool(BaseModel):
    """Reorder an analysis tool, or move it to another pane."""

    name: str = Field(description=TOOL_NAME)
    position: int | None = Field(default=None, description="From 0.")
    pane: Literal["upper", "lower", "side"] | None = None


class SetOffer(BaseModel):
    """Fill in the person's draft offer. This sends nothing."""

    outcome: Terms = Field(description=OUTCOME)


class SetMessageText(BaseModel):
    """Fill in the draft message to the partner. This sends nothing."""

    text: str


class SubmitCounterOffer(BaseModel):
    """Fill in what is given, and send the draft to the partner. The person may be asked first."""

    outcome: Terms | None = Field(default=None, description=OUTCOME)
    message: str | None = None


class AcceptOffer(BaseModel):
    """Accept the partner's offer, which closes the deal. The person may be asked first."""


class EndNegotiation(BaseModel):
    """End the negotiation with no deal. The person may be asked first."""


class SendMessage(BaseModel):
    """Send the partner a message, with no offer."""

    text: str


class RejectOffer(BaseModel):
    """Turn down the partner's offer without making another. The talk goes on."""


class EnterDeal(BaseModel):
    """Enter the draft as the deal, in private and for good. The person may be asked first."""


def plain_properties(arguments: type[BaseModel]) -> dict[str, Any]:
    """Each argument's JSON schema without `anyOf` and defaults, which several providers refuse."""
    return {
        name: {key: value for key, value in (schema | schema.get("anyOf", [{}])[0]).items() if key in KEPT}
        for name, schema in _properties_of(arguments).items()
    }


@cache
def _properties_of(arguments: type[BaseModel]) -> dict[str, Any]:
    return dict(arguments.model_json_schema().get("properties", {}))
