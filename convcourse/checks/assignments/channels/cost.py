"""The parameters and the multiplications of a stack of layers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F

from convcourse.checks import CONVOLUTION, Case, Draw, Exercise, Part, gives
from convcourse.checks.assignments.channels.mixing import Shape
from convcourse.checks.windows import Pair

Layer = tuple[int, Pair, Pair, Pair]  # output channels, kernel size, padding, stride


@dataclass(frozen=True)
class _Run:
    """What was seen when one layer was run on one image."""

    image: torch.Size
    weight: torch.Size
    output: torch.Size
    products: int


def _runs(input_shape: Shape, layers: Sequence[Layer]) -> Iterator[_Run]:
    """With ones for every weight and pixel, padding included, the outputs count the products."""
    X = torch.ones(input_shape, dtype=torch.float64)
    for channels, kernel_size, (p_h, p_w), stride in layers:
        W = X.new_ones(channels, len(X), *kernel_size)
        Y = F.conv2d(F.pad(X, (p_w, p_w, p_h, p_h), value=1), W, stride=stride)
        yield _Run(X.shape, W.shape, Y.shape, round(float(Y.sum())))
        X = torch.ones_like(Y)


def _totals(
    parameters: Callable[[_Run], int] = lambda run: run.weight.numel() + run.weight[0],
    products: Callable[[_Run], int] = lambda run: run.products,
    runs: Callable[..., Iterator[_Run]] = _runs,
) -> Callable[[Shape, Sequence[Layer]], Pair]:
    def total(input_shape: Shape, layers: Sequence[Layer]) -> Pair:
        seen = list(runs(input_shape, layers))
        return sum(map(parameters, seen)), sum(map(products, seen))

    return total


def _runs_forgetting(axes: slice) -> Callable[..., Iterator[_Run]]:
    """Runs in which every layer takes these axes of its input from the original image."""

    def runs(input_shape: Shape, layers: Sequence[Layer]) -> Iterator[_Run]:
        shape = list(input_shape)
        for layer in layers:
            shape[axes] = input_shape[axes]
            (run,) = _runs(tuple(shape), [layer])
            yield run
            shape = list(run.output)

    return runs


def _single_layers(draw: Draw) -> Iterator[Case]:
    yield {"input_shape": (2, 4, 5), "layers": [(3, (2, 2), (0, 0), (1, 1))]}
    yield {"input_shape": (1, 1, 1), "layers": [(1, (1, 1), (0, 0), (1, 1))]}
    yield {"input_shape": (3, 8, 8), "layers": [(4, (3, 5), (0, 1), (3, 4))]}
    yield {"input_shape": (2, 1, 2), "layers": [(5, (3, 4), (1, 2), (1, 1))]}
    yield {
        "input_shape": (draw.size(2, 4), 9, 14),
        "layers": [(draw.unseen(6, 5, 40), (4, 3), (2, 1), (2, 3))],
    }


def _stacks(draw: Draw) -> Iterator[Case]:
    same, halving = ((3, 3), (1, 1), (1, 1)), ((3, 3), (1, 1), (2, 2))
    yield {"input_shape": (1, 6, 8), "layers": [(2, *halving), (3, *same)]}
    yield {"input_shape": (3, 7, 5), "layers": [(4, *same), (2, (1, 1), (0, 0), (1, 1))]}
    for depth in (2, 3, 4):
        layers = [
            (channels, draw.sizes(2, 1, 3), draw.sizes(2, 1, 3), draw.sizes(2, 1, 3))
            for channels in draw.sizes(depth, 4, 9)
        ]
        yield {"input_shape": (3, *draw.sizes(2, 17, 29)), "layers": layers}


NETWORK_COST = Exercise(
    "network_cost",
    section="Parameters and multiplications",
    oracle=_totals(),
    parts=(Part("layer", 2, "one layer", _single_layers), Part("stack", 2, "many layers", _stacks)),
    bans=(CONVOLUTION,),
    symptoms={"there is more than one layer": lambda case: len(case["layers"]) > 1},
    mistakes=(
        gives(
            "bias left out",
            "You count the weights, but not the biases. They are parameters too.",
            _totals(parameters=lambda run: run.weight.numel()),
        ),
        gives(
            "a bias for each kernel",
            "You count a bias for each pair of channels. There is one for each filter.",
            _totals(parameters=lambda run: run.weight.numel() + run.weight[:2].numel()),
            section="Common misreadings",
        ),
        gives(
            "bias counted as a multiplication",
            "You multiply all the parameters by the number of positions. A bias is only added.",
            _totals(products=lambda run: run.products + run.output.numel()),
        ),
        gives(
            "positions of the input",
            "You count the pixels of each layer's input. The weights are used once for each "
            "position of its output.",
            _totals(products=lambda run: run.weight.numel() * run.image[1:].numel()),
        ),
        gives(
            "FLOPs counted",
            "Your second number is double what it should be, as in a count of FLOPs, which "
            "includes the additions. Count only the multiplications.",
            _totals(products=lambda run: 2 * run.products),
        ),
        gives(
            "channels not passed on",
            "Every layer is taken to read the image's channels. A later layer reads the output "
            "channels of the layer before it.",
            _totals(runs=_runs_forgetting(slice(0, 1))),
        ),
        gives(
            "size not passed on",
            "Every layer is taken to read an input of the image's height and width. A later layer "
            "reads the output of the layer before it.",
            _totals(runs=_runs_forgetting(slice(1, 3))),
        ),
        gives(
            "only the last layer counted",
            "Each layer's counts replace those before them, where they should be added to them.",
            _totals(runs=lambda *network: iter(list(_runs(*network))[-1:])),
        ),
    ),
    hints=(
        "Take one layer first. What is the shape of its weight, and of its bias?",
        "Each weight is multiplied once at each position of the layer's output.",
        "A layer's output is the next layer's input. Three numbers change from layer to layer.",
    ),
)
