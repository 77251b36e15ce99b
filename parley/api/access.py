"""What every router of the API needs: who is asking, and how a refusal looks."""

from typing import Any

from django.http import HttpRequest
from ninja import Schema
from ninja.security import HttpBearer

from parley.people.limits import limit_rate
from parley.people.tokens import hash_of


class Problem(Schema):
    code: str
    error: str


def problems(*statuses: int) -> dict[Any, Any]:
    return dict.fromkeys((401, 413, 422, 429, *statuses), Problem)


class TokenOf(HttpBearer):
    """`request.auth` becomes the row that holds the token."""

    model: Any
    per_minute: int

    def authenticate(self, request: HttpRequest, token: str) -> Any:
        holder = self.model.objects.select_related("owner").filter(token_hash=hash_of(token)).first()
        if holder is None or not (holder.owner and holder.owner.is_active and holder.owner.is_staff):
            return None
        limit_rate(f"api:{holder.token_hash}", per_minute=self.per_minute)
        return holder
