"""Decoded images, kept between runs in the user's cache folder."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from convcourse.paths import expanded

Arrays = dict[str, NDArray[Any]]


def location() -> Path:
    named = os.environ.get("CONVCOURSE_CACHE")
    return expanded(named) if named else user_cache_path("convcourse", appauthor=False)


def scratch() -> TemporaryDirectory[str]:
    """A temporary folder on the cache's own disk, from which a file can be moved in one step."""
    location().mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(prefix="partial-", dir=location(), ignore_cleanup_errors=True)


def read(name: str, key: str) -> Arrays | None:
    """What was stored under `name`, unless it is missing, damaged or was stored for another key."""
    try:
        with (location() / f"{name}.npz").open("rb") as file, np.load(file) as stored:
            return dict(stored) if stored["key"] == key else None
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def write(name: str, key: str, arrays: Arrays) -> None:
    """Replace the entry `name`. A reader finds the old entry or the new one, never a part."""
    with scratch() as folder:
        partial = Path(folder) / f"{name}.npz"
        contents: dict[str, Any] = {**arrays, "key": key}
        np.savez(partial, **contents)
        partial.replace(location() / partial.name)
