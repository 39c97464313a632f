"""From failed trials to feedback: the mistake where the outputs prove it, else the symptoms."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import torch
from torch import Tensor

from convcourse.checks.exercise import Case, Exercise, Mistake, Part, Trial
from convcourse.checks.mistakes import EVIDENT, GENERAL, SLIPS, splits
from convcourse.checks.outcome import Outcome, tensors
from convcourse.checks.showing import show_call, show_values
from convcourse.feedback.report import Failure

SECRET = (
    "It passes on the inputs that you can see, but fails on others of the same kind. "
    "`check` draws some new ones each time, so run it again to find one."
)


def diagnose(exercise: Exercise, trials: Sequence[Trial], only: Part | None) -> list[Failure]:
    """One failure for the wrong results, and one for a slip, among the trials of the part."""
    failed = [t for t in trials if t.complaint and only in (None, t.question.part)]
    if stops := [trial for trial in failed if _kind(trial) == "stopped"]:
        stop = min(stops, key=lambda trial: trial.question.secret)
        if stop.question.secret:
            text = f"On inputs that you have not seen, your code {stop.outcome.stopped}."
            return [Failure(text, section=exercise.section)]
        return [stop_failure(exercise, stop.case, stop.outcome)]
    # Calls that were cut short in another part are no evidence of anything.
    trials = [trial for trial in trials if _kind(trial) != "stopped"]
    wrong = [trial for trial in failed if _kind(trial) not in SLIPS]
    slips = [trial for trial in failed if _kind(trial) in SLIPS]
    failures = []
    if wrong:
        evidence = [trial for trial in trials if _kind(trial) not in SLIPS]
        # Leave out the contract's unusual inputs, unless nothing else goes wrong.
        usual = [trial for trial in evidence if not trial.question.part.is_contract]
        evidence = usual if any(trial.complaint for trial in usual) else evidence
        mistake = _recognise(exercise, evidence)
        explanation = mistake.explanation if mistake else " ".join(_symptoms(exercise, evidence))
        # A mistake that was recognised by its numbers is best shown on a call that returned some.
        shown = min(
            wrong, key=lambda t: (t.question.secret, bool(mistake and t.outcome.error), _size(t))
        )
        failures.append(_failure(exercise, shown, mistake, explanation))
    if slips:
        trial = min(slips, key=lambda trial: (_kind(trial) == "device", _size(trial)))
        slip = SLIPS[_kind(trial)]
        if not failures or failures[0].mistake != slip.name:
            failures.append(_failure(exercise, trial, slip, slip.explanation))
    return failures


def stop_failure(exercise: Exercise, case: Case, outcome: Outcome) -> Failure:
    """A process that died has not said which call it was making, and then none is shown."""
    return Failure(
        f"Your code {outcome.stopped}.",
        section=exercise.section,
        call=show_call(exercise, case) if outcome.trace else "",
        trace=outcome.trace,
        printed=outcome.printed,
    )


def _kind(trial: Trial) -> str:
    return trial.complaint.kind if trial.complaint else ""


def _size(trial: Trial) -> tuple[bool, bool, int]:
    question = trial.question
    entries = sum(tensor.numel() for tensor in tensors(question.request.arguments))
    return question.secret, question.part.is_contract, entries or len(repr(trial.case))


def _recognise(exercise: Exercise, trials: Sequence[Trial]) -> Mistake | None:
    for mistake in (*EVIDENT, *exercise.mistakes, *GENERAL):
        with suppress(Exception):  # a result that a test cannot even examine does not match it
            if mistake.shown_by(trials):
                return mistake
    return None


def _failure(
    exercise: Exercise, trial: Trial, mistake: Mistake | None, explanation: str
) -> Failure:
    assert trial.complaint
    name = mistake.name if mistake else None
    section = (mistake and mistake.section) or exercise.section
    if trial.question.secret:  # and no symptoms: they can quote what the student's code sent back
        return Failure(SECRET, name, mistake.explanation if mistake else "", section)
    return Failure(
        trial.complaint.text,
        name,
        explanation,
        section,
        show_call(exercise, trial.case),
        show_values(exercise, trial),
        f"{trial.outcome.trace}\n{trial.outcome.error}".strip(),
        trial.outcome.printed,
    )


def _symptoms(exercise: Exercise, trials: Sequence[Trial]) -> Iterator[str]:
    trials = [trial for trial in trials if not trial.question.secret]
    failed = [trial for trial in trials if trial.complaint]
    if not failed:
        return
    yield f"It fails on {len(failed)} of the {len(trials)} inputs that were tried."
    for condition, holds in exercise.symptoms.items():
        if splits(holds, trials):
            yield f"It fails when {condition}, and passes otherwise."
            break
    masks = [t.complaint.wrong for t in failed if t.complaint and t.complaint.wrong is not None]
    if len(masks) == len(failed):
        yield "The shape is always right."
        yield from _patterns(failed, masks)
    if read := failed[0].outcome.globals_read:
        yield f"It reads `{read[0]}` from the notebook, not from its parameters."
    if unused := failed[0].outcome.unused:
        yield f"It never uses its parameter `{unused[0]}`."


def _patterns(failed: Sequence[Trial], masks: Sequence[Tensor]) -> Iterator[str]:
    pairs = [
        (t.complaint.expected.double(), t.complaint.got.double()) for t in failed if t.complaint
    ]
    if any(not got.isfinite().all() for _, got in pairs):
        yield "Some entries are NaN or infinite."
        return
    inner = [mask[..., 1:-1, 1:-1] for mask in masks if mask.ndim >= 2]
    if any(mask.numel() for mask in inner) and not any(mask.any() for mask in inner):
        yield "It is wrong only at the border."
    pairs = [(expected, got) for expected, got in pairs if expected.unique().numel() > 2]
    if not pairs:
        return
    if all(_close(got, got * 0) for _, got in pairs):
        yield "Every entry is zero."
    elif all(_close(got, want * (got * want).sum() / want.square().sum()) for want, got in pairs):
        yield "Within each result, every entry is too large or too small by the same factor."
    elif all(_close(got, want + (got - want).mean()) for want, got in pairs):
        yield "Within each result, every entry is out by the same amount."
    elif all(_close(got.flatten().sort()[0], want.flatten().sort()[0]) for want, got in pairs):
        yield "The right numbers are there, but in the wrong places."


def _close(first: Tensor, second: Tensor) -> bool:
    return torch.allclose(first, second, rtol=1e-4, atol=1e-4)
