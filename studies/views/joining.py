"""Where a class types its short code."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from parley.commands import Refused
from parley.people.limits import limit_arrivals
from studies.models import Study


@never_cache
@require_safe
def by_code(request: HttpRequest) -> HttpResponse:
    code, error = "".join(filter(str.isalnum, request.GET.get("code", "")[:40])).upper(), ""
    if code:
        try:
            limit_arrivals(request)
            return redirect(Study.objects.get(join_code=code))
        except Study.DoesNotExist:
            error = _("No class has that code. Please check it.")
        except Refused as refusal:
            error = str(refusal)
    return render(
        request, "studies/join.html", {"heading": _("Join your class"), "code": code, "error": error}
    )
