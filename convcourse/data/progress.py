"""The progress bar for slow work."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
_DELAY = 0.5  # seconds before the first drawing, so that quick work shows nothing


def with_progress(steps: Iterable[T], total: int, description: str) -> Iterable[T]:
    """Draw a bar while `steps` is gone through, and wipe it away at the end.

    It is drawn on stdout, because notebooks show stderr as a fault, and never into a pipe or a log.
    """
    watched = sys.stdout.isatty() or "ipykernel" in sys.modules
    timing = {"delay": _DELAY, "mininterval": _DELAY}
    return tqdm(steps, description, total, False, sys.stdout, disable=not watched, **timing)
