"""A dense layer turned into a convolution, which is judged by what it computes."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    Exercise,
    Part,
    contract,
    gives,
)
from convcourse.checks.assignments.one_by_one.layers import (
    ORDER,
    require,
)
from convcourse.checks.exercise import Cases


def _dense_layers(*shapes: tuple[int, int, int, int]) -> Cases:
    return lambda draw: (
        {"D": draw.tensor(o, c * k_h * k_w), "channels": c, "kernel_size": (k_h, k_w)}
        for o, c, k_h, k_w in shapes
    )


def _as_dense(W: Any, D: Tensor, channels: int, kernel_size: tuple[int, int]) -> Tensor:
    """The dense matrix, for inputs with their channels last, that does what W does."""
    require("The weight", W, len(D), channels, *kernel_size)
    inputs = torch.eye(D.shape[1]).double().view(-1, *kernel_size, channels)
    return F.conv2d(inputs.movedim(-1, 1), W.double()).flatten(1).T


def _read_in_order(*order: int) -> Callable[..., Tensor | None]:
    """A row of D taken to list its axes in this order, where 1 is channel, 2 row and 3 column."""

    def mimic(D: Tensor, channels: int, kernel_size: tuple[int, int]) -> Tensor | None:
        sizes = (len(D), channels, *kernel_size)
        if order[0] == 3 and len(set(kernel_size)) > 1:
            return None  # swapping rows with columns may then change the shape as well
        W = D.view(len(D), *(sizes[axis] for axis in order)).movedim((1, 2, 3), order)
        return _as_dense(W, D, channels, kernel_size)

    return mimic


def _permuted_backwards(D: Tensor, channels: int, kernel_size: tuple[int, int]) -> Tensor:
    W = D.view(len(D), *kernel_size, channels).movedim(1, 3)
    return _as_dense(W, D, channels, kernel_size)


DENSE_TO_CONV = Exercise(
    "dense_to_conv",
    section="A dense layer as a convolution",
    oracle=lambda D, channels, kernel_size: D,
    effect=_as_dense,
    subject="The dense matrix that does what your weight does",
    parts=(
        Part(
            "square",
            1,
            "square maps",
            _dense_layers((1, 2, 2, 2), (4, 2, 3, 3), (2, 3, 3, 3), (3, 1, 2, 2), (2, 4, 1, 1)),
        ),
        Part(
            "shapes",
            1,
            "maps of any shape",
            _dense_layers((1, 3, 1, 2), (5, 4, 2, 3), (2, 3, 4, 1), (3, 2, 5, 4)),
        ),
        contract(1, _dense_layers((1, 2, 2, 3), (2, 3, 2, 2))),
    ),
    mistakes=(
        gives(
            "height and width swapped",
            "The channels are in the right place, but every kernel is transposed. Exchanging the "
            "channel axis with another one moves that other axis too.",
            _read_in_order(3, 2, 1),
            ORDER,
        ),
        gives(
            "reshape for permute",
            "You cut each row of `D` as if it listed a whole channel at a time. It lists a whole "
            "pixel at a time, and a reshape cannot change that order.",
            _read_in_order(1, 2, 3),
            ORDER,
        ),
        gives(
            "permute read backwards",
            "You tell `permute` where each axis is to go. Its arguments say where each axis comes "
            "from: they list the old axes in their new order.",
            _permuted_backwards,
            ORDER,
        ),
    ),
    hints=(
        "Run the faulty code with `kernel_size=(2, 3)`, and look at the shape that it returns.",
        "Name the four axes after each line. In what order should they end up?",
    ),
)
