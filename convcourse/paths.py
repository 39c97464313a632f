"""Paths as users type them."""

import os
from pathlib import Path


def expanded(typed: Path | str) -> Path:
    """With ~ as the home folder. Unlike pathlib, it raises nothing for an unknown ~name."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def resolved(typed: Path | str) -> Path:
    """Absolute, too. Unlike pathlib, it raises nothing for a loop of links."""
    return Path(os.path.realpath(expanded(typed)))
