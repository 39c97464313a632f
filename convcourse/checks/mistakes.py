"""Ways to recognise a mistake, and the mistakes that can be made in any exercise."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from convcourse.checks.compare import compare, rounding_bound
from convcourse.checks.exercise import Case, Mistake, Question, Trial
from convcourse.checks.outcome import Opaque

Trials = Sequence[Trial]

_NEW_TENSORS = "01-cross-correlation#From the formula to code"


def gives(name: str, explanation: str, mimic: Callable[..., Any], section: str = "") -> Mistake:
    """The answer returns, on every case, what `mimic` returns for the case's values.

    Where `mimic` raises an error or returns None, the mistake predicts nothing.
    """

    @lru_cache(maxsize=128)  # a whole class is asked the same questions
    def predict(question: Question) -> tuple[Any, float]:
        try:
            predicted = mimic(*question.case.values())
        except Exception:
            predicted = None
        return predicted, max(question.tolerance, rounding_bound(question.case, predicted))

    def shown_by(trials: Trials) -> bool:
        explained = False
        for trial in trials:
            predicted, tolerance = predict(trial.question)
            if predicted is None:
                continue
            if trial.outcome.error or compare(predicted, trial.value, tolerance):
                return False
            explained |= trial.complaint is not None
        return explained

    return Mistake(name, explanation, shown_by, section)


def fails_when(
    name: str,
    explanation: str,
    condition: Callable[[Case], bool],
    error: str = "",
    section: str = "",
) -> Mistake:
    """The answer fails exactly where `condition` holds, at least once with a matching `error`."""

    def shown_by(trials: Trials) -> bool:
        return splits(condition, trials) and any(re.search(error, t.outcome.error) for t in trials)

    return Mistake(name, explanation, shown_by, section)


def raises(name: str, explanation: str, error: str, section: str = "") -> Mistake:
    """Every failure is an exception whose "Type: message" matches the pattern `error`."""
    return shows(name, explanation, lambda t: bool(re.search(error, t.outcome.error)), section)


def complains(name: str, explanation: str, kind: str, section: str = "") -> Mistake:
    """Every failure draws a complaint of this `kind`, usually from the exercise's own judge."""
    return shows(
        name, explanation, lambda t: bool(t.complaint and t.complaint.kind == kind), section
    )


def shows(name: str, explanation: str, sign: Callable[[Trial], bool], section: str = "") -> Mistake:
    """Every failed trial has this `sign`."""
    return Mistake(name, explanation, lambda ts: all(sign(t) for t in ts if t.complaint), section)


def splits(condition: Callable[[Case], bool], trials: Trials) -> bool:
    """Whether some trials pass, and those that fail are exactly those that meet `condition`."""
    return any(not t.complaint for t in trials) and all(
        bool(condition(t.case)) == bool(t.complaint) for t in trials
    )


def _returns_none(trial: Trial) -> bool:
    return trial.outcome.value is None and not trial.outcome.error


def _not_a_tensor(trial: Trial) -> bool:
    value = trial.value
    array = isinstance(value, list) or value == Opaque("a NumPy array")
    return array and isinstance(trial.expected, Tensor)


def _axes_added(trial: Trial) -> int:
    """How many more axes the result has than it should, if it is otherwise right."""
    expected, got = trial.expected, trial.value
    if compare(expected.squeeze(), got.squeeze(), trial.question.tolerance):
        return 0
    return got.ndim - expected.ndim


def _reads_global(trial: Trial) -> bool:
    names = {name.lower() for name in trial.case}
    read = trial.outcome.globals_read
    return bool(read) and (bool(trial.outcome.unused) or any(n.lower() in names for n in read))


def _returned(trials: Trials) -> list[Trial]:
    return [trial for trial in trials if not trial.outcome.error]


def _is_constant(trials: Trials) -> bool:
    first = trials[0].outcome.value
    return len(trials) > 2 and not any(
        t.outcome.error or compare(first, t.outcome.value, 0.0) for t in trials
    )


