"""Grading a class: mark what has changed, then publish.

Each result is saved as it arrives, and everything else is derived from the saved results. So a run
that stops at any point is finished by the next one.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence

import msgspec
from tqdm import tqdm

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.digests import checks_digest, digest, settings_of, submission_digest
from autograder.gradebook import Register, transaction
from autograder.isolation.limits import Limits
from autograder.isolation.secrecy import refuse_if_readable
from autograder.policy import read_policy
from autograder.publishing import Summary, publish
from autograder.results import Job, Marked, Result, read_result
from autograder.storage import write_file
from convcourse.errors import CourseError

# Marks the jobs, here or on a cluster, and yields each as it finishes.
Runner = Callable[[Sequence[Job], Limits], Iterator[tuple[Job, Marked]]]


def grade(
    course: Course,
    assignment: Assignment,
    limits: Limits,
    run: Runner,
    only: Sequence[str] | None = None,
    force: bool = False,
) -> Summary:
    name = assignment.name
    refuse_if_readable(course.root, limits)
    read_policy(course, name)  # so that a slip in it is reported before the work, not after
    with course.locked():
        students = course.students(name)
        if not students or set(only or ()) - set(students):
            who = min(set(only or ()) - set(students), default="STUDENT")
            where = course.folder("submitted", who, name)
            raise CourseError(
                f"There is nothing to grade in {where}/; put the notebook there, or use --from."
            )
        students = list(dict.fromkeys(only or students))
        marked = _mark_changed(course, assignment, students, limits, run, force)
        summary, _ = publish(course, assignment, students)
    summary.marked = marked
    return summary


def _mark_changed(
    course: Course,
    assignment: Assignment,
    students: list[str],
    limits: Limits,
    run: Runner,
    force: bool,
) -> int:
    name, seed = assignment.name, course.seed
    checks, settings = checks_digest(assignment, seed), settings_of(limits)
    stale, resubmitted, ever_resubmitted = {}, [], set()
    for student in students:
        handed_in = submission_digest(course.folder("submitted", student, name))
        old = read_result(course, student, name) or Result(again=True, submission=handed_in)
        notebook = course.folder("autograded", student, name) / f"{name}.ipynb"
        written = digest(notebook.read_bytes() if notebook.is_file() else b"")
        now = (handed_in, checks, settings, written)
        if force or old.again or now != (old.submission, old.checks, old.settings, old.notebook):
            stale[student] = handed_in
        if old.submission != handed_in:
            resubmitted.append(student)
        if old.submission != handed_in or old.resubmitted:
            ever_resubmitted.add(student)
    if not stale:
        return 0
    with transaction(course) as db:
        Register(db, name).ask_to_mark_again(resubmitted)

    work = [Job(s, course.folder("submitted", s, name), assignment, seed) for s in stale]
    for job, (result, content) in tqdm(
        run(work, limits), name, len(work), leave=False, disable=None
    ):
        result.submission, result.checks, result.settings = stale[job.student], checks, settings
        result.notebook, result.resubmitted = digest(content), job.student in ever_resubmitted
        folder = course.folder("autograded", job.student, name)
        if content:
            write_file(folder / f"{name}.ipynb", content)
        elif folder.exists():
            shutil.rmtree(folder)
        write_file(course.result_file(job.student, name), msgspec.json.encode(result))
    return len(work)
