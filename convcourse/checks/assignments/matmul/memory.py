"""How many images' column matrices fit into a budget."""

from collections.abc import Callable, Iterator
from math import prod

import torch
import torch.nn.functional as F

from convcourse.checks import CONVOLUTION, Case, Draw, Exercise, Mistake, Part, gives, shows
from convcourse.checks.assignments.matmul.shapes import PADDED_AND_STRIDED, PLAIN, Layer
from convcourse.checks.windows import Pair


def _bytes(image_shape: tuple[int, ...], kernel_size: Pair, padding: Pair, stride: Pair) -> int:
    """Measured by a convolution, which adds one float's bytes for each entry that it reads."""
    p_h, p_w = padding
    padded = F.pad(torch.ones(1, *image_shape), (p_w, p_w, p_h, p_h), value=1)
    kernel = torch.full((1, image_shape[0], *kernel_size), padded.element_size())
    return int(F.conv2d(padded, kernel.float(), stride=stride).sum())


def _fitting(budget: int, image_shape: tuple[int, ...], *geometry: Pair) -> int:
    return budget // _bytes(image_shape, *geometry)


def _budgets(layers: tuple[Layer, ...]) -> Callable[[Draw], Iterator[Case]]:
    def cases(draw: Draw) -> Iterator[Case]:
        # A byte short and an exact fit test the rounding. Large counts show small errors of size.
        for layer, spare in zip(layers, (10, -1, 0, -1, 0, -1), strict=True):
            geometry = layer.kernel_size, layer.padding, layer.stride
            count = {layers[0]: draw.size(3, 9), layers[-1]: 1}.get(layer, draw.size(100, 900))
            yield {
                "budget": count * _bytes(layer.batch[1:], *geometry) + spare,
                "image_shape": layer.batch[1:],
                "kernel_size": layer.kernel_size,
                "padding": layer.padding,
                "stride": layer.stride,
            }

    return cases


def _sized(name: str, explanation: str, size: Callable[..., int]) -> Mistake:
    """The mistake of taking one image to need `size(shape, kernel_size, padding, stride)` bytes."""
    return gives(name, explanation, lambda budget, *layer: budget // size(*layer))


LARGEST_BATCH = Exercise(
    "largest_batch",
    section="The cost in memory",
    oracle=_fitting,
    bans=(CONVOLUTION,),
    parts=(
        Part("plain", 1, "no padding, and stride 1", _budgets(PLAIN)),
        Part("any", 1, "any padding and stride", _budgets(PADDED_AND_STRIDED)),
    ),
    mistakes=(
        shows(
            "not an int",
            "A number of images is a whole number, but you return a float. `/` always gives one.",
            lambda trial: isinstance(trial.value, float),
        ),
        gives(
            "rounded up",
            "You count an image whose matrix fits only in part. The budget must not be exceeded.",
            lambda budget, *layer: -_fitting(-budget, *layer),
        ),
        _sized(
            "entries counted, not bytes",
            "You allow one byte for each entry. A `float32` number takes four.",
            lambda *layer: _bytes(*layer) // 4,
        ),
        _sized(
            "channels forgotten",
            "You count the windows of one channel. A column reaches through all of them.",
            lambda shape, *geometry: _bytes((1, *shape[1:]), *geometry),
        ),
        _sized(
            "a column for each pixel",
            "You count one column for each pixel of the input. There is one for each window, that "
            "is, for each position of the output.",
            lambda shape, kernel, *_: _bytes(shape, (1, 1), (0, 0), (1, 1)) * prod(kernel),
        ),
        _sized(
            "stride ignored",
            "Your count is the one for stride 1. A stride leaves fewer windows to copy.",
            lambda shape, kernel, padding, _: _bytes(shape, kernel, padding, (1, 1)),
        ),
        _sized(
            "padding counted once",
            "You count too few windows when there is padding. It is per side, so an axis grows by "
            "twice that amount.",
            lambda shape, kernel, padding, stride: _bytes(
                (shape[0], shape[1] + padding[0], shape[2] + padding[1]), kernel, (0, 0), stride
            ),
        ),
    ),
    hints=(
        "Start with one image. How many rows has its column matrix, and how many columns?",
        "A column holds one window, through all the channels, and there is one for each output "
        "position.",
    ),
)