def _has_fixed_size(trials: Trials) -> bool:
    returned = _returned(trials)
    varied = len({trial.expected.shape for trial in returned}) > 2
    return varied and len({trial.value.shape for trial in returned}) == 1


def _is_integer(trial: Trial) -> bool:
    truncated = not trial.value.is_floating_point() and trial.expected.is_floating_point()
    return truncated and bool(torch.all((trial.value - trial.expected).abs() < 1.001))


WRONG_DTYPE = Mistake(
    "wrong dtype",
    "A tensor that is made from nothing, as by `torch.zeros`, is float32 whatever the inputs are. "
    "Give each tensor that you create the dtype of the input, and its device while you are there.",
    lambda trials: all(
        _is_integer(t)
        if not t.outcome.error
        else re.search("(?i)double|dtype", t.outcome.error) and t.question.part.is_contract
        for t in trials
        if t.complaint
    ),
    _NEW_TENSORS,
)

# A slip leaves the values right. Each is named by the kind of its complaint alone.
SLIPS = {
    "dtype": WRONG_DTYPE,
    "device": complains(
        "wrong device",
        "A tensor that is made from nothing, as by `torch.zeros`, is on the CPU wherever the "
        "inputs are. Give each tensor that you create the device of the input.",
        "device",
        _NEW_TENSORS,
    ),
    "overwrite": complains(
        "overwrites an input",
        "The caller still needs its inputs. A slice, a view, `detach()` and `nn.Parameter` all "
        "share the original's memory, so `*=`, `+=` or an assignment to them changes it.",
        "overwrite",
    ),
}

# These are plain from the result, and are tried before the exercise's own.
EVIDENT = (
    shows(
        "prints the result",
        "Your function prints something, but returns None. Printing shows a value to you; only "
        "`return` hands it to the caller.",
        lambda trial: _returns_none(trial) and bool(trial.outcome.printed),
    ),
    shows(
        "returns None",
        "Your function reaches its end without a `return`, or returns the result of a method that "
        "works in place and gives None.",
        _returns_none,
    ),
    shows(
        "wrong parameters",
        "Your function cannot be called as the task describes. Restore its `def` line.",
        lambda t: not t.outcome.trace and bool(re.match("TypeError.*argument", t.outcome.error)),
    ),
    raises(
        "missing library",
        "Your code imports something that is not installed here. An answer can rely on PyTorch, "
        "NumPy, matplotlib and Python's own modules.",
        "^ModuleNotFoundError",
    ),
    raises(
        "undefined name",
        "Your code uses a name that does not exist. It may be misspelt, or come from a cell that "
        "was changed or deleted. An answer should need only its parameters and the set-up cell.",
        "^NameError",
    ),
)

# These would also fit some of an exercise's own mistakes, which say more, so they are tried after.
GENERAL = (
    shows(
        "not a tensor",
        "The result must be one `torch.Tensor`. You may use lists, tuples or NumPy on the way, but "
        "convert the result before you return it.",
        _not_a_tensor,
    ),
    shows(
        "extra axis",
        "The numbers are right, but the result has more axes than it should. Look for an axis of "
        "length 1 that you added or kept, and did not take away.",
        lambda trial: _axes_added(trial) > 0,
    ),
    shows(
        "missing axis",
        "The numbers are right, but an axis of length 1 has gone. `squeeze()` with no argument "
        "removes every such axis, including those that belong to the result.",
        lambda trial: _axes_added(trial) < 0,
    ),
    WRONG_DTYPE,
    shows(
        "reads a notebook global",
        "Your function takes data from a variable in the notebook, where it should use its own "
        "parameter. That works on the one example and on no other.",
        _reads_global,
    ),
    Mistake(
        "same result for every input",
        "Your function returns the same thing whatever it is given. It has to compute the result "
        "from its arguments, not just match the worked example.",
        _is_constant,
    ),
    Mistake(
        "fixed sizes",
        "Your result has the same shape for inputs of every size. Read the sizes from the "
        "arguments, in place of the numbers that suit the example.",
        _has_fixed_size,
    ),
)
