"""The shape of the output."""

from collections.abc import Callable

from convcourse.checks import CONVOLUTION, Exercise, Part, gives, shows
from convcourse.checks.assignments.padding_and_stride.layouts import (
    NONE,
    ONE,
    as_sizes,
    large,
    measured_shape,
    padded,
    padded_and_strided,
    plain,
    strided,
)
from convcourse.checks.windows import SYMPTOMS


def _by_axis(rule: Callable[[int, int, int, int], int]) -> Callable[..., tuple[int, ...]]:
    return lambda *layout: tuple(map(rule, *layout))


def _side(n: int, k: int, p: int, s: int) -> int:
    return measured_shape((n, 1), (k, 1), (p, 0), (s, 1))[0]


OUTPUT_SHAPE = Exercise(
    "output_shape",
    section="The size of the output",
    oracle=measured_shape,
    bans=(CONVOLUTION,),
    parts=(
        Part("padding", 1, "padding, at a stride of 1", as_sizes(padded, plain)),
        Part("stride", 2, "any padding and stride", as_sizes(strided, padded_and_strided, large)),
    ),
    symptoms=SYMPTOMS,
    mistakes=(
        shows(
            "floats, not ints",
            "A size is a whole number, but `/` gives a float even when it divides exactly. Only "
            "whole steps count, so use the division that rounds down and gives an int.",
            lambda trial: any(isinstance(side, float) for side in trial.value),
        ),
        gives(
            "+1 dropped",
            "Both sizes are one too small. The division counts the steps between positions, and "
            "there is one more position than there are steps.",
            _by_axis(lambda n, k, p, s: _side(n, k, p, s) - 1),
        ),
        gives(
            "+1 inside the division",
            "You divide the size at stride 1 by the stride. The first window takes no step, so it "
            "is counted after the division.",
            _by_axis(lambda n, k, p, s: _side(n, k, p, 1) // s),
        ),
        gives(
            "size rounded up",
            "You count a last step for which there is only part of the room. That window would "
            "hang over the border, so the size rounds down.",
            _by_axis(lambda n, k, p, s: _side(n + s - 1, k, p, s)),
        ),
        gives(
            "padding counted once",
            "`padding` is per side, so an axis grows by twice that amount. Some books write p "
            "for the total of both sides, and their formula differs for that reason.",
            _by_axis(lambda n, k, p, s: _side(n + p, k, 0, s)),
            section="Zero padding",
        ),
        gives(
            "padding ignored",
            "Your result is the one for no padding at all.",
            lambda n, k, p, s: measured_shape(n, k, NONE, s),
            section="Zero padding",
        ),
        gives(
            "stride ignored",
            "Your result is the one for a stride of 1.",
            lambda n, k, p, s: measured_shape(n, k, p, ONE),
        ),
        gives(
            "brackets missing",
            "Only the kernel's size gets divided by the stride. Python divides before it adds or "
            "subtracts, so the whole of the room to move needs brackets.",
            _by_axis(lambda n, k, p, s: _side(n + 1, k // s + 1, p, 1)),
        ),
        gives(
            "width before height",
            "You have the right two numbers in the wrong order. Height comes first.",
            lambda *layout: measured_shape(*layout)[::-1],
        ),
        gives(
            "one stride for both axes",
            "You divide by the first stride on both axes. Each axis has its own.",
            lambda n, k, p, s: measured_shape(n, k, p, (s[0], s[0])),
        ),
    ),
    hints=(
        "The two axes are independent. Solve the problem for one row of pixels, and do that twice.",
        "Put the first window at the start of the padded row. How much room is left to move?",
        "Count the whole steps that fit into that room. Is that also the number of windows?",
    ),
)
