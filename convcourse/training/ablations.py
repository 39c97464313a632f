"""What is each technique worth? Take it out of the quick recipe, and train again.

Where a technique's absence calls for another learning rate, it gets one, so that the comparison is
between two recipes that both work. Those rates are estimates, and have not been searched for.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import SGD

from convcourse.training import whitening
from convcourse.training.recipes import CLASSIC, MENDED, QUICK, STANDARD, Recipe


def unwhitened(images: Tensor) -> nn.Module:
    """The same layer, but its filters only pick out the standardised pixels of a patch."""
    layer = whitening.whitening(images)
    pixels = images[:1000] / 255
    picks = torch.eye(whitening.CHANNELS // 2)
    filters = torch.cat([picks, -picks]) / float(pixels.std())
    bias = -filters.sum(1) * float(pixels.mean())
    layer.load_state_dict({"weight": filters.view_as(layer.weight), "bias": bias})
    return layer


def _network(recipe: Recipe, **changes: Any) -> Recipe:
    return replace(recipe, network=partial(recipe.network, **changes))


def _optimisers(recipe: Recipe, **changes: Any) -> Recipe:
    return replace(recipe, optimisers=partial(recipe.optimisers, **changes))


_NESTEROV = partial(SGD, momentum=0.85, nesterov=True, weight_decay=1e-3)

WITHOUT = {
    "batch norm": _optimisers(_network(QUICK, norm=False), bias_rate=0.1),
    "whitening": replace(QUICK, first_layer=unwhitened),
    "identity initialisation": _network(QUICK, identity=False),
    "Muon": replace(_optimisers(QUICK, filter_optimiser=_NESTEROV), learning_rate=0.3),
    "falling rate": replace(QUICK, schedule=lambda done: 0.5),  # the same rate on average
    "fast biases": _optimisers(QUICK, bias_rate=0.2),
    "label smoothing": replace(QUICK, smoothing=0.0),
    "mirroring": replace(QUICK, mirror=False),
    "alternating mirrors": replace(QUICK, alternate=False),
    "small images first": replace(QUICK, sides=(32,)),
    "mixed precision": replace(QUICK, mixed=False),
    "mirrored test": replace(QUICK, test_mirror=False),
}

# What time alone buys, for comparison: a technique that costs time must beat these.
LENGTHS = {
    str(epochs): replace(QUICK, epochs=epochs, sides=sides, min_steps=0)
    for epochs, sides in [(1, (32,)), (2, (24, 32))]
}
OTHERS = {recipe.name: recipe for recipe in (CLASSIC, MENDED, STANDARD)}
