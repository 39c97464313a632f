"""LeNet is judged by the shapes of its parameters, and by what it computes with given weights."""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from convcourse.checks import (
    Case,
    Complaint,
    Draw,
    Exercise,
    Mistake,
    Part,
    compare,
    complains,
    gives,
    raises,
)
from convcourse.checks.remembering import once_for_each_case

Shape = tuple[int, ...]
Step = Callable[[Tensor], Tensor]

_LAYERS = ((6, 3, 5, 5), (16, 6, 5, 5), (120, 400), (84, 120), (10, 84))
# No two are alike, so a shape identifies a parameter, whatever its name or its place.
_SHAPES: list[Shape] = [shape for weight in _LAYERS for shape in (weight, weight[:1])]


def _inputs(count: int, seed: int) -> tuple[Tensor, dict[Shape, Tensor]]:
    """Images and parameters. Both halves of the check draw them, so that only a seed travels."""
    draw = Draw(str(seed), whole=False)
    weights = {shape: draw.normal(*shape) * (2 / prod(shape[1:])) ** 0.5 for shape in _SHAPES}
    return draw.normal(count, 3, 32, 32), weights


def _probe(network: Any, count: int, seed: int) -> Any:
    model = network()
    if not isinstance(model, nn.Module) or type(model).forward is nn.Module.forward:
        return {"is_module": isinstance(model, nn.Module)}
    images, weights = _inputs(count, seed)
    with torch.no_grad():
        if any(map(nn.parameter.is_lazy, model.parameters())):
            model(images)
        for parameter in model.parameters():
            parameter.copy_(weights.get(tuple(parameter.shape), parameter))
        scores = model(images)
    shapes = [list(parameter.shape) for parameter in model.parameters()]
    return None if scores is None else {"shapes": shapes, "scores": scores}


def _nothing(X: Tensor) -> Tensor:
    return X


def _scores(
    count: int,
    seed: int,
    exact: bool = True,
    *,
    after_conv: Step = F.relu,
    after_dense: Step = F.relu,
    pool: Callable[[Tensor, int], Tensor] = F.max_pool2d,
    last: Step = _nothing,
) -> Tensor:
    X, weights = _inputs(count, seed)
    for shape in _LAYERS:
        W, b = weights[shape], weights[shape[:1]]
        if W.ndim == 4:
            X = pool(after_conv(F.conv2d(X, W, b)), 2)
        else:
            X = (last if shape == _LAYERS[-1] else after_dense)(F.linear(X.flatten(1), W, b))
    return X


def _effect(seen: Any, count: int, seed: int, exact: bool) -> Any:
    if "is_module" in seen:
        if seen["is_module"]:
            raise Complaint("forward", "The class has no method called `forward`.")
        raise Complaint("module", "`LeNet()` should be an `nn.Module`, but it is not.")
    shapes = [tuple(shape) for shape in seen["shapes"]]
    if not shapes:
        raise Complaint("unregistered", "`model.parameters()` is empty.")
    if sorted(shapes) != sorted(_SHAPES):
        extra = list(shapes)
        missing = [shape for shape in _SHAPES if shape not in shapes]
        for shape in set(_SHAPES) & set(shapes):
            extra.remove(shape)
        text = f"The model has {sum(map(prod, shapes)):,} parameters, and should have 62,006."
        text += f" It lacks one of shape {missing[0]}." if missing else ""
        text += f" One of shape {extra[0]} does not belong." if extra else ""
        raise Complaint("layers", text)
    return seen["scores"]


_right_scores = once_for_each_case(_scores)


def _judge(scores: Any, count: int, seed: int, exact: bool) -> Complaint | None:
    subject = "With weights that the check put in, the result"
    return compare(_right_scores(count, seed), scores, 1e-3 if exact else torch.inf, subject)


def _batches(*counts: int, exact: bool) -> Callable[[Draw], Iterator[Case]]:
    return lambda draw: ({"count": n, "seed": draw.size(0, 10**9), "_exact": exact} for n in counts)


def _built(name: str, explanation: str, section: str = "", **change: Any) -> Mistake:
    return gives(name, explanation, lambda *case: _scores(*case, **change), section)


_AVERAGED = "Your pooling takes the average of each window. This network takes the maximum."
_FINAL_SOFTMAX = (
    "Your network turns its scores into probabilities, or their logarithms. It should return the "
    "scores as they are, because `F.cross_entropy` applies the softmax itself."
)

LENET = Exercise(
    "LeNet",
    section="The network",
    probe=_probe,
    effect=_effect,
    judge=_judge,
    tolerance=1e-3,
    call=lambda case: f"LeNet()(torch.randn({case['count']}, 3, 32, 32))",
    parts=(
        Part("layers", 1, "the right layers, for any batch", _batches(1, 3, exact=False)),
        Part("scores", 1, "the right scores from given weights", _batches(2, exact=True)),
    ),
    mistakes=(
        raises(
            "base class not initialised",
            "A module keeps a register of its layers, which `nn.Module`'s own `__init__` sets up. "
            "Call that before you assign any layer.",
            r"cannot assign \w+ before Module.__init__",
        ),
        complains("no forward method", "Check the method's spelling and indentation.", "forward"),
        complains("not a module", "The class must inherit from `nn.Module`.", "module"),
        complains(
            "layers not registered",
            "An optimiser would find nothing to train. A module knows only the layers that are "
            "its attributes, and not those in a plain list or those made inside `forward`.",
            "unregistered",
        ),
        complains(
            "wrong layers",
            "The network runs, but its layers are not the task's. Compare them one at a time, "
            "and remember that each has a bias.",
            "layers",
        ),
        Mistake(
            "batch flattened too",
            "A dense layer received the whole batch as one long row. Flatten each image by "
            "itself, and keep the first axis.",
            lambda trials: any("(1x800 and 400x120)" in t.outcome.error for t in trials),
            section="Common misreadings",
        ),
        raises(
            "sizes do not meet",
            "A dense layer expects a different number of inputs from the number that reaches it. "
            "Follow the shape through the layers, or print it just before the line that fails.",
            "mat1 and mat2 shapes cannot be multiplied",
        ),
        *(
            _built("softmax in the network", _FINAL_SOFTMAX, "Common misreadings", last=last)
            for last in (lambda z: z.softmax(1), lambda z: z.log_softmax(1))
        ),
        _built(
            "ReLU on the scores",
            "Your negative scores have become 0, so they could pass no gradient back. Nothing "
            "follows the last layer.",
            last=F.relu,
        ),
        *(
            _built(
                "ReLU left out",
                f"There is no ReLU after your {where}. With nothing between them, two linear "
                "layers can do no more than one.",
                "The network",
                **dict.fromkeys(steps, _nothing),
            )
            for where, steps in {
                "convolutions": ["after_conv"],
                "first two dense layers": ["after_dense"],
                "layers": ["after_conv", "after_dense"],
            }.items()
        ),
        _built("average pooling", _AVERAGED, pool=F.avg_pool2d),
        _built(
            "average pooling",
            _AVERAGED,
            after_conv=_nothing,
            pool=lambda X, size: F.avg_pool2d(X, size).relu(),
        ),
    ),
    hints=(
        "Write down the shape after each layer, starting from (N, 3, 32, 32).",
        "A 5 by 5 kernel takes 4 from each side's length, and the pooling halves what is left.",
        "Make the layers in `__init__`, so that they are registered, and use them in `forward`.",
    ),
)
