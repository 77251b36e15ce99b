from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from studies.models import Study, Version
from studies.reports.league import leaderboard_of
from studies.steps.league import LEAGUE

FEWEST_PEOPLE = 5
KEPT_SECONDS = 300


def is_public(version: Version | None) -> bool:
    leagues = [step for step in version.design.steps if step.kind == LEAGUE] if version else []
    return bool(leagues) and all(step.options["is_public"] for step in leagues)


@require_safe
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study, slug=slug)
    if study.current_version is None or not is_public(study.current_version):
        raise Http404
    board = cache.get_or_set(
        f"leaderboard:{study.pk}", lambda: leaderboard_of(study, fewest=FEWEST_PEOPLE), KEPT_SECONDS
    )
    context = {"title": study.current_version.design.title, "board": board, "fewest": FEWEST_PEOPLE}
    return render(request, "studies/leaderboard.html", context)
