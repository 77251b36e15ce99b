from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache

from parley.health.disk import FULL_MEGABYTES, free_megabytes


def site_mark() -> str:
    """By this, `parley doctor` knows that the base URL leads here."""
    return salted_hmac("parley.site_mark", "", algorithm="sha256").hexdigest()[:12]


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"ok": False, "error": "The database does not answer."}, status=503)
    if free_megabytes() < FULL_MEGABYTES:
        return JsonResponse({"ok": False, "error": "The disk is full."}, status=503)
    return JsonResponse({"ok": True, "site": site_mark(), "secure": request.is_secure()})
