"""`scoreboard`, the last cell of an assignment: where the student stands in this kernel."""

import os
import sys
from dataclasses import replace
from typing import Any

from convcourse.checks.assess import zero
from convcourse.checks.catalogue import exercises_of
from convcourse.checks.exercise import Exercise
from convcourse.checks.notebook_check import checked, examine
from convcourse.errors import CourseError
from convcourse.feedback.board import Board
from convcourse.feedback.page import show, template
from convcourse.feedback.report import Report


def scoreboard(assignment: str) -> None:
    """Show the points of each exercise, by the grader's rule, and how to hand in."""
    if os.environ.get("NBGRADER_EXECUTION"):  # nbgrader shows its own scores
        return
    if not (declared := exercises_of(assignment)):
        raise CourseError(f"Your bundle has no assignment {assignment}; update it.")
    variables = sys._getframe(1).f_globals
    board = Board([_standing(exercise, variables.get(exercise.name)) for exercise in declared])
    page = template("convcourse.feedback", "board.html")
    text = f"{board.as_text()}\n\nNext: {board.next_step}"
    show(lambda: page.render(board=board, notebook=f"{assignment}.ipynb"), text)


def _standing(exercise: Exercise, answer: Any) -> Report:
    """What its check cells showed. If that lost points, the answer as it is now may earn more."""
    seen = checked.get(exercise.name, {})
    is_unchanged = all(earlier is answer for earlier, _ in seen.values())
    before = _as_checked(exercise) if len(seen) == len(exercise.parts) else None
    if before and before.passed:
        changed = (
            "It has been defined again since its checks ran. If you edited it, run them again."
        )
        return before if is_unchanged else replace(before, notes=[changed])
    if not callable(answer) or (before and before.is_stopped and is_unchanged):
        return before or zero(exercise, None)
    now = examine(exercise, answer, None)
    if before and now.score > before.score:
        return replace(now, notes=["It earns more now than when its checks last ran."])
    return before if before and before.score > now.score else now


def _as_checked(exercise: Exercise) -> Report:
    """One report from those of the parts' own cells."""
    reports = {name: report for name, (_, report) in checked[exercise.name].items()}
    parts = [
        next(p for p in reports[part.name].parts if p.name == part.name) for part in exercise.parts
    ]
    failed = [report for report in reports.values() if not report.passed]
    slowest = max(reports.values(), key=lambda report: report.seconds)
    return replace(failed[0] if failed else slowest, parts=parts)
