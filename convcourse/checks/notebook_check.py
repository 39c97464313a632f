"""`check`, as a notebook calls it: both halves run here, in the student's own kernel."""

import dis
import os
import secrets
import sys
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from textwrap import indent
from types import FrameType
from typing import Any

from convcourse import limits
from convcourse.checks.assess import assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.exercise import Exercise, Part
from convcourse.checks.probe import Interrupted
from convcourse.checks.questions import Round
from convcourse.checks.stopwatch import probe_in_time
from convcourse.errors import CourseError
from convcourse.feedback.links import nearest_site
from convcourse.feedback.page import as_html, show
from convcourse.feedback.report import Report
from convcourse.feedback.text import as_text
from convcourse.seed import surrounding_seed

# For the scoreboard: by exercise and part, the last answer that was checked, with its report.
checked: dict[str, dict[str, tuple[Any, Report]]] = {}


class CheckFailed(AssertionError):
    """An answer is not right yet. `mistake` is the name of the mistake, if it is known."""

    _shown = False

    def __init__(self, report: Report, hints: int = 0) -> None:
        self.report, self.mistake = report, report.mistake
        super().__init__(as_text(report, nearest_site(), hints))

    def __reduce__(self) -> tuple[Any, ...]:
        return CheckFailed, (self.report,)

    def _render_traceback_(self) -> list[str]:
        """IPython calls this in place of printing our frames, and again for its history."""
        if not self._shown:
            self._shown = True
            _show(self.report, str(self))
        return [f"CheckFailed: {self.report.headline}"]


class CheckInterrupted(KeyboardInterrupt):
    """The student stopped a check. It says where their own code was, and shows none of ours."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def check(answer: Any, part: str | None = None, *, hints: int = 0, hidden: bool = False) -> None:
    """Check a function or class, and raise `CheckFailed` unless it is right.

    The exercise is the one named in the call, as in `check(corr2d)`, whatever object has that name.
    `part` names one part to check, in place of all. `hints` is the number of hints to include in
    plain text, where they cannot be folded. `hidden` is for graders: it draws the unseen inputs
    from the course's seed, and does not show them.
    """
    __tracebackhide__ = True
    exercise = _find(answer, sys._getframe(1))
    only = _part(exercise, part)
    report = examine(exercise, answer, only, hidden)
    for each in [only] if only else exercise.parts:
        checked.setdefault(exercise.name, {})[each.name] = answer, report
    if not report.passed:
        raise CheckFailed(report, hints)
    if not hidden:
        _show(report, as_text(report))


def examine(exercise: Exercise, answer: Any, only: Part | None, hidden: bool = False) -> Report:
    # Under stock nbgrader the visible tests use the course's seed too, so no grade is left to luck.
    graded = hidden or os.environ.get("NBGRADER_EXECUTION") == "autograde"
    unseen = Round((graded and surrounding_seed()) or secrets.token_hex(8), secret=graded)
    try:
        report = assess(exercise, partial(probe_in_time, exercise, answer), unseen, only)
    except Interrupted as interruption:
        message = [f"Interrupted while checking {exercise.name}."]
        last = interruption.outcomes[-1]
        if last.trace and not graded:
            message += ["Your code had reached:", indent(last.trace, "    ")]
        if last.printed and not graded:
            lines = last.printed.splitlines()
            shown = lines if len(lines) <= 12 else [*lines[:12], "..."]
            message += ["It had printed:", indent("\n".join(shown), "    ")]
        raise CheckInterrupted("\n".join(message)) from None
    return replace(report, notes=limits.warnings_for(report.seconds, limits.SECONDS))


def _show(report: Report, text: str) -> None:
    show(lambda: as_html(report, nearest_site()), text)


def _find(answer: Any, caller: FrameType) -> Exercise:
    own_name = getattr(answer, "__name__", None)
    if not callable(answer):
        raise CourseError("Give check the function or class itself, uncalled, as in check(corr2d).")
    variables = caller.f_globals | dict(caller.f_locals)
    names = [name for name in _names_before_call(caller) if variables.get(name) is answer]
    for name in [*names, own_name]:
        if name in exercises():
            return exercises()[name]
    name = str(names[0] if names else own_name)
    close = get_close_matches(name, exercises(), 1)
    cure = f"did you mean {close[0]}?" if close else "keep the name that the task gives."
    raise CourseError(f"No exercise is named {name}; {cure}")


def _names_before_call(caller: FrameType) -> Iterator[str]:
    """The variables that the call in progress has read, from its last to its first."""
    steps = [step for step in dis.get_instructions(caller.f_code) if step.offset <= caller.f_lasti]
    for step in reversed(steps):
        if step.line_number is not None and step.line_number < caller.f_lineno:
            return
        if step.opname.startswith(("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF")):
            yield from step.argval if isinstance(step.argval, tuple) else [step.argval]


def _part(exercise: Exercise, name: str | None) -> Part | None:
    parts = {part.name: part for part in exercise.parts}
    if name is not None and name not in parts:
        raise CourseError(
            f"{exercise.name} has no part {name!r}; choose from {', '.join(parts)}. "
            "If this cell came with the notebook, update your bundle."
        )
    return parts.get(name or "")
