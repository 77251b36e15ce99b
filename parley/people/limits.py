"""Rate limits, counted in each web process. Most go by guest, so a classroom on one address is safe."""

import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext as _

from parley.commands import Refused
from parley.people.addresses import client_address


def limit_rate(key: str, *, per_minute: int) -> None:
    window = f"rate:{key}:{int(time.time() // 60)}"
    count = cache.get(window, 0) + 1
    cache.set(window, count, timeout=60)
    if count > per_minute:
        raise Refused("too_fast", _("That was a lot at once. Wait a minute and try again."))


def limit_arrivals(request: HttpRequest) -> None:
    """For what a browser without a cookie can start. A lecture hall behind one address stays below it."""
    address = client_address(request)
    if address not in ("127.0.0.1", "::1"):
        limit_rate(f"arrive:{address}", per_minute=settings.ARRIVALS_A_MINUTE)
