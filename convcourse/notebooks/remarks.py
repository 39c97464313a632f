"""Saying where a run differed from Run All, and what may have cost a student points."""

from dataclasses import replace

from convcourse.checks.assess import zero
from convcourse.checks.outcome import clip
from convcourse.feedback.report import Failure, Report
from convcourse.notebooks.cells import defines
from convcourse.notebooks.session import Session
from convcourse.notebooks.steps import Step

_MOST = 3  # abandoned statements that are named for one exercise, or for the notebook
_SUSPECTS = 100  # that are looked into for the likeliest cause, which is slow


def later_change(name: str, step: Step) -> str:
    return (
        f"{name} loses points at its check cells, but earns more after {step.place}, which comes "
        "below them. The better score counts. Move that cell above the checks."
    )


def departures(session: Session) -> list[str]:
    """A note for each kindness that was shown."""
    plan, notes = session.plan, []
    if plan.restored:
        notes.append(f"Edited or deleted cells were restored: {', '.join(plan.restored)}.")
    for number, name in plan.text_cells.items():
        notes.append(f"Cell {number} holds {name}, but is not a code cell. It was run as one.")
    for name in sorted({step.placeholder_of for step in session.passed_over}):
        notes.append(f"A placeholder for {name} was left below your answer, and was passed over.")
    halting = [step for step, abandoned in session.abandoned.items() if abandoned.halts_run_all]
    for step in list(dict.fromkeys(halting + _carried_past(session)))[:_MOST]:
        notes.append(f"{_sentence(session, step).removesuffix('.')}, and the run went on.")
    return notes


def has_departed(session: Session, position: int) -> bool:
    """Whether anything before this position was run, or left out, where Run All would not."""
    kindnesses = session.passed_over.union(_carried_past(session))
    earlier = session.plan.steps[:position]
    return any(step in kindnesses or step.cell in session.plan.text_cells for step in earlier)


def explained(report: Report, session: Session, position: int) -> tuple[Report, list[str]]:
    """The report, with what the run can add to it, and what a person should look at."""
    name, plan = report.exercise, session.plan
    if report.fault:
        return report, [f"our check of {name} failed ({report.fault}), so a person must mark it"]
    if report.passed:
        return report, []
    exercise = plan.exercises[name]
    written = [step for step in plan.steps if name in step.binds and not step.placeholder_of]
    is_unwritten = not report.attempted or (not written and _is_undefined(report))
    if is_unwritten and not report.score:
        for unreadable in reversed(plan.unreadable):
            if defines(unreadable.cell, name):
                text, trace = "Python cannot read the cell that defines it.", clip(unreadable.error)
                failure = Failure(text, "syntax error", section=exercise.section, trace=trace)
                return zero(exercise, failure), []
        if not session.abandoned.keys() & written:
            return zero(exercise, None), []

    mishaps = _mishaps(session, name, position)
    doubts = [f"{name} lost points after something was abandoned: {mishaps[0]}"] if mishaps else []
    if report.is_stopped and report.failures:
        failure = report.failures[0]
        line = failure.trace.rpartition("\n")[2]
        doubts.append(f"{name} was stopped: {failure.complaint} {line}".strip())
    notes = [f"{mishap} If your answer needs it, mend that first." for mishap in mishaps]
    return replace(report, notes=[*report.notes, *notes], attempted=True), doubts


def _is_undefined(report: Report) -> bool:
    missing = f"NameError: name {report.exercise!r} is not defined"
    return any(failure.trace == missing for failure in report.failures)


def _mishaps(session: Session, name: str, position: int) -> list[str]:
    """What did not run before the answer's checks, or bears on it. The likeliest cause is first."""
    plan = session.plan
    suspects = list(session.abandoned)[:_SUSPECTS]
    related = [step for step in suspects if plan.may_have_prepared(step, name)]
    earlier = [step for step in plan.steps[:position] if step in session.abandoned]
    sentences = [_sentence(session, step) for step in dict.fromkeys([*related, *earlier[::-1]])]
    for unreadable in plan.unreadable:
        if unreadable.position <= position:
            error = clip(" ".join(unreadable.error.split()), 200)
            sentences.append(f"Python cannot read cell {unreadable.number} ({error}).")
    return sentences[:_MOST]


def _sentence(session: Session, step: Step) -> str:
    reason = session.abandoned[step].reason.rstrip(". ")
    return clip(f"The statement in {step.place} {reason}.")


def _carried_past(session: Session) -> list[Step]:
    """The abandoned statements that have more after them in their cell, a check included."""
    last = session.plan.last_statements
    return [step for step in session.abandoned if step is not last.get(step.cell, step)]
