"""Rate limits, counted in each web process. They go by guest, so a classroom on one address is safe."""

import time

from django.core.cache import cache
from django.utils.translation import gettext as _

from parley.commands import Refused


def limit_rate(key: str, *, per_minute: int) -> None:
    window = f"rate:{key}:{int(time.time() // 60)}"
    count = cache.get(window, 0) + 1
    cache.set(window, count, timeout=60)
    if count > per_minute:
        raise Refused("too_fast", _("That was a lot at once. Wait a minute and try again."))
