"""The parts of Prolific's answers that Parley uses. IP addresses and demographics end here."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

ID_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"


def _rounded(value: Any) -> Any:
    return round(value) if isinstance(value, float) else value


def _spelled_with_spaces(status: Any) -> Any:
    return status.upper().replace("_", " ").replace("-", " ") if isinstance(status, str) else status


Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
Whole = Annotated[int, BeforeValidator(_rounded)]
StatusText = Annotated[str, BeforeValidator(_spelled_with_spaces), Field(max_length=40)]


class Status(StrEnum):
    """Of a submission. Any other is stored and shown, and causes nothing."""

    RESERVED = "RESERVED"
    ACTIVE = "ACTIVE"
    TIMED_OUT = "TIMED OUT"
    AWAITING_REVIEW = "AWAITING REVIEW"
    APPROVED = "APPROVED"
    PARTIALLY_APPROVED = "PARTIALLY APPROVED"
    RETURNED = "RETURNED"
    REJECTED = "REJECTED"
    SCREENED_OUT = "SCREENED OUT"


UNDER_WAY = (Status.RESERVED, Status.ACTIVE)
APPROVED = (Status.APPROVED, Status.PARTIALLY_APPROVED)
GIVEN_UP = (Status.TIMED_OUT, Status.RETURNED, Status.REJECTED, Status.SCREENED_OUT)


class Page(BaseModel):
    results: list[dict[str, Any]]
    next_href: str | None = Field(default=None, validation_alias=AliasPath("_links", "next", "href"))


class RemoteUser(BaseModel):
    id: str


class RemoteStudy(BaseModel):
    id: Id
    status: StatusText
    external_study_url: str = ""
    total_available_places: int
    reward: Whole
    # With fees and tax.
    total_cost: Whole | None = None
    currency_code: str | None = None
    completion_codes: list[dict[str, Any]] | None = None
    is_external_study_url_secure: bool | None = None


class RemoteSubmission(BaseModel):
    id: Id
    participant: Id = Field(validation_alias=AliasChoices("participant_id", "participant"))
    study_id: Id | None = None
    status: StatusText
    code: str | None = Field(default=None, validation_alias=AliasChoices("entered_code", "study_code"))
    started_at: datetime | None = None
    completed_at: datetime | None = None
    # None where the answer does not say.
    bonus_payments: list[Whole] | None = None

    @property
    def seconds(self) -> int | None:
        if self.started_at is None or self.completed_at is None:
            return None
        return round(self.completed_at.timestamp() - self.started_at.timestamp())


class RemoteBatch(BaseModel):
    id: Id
    # Not rounded, so that an answer in pounds can never pass for one in cents.
    amount: float
    total_amount: Whole


class RemoteSecret(BaseModel):
    value: str = Field(min_length=1, max_length=500)


class RemoteSubscription(BaseModel):
    id: Id
    event_type: str = ""
    target_url: str = ""
    is_enabled: bool = False


class KeySet(BaseModel):
    keys: list[dict[str, Any]]
