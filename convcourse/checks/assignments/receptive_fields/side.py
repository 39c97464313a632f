"""The side of the field of a stack of layers."""

from collections.abc import Iterator, Sequence
from math import prod

from convcourse.checks import CONVOLUTION, Case, Draw, Exercise, Part, gives
from convcourse.checks.assignments.receptive_fields.fields import Layers, side_of


def _unstrided(draw: Draw) -> Iterator[Case]:
    yield {"layers": [(2, 1), (3, 1)]}
    yield {"layers": [(1, 1)]}
    yield {"layers": [(draw.size(4, 7), 1)]}
    yield {"layers": [(kernel, 1) for kernel in draw.sizes(4, 1, 7)]}


def _strided(draw: Draw) -> Iterator[Case]:
    yield {"layers": [(3, 2), (2, 1)]}
    yield {"layers": [(draw.size(2, 5), draw.size(2, 3))]}
    yield {"layers": [(2, 3), (4, 2), (3, 1)]}
    yield {"layers": [(1, 2), (draw.size(3, 5), 1), (2, 4)]}
    yield {"layers": [(draw.size(5, 7), 2), (3, 3), (1, 1), (2, 2), (draw.size(3, 4), 1)]}
    yield {"layers": [(kernel, draw.size(1, 3)) for kernel in draw.sizes(4, 2, 7)]}


def _with_strides(layers: Layers, strides: Sequence[int]) -> int:
    """The field if each layer's kernel were spread out by the given amount."""
    return 1 + sum(
        side_of([(1, s), (k, 1)]) - 1 for (k, _), s in zip(layers, strides, strict=False)
    )


RECEPTIVE_FIELD = Exercise(
    "receptive_field",
    section="How the field grows",
    oracle=side_of,
    bans=(CONVOLUTION,),
    parts=(
        Part("unstrided", 1, "stacks with stride 1", _unstrided),
        Part("strided", 2, "stacks with any strides", _strided),
    ),
    symptoms={"a stride is above 1": lambda case: any(s > 1 for _, s in case["layers"])},
    mistakes=(
        gives(
            "sizes added",
            "You add up the kernel sizes. Neighbouring windows overlap, so a layer brings in "
            "fewer new pixels than that, and strides change what each is worth.",
            lambda layers: sum(kernel for kernel, _ in layers),
        ),
        gives(
            "sizes multiplied",
            "You multiply the kernel sizes. That is right only when windows neither overlap nor "
            "leave gaps, which is when every stride equals its kernel.",
            lambda layers: prod(kernel for kernel, _ in layers),
        ),
        gives(
            "stride ignored",
            "Your result is the one for strides of 1. A stride moves the entries of its map "
            "further apart, so every later layer gains more pixels.",
            lambda layers: side_of([(kernel, 1) for kernel, _ in layers]),
        ),
        gives(
            "stride applied to its own kernel",
            "You let a layer's stride widen that same layer. The stride only says where the next "
            "window starts, so it counts from the following layer on.",
            lambda layers: side_of([*(part for k, s in layers for part in ((1, s), (k, 1)))]),
            section="Common misreadings",
        ),
        gives(
            "layers reversed",
            "Your result is the one for the layers in the opposite order. The list runs from the "
            "input to the output, and a stride helps only the layers after it.",
            lambda layers: side_of(layers[::-1]),
        ),
        gives(
            "only the last stride kept",
            "Each layer feels only the stride just before it. The jump carries all the earlier "
            "strides, multiplied together.",
            lambda layers: _with_strides(layers, [1, *(stride for _, stride in layers)]),
        ),
        gives(
            "first pixel not counted",
            "Your result is always one too small. Before any layer, an entry sees one pixel.",
            lambda layers: side_of(layers) - 1,
        ),
    ),
    hints=(
        "Keep two numbers as you go through the layers: the field, and the jump.",
        "A window is one entry and some neighbours. How many, and how many pixels is each worth?",
        "The order of the two updates matters. Which map's jump do the neighbours have?",
    ),
)
