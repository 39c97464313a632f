"""A layer that standardises each channel, checked against batch normalisation."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    Ban,
    Case,
    Draw,
    Exercise,
    Part,
    contract,
    gives,
)
from convcourse.checks.assignments.one_by_one.layers import (
    MISSHAPEN,
    TABLE,
    as_table,
    measure,
)
from convcourse.checks.exercise import Cases

_EPSILON_SLACK = 1e-3  # leaves room for the habit of dividing by std + 1e-5


def _statistics(*counts: int, centred: bool = False) -> Cases:
    def cases(draw: Draw) -> Iterator[Case]:
        for count in counts:
            mean = torch.zeros(count) if centred else draw.tensor(count)
            scales = torch.tensor([1 / 2, 4, 1, 2, 1])[:count]  # the first two always differ
            yield {"mean": mean, "std": draw.tensor(count, sign=1) * scales}

    return cases


def _standardising(mean: Tensor, std: Tensor) -> Tensor:
    mean, variance = mean.double(), std.double() ** 2
    return measure(lambda X: F.batch_norm(X, mean, variance, eps=1e-30), len(mean), 1, 1)


STANDARDISING_LAYER = Exercise(
    "standardising_layer",
    section="Colour transforms",
    effect=lambda layer, mean, std: as_table(layer, len(mean), len(mean), 1, 1),
    oracle=_standardising,
    bans=(Ban("a built-in normalisation", operators="(batch|group|layer)_norm"),),
    subject=TABLE,
    tolerance=_EPSILON_SLACK,
    parts=(
        Part("scale", 1, "channels whose mean is 0", _statistics(2, 1, 3, 5, centred=True)),
        Part("shift", 1, "channels with any mean", _statistics(2, 1, 3, 4, 5)),
        contract(1, _statistics(2, 1)),
    ),
    mistakes=(
        *MISSHAPEN,
        gives(
            "mean not scaled",
            "The weights are right, but you subtract the whole mean. A layer adds its bias after "
            "it has multiplied, so the mean has to be divided too.",
            lambda mean, std: _standardising(mean * std, std),
        ),
        gives(
            "mean added",
            "Your bias has the wrong sign. A layer adds its bias, and the mean is to be taken off.",
            lambda mean, std: _standardising(-mean, std),
        ),
        gives(
            "multiplies by std",
            "Your weights multiply each channel by its standard deviation. They should divide it.",
            lambda mean, std: None if mean.any() else _standardising(mean, 1 / std),
        ),
    ),
    hints=(
        "Write (x - mean) / std in the form w * x + b, for one channel.",
        "Output channel c needs input channel c and no other. Which weights must then be 0?",
    ),
)
