"""The student's side of the course: checks, figures, data and training.

The names below load on first use, so that the command line starts without importing torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from convcourse.checks.notebook_check import CheckFailed, check
    from convcourse.checks.scoreboard import scoreboard
    from convcourse.devices import best_device

# Raise it with any change that notebooks rely on: each refuses a bundle that is older than itself.
__version__ = "0.3.0"
VERSION = tuple(int(number) for number in __version__.split("."))

__all__ = ["CheckFailed", "best_device", "check", "scoreboard"]

_HOMES = {
    "CheckFailed": "convcourse.checks.notebook_check",
    "check": "convcourse.checks.notebook_check",
    "scoreboard": "convcourse.checks.scoreboard",
    "best_device": "convcourse.devices",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'convcourse' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
