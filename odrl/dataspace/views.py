"""The protocol's routes. A caller with no valid token learns nothing but that there is no such thing."""

import functools
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from odrl.dataspace import catalogue
from odrl.dataspace.actions.beginning import answer_first_message
from odrl.dataspace.actions.partners import partner_with
from odrl.dataspace.actions.receiving import receive
from odrl.dataspace.models import Negotiation, Partner
from odrl.dataspace.protocol.messages import (
    MAX_MESSAGE_BYTES,
    PIDS,
    VERSION,
    document,
    read_message,
    require_type,
)
from odrl.dataspace.protocol.states import State
from odrl.dataspace.reports import agreement_file
from odrl.policies.model import PolicyError
from parley.commands import Refused
from parley.documents import DocumentError, read_json
from parley.people.limits import limit_rate
from parley.text import storable

CALLS_A_MINUTE = 600
_CATALOGUE_ERROR, _NEGOTIATION_ERROR = "CatalogError", "ContractNegotiationError"

View = Callable[..., HttpResponse]


def _for_partners(method: str, error_type: str) -> Callable[[View], View]:
    """The view gets the request and the partner. A refusal becomes the protocol's error."""

    def decorate(view: View) -> View:
        @csrf_exempt
        @never_cache
        @require_http_methods([method])
        @functools.wraps(view)
        def respond(request: HttpRequest, **arguments: str) -> HttpResponse:
            partner = partner_with(_token_in(request))
            try:
                if partner is None:
                    raise Http404
                limit_rate(f"dataspace:{partner.pk}", per_minute=CALLS_A_MINUTE)
                return view(request, partner, **arguments)
            except Http404:
                status, code, reason = 404, "not_found", "There is no such thing for this token."
            except (DocumentError, PolicyError) as error:
                status, code, reason = 400, "invalid", str(error)
            except Refused as refusal:
                status, code, reason = 429 if refusal.code == "too_fast" else 400, refusal.code, str(refusal)
            pids = _pids_sent(request, partner) if error_type == _NEGOTIATION_ERROR else {}
            return JsonResponse(document(error_type, **pids, code=code, reason=[reason]), status=status)

        return respond

    return decorate


def _token_in(request: HttpRequest) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _body(request: HttpRequest) -> Any:
    return read_json(request.body, "The message", max_bytes=MAX_MESSAGE_BYTES)


def _pids_sent(request: HttpRequest, partner: Partner | None) -> dict[str, str]:
    try:
        body = _body(request) if partner else {}
    except DocumentError:
        body = {}
    return {name: str(body.get(name, ""))[:200] if isinstance(body, dict) else "" for name in PIDS}


def _own_address(request: HttpRequest) -> str:
    return (settings.BASE_URL or request.build_absolute_uri("/").removesuffix("/")) + catalogue.BASE_PATH


@require_safe
def version(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        {"protocolVersions": [{"version": VERSION, "path": catalogue.BASE_PATH, "binding": "HTTPS"}]}
    )


@_for_partners("POST", _CATALOGUE_ERROR)
def whole_catalogue(request: HttpRequest, partner: Partner) -> HttpResponse:
    if require_type(_body(request), "CatalogRequestMessage").get("filter"):
        raise Refused("invalid", "This catalogue takes no filter.")
    return JsonResponse(catalogue.our_catalogue(partner, _own_address(request)))


@_for_partners("GET", _CATALOGUE_ERROR)
def dataset(request: HttpRequest, partner: Partner, dataset_id: str) -> HttpResponse:
    if not (dataset_id.isprintable() and (found := catalogue.offered_to(partner, uid=dataset_id))):
        raise Http404
    return JsonResponse(catalogue.our_dataset(found[0], partner, _own_address(request)))


@_for_partners("POST", _NEGOTIATION_ERROR)
def first_message(request: HttpRequest, partner: Partner, route: str) -> HttpResponse:
    return _state(answer_first_message(partner, read_message(_body(request), route, is_first=True)), 201)


@_for_partners("POST", _NEGOTIATION_ERROR)
def message(request: HttpRequest, partner: Partner, pid: str, route: str) -> HttpResponse:
    found = _own_negotiation(partner, pid)
    return _state(receive(found, read_message(_body(request), route, is_first=False)))


@_for_partners("GET", _NEGOTIATION_ERROR)
def negotiation(request: HttpRequest, partner: Partner, pid: str) -> HttpResponse:
    return _state(_own_negotiation(partner, pid))


def _own_negotiation(partner: Partner, pid: str) -> Negotiation:
    try:
        return get_object_or_404(Negotiation, partner=partner, pk=UUID(pid))
    except ValueError:
        raise Http404 from None


def _state(negotiation: Negotiation, status: int = 200) -> HttpResponse:
    # A partner that knows our identifier has our first request.
    state = State.REQUESTED if negotiation.state == State.STARTING else negotiation.state
    pids = dict(zip(PIDS, negotiation.pids, strict=True))
    return JsonResponse(document("ContractNegotiation", **pids, state=state), status=status)


@require_safe
@never_cache
def agreement(request: HttpRequest, agreement_id: str) -> HttpResponse:
    """For whatever moves the data: ours, with the operator's token, or a partner's, with its own."""
    token = _token_in(request)
    found = Negotiation.objects.filter(state=State.FINALIZED, agreement_id=storable(agreement_id))
    if not (settings.DATASPACE_TOKEN and constant_time_compare(token, settings.DATASPACE_TOKEN)):
        partner = partner_with(token)
        found = found.filter(partner=partner) if partner else found.none()
    # A provider chooses the identifier, so a later agreement must not stand in for an earlier one.
    if (first := found.order_by("role", "started_at").first()) is None:
        return JsonResponse({"error": "There is no such agreement for this token."}, status=404)
    return HttpResponse(agreement_file(first), "application/ld+json")
