"""A class is asked the same questions, so a judge need work out each case only once."""

from collections.abc import Callable
from typing import Any

_MOST = 128


def once_for_each_case[T](function: Callable[..., T]) -> Callable[..., T]:
    """For a function of a case's own values, which are never changed. Nor may its result be."""
    known: dict[tuple[int, ...], tuple[Any, T]] = {}

    def remembered(*values: Any) -> T:
        key = tuple(map(id, values))
        if key not in known:
            if len(known) == _MOST:
                known.clear()
            known[key] = values, function(*values)  # the values are kept, so no id is reused
        return known[key][1]

    return remembered
