"""Commands from a browser: JSON in a POST, JSON back, and one shape for every refusal."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ConfigDict

from parley.documents import DocumentError, parse, read_json

__all__ = ["Refused"]

MAX_COMMAND_BYTES = 64_000


class Refused(Exception):
    """An action that the rules do not allow now. The text is fit to show to a participant."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


AnyBody = TypeVar("AnyBody", bound=Body)


def read_body(request: HttpRequest, shape: type[AnyBody]) -> AnyBody:
    document = read_json(request.body, "The request", max_bytes=MAX_COMMAND_BYTES)
    return parse(shape, document, "The request")


def command(view: Callable[..., dict[str, Any] | None]) -> Callable[..., HttpResponse]:
    """Turn a function that returns a dict or raises `Refused` into a view."""

    @require_POST
    @functools.wraps(view)
    def respond(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return JsonResponse({"ok": True, **(view(request, *args, **kwargs) or {})})
        except DocumentError as error:
            return JsonResponse({"ok": False, "code": "malformed", "error": str(error)}, status=400)
        except Refused as refusal:
            status = {"invalid": 400, "too_fast": 429}.get(refusal.code, 409)
            return JsonResponse({"ok": False, "code": refusal.code, "error": str(refusal)}, status=status)

    return respond
