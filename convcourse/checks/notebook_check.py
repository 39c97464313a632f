"""`check`, as a notebook calls it: both halves run here, in the student's own kernel."""

import os
import secrets
import sys
from difflib import get_close_matches
from functools import partial
from typing import Any

from convcourse.checks.assess import Round, assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.exercise import Exercise, Part
from convcourse.checks.probe import probe
from convcourse.errors import CourseError
from convcourse.feedback.links import nearest_site
from convcourse.feedback.page import as_html
from convcourse.feedback.report import Report
from convcourse.feedback.text import as_text
from convcourse.seed import surrounding_seed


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


def check(answer: Any, part: str | None = None, *, hints: int = 0, hidden: bool = False) -> None:
    """Check a function or class, found by its name, and raise `CheckFailed` unless it is right.

    `part` names one part to check, in place of all. `hints` is the number of hints to include in
    plain text, where they cannot be folded. `hidden` is for graders: it draws the unseen inputs
    from the course's seed, and does not show them.
    """
    __tracebackhide__ = True
    exercise = _find(answer)
    # Under stock nbgrader the visible tests use the course's seed too, so no grade is left to luck.
    graded = hidden or os.environ.get("NBGRADER_EXECUTION") == "autograde"
    unseen = Round((graded and surrounding_seed()) or secrets.token_hex(8), secret=graded)
    report = assess(exercise, partial(probe, exercise, answer), unseen, _part(exercise, part))
    if not report.passed:
        raise CheckFailed(report, hints)
    if not hidden:
        _show(report, report.headline)


def _show(report: Report, text: str) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        from IPython.display import display

        display({"text/html": as_html(report, nearest_site()), "text/plain": text}, raw=True)
    else:
        print(text)


def _find(answer: Any) -> Exercise:
    name = getattr(answer, "__name__", None)
    if not callable(answer) or not isinstance(name, str):
        raise CourseError("Give check the function or class itself, uncalled, as in check(corr2d).")
    if name not in exercises():
        close = get_close_matches(name, exercises(), 1)
        cure = f"did you mean {close[0]}?" if close else "keep the name that the task gives."
        raise CourseError(f"No exercise is named {name}; {cure}")
    return exercises()[name]


def _part(exercise: Exercise, name: str | None) -> Part | None:
    parts = {part.name: part for part in exercise.parts}
    if name is not None and name not in parts:
        raise CourseError(f"{exercise.name} has no part {name!r}; choose from {', '.join(parts)}.")
    return parts.get(name or "")
