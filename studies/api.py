"""The researchers' API, which only reads. It never gives out participants' outside ids."""

from collections import Counter
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from parley.api.access import TokenOf, problems
from parley.people.limits import limit_rate
from parley.people.models import ReadToken
from studies.design.conditions import label_of
from studies.exit_statuses import ExitStatus
from studies.exports.selection import Selection
from studies.exports.tables import installed_tables
from studies.exports.writing import FORMAT_VERSION, write_table
from studies.models import Study
from studies.sharing import studies_of

TABLES_A_MINUTE = 60
AS_CSV = {
    "responses": {200: {"description": "The table", "content": {"text/csv": {"schema": {"type": "string"}}}}}
}


class ResearcherToken(TokenOf):
    model, per_minute = ReadToken, 600


class StudySeen(Schema):
    slug: str
    title: str
    status: str
    capacity: int


class Progress(StudySeen):
    participants: dict[str, int] = Field(description="By way out, or `under_way`. Tests are left out.")
    finished_by_cell: dict[str, int]
    tables: list[str]


router = Router(auth=ResearcherToken(), tags=["Researchers"])


def _studies(token: ReadToken) -> Any:
    may_view = token.owner and token.owner.has_perm("studies.view_study")
    return studies_of(token.owner) if may_view else Study.objects.none()


def _study(token: ReadToken, slug: str) -> Study:
    if "\0" in slug:
        raise Http404
    return get_object_or_404(_studies(token), slug=slug)


@router.get("studies", response={200: list[StudySeen], **problems()})
def studies(request: Any) -> Any:
    """Your studies, and those that are shared with you."""
    return _studies(request.auth)


@router.get("studies/{slug}", response={200: Progress, **problems(404)})
def progress(request: Any, slug: str) -> Any:
    study = _study(request.auth, slug)
    people = list(study.participants.filter(is_test=False).values_list("exit_status", "cell"))
    return StudySeen.from_orm(study).dict() | {
        "participants": Counter(status or "under_way" for status, _ in people),
        "finished_by_cell": Counter(label_of(cell) for status, cell in people if status == ExitStatus.DONE),
        "tables": [table.name for table in installed_tables()],
    }


@router.get("studies/{slug}/tables/{name}", response={200: None, **problems(404)}, openapi_extra=AS_CSV)
def table(request: Any, slug: str, name: str, include_test: bool = False) -> HttpResponse:
    """One table of the export, as CSV."""
    study, tables = _study(request.auth, slug), {each.name: each for each in installed_tables()}
    if name not in tables:
        raise Http404
    limit_rate(f"tables:{request.auth.pk}", per_minute=TABLES_A_MINUTE)
    response = HttpResponse(
        content_type="text/csv; charset=utf-8", headers={"Parley-Format-Version": FORMAT_VERSION}
    )
    write_table(Selection(study, include_test), tables[name], response)
    return response
