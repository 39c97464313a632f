"""The generated images, and the small network that learns to tell them apart."""

from collections.abc import Sequence
from functools import cache
from math import pi

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import Draw

CLASSES = 3


def stripes(draw: Draw, count: int) -> tuple[Tensor, Tensor]:
    """Noisy (count, 1, 8, 10) images of stripes, and labels that give their directions."""
    labels = torch.arange(count) % CLASSES
    angle = labels.view(-1, 1, 1, 1) * pi / CLASSES + 0.15 * draw.normal(count, 1, 1, 1)
    across = angle.cos() * torch.arange(8)[:, None] + angle.sin() * torch.arange(10)
    waves = torch.sin(1.5 * across + pi * draw.normal(count, 1, 1, 1))
    return waves + 0.5 * draw.normal(count, 1, 8, 10), labels


def puzzle(seed: int) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
    """Thirty training images, their labels, and starting values for (W1, b1, W2, b2)."""
    draw = Draw(f"stripes/{seed}", whole=False)
    W1, W2 = 0.03 * draw.normal(6, 1, 3, 3), 0.15 * draw.normal(CLASSES, 6, 2, 2)
    return *stripes(draw, 30), (W1, torch.zeros(6), W2, torch.zeros(CLASSES))


def head(activations: Tensor, W2: Tensor, b2: Tensor) -> Tensor:
    """The scores, from the output of the ReLU."""
    return F.conv2d(F.max_pool2d(activations, 2), W2, b2).mean((2, 3))


def scores(X: Tensor, parameters: Sequence[Tensor]) -> Tensor:
    W1, b1, W2, b2 = (parameter.to(X) for parameter in parameters)
    return head(F.conv2d(X, W1, b1).relu(), W2, b2)


@cache
def _test_images() -> tuple[Tensor, Tensor]:
    return stripes(Draw("stripes/test", whole=False), 300)


def accuracy(parameters: Sequence[Tensor]) -> float:
    """The share of 300 images, none of them in any puzzle, that the network classifies rightly."""
    X, labels = _test_images()
    return int((scores(X, parameters).argmax(1) == labels).sum()) / len(labels)
