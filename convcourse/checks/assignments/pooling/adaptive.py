"""Adaptive average pooling, in which each window has its own size."""

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    CONVOLUTION,
    POOLING,
    Case,
    Exercise,
    Mistake,
    Part,
    contract,
    gives,
)
from convcourse.checks.assignments.pooling.mistakes import mixing_mistakes
from convcourse.checks.exercise import Cases
from convcourse.checks.windows import Pair


def _resizes(*settings: tuple[int, int, int, int, int, int]) -> Cases:
    return lambda draw: ({"X": draw.tensor(*s[:4]), "output_size": s[4:]} for s in settings)


def _is_uneven(case: Case) -> bool:
    return any(n % m for n, m in zip(case["X"].shape[2:], case["output_size"], strict=True))


def _cut_apart(X: Tensor, output_size: Pair) -> Tensor:
    """Means over pieces that share no entry, with every cut rounded down."""
    for axis, count in zip((2, 3), output_size, strict=True):
        pieces = X.tensor_split([i * X.shape[axis] // count for i in range(1, count)], axis)
        to_one = (1, None) if axis == 2 else (None, 1)
        X = torch.cat([F.adaptive_avg_pool2d(piece, to_one) for piece in pieces], axis)
    return X


ADAPTIVE_AVG_POOL = Exercise(
    "adaptive_avg_pool",
    section="Global pooling",
    oracle=F.adaptive_avg_pool2d,
    parts=(
        Part(
            "even",
            1,
            "sizes that divide exactly",
            _resizes(
                (1, 1, 2, 6, 1, 2), (2, 3, 6, 8, 3, 2), (3, 2, 4, 5, 1, 1), (1, 2, 2, 3, 2, 3)
            ),
        ),
        Part(
            "uneven",
            3,
            "any sizes",
            _resizes(
                *((1, 1, 1, 5, 1, 3), (1, 1, 7, 2, 3, 1), (2, 3, 5, 7, 2, 4), (1, 2, 10, 6, 4, 4)),
                # Where n / m is rounded before it is multiplied, one window of each is misplaced.
                *((1, 1, 1, 30, 1, 22), (1, 1, 36, 1, 28, 1)),
            ),
        ),
        contract(1, _resizes((1, 1, 3, 5, 2, 2), (1, 2, 2, 2, 1, 1))),
    ),
    bans=(POOLING, CONVOLUTION),
    symptoms={"the output size does not divide the input size": _is_uneven},
    mistakes=(
        gives(
            "windows of one size",
            "Your windows all have the size `n // m` and lie side by side, so the last entries go "
            "unused. Each window needs its own start and its own end.",
            lambda X, size: F.adaptive_avg_pool2d(
                X[..., : X.shape[2] // size[0] * size[0], : X.shape[3] // size[1] * size[1]], size
            ),
        ),
        gives(
            "end rounded down",
            "An entry that lies across a cut goes only to the later of your two windows. It "
            "belongs to both: a window's start rounds down, but its end rounds up.",
            _cut_apart,
        ),
        Mistake(
            "cut computed in floating point",
            "Your code fails only on long maps, where a cut falls exactly between two entries. "
            "A rounded fraction such as `n / m` can put it just to one side. Multiply first, and "
            "divide last.",
            lambda trials: all(
                t.complaint.kind == "values" and max(t.case["X"].shape) >= 30
                for t in trials
                if t.complaint
            ),
        ),
        *mixing_mistakes(F.adaptive_avg_pool2d, torch.mean),
    ),
    hints=(
        "Work along one axis first. With n entries and m outputs, where does stretch i begin?",
        "A stretch may begin or end in the middle of an entry. Which way must each of its ends be "
        "rounded to take that entry in?",
        "Find the rows from i and the columns from j, and average the block that they make.",
    ),
)
