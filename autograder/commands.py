"""What each of the instructor's commands does, once its arguments are parsed.

The heavy modules are imported lazily, so that no command waits for torch or nbgrader without need.
"""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder.assignment import Assignment, load_assignment
from autograder.course import Course
from autograder.isolation.limits import Limits
from autograder.storage import write_file
from autograder.working_copy import copy_in_use, refuse_unused_edits, write_copy
from convcourse.errors import CourseError
lazy from autograder.authoring import write_exercises
lazy from autograder.cluster import mark_on_cluster
lazy from autograder.export import WAITING, as_csv, by_exercise, feedback_zip, standings
lazy from autograder.gradescope import autograder_zip
lazy from autograder.grading import grade as grade_class
lazy from autograder.isolation.pool import mark_all
lazy from autograder.isolation.secrecy import refuse_if_readable
lazy from autograder.lms.collect import collect
lazy from autograder.lms.fill import fill_sheet
lazy from autograder.lms.sheets import read_sheet
lazy from autograder.release import release as release_course
lazy from autograder.report import class_report
lazy from autograder.sample import ASSIGNMENT, write_sample_class
lazy from autograder.summary import summary_lines


def _sources() -> Path:
    if (copy := copy_in_use()) is None:
        raise CourseError(
            f"{Path.cwd()} is not a working copy of the course; "
            "change to one, or make one with: autograder init DIR"
        )
    refuse_unused_edits(copy)
    return copy


def _course(options: Namespace) -> Course:
    if copy := copy_in_use():
        refuse_unused_edits(copy)
    course, output = Course(options.course), vars(options).get("output")
    if output and course.keeps(output):
        raise CourseError(f"{output} belongs to the course itself; give --output another place.")
    return course


def _open(options: Namespace) -> tuple[Course, Assignment]:
    course = _course(options)
    return course, load_assignment(course, options.assignment)


def _limits(options: Namespace) -> Limits:
    return Limits(options.cpu_seconds, confined=not options.no_sandbox)


def init(options: Namespace) -> Iterator[str]:
    write_copy(options.folder)
    yield f"Wrote a working copy in {options.folder}. It holds the solutions, so keep it private."
    yield "In it, `jupyter-book build .` builds the site, and `autograder release` starts a course."


def exercises(options: Namespace) -> Iterator[str]:
    sources = _sources()
    write_exercises(sources, options.assignments)
    yield f"Wrote {sources / 'exercises'}"


def release(options: Namespace) -> Iterator[str]:
    sources = _sources()
    yield from release_course(sources, Course(options.course), options.site)


def sample(options: Namespace) -> Iterator[str]:
    course = Course(options.course)
    write_sample_class(course, load_assignment(course, ASSIGNMENT))
    yield f"A sample class has handed in {ASSIGNMENT}."


def grade(options: Namespace) -> Iterator[str]:
    course, assignment = _open(options)
    if options.source:
        refuse_if_readable(options.source, _limits(options))
        yield from collect(course, assignment.name, options.source, options.force)
    run = (
        partial(mark_on_cluster, options.scheduler)
        if options.scheduler
        else partial(mark_all, count=options.jobs)
    )
    summary = grade_class(course, assignment, _limits(options), run, options.student, options.force)
    yield from summary_lines(course, assignment, summary)


def export(options: Namespace) -> Iterator[str]:
    course, assignment = _open(options)
    sheet = read_sheet(options.sheet) if options.sheet else None
    output = options.output or Path(f"{assignment.name}-grades.csv")
    if options.column and not sheet:
        raise CourseError("--column names a column of a grade sheet; add --sheet FILE.")
    found, summary = standings(course, assignment)
    if sheet:
        yield from fill_sheet(sheet, assignment, found, options.column, options.missing_as_zero)
        write_file(output, sheet.to_bytes())
    else:
        write_file(output, as_csv(by_exercise(assignment, found, options.missing_as_zero)))
    counts = Counter(standing.status.partition(":")[0] for standing in found)
    yield (
        ", ".join(f"{count} {status}" for status, count in counts.items())
        or "Nobody has handed in."
    )
    if counts[WAITING]:
        yield f"The work or the checks have changed. Run: autograder grade {assignment.name}"
    yield from summary.notes
    pages = output.with_name(f"{assignment.name}-feedback.zip")
    write_file(pages, feedback_zip(course, assignment.name, found))
    yield f"Wrote {output} and {pages}"


def report(options: Namespace) -> Iterator[str]:
    course = _course(options)
    names = (
        [options.assignment]
        if options.assignment
        else list(filter(course.students, course.assignments()))
    )
    if not names or (options.output and len(names) > 1):
        raise CourseError(
            "--output takes one report; name its assignment."
            if names
            else "Nobody has handed in yet; run autograder grade first."
        )
    for assignment in (load_assignment(course, name) for name in names):
        output = options.output or course.root / "reports" / f"{assignment.name}.html"
        write_file(output, class_report(course, assignment))
        yield f"Wrote {output}"


def gradescope(options: Namespace) -> Iterator[str]:
    course, assignment = _open(options)
    output = options.output or course.root / f"{assignment.name}-gradescope.zip"
    write_file(output, autograder_zip(assignment, course.seed, _limits(options)))
    yield f"Wrote {output}. It holds the course's seed, so keep it from students."
