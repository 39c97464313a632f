"""The sizes, paddings and strides on which the exercises are tried."""

from collections.abc import Callable, Iterator

import torch

from convcourse.checks import Case, Draw
from convcourse.checks.windows import Pair, correlate

Cases = Callable[[Draw], Iterator[Case]]
Layout = tuple[Pair, Pair, Pair, Pair]  # input size, kernel size, padding, stride

NONE, ONE = (0, 0), (1, 1)


def plain(draw: Draw) -> Iterator[Layout]:
    yield (3, 4), (2, 2), NONE, ONE
    yield (2, 5), (2, 5), NONE, ONE
    yield (draw.unseen(7, 5, 11), draw.size(4, 7)), (3, draw.size(1, 2)), NONE, ONE


def padded(draw: Draw) -> Iterator[Layout]:
    yield (2, 3), (2, 2), (1, 1), ONE
    yield (3, 4), (2, 3), (0, 1), ONE
    yield (1, 2), (3, 4), (1, 2), ONE  # the kernel fits only thanks to the padding
    yield (draw.size(2, 3), draw.unseen(4, 4, 9)), (3, 2), (2, 0), ONE


def strided(draw: Draw) -> Iterator[Layout]:
    yield (4, 4), (2, 2), NONE, (2, 2)
    yield (5, 7), (2, 2), NONE, (2, 3)
    yield (3, 4), (3, 4), NONE, (2, 3)
    yield (
        (draw.unseen(8, 8, 9), draw.size(5, 7)),
        (1, 3),
        NONE,
        (3, 1),
    )  # steps longer than the kernel


def padded_and_strided(draw: Draw) -> Iterator[Layout]:
    yield (3, 4), (2, 2), (1, 1), (2, 2)
    yield (3, 5), (3, 2), (2, 1), (2, 1)
    yield (8, 8), (3, 5), (0, 1), (3, 4)
    yield (1, 1), (1, 1), (1, 2), (1, 2)
    yield draw.choice([(7, 10), (9, 12)]), (4, 3), (1, 3), (2, draw.size(4, 5))


def large(draw: Draw) -> Iterator[Layout]:
    for _ in range(3):
        n_h, n_w, k_h, k_w = *draw.sizes(2, 30, 99), *draw.sizes(2, 1, 11)
        p_h, p_w, s_h, s_w = *draw.sizes(2, 0, 5), *draw.sizes(2, 2, 7)
        yield (n_h, n_w), (k_h, k_w), (p_h, p_w), (s_h, s_w)


def as_sizes(*groups: Callable[[Draw], Iterator[Layout]]) -> Cases:
    names = ("input_size", "kernel_size", "padding", "stride")
    return lambda draw: (
        dict(zip(names, layout, strict=True)) for group in groups for layout in group(draw)
    )


def measured_shape(n: Pair, k: Pair, p: Pair, s: Pair) -> tuple[int, ...]:
    return tuple(correlate(torch.zeros(n), torch.zeros(k), p, s).shape)
