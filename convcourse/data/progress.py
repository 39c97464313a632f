"""Progress bars for slow work.

They are drawn on stdout, because notebooks show stderr as a fault, and never into a pipe or a log.
"""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_DELAY = 0.5  # seconds before the first drawing, so that quick work shows nothing


def with_progress[T](steps: Iterable[T], total: int, description: str) -> Iterable[T]:
    """Draw a bar while `steps` is gone through, and wipe it away at the end."""
    return _bar(iterable=steps, desc=description, total=total)


def bytes_bar(done: int, total: int, description: str) -> Any:
    """A bar for a download, to be used in a `with` and moved on by `update`."""
    return _bar(desc=description, initial=done, total=total, unit="B", unit_scale=True)


def _bar(**options: Any) -> Any:
    watched = sys.stdout.isatty() or "ipykernel" in sys.modules
    timing = {"delay": _DELAY, "mininterval": _DELAY}
    return tqdm(leave=False, file=sys.stdout, disable=not watched, **timing, **options)
