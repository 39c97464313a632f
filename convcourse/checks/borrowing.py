"""Watching for an answer that has the course's own package do its work.

The package holds oracles and finished networks, so calling it is banned in every exercise.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

import convcourse
from convcourse.checks.exercise import Exercise

_PACKAGE = os.path.dirname(convcourse.__getattr__.__code__.co_filename) + os.sep  # noqa: PTH120
_TOOL = 4  # one of Python's monitoring slots that has no agreed owner
# These run during every call, or hold nothing that could help an answer.
_HARMLESS = {
    *("__init__", "devices", "errors", "notebooks.shell", "notebooks.home"),
    *("checks.borrowing", "checks.probe", "checks.guards", "checks.pretend", "checks.outcome"),
    *("checks.draw", "checks.compare", "checks.stopwatch", "limits"),
}


@contextmanager
def watching_for_borrowing(exercise: Exercise) -> Iterator[list[str]]:
    """Yields a list that gains the name of each function of the course that is called."""
    monitoring = sys.monitoring
    borrowed: list[str] = []
    lent = _lent_by(exercise)
    oracle = getattr(exercise.oracle, "__code__", None)

    def on_start(code: CodeType, offset: int) -> Any:
        module = _module_of(code)
        if module is None or module in _HARMLESS:
            return monitoring.DISABLE  # so that all other code runs at full speed
        is_lent = module.startswith(lent) and code is not oracle
        if not is_lent and not borrowed and not _is_importing(sys._getframe(1)):
            borrowed.append(f"convcourse.{module}.{code.co_qualname}")
        return None

    if monitoring.get_tool(_TOOL) is None:
        monitoring.use_tool_id(_TOOL, "convcourse")
    monitoring.register_callback(_TOOL, monitoring.events.PY_START, on_start)
    monitoring.set_events(_TOOL, monitoring.events.PY_START)
    try:
        yield borrowed
    finally:
        monitoring.set_events(_TOOL, 0)


def _module_of(code: CodeType) -> str | None:
    """The module's name within the package, or None for code from anywhere else."""
    if not code.co_filename.startswith(_PACKAGE):
        return None
    return code.co_filename.removeprefix(_PACKAGE).removesuffix(".py").replace(os.sep, ".")


def _lent_by(exercise: Exercise) -> tuple[str, ...]:
    """A probe hands the answer models, hooks and functions from its own assignment's checks."""
    if exercise.probe is None:
        return ()
    own = exercise.probe.__module__.split(".")[1:4]
    return ".".join(own), "checks.windows"


def _is_importing(frame: FrameType | None) -> bool:
    """An import runs a module's code, but only once, and that is no call by the answer."""
    while frame and _module_of(frame.f_code) != "checks.probe":
        if frame.f_code.co_name == "<module>":
            return True
        frame = frame.f_back
    return False
