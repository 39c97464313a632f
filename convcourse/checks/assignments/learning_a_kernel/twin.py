"""A second kernel with the same output, along a flat direction of the loss surface."""

from collections.abc import Iterator
from math import prod
from typing import Any

import torch
from torch import Tensor

from convcourse.checks import (
    HESSIAN,
    Case,
    Complaint,
    Draw,
    Exercise,
    Part,
    Trial,
    compare,
    complains,
    contract,
    fails_when,
    shows,
)
from convcourse.checks.assignments.learning_a_kernel.loss import curvature, is_near, output_size
from convcourse.checks.windows import correlate


def _patterned(draw: Draw) -> Iterator[Case]:
    """Images with enough windows, but too little variety."""
    for X, size in (
        (draw.tensor(3, 1).repeat(1, 3), (1, 2)),
        (draw.tensor(1, 5).repeat(4, 1), (2, 3)),
        (draw.tensor(5, 1) + draw.tensor(1, 6), (2, 2)),
        (draw.tensor(2, 2).repeat(3, 4), (3, 3)),
        (draw.tensor(4, 1) * torch.tensor([1.0, -0.5, 0.25]), (1, 2)),
    ):
        yield {"X": X, "K": draw.tensor(*size)}


def _cramped(draw: Draw) -> Iterator[Case]:
    for image, size in (((1, 2), (1, 2)), ((2, 4), (2, 3)), ((4, 4), (3, 3)), ((4, 1), (3, 1))):
        yield {"X": draw.tensor(*image), "K": draw.tensor(*size)}


def _one_patterned(draw: Draw) -> Iterator[Case]:
    yield next(_patterned(draw))


def _judge_twin(twin: Any, X: Tensor, K: Tensor) -> Complaint | None:
    found = compare(K, twin, torch.inf, "The kernel")
    if found and found.kind != "values":
        return Complaint(found.kind, found.text)
    if (twin.double() - K).abs().max() < 0.0999:
        return Complaint("same", "No weight of your kernel differs from `K` by 0.1 or more.")
    outputs = (correlate(X.double(), kernel) for kernel in (K, twin))
    return compare(next(outputs), next(outputs), 0.01, "The output of your kernel")


def _is_invisible(trial: Trial) -> bool:
    silent = correlate(trial.case["X"], trial.value).abs().max() < 0.01
    return bool(silent and trial.value.any() and trial.value.shape == trial.case["K"].shape)


def _is_steepest(trial: Trial) -> bool:
    X, K = trial.case.values()
    change = (trial.value - K).double()
    steepness = 2 * correlate(X.double(), change).square().sum() / change.square().sum()
    return is_near(steepness, float(curvature(X, K.shape)[0][-1]))


TWIN_KERNEL = Exercise(
    "twin_kernel",
    section="When the data cannot decide",
    judge=_judge_twin,
    bans=(HESSIAN,),
    parts=(
        Part("patterns", 2, "images with too little variety", _patterned),
        Part("cramped", 1, "images with fewer windows than weights", _cramped),
        contract(1, _one_patterned),
    ),
    mistakes=(
        complains(
            "same kernel",
            "Your kernel is `K` itself, or too close to it. If you have found a direction in which "
            "the output stays the same, go further along it.",
            "same",
        ),
        shows(
            "K left out",
            "You have found a kernel whose output is all zeros, which is the hard part. It tells "
            "you how `K` may change, and is not yet the changed kernel.",
            _is_invisible,
        ),
        shows(
            "steepest direction",
            "You move `K` in the direction that changes the output most. You need the other end "
            "of the list: check the order in which your function sorts its results.",
            _is_steepest,
        ),
        fails_when(
            "flat directions dropped",
            "Your code is right unless there are fewer windows than weights. A reduced singular "
            "value decomposition then lists too few directions, and omits just the flat ones.",
            lambda case: prod(output_size(case["X"], case["K"].shape)) < case["K"].numel(),
            error="^$",
        ),
    ),
    hints=(
        "If two kernels give the same output, what output does their difference give?",
        "Along that difference the loss surface is flat. What is the eigenvalue of AᵀA there?",
        "`torch.linalg.eigh` returns the eigenvectors too, as the columns of a matrix.",
    ),
)
