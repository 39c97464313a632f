"""Marking one submission. This runs in a judge, which writes nothing and runs no student's code."""

import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace

from autograder import repair, review
from autograder.assignment import Assignment
from autograder.graded_notebook import graded_notebook
from autograder.intake import Submission, find_submission
from autograder.isolation.task import MachineFault, Stopped
from autograder.results import ExerciseResult, Job, Marked, Result, ungraded
from convcourse.checks.assess import Round, assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.exercise import Exercise
from convcourse.checks.outcome import Prober
from convcourse.errors import CourseError
from convcourse.feedback.page import as_html
from convcourse.feedback.report import Report
from convcourse.feedback.text import as_text
from convcourse.notebooks.answers import Notebook, Program
from convcourse.notebooks.running import stopped, without_running

Isolate = Callable[[Program, Mapping[str, bytes]], AbstractContextManager[Prober]]


def mark(job: Job, isolate: Isolate) -> Marked | CourseError:
    """An error is returned if the fault is the course's, and would be the same for everyone."""
    for name, tests in job.assignment.tests.items():
        parts = exercises()[name].parts if name in exercises() else ()
        if set(tests) != {f"{name}-{part.name}" for part in parts}:
            return CourseError(f"The checks of {name} have changed; run: autograder release")
    try:
        return _mark(job, find_submission(job.folder, job.assignment), isolate)
    except CourseError as error:
        return ungraded(str(error))
    except MachineFault as error:
        return ungraded(str(error), again=True)
    except EOFError, ConnectionError:  # the warden has gone, so this judge can do no more
        raise
    except Exception as error:
        traceback.print_exc()
        return ungraded(f"the grader failed on it, with {type(error).__name__}", again=True)


def _mark(job: Job, submission: Submission, isolate: Isolate) -> Marked:
    assignment, cells = job.assignment, submission.cells
    result = Result(repairs=submission.repairs + repair.repairs(cells, assignment))
    result.flags = submission.flags
    restored = repair.restore(cells, assignment)
    notebook, answers = Notebook(restored), {}
    for name in assignment.tests:
        exercise, program = exercises()[name], notebook.program(name)
        report = without_running(exercise, program) or _run(
            exercise, isolate(program, submission.modules), job.seed
        )
        _record(result, assignment, report)
        result.flags += review.missing_libraries(report)
        if report.score:
            result.flags += review.flags(exercise, program)
        if program.definition:
            answers[name] = [restored[program.definition - 1]]

    if result.unanswered and submission.other_files:
        names = ", ".join(submission.other_files[:5])
        result.flags.append(
            f"some exercises are blank, and only the notebook is graded, not {names}"
        )
    stray_text = submission.other_files or repair.has_stray_text(cells, assignment)
    for name in assignment.written:
        answers[name] = repair.written_answer(cells, assignment, name)
        result.written[name] = "\n\n".join(cell.source for cell in answers[name])
        # Text anywhere else might be the answer, and only a person can tell.
        is_blank = not answers[name] and not stray_text and not assignment.marks[name].get("task")
        result.scores[name] = 0.0 if is_blank else None
        result.unanswered += [name] * is_blank
    return result, graded_notebook(assignment, cells, answers, result)


def _run(exercise: Exercise, task: AbstractContextManager[Prober], seed: str) -> Report:
    try:
        with task as prober:
            return assess(exercise, prober, Round(seed, secret=True))
    except Stopped as reason:
        return stopped(exercise, str(reason))


def _record(result: Result, assignment: Assignment, report: Report) -> None:
    for part in report.parts:
        cell = f"{report.exercise}-{part.name}"
        result.scores[cell] = float(assignment.points[cell]) * part.passed
    result.unanswered += [report.exercise] * (not report.attempted)
    result.exercises[report.exercise] = ExerciseResult(
        {failure.mistake: failure.section for failure in report.failures if failure.mistake},
        as_text(report, assignment.site),
        as_html(replace(report, hints=report.hints * report.attempted), assignment.site),
    )
