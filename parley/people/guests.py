"""The cookie that tells one browser from another."""

from collections.abc import Mapping
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponseBase

from parley.people.models import Guest

COOKIE = "parley_guest"
LIFETIME = timedelta(days=365)


def guest_id_in(cookies: Mapping[str, str]) -> UUID | None:
    try:
        return UUID(signing.Signer(salt=COOKIE).unsign(cookies.get(COOKIE, "")))
    except signing.BadSignature:
        return None


def ensure_guest(request: HttpRequest) -> Guest:
    """The browser's guest, or a new one. Pass the response to `remember_guest`."""
    guest_id = guest_id_in(request.COOKIES)
    return Guest.objects.get_or_create(id=guest_id)[0] if guest_id else Guest.objects.create()


def cookie_value(guest: Guest) -> str:
    return signing.Signer(salt=COOKIE).sign(str(guest.id))


def remember_guest(response: HttpResponseBase, guest: Guest) -> None:
    response.set_cookie(
        COOKIE,
        cookie_value(guest),
        max_age=LIFETIME,
        path=settings.SESSION_COOKIE_PATH,
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
