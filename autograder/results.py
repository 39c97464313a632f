"""What marking one submission takes, and what it gives."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autograder.assignment import Assignment
from autograder.course import Course


@dataclass
class ExerciseResult:
    mistakes: dict[str, str]  # each with the section that explains it
    text: str
    html: str


@dataclass
class Result:
    """Kept as results/<assignment>/<student>.json."""

    problem: str = ""  # why it could not be graded; if so, there are no scores
    again: bool = False  # the problem was not the submission's, so the next run tries again
    scores: dict[str, float | None] = field(default_factory=dict)  # None awaits a person
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    unanswered: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)  # told to instructor and student
    flags: list[str] = field(default_factory=list)  # told to the instructor

    resubmitted: bool = False  # so a manual mark may belong to earlier work
    submission: str = ""  # digests: of the files handed in,
    checks: str = ""  # of the code, assignment and seed that judged them,
    settings: str = ""  # (not a digest) the limits that they ran under,
    notebook: str = ""  # and of the notebook in autograded/


@dataclass(frozen=True)
class Job:
    student: str
    folder: Path
    assignment: Assignment
    seed: str


Marked = tuple[Result, bytes]  # with the notebook for autograded/


def ungraded(problem: str, *, again: bool = False) -> Marked:
    return Result(problem, again), b""


def read_result(course: Course, student: str, assignment: str) -> Result | None:
    try:
        return msgspec.json.decode(
            course.result_file(student, assignment).read_bytes(), type=Result
        )
    except FileNotFoundError, msgspec.DecodeError:
        return None
