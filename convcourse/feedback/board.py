"""Where a student stands in one assignment, for the scoreboard and for `convcourse check`."""

from collections.abc import Sequence
from dataclasses import dataclass

from convcourse.feedback.report import Report


@dataclass(frozen=True)
class Board:
    reports: Sequence[Report]

    @property
    def score(self) -> float:
        return sum(report.score for report in self.reports)

    @property
    def points(self) -> float:
        return sum(report.points for report in self.reports)

    @property
    def next_step(self) -> str:
        todo = next((r for r in self.reports if not r.passed and not r.fault), None)
        if todo is None:
            return "make sure that you have answered the written question, and hand it in."
        if todo.attempted:
            return f"mend {todo.exercise}, as its feedback above describes."
        return f"write {todo.exercise}."

    @staticmethod
    def state(report: Report) -> str:
        if report.fault:
            return "left for your instructor"
        if report.passed:
            return "done"
        if not report.attempted:
            return "not written yet"
        return report.mistake or ("stopped" if report.is_stopped else "not right yet")

    def as_text(self) -> str:
        width = max(len(report.exercise) for report in self.reports)
        lines = []
        for report in self.reports:
            earned = f"{'?' if report.fault else format(report.score, 'g')} of {report.points:g}"
            lines.append(f"  {report.exercise:{width}}  {earned:8}{self.state(report)}")
        lines.append(f"  {'Total':{width}}  {self.score:g} of {self.points:g} automatic points")
        return "\n".join(lines)
