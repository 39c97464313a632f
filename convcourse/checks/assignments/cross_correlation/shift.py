"""A kernel that moves the picture, judged by what it does to one bright pixel."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import Case, Complaint, Draw, Exercise, Part, compare, gives
from convcourse.checks.windows import correlate


def _shifts(*moves: tuple[int, int, int]) -> Callable[[Draw], Iterator[Case]]:
    def cases(draw: Draw) -> Iterator[Case]:
        for size, down, right in moves:  # the given directions, over a drawn distance
            reach = size // 2
            yield {"size": size, "down": down * draw.size(1, max(1, reach)), "right": right * reach}
        _, down, right = moves[0]
        reach = draw.unseen(2, 3, 7)
        down, right = down * draw.size(1, reach), right * draw.size(1, reach)
        yield {"size": 2 * reach + 1, "down": down, "right": right}

    return cases


def _moved(size: int, down: int, right: int) -> Tensor:
    """What should become of a bright pixel at the centre of the picture."""
    return _dot(size).roll((down, right), (0, 1))


def _dot(size: int) -> Tensor:
    return F.pad(torch.full((1, 1), 9.0), (size // 2,) * 4)


def _apply_to_dot(K: Any, size: int, down: int, right: int) -> Tensor:
    found = compare(torch.zeros(size, size), K, torch.inf, "The kernel")
    if found and found.kind != "values":
        raise Complaint(found.kind, found.text)
    return correlate(_dot(2 * size - 1), K)


SHIFT_KERNEL = Exercise(
    "shift_kernel",
    section="Kernels with an effect",
    oracle=_moved,
    effect=_apply_to_dot,
    subject="The picture of one bright pixel, after your kernel,",
    parts=(
        Part(
            "straight",
            1,
            "moves along one axis",
            _shifts((3, 1, 0), (3, 0, 1), (5, -1, 0), (1, 0, 0)),
        ),
        Part(
            "any",
            2,
            "moves in any direction",
            _shifts((3, 1, -1), (5, 1, 1), (7, -1, 1), (9, -1, -1), (5, 0, 0)),
        ),
    ),
    mistakes=(
        gives(
            "moves the opposite way",
            "You moved the 1 the way that the picture should go. A weight says where an output "
            "fetches its value from, so the picture travels the other way.",
            lambda size, down, right: _moved(size, -down, -right),
        ),
        gives(
            "axes swapped",
            "Your kernel moves the picture sideways when it should go down. The first index of "
            "a kernel is its row.",
            lambda size, down, right: _moved(size, right, down),
        ),
        gives(
            "one direction reversed",
            "Sideways moves are right, but up and down have changed places. Rows count downwards.",
            lambda size, down, right: _moved(size, -down, right),
        ),
        gives(
            "one direction reversed",
            "Vertical moves are right, but left and right have changed places.",
            lambda size, down, right: _moved(size, down, -right),
        ),
        gives(
            "measured from the corner",
            "You place the 1 relative to the kernel's corner. No movement means a 1 at the centre.",
            lambda size, down, right: _moved(size, down + size // 2, right + size // 2),
        ),
    ),
    hints=(
        "A single 1 among zeros copies one pixel of each window. Which one, if nothing is to move?",
        "For the picture to move down, must each output fetch its value from above or from below?",
    ),
)
