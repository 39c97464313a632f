"""The limit on the rate, set by the steepest direction of the loss surface."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any

from torch import Tensor

from convcourse.checks import AUTOGRAD, Case, Complaint, Draw, Exercise, Mistake, Part, Trial
from convcourse.checks.assignments.learning_a_kernel.loss import curvature, is_near, output_size
from convcourse.checks.compare import describe
from convcourse.checks.remembering import once_for_each_case
from convcourse.checks.windows import SYMPTOMS, Pair


@once_for_each_case
def _limit(X: Tensor, kernel_size: Pair) -> float:
    return 2 / float(curvature(X, kernel_size)[0][-1])


def _judge_limit(got: Any, X: Tensor, kernel_size: Pair) -> Complaint | None:
    if not (type(got) in (int, float) or (isinstance(got, Tensor) and got.numel() == 1)):
        return Complaint("type", f"The limit should be one number, but it is {describe(got)}.")
    limit = _limit(X, kernel_size)
    text = f"The limit should be {limit:.4g}, but it is {float(got):.4g}."
    return None if is_near(got, limit) else Complaint("values", text)


def _limit_of(name: str, explanation: str, mimic: Callable[[Tensor, Pair], float]) -> Mistake:
    """As `gives`, with a relative tolerance, since every limit is a small number."""

    def shown_by(trials: Sequence[Trial]) -> bool:
        return all(is_near(trial.value, mimic(*trial.case.values())) for trial in trials)

    return Mistake(name, explanation, shown_by)


def _images(*shapes: tuple[Pair, Pair, int]) -> Callable[[Draw], Iterator[Case]]:
    return lambda draw: (
        {"X": draw.tensor(*image, sign=sign), "kernel_size": size} for image, size, sign in shapes
    )


RATE_LIMIT = Exercise(
    "rate_limit",
    section="The limit on the learning rate",
    judge=_judge_limit,
    parts=(
        Part(
            "rows",
            1,
            "kernels of one row",
            _images(((2, 3), (1, 2), 1), ((4, 7), (1, 3), 0), ((3, 2), (1, 1), 0)),
        ),
        Part(
            "shapes",
            2,
            "kernels of any shape",
            _images(
                ((3, 4), (2, 2), 1),
                ((6, 8), (2, 3), 0),
                ((7, 5), (3, 2), -1),
                ((8, 9), (3, 3), 0),
                ((6, 4), (4, 1), 0),
            ),
        ),
    ),
    bans=(AUTOGRAD,),
    symptoms=SYMPTOMS,
    mistakes=(
        *(
            _limit_of(
                "out by a factor of 2",
                f"Your limit is {word} the true one. A step multiplies the error by 1 − 2ηλ, and "
                "the limit is the rate at which that factor reaches −1.",
                lambda X, size, factor=factor: factor * _limit(X, size),  # type: ignore[misc]
            )
            for word, factor in (("twice", 2), ("half", 0.5))
        ),
        _limit_of(
            "smallest eigenvalue",
            "This is the limit for the shallowest direction. The rate has to be safe in every "
            "direction, so the steepest decides.",
            lambda X, size: 2 / float(curvature(X, size)[0][0]),
        ),
        _limit_of(
            "eigenvalue returned",
            "This is the largest eigenvalue itself. The steeper the bowl, the smaller the limit.",
            lambda X, size: 1 / _limit(X, size),
        ),
        _limit_of(
            "singular value not squared",
            "Your result is the square root of the limit. The eigenvalues of AᵀA are the squares "
            "of the singular values of A.",
            lambda X, size: _limit(X, size) ** 0.5,
        ),
        _limit_of(
            "mean for sum",
            "Your limit is too large by the number of windows: it is the one for the mean loss.",
            lambda X, size: _limit(X, size) * prod(output_size(X, size)),
        ),
        _limit_of(
            "eigenvalues added",
            "You use the sum of the squares of all the windows' pixels, which is the sum of all "
            "the eigenvalues. That rate is safe, but only the largest eigenvalue sets the limit.",
            lambda X, size: 2 / float(curvature(X, size)[0].sum()),
        ),
    ),
    hints=(
        "The chapter builds the matrix of windows for two weights. What shape has it in general?",
        "It has one column for each weight, holding all the pixels that this weight meets.",
        "Test your result: run descent just below your limit, and just above it.",
    ),
)
