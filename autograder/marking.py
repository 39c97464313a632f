"""Marking one submission. This runs in a judge, which writes nothing and runs no student's code."""

import traceback
from dataclasses import replace

from autograder import repair, review
from autograder.assignment import Assignment
from autograder.graded_notebook import graded_notebook
from autograder.intake import Submission, find_submission
from autograder.results import ExerciseResult, Job, Marked, Result, ungraded
from convcourse.checks.catalogue import exercises
from convcourse.checks.questions import Round
from convcourse.errors import CourseError
from convcourse.feedback.page import as_html
from convcourse.feedback.report import Report
from convcourse.feedback.text import as_text
from convcourse.notebooks.marking import mark_notebook
from convcourse.notebooks.plan import Plan
from convcourse.notebooks.watch import MachineFault, Start


def mark(job: Job, start: Start, limit: float) -> Marked | CourseError:
    """An error is returned if the fault is the course's, and would be the same for everyone."""
    for name, tests in job.assignment.tests.items():
        parts = exercises()[name].parts if name in exercises() else ()
        if set(tests) != {f"{name}-{part.name}" for part in parts}:
            return CourseError(f"The checks of {name} have changed; run: autograder release")
    try:
        return _mark(job, find_submission(job.folder, job.assignment), start, limit)
    except CourseError as error:
        return ungraded(str(error))
    except MachineFault as error:
        return ungraded(str(error), again=True)
    except EOFError, ConnectionError:  # the warden has gone, so this judge can do no more
        raise
    except Exception as error:
        traceback.print_exc()
        return ungraded(f"the grader failed on it, with {type(error).__name__}", again=True)


def _mark(job: Job, submission: Submission, start: Start, limit: float) -> Marked:
    assignment, cells = job.assignment, submission.cells
    try:
        plan = Plan(cells, [exercises()[name] for name in assignment.tests], submission.modules)
        marking = mark_notebook(plan, start, Round(job.seed, secret=True), limit)
    except CourseError as error:
        raise CourseError(f"the notebook {error}") from None
    result = Result(
        repairs=submission.repairs + repair.repairs(cells, assignment) + marking.notes,
        flags=submission.flags,
    )
    answers = {}
    for name, report in marking.reports.items():
        _record(result, assignment, report)
        result.flags += review.missing_libraries(report)
        if number := marking.answer_cells[name]:
            answers[name] = [cells[number - 1]]
    earning = [name for name, report in marking.reports.items() if report.score]
    result.flags += [*review.flags(plan, earning), *marking.doubts]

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
        if is_blank:
            result.unanswered.append(name)
    return result, graded_notebook(assignment, cells, answers, result)


def _record(result: Result, assignment: Assignment, report: Report) -> None:
    for part in report.parts:
        cell = f"{report.exercise}-{part.name}"
        if part.passed:
            result.scores[cell] = float(assignment.points[cell])
        else:
            result.scores[cell] = None if report.fault else 0.0
    if not report.attempted:
        result.unanswered.append(report.exercise)
        report = replace(report, hints=())
    result.exercises[report.exercise] = ExerciseResult(
        {failure.mistake: failure.section for failure in report.failures if failure.mistake},
        as_text(report, assignment.site),
        as_html(report, assignment.site),
    )
