"""A weight for average pooling, which is judged by the convolution that it gives."""

from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    Case,
    Complaint,
    Draw,
    Exercise,
    Part,
    compare,
    complains,
    gives,
)
from convcourse.checks.assignments.pooling.mistakes import APART
from convcourse.checks.exercise import Cases
from convcourse.checks.showing import source
from convcourse.checks.windows import Pair


def _designs(*shapes: tuple[int, int, int]) -> Cases:
    def cases(draw: Draw) -> Iterator[Case]:
        drawn = (shapes[1][0], draw.unseen(4, 4, 7), draw.size(1, 3))
        for c, k_h, k_w in (*shapes, drawn):
            X = draw.tensor(1, c, 2 * k_h, 2 * k_w)
            yield {"channels": c, "kernel_size": (k_h, k_w), "_X": X}

    return cases


def _tile_means(channels: int, kernel_size: Pair, X: Tensor) -> Tensor:
    return F.avg_pool2d(X, kernel_size)


def _convolved(W: Any, channels: int, kernel_size: Pair, X: Tensor) -> Tensor:
    found = compare(torch.zeros(channels, channels, *kernel_size), W, torch.inf, "The weight")
    if found and found.kind != "values":
        one_each = isinstance(W, Tensor) and W.shape == (channels, 1, *kernel_size)
        raise Complaint("one each" if one_each else found.kind, found.text)
    return F.conv2d(X, W.to(X), stride=kernel_size)


AVG_POOL_WEIGHT = Exercise(
    "avg_pool_weight",
    section=APART,
    oracle=_tile_means,
    effect=_convolved,
    subject="The convolution with your weight",
    call=lambda case: (
        f"X = {source(case['_X'], 4)}\n"
        f"W = avg_pool_weight({case['channels']}, {case['kernel_size']})\n"
        f"F.conv2d(X, W, stride={case['kernel_size']})"
    ),
    parts=(
        Part(
            "one",
            1,
            "one channel",
            _designs((1, 1, 2), (1, 2, 2), (1, 3, 2), (1, 2, 5), (1, 1, 1)),
        ),
        Part(
            "many",
            2,
            "any number of channels",
            _designs((2, 1, 2), (3, 2, 2), (4, 3, 2), (3, 3, 3), (5, 1, 1)),
        ),
    ),
    mistakes=(
        *(
            gives(
                "pools across channels",
                "Each of your output channels takes in every input channel. A slice of the weight "
                "joins one input to one output, and most of those pairs should not be joined.",
                lambda c, k, X, mix=mix: _tile_means(c, k, mix(X, 1, keepdim=True).expand_as(X)),
            )
            for mix in (torch.sum, torch.mean)
        ),
        gives(
            "sum not divided",
            "Your weight gives the sum of each window, and not its mean.",
            lambda c, k, X: F.avg_pool2d(X, k, divisor_override=1),
        ),
        gives(
            "divided by the channels",
            "You divide by the number of channels as well. An average runs over one channel only.",
            lambda c, k, X: _tile_means(c, k, X / c),
        ),
        complains(
            "one slice per channel",
            "An ordinary convolution has a slice for every pair of an output and an input "
            "channel, including the pairs that contribute nothing.",
            "one each",
        ),
    ),
    hints=(
        "Begin with one channel. Which weights make a weighted sum into a mean?",
        "`W[o, c]` says how input channel c enters output channel o. What if they differ?",
    ),
)
