"""Independent calls, made at once."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def at_once(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> list[Result]:
    """Results in the order of the items. After an exception, calls in flight finish and no more start."""
    if workers <= 1:
        return [function(item) for item in items]
    # It holds the language that the parties speak.
    context = copy_context()
    errors: list[BaseException] = []

    def call(item: Item) -> Result:
        if errors:
            raise errors[0]
        try:
            return context.copy().run(function, item)
        except BaseException as error:
            errors.append(error)
            raise

    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(call, items))
