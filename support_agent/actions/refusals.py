"""How an agent hears that it may not do something."""

import functools
from collections.abc import Callable
from typing import Any

from parley.commands import Refused

Result = dict[str, Any]


def refusable(action: Callable[..., Result]) -> Callable[..., Result]:
    """For a method of an object with a `mandate`: a refusal becomes `{ok: false, error}`."""

    @functools.wraps(action)
    def attempt(self: Any, *args: Any, **kwargs: Any) -> Result:
        try:
            return {"ok": True, **action(self, *args, **kwargs)}
        except Refused as refused:
            return self.mandate.refusal(action.__name__, refused)

    return attempt
