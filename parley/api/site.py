"""The HTTP API: the apps' routers, under one description and one shape for every refusal."""

from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser

from parley.commands import MAX_COMMAND_BYTES, Refused
from parley.documents import DocumentError, read_json

STATUSES = {"invalid": 422, "breach": 422, "too_fast": 429}


class _LimitedParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return read_json(request.body, "The request", max_bytes=MAX_COMMAND_BYTES)


api = NinjaAPI(
    title="Parley",
    version="1",
    urls_namespace="api",
    parser=_LimitedParser(),
    # Swagger would show a badge from its makers' validator.
    docs=Swagger(settings={"validatorUrl": None}),
    description="An agent asks `turns` for the sessions that wait for it, and posts a move to each. "
    "A researcher's read token opens `studies`.",
)
for router in settings.PARLEY_API_ROUTERS:
    api.add_router("", router)


def _refusal(request: HttpRequest, status: int, code: str, error: str) -> HttpResponse:
    response = api.create_response(request, {"code": code, "error": error}, status=status)
    if header := {401: ("WWW-Authenticate", "Bearer"), 429: ("Retry-After", "60")}.get(status):
        response[header[0]] = header[1]
    return response


@api.exception_handler(Refused)
def _refused(request: HttpRequest, refusal: Any) -> HttpResponse:
    return _refusal(request, STATUSES.get(refusal.code, 409), refusal.code, str(refusal))


@api.exception_handler(AuthenticationError)
def _unknown(request: HttpRequest, error: Any) -> HttpResponse:
    return _refusal(request, 401, "unauthorised", "Send a valid token, as Authorization: Bearer TOKEN.")


@api.exception_handler(Http404)
def _missing(request: HttpRequest, error: Any) -> HttpResponse:
    return _refusal(request, 404, "not_found", "This token opens no such thing.")


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: Any) -> HttpResponse:
    cause = error.__cause__ if isinstance(error.__cause__, DocumentError) else error
    return _refusal(request, 422, "malformed", str(cause))


@api.exception_handler(ValidationError)
def _malformed(request: HttpRequest, error: Any) -> HttpResponse:
    faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors[:5])
    return _refusal(request, 422, "malformed", " ".join(faults))
