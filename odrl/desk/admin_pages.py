"""Uploading an ODRL scenario, and the report on whether a lawful deal exists."""

import json
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from negotiation.actions.scenarios import create_scenario
from negotiation.domains import domain_for
from negotiation.domains.base import Outcome
from negotiation.models import Scenario
from odrl.bargaining.feasibility import Feasibility
from odrl.desk.domain import DOMAIN, ODRLDomain
from odrl.desk.upload_form import UploadForm
from odrl.policies.reader import read_policy
from odrl.scenarios import DOCUMENTS
from parley.people.scopes import visible_to


def upload(request: HttpRequest) -> HttpResponse:
    _require(request, "add")
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        scenario = create_scenario(form.spec, request.user.pk, in_playground=False)
        messages.success(request, f'Added "{scenario}".')
        return redirect("odrl-scenario", scenario.pk)
    context = {"form": form, "feasibility": form.feasibility, "scenarios": _visible(request)}
    return _page(request, "upload", "Add an ODRL scenario", context)


def report(request: HttpRequest, pk: int) -> HttpResponse:
    _require(request, "view")
    scenario = get_object_or_404(_visible(request), pk=pk)
    domain = domain_for(scenario.freeze())
    assert isinstance(domain, ODRLDomain)
    feasibility = domain.documents.feasibility()
    deal = _lawful_deal(domain, feasibility)
    rows = [
        {
            "name": field.name,
            "sides": [
                (field.describe(opening), side.limits[field.name].words)
                for opening, side in zip(field.openings, domain.sides, strict=True)
            ],
            "deal": field.describe(deal[field.name]) if deal else "",
        }
        for field in domain.contract.fields
    ]
    names = [role.name for role in domain.scenario.roles]
    context = {
        "scenario": scenario,
        "feasibility": Feasibility(True) if deal and feasibility.exists is None else feasibility,
        "is_out_of_reach": feasibility.exists and not deal,
        "deal": deal,
        "rows": rows,
        "names": names,
        "fixed": domain.contract.fixed_sentences(names),
        "documents": {
            name: json.dumps(scenario.terms[name], indent=2, ensure_ascii=False) for name in DOCUMENTS
        },
    }
    return _page(request, "report", scenario.title, context)


def _lawful_deal(domain: ODRLDomain, feasibility: Feasibility) -> Outcome | None:
    """One that can be written at the desk, as even as can be found."""
    if frontier := domain.frontier():
        return max(frontier, key=lambda point: min(point.utilities)).outcome
    if feasibility.witness is None:
        return None
    near = domain.contract.to_outcome(read_policy(feasibility.witness), domain.best_outcome(0))
    return near if all(side.allows(near) for side in domain.sides) else None


def _visible(request: HttpRequest) -> Any:
    scenarios = Scenario.objects.filter(domain=DOMAIN)
    return visible_to(request.user, scenarios) | scenarios.filter(owner=None)


def _require(request: HttpRequest, action: str) -> None:
    if not request.user.has_perm(f"negotiation.{action}_scenario"):
        raise PermissionDenied


def _page(request: HttpRequest, name: str, title: str, context: dict[str, Any]) -> HttpResponse:
    shared = {**admin.site.each_context(request), "title": title, "opts": Scenario._meta}
    return TemplateResponse(request, f"odrl/desk/{name}.html", shared | context)
