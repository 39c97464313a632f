"""Drawing the questions of a check, and judging what the probe brought back for each."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch

from convcourse.checks.compare import Complaint, compare, rounding_bound
from convcourse.checks.draw import Draw
from convcourse.checks.exercise import Case, Exercise, Part, Question, Trial
from convcourse.checks.outcome import Mode, Outcome, Request, map_tensors, tensors


@dataclass(frozen=True)
class Round:
    """One draw of every part's cases. Feedback shows nothing of a secret round's inputs."""

    seed: str
    secret: bool = False


PUBLIC = Round("public")  # always asked first, so that feedback stays put while a student works


def request_for(case: Case, mode: Mode, label: str) -> Request:
    arguments = tuple(value for name, value in case.items() if not name.startswith("_"))
    return Request(arguments, mode, int.from_bytes(hashlib.sha256(label.encode()).digest()[:4]))


@lru_cache(maxsize=256)
def questions(exercise: Exercise, part: Part, round_: Round) -> list[Question]:
    prefix = f"{round_.seed}/{exercise.name}/{part.name}"
    found: list[Question] = []
    for case in part.cases(Draw(prefix, whole=round_ == PUBLIC)):
        variants: list[tuple[Case, Mode]] = [(case, "plain")]
        if part.is_contract:
            wide = map_tensors(lambda t: t.double() if t.is_floating_point() else t, case)
            variants = [(wide, "plain"), (case, "elsewhere")]
        for variant, mode in variants:
            expected = exercise.oracle(*variant.values()) if exercise.oracle else None
            tolerance = exercise.tolerance or rounding_bound(variant, expected)
            label = f"{prefix}/{len(found)}"
            request = request_for(variant, mode, label)
            found.append(
                Question(label, part, variant, request, expected, tolerance, round_.secret)
            )
    return found


def judge(exercise: Exercise, question: Question, outcome: Outcome) -> Trial:
    """Any exception from this is a fault of the course, and not of the answer."""
    value, given = outcome.value, question.case.values()
    complaint: Complaint | None
    try:
        if outcome.stopped:
            raise Complaint("stopped", f"Your code {outcome.stopped}.")
        if outcome.error:
            raise Complaint("error", "It raised an error.")
        if exercise.probe and value is None:
            raise Complaint("type", "It returned `None`, which is not what the task asks for.")
        if exercise.effect:
            value = exercise.effect(value, *given)
        if exercise.judge:
            complaint = exercise.judge(value, *given)
        else:
            complaint = compare(question.expected, value, question.tolerance, exercise.subject)
    except Complaint as raised:
        complaint = raised
    if question.part.is_contract and not complaint:
        complaint = _slip(question, outcome)
    return Trial(question, outcome, value, complaint)


def _slip(question: Question, outcome: Outcome) -> Complaint | None:
    names = [name for name in question.case if not name.startswith("_")]
    if changed := [name for position, name in enumerate(names) if position in outcome.changed]:
        return Complaint("overwrite", f"The values are right, but the call changed `{changed[0]}`.")
    wanted = _float_dtype(question.request.arguments)
    if wanted and (question.expected is None or _float_dtype(question.expected)):
        for found in tensors(outcome.value):
            if found.dtype != wanted:
                text = f"The values are right, but inputs of `{wanted}` gave `{found.dtype}`."
                return Complaint("dtype", text)
    return Complaint("device", outcome.off_device) if outcome.off_device else None


def _float_dtype(value: Any) -> torch.dtype | None:
    return next((t.dtype for t in tensors(value) if t.is_floating_point()), None)
