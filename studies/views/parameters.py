"""What a study's link carries besides the id."""

from django.http import HttpRequest

from parley.text import storable
from studies.design.panels import MAX_PARAMETER_LENGTH, TURNED_AWAY, names_in
from studies.models import Study
from studies.piping.values import filled_link, of_text


def kept_parameters(request: HttpRequest, study: Study) -> dict[str, str]:
    """By their names in lower case, since panels and mail programs do not all keep the case."""
    names = (
        names_in(study.current_version.design.rules.url_parameters.lower()) if study.current_version else []
    )
    return {name: value for name, value in _query(request).items() if name in names}


def has_overlong_parameter(request: HttpRequest, study: Study) -> bool:
    return any(len(value) > MAX_PARAMETER_LENGTH for value in kept_parameters(request, study).values())


def link_for_the_turned_away(request: HttpRequest, study: Study) -> str:
    link = study.current_version.design.rules.redirects.get(TURNED_AWAY, "") if study.current_version else ""
    query = _query(request)
    return filled_link(link, lambda name: of_text(query.get(name.removeprefix("url.").lower(), "")))


def _query(request: HttpRequest) -> dict[str, str]:
    return {name.lower(): storable(request.GET.get(name, "").strip()) for name in request.GET}
