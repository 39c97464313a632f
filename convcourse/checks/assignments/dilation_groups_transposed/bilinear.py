"""Designing the kernel with which a transposed convolution interpolates."""

from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import Ban, Case, Draw, Exercise, Part, gives
from convcourse.checks.windows import Pair


def _equal(draw: Draw) -> Iterator[Case]:
    for s in (3, 2, 1, 4, draw.unseen(5, 5, 12)):
        yield {"stride": (s, s)}


def _unequal(draw: Draw) -> Iterator[Case]:
    for stride in ((1, 3), (2, 1), (2, 3), (4, 2), (draw.size(3, 4), draw.unseen(5, 5, 12))):
        yield {"stride": stride}


def _print_of_a_pixel(stride: Pair) -> Tensor:
    """What interpolation makes of one bright pixel, up to but not including its neighbours."""
    dot = F.pad(torch.ones(1, 1, 1, 1), (1, 1, 1, 1))
    size = [2 * s + 1 for s in stride]
    return F.interpolate(dot, size, mode="bilinear", align_corners=True)[0, 0, 1:-1, 1:-1]


def _combined(combine: Callable[[Tensor, Tensor], Tensor]) -> Callable[[Pair], Tensor]:
    return lambda s: combine(_print_of_a_pixel((s[0], 1)), _print_of_a_pixel((1, s[1])))


BILINEAR_KERNEL = Exercise(
    "bilinear_kernel",
    section="Checkerboards",
    oracle=_print_of_a_pixel,
    tolerance=1e-4,
    subject="The kernel",
    parts=(
        Part("equal", 2, "the same stride on both axes", _equal),
        Part("any", 1, "different strides", _unequal),
    ),
    bans=(Ban("a built-in interpolation", operators="upsample|grid_sampler"),),
    mistakes=(
        gives(
            "weights sum to 1",
            "Your kernel has the right form, but is scaled to sum to 1, which darkens the picture. "
            "One output meets only some of the weights, and it is those that must sum to 1.",
            lambda s: _print_of_a_pixel(s) / (s[0] * s[1]),
        ),
        gives(
            "peak not 1",
            "Your kernel has the right form, but is too large. An output that lies on an input "
            "pixel should copy it, so the weight at the centre is 1.",
            lambda s: _print_of_a_pixel(s) * (s[0] * s[1]),
        ),
        gives(
            "reaches 0 too soon",
            "Your weights are already 0 at the edge of the kernel. They should reach 0 at the next "
            "input pixel, a whole stride from the centre, which is just outside the kernel.",
            lambda s: (
                F.pad(_print_of_a_pixel((s[0] - 1, s[1] - 1)), (1, 1, 1, 1)) if min(s) > 1 else None
            ),
        ),
        gives(
            "strides swapped",
            "Your kernel is the transpose of the right one. The first stride is the height's.",
            lambda s: _print_of_a_pixel(s).T,
        ),
        gives(
            "one stride for both axes",
            "You use the first stride along both axes. Each axis has its own.",
            lambda s: _print_of_a_pixel((s[0], s[0])),
        ),
        *(
            gives(
                "axes not multiplied",
                "Your weights for the rows and for the columns are right, but they are combined "
                "wrongly. Half of a half is a quarter: the two shares multiply.",
                _combined(combine),
            )
            for combine in (torch.minimum, torch.add, lambda rows, columns: (rows + columns) / 2)
        ),
    ),
    hints=(
        "Work in one dimension first. In the example, what share of the 6 goes into the 5, and "
        "what share into the 4?",
        "A pixel's share is 1 at its own place, and falls in equal steps to 0 one stride away.",
        "Make one such list for the rows and one for the columns, and combine every pair.",
    ),
)
