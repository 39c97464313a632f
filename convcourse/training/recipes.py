"""Recipes are data: every choice that the one training loop needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from convcourse.devices import fastest_layout
from convcourse.training.networks import fast_network, halves, small_network
from convcourse.training.optimisers import muon_and_sgd, sgd_with_momentum
from convcourse.training.precision import fastest_dtype
from convcourse.training.scoring import View
from convcourse.training.whitening import whitening


@dataclass(frozen=True)
class Recipe:
    name: str
    first_layer: Callable[[Tensor], nn.Module]  # made from the training images
    network: Callable[[int], nn.Module]  # made for a number of classes
    optimisers: Callable[[nn.Module, float], list[Optimizer]]  # made for a model and a rate
    learning_rate: float
    schedule: Callable[[float], float]  # from the share of steps done to a factor on every rate
    epochs: int
    batch_size: int
    padding: int  # the most that a training image is moved, in pixels
    mirror: bool  # False forbids all mirroring, in the test too
    min_steps: int = 0  # a small folder of pictures gets more epochs, to reach this many steps
    fill: str = "constant"  # what the padding holds: black, or with "reflect" a reflection
    alternate: bool = False  # mirror each image in every second epoch, and not at random
    sides: tuple[int, ...] = (32,)  # the size of the images in each equal share of the epochs
    smoothing: float = 0.0  # the share of each label that is spread over all the classes
    mixed: bool = False  # compute in 16 bits, where the hardware gains by it
    test_mirror: bool = False  # average the scores of a test image and its mirror image
    test_shifts: tuple[int, ...] = ()  # and those of copies moved by so many pixels

    def model(self, images: Tensor, classes: int) -> nn.Module:
        """A new model for these training images, on their device."""
        model = nn.Sequential(self.first_layer(images), self.network(classes))
        return model.to(images.device, memory_format=fastest_layout(images.device))  # type: ignore[call-overload]

    def dtype_on(self, device: torch.device) -> torch.dtype:
        return fastest_dtype(device) if self.mixed else torch.float32

    @property
    def views(self) -> tuple[View, ...]:
        """The versions of a test image whose scores are averaged. The first is the image itself."""
        mirrors = (False, True) if self.mirror and self.test_mirror else (False,)
        return tuple((shift, mirror) for shift in (0, *self.test_shifts) for mirror in mirrors)

    def steps_per_epoch(self, images: int) -> int:
        return ceil(images / self.batch_size)

    def epochs_for(self, images: int) -> int:
        return max(self.epochs, ceil(self.min_steps / self.steps_per_epoch(images)))


def constant(done: float) -> float:
    return 1.0


def linear_decay(done: float) -> float:
    return 1.0 - done


CLASSIC = Recipe(
    name="classic",
    first_layer=halves,
    network=small_network,
    optimisers=sgd_with_momentum,
    learning_rate=0.001,
    schedule=constant,
    epochs=10,
    batch_size=128,
    padding=4,
    mirror=True,
)

# The changes of chapter 8, each made on top of those before it.
_FASTER = replace(CLASSIC, learning_rate=0.03)
_SETTLING = replace(_FASTER, schedule=linear_decay)
_GENTLER = replace(_SETTLING, padding=1)
MENDED = replace(
    _GENTLER, name="mended", network=partial(small_network, channels=(16, 32)), min_steps=300
)

LADDER = {
    "classic recipe": CLASSIC,
    "learning rate 0.03": _FASTER,
    "rate falls to zero": _SETTLING,
    "padding 1": _GENTLER,
    "16 and 32 channels": MENDED,
}

# The recipes of chapter 12.
QUICK = Recipe(
    name="quick",
    first_layer=whitening,
    network=partial(fast_network, widths=(32, 64, 128)),
    optimisers=partial(muon_and_sgd, bias_rate=10, head_rate=0.008, decay=0.0004),
    learning_rate=0.09,
    schedule=linear_decay,
    epochs=3,
    batch_size=200,
    padding=0,
    mirror=True,
    min_steps=200,
    fill="reflect",
    alternate=True,
    sides=(24, 32, 32),
    smoothing=0.1,
    mixed=True,
    test_mirror=True,
)
STANDARD = replace(
    QUICK,
    name="standard",
    network=partial(fast_network, widths=(32, 96, 128)),
    optimisers=partial(muon_and_sgd, bias_rate=13, head_rate=0.01, decay=0.0005),
    epochs=6,
    batch_size=250,
    padding=1,
    sides=(24, 32),
    smoothing=0.2,
)
# Widths, batch size and rates as Keller Jordan published them for airbench94_muon.
BEST = replace(
    STANDARD,
    name="best",
    network=partial(fast_network, widths=(64, 256, 256)),
    optimisers=partial(muon_and_sgd, bias_rate=106, head_rate=0.02, decay=0.004),
    learning_rate=0.24,
    epochs=12,
    batch_size=2000,
    padding=2,
    sides=(24, 24, 32, 32, 32),
    test_shifts=(-1, 1),
)

RECIPES = {recipe.name: recipe for recipe in (CLASSIC, MENDED, QUICK, STANDARD, BEST)}
