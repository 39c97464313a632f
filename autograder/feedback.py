"""A student's feedback page: one file, with no script and nothing of the hidden tests."""

from dataclasses import dataclass

from markupsafe import Markup

from autograder.assignment import Assignment
from autograder.gradebook import Entry
from autograder.lateness import Lateness
from autograder.results import Result
from convcourse.feedback.page import template


@dataclass
class _Question:
    name: str
    score: float | None
    points: float
    adjusted: bool  # a person has changed the automatic score
    mistakes: list[str]
    unanswered: bool
    report: Markup
    written: str
    comment: str | None


def feedback_page(
    assignment: Assignment, student: str, result: Result, entry: Entry | None, lateness: Lateness
) -> bytes:
    questions = []
    for name, cells in assignment.questions.items() if entry and not result.problem else ():
        assert entry
        exercise, score = result.exercises.get(name), entry.score(cells)
        questions.append(
            _Question(
                name=name,
                score=score,
                points=sum(assignment.points[cell] for cell in cells),
                adjusted=bool(exercise)
                and score != sum(result.scores[cell] or 0 for cell in cells),
                mistakes=list(exercise.mistakes) if exercise else [],
                unanswered=name in result.unanswered,
                report=Markup(exercise.html if exercise else ""),
                written=result.written.get(name, ""),
                comment=entry.comments.get(name, {}).get("manual_comment"),
            )
        )
    page = template("autograder", "feedback.html").render(
        assignment=assignment.name,
        student=student,
        result=result,
        questions=questions,
        marked=[question for question in questions if question.score is not None],
        penalty=entry.penalty if entry else 0,
        lateness=lateness,
    )
    return page.encode(errors="replace")
