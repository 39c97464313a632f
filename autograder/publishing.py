"""From the saved results to the gradebook and the feedback pages. It can always be repeated."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.feedback import feedback_page
from autograder.gradebook import Register, Scores, transaction
from autograder.lateness import Lateness, apply_policy
from autograder.lms.collect import read_record
from autograder.results import read_result
from autograder.storage import write_file
from autograder.submitted import EXCHANGE_FILES


@dataclass
class Summary:
    marked: int = 0
    automatic: dict[str, float] = field(default_factory=dict)
    ungraded: dict[str, str] = field(default_factory=dict)
    to_mark: list[str] = field(default_factory=list)
    to_mark_again: set[str] = field(default_factory=set)
    flags: dict[str, list[str]] = field(default_factory=dict)
    repairs: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def publish(
    course: Course, assignment: Assignment, students: Sequence[str]
) -> tuple[Summary, Register]:
    """Each of the students has a saved result, and the caller holds the course's lock."""
    name, summary, scores = assignment.name, Summary(), {}
    origins = {student: read_record(course, student, name).origin for student in students}
    for student in students:
        result = read_result(course, student, name)
        assert result
        summary.flags[student], summary.repairs[student] = result.flags, result.repairs
        scores[student] = Scores(result.scores, result.unanswered, origins[student].name)
        if result.problem:
            summary.ungraded[student] = result.problem
        else:
            summary.automatic[student] = sum(
                result.scores.get(c) or 0 for c in assignment.automatic
            )
    with transaction(course) as db:
        register = Register(db, name)
        register.record(scores)
        late = apply_policy(course, name, register, origins, summary.notes)
        register.save()

    for student in students:  # read again, so that a large class is never all in memory
        result, entry = read_result(course, student, name), register.entries.get(student)
        assert result
        lateness = late.get(student, Lateness())
        page = feedback_page(assignment, origins[student].name or student, result, entry, lateness)
        write_file(course.feedback_file(student, name), page)
        _copy_exchange_files(course, student, name, graded=not result.problem)
        summary.flags[student] += filter(None, [lateness.flag])
        if entry and entry.awaits and not result.problem:
            summary.to_mark.append(student)
        if entry and entry.awaits and result.resubmitted and entry.has_marks:
            summary.to_mark_again.add(student)
    summary.notes = list(dict.fromkeys(summary.notes))
    return summary, register


def _copy_exchange_files(course: Course, student: str, name: str, graded: bool) -> None:
    """nbgrader's exchange needs these beside the feedback, to hand it back."""
    folder = course.folder("submitted", student, name)
    for file in EXCHANGE_FILES:
        original = folder / file
        if original.is_file() and not original.is_symlink() and original.stat().st_size < 1000:
            for stage in ("feedback", "autograded")[: 1 + graded]:
                write_file(course.folder(stage, student, name) / file, original.read_bytes())
