"""Where each student stands, and that as CSV. A score that is not known is never written as 0."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.digests import checks_digest, submission_digest
from autograder.gradebook import Entry, Row
from autograder.lms.collect import read_record
from autograder.lms.downloads import PARTICIPANT
from autograder.publishing import Summary, publish
from autograder.results import read_result

MISSING, WAITING, GONE = "not handed in", "not graded yet", "no longer in submitted/"


@dataclass(frozen=True)
class Standing:
    student: Row
    status: str
    entry: Entry | None = None  # only if its scores are current
    total: float | None = None

    @property
    def has_feedback(self) -> bool:
        return self.status not in (MISSING, WAITING, GONE)


def standings(course: Course, assignment: Assignment) -> tuple[list[Standing], Summary]:
    """Everyone on the roll or in submitted/, after taking in new manual marks and the policy."""
    name = assignment.name
    checks = checks_digest(assignment, course.seed)

    def is_current(student: str) -> bool:
        result = read_result(course, student, name)
        handed_in = submission_digest(course.folder("submitted", student, name))
        return result is not None and (result.submission, result.checks) == (handed_in, checks)

    with course.locked():
        submitted = set(course.students(name))
        summary, register = publish(course, assignment, list(filter(is_current, sorted(submitted))))
    roll = {student for student in register.students if not student.startswith(PARTICIPANT)}
    found = []
    for student in sorted(submitted | roll):
        person, entry = (
            register.students.get(student, {"id": student}),
            register.entries.get(student),
        )
        total = entry.score(assignment.points) if entry else None
        if student not in submitted:
            found.append(Standing(person, GONE if entry else MISSING))
        elif student not in summary.flags:
            found.append(Standing(person, WAITING))
        # A person may have marked every cell of work that the grader could not read.
        elif entry and total is not None and student not in summary.to_mark_again:
            found.append(Standing(person, "graded", entry, max(0.0, total - entry.penalty)))
        elif student in summary.ungraded:
            found.append(Standing(person, f"could not be graded: {summary.ungraded[student]}"))
        else:
            again = " again, since it was handed in anew" * (student in summary.to_mark_again)
            found.append(Standing(person, f"to be marked by hand{again}", entry))
    return found, summary


def as_csv(table: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_field(value) for value in row] for row in table)
    return text.getvalue().encode(errors="replace")


def _field(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return f"{value:g}" if isinstance(value, float) else value


def by_exercise(
    assignment: Assignment, found: Iterable[Standing], missing_as_zero: bool = False
) -> Iterator[list[Any]]:
    names = ["student", "last_name", "first_name"]
    yield [*names, *assignment.questions, "late_penalty", "total", "out_of", "status"]
    for standing in found:
        entry = standing.entry
        yield [
            *(standing.student.get(key) for key in ("id", *names[1:])),
            *(entry.score(cells) if entry else None for cells in assignment.questions.values()),
            entry and entry.penalty,
            0 if missing_as_zero and standing.status == MISSING else standing.total,
            sum(assignment.points.values()),
            standing.status,
        ]


def feedback_zip(course: Course, name: str, found: Iterable[Standing]) -> bytes:
    """Each page under the name by which the LMS will know whose it is."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in (standing.student["id"] for standing in found if standing.has_feedback):
            member = read_record(course, student, name).origin.hand_back or f"{student}.html"
            archive.write(course.feedback_file(student, name), member)
    return buffer.getvalue()
