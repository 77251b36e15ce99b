import time
from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import BadRequest
from django.core.signing import BadSignature
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from parley.admin_guard.models import Submission
from parley.admin_guard.shown import FIELD, changes_since
from parley.commands import Refused
from parley.paths import section_of
from parley.people.addresses import client_address
from parley.people.limits import limit_rate

REMEMBERED_FOR = timedelta(minutes=1)
POLL_SECONDS = 0.1
SIGN_INS_A_MINUTE = 20


class AdminGuardMiddleware(MiddlewareMixin):
    def process_view(self, request: Any, *_: Any) -> HttpResponse | None:
        if request.method == "POST" and request.resolver_match.view_name == "admin:login":
            return _refuse_flood(request)
        if request.method != "POST" or section_of(request.path) != "admin" or not request.user.is_staff:
            return None
        return _refuse_repeat(request) or _refuse_stale(request)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if key := getattr(request, "submission_key", None):
            # A form that acted is answered with a redirect. Any other may be sent again.
            sent = Submission.objects.filter(key=key)
            if "Location" in response:
                sent.update(location=response["Location"])
            else:
                sent.delete()
        return response


def _refuse_flood(request: HttpRequest) -> HttpResponse | None:
    """Each try costs a slow hash, and the lock-out counts only the tries for one name."""
    try:
        limit_rate(f"sign-in:{client_address(request)}", per_minute=SIGN_INS_A_MINUTE)
    except Refused as refusal:
        return HttpResponse(str(refusal), "text/plain; charset=utf-8", status=429)
    return None


def _refuse_repeat(request: Any) -> HttpResponse | None:
    """Django masks the CSRF token anew for each page, so only a second click on one page sends the same."""
    if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
        return None
    uploads = [(name, file.name, file.size) for name, file in request.FILES.items()]
    content = repr([request.user.pk, request.get_full_path(), sorted(request.POST.lists()), uploads])
    key = salted_hmac(__name__, content, algorithm="sha256").hexdigest()
    while True:
        Submission.objects.filter(created_at__lt=timezone.now() - REMEMBERED_FOR).delete()
        first, is_new = Submission.objects.get_or_create(key=key)
        if is_new:
            request.submission_key = key
            return None
        if first.location:
            messages.info(request, "That form arrived twice, and was carried out once.")
            return redirect(first.location)
        time.sleep(POLL_SECONDS)


def _refuse_stale(request: HttpRequest) -> HttpResponse | None:
    try:
        changes = [change for token in request.POST.getlist(FIELD) for change in changes_since(token)]
    except BadSignature:
        raise BadRequest("The form is damaged. Reload its page.") from None
    if not changes:
        return None
    context = {**admin.site.each_context(request), "title": "Nothing was done", "changes": changes}
    return render(request, "admin/stale.html", context, status=409)
