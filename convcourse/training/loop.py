"""The one training loop."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from convcourse.data import Split
from convcourse.data.progress import with_progress
from convcourse.training.feeding import batches
from convcourse.training.precision import computing_in
from convcourse.training.recipes import Recipe


@dataclass(frozen=True)
class Epoch:
    """Where training stands after a pass through the data."""

    number: int  # from 1
    loss: float  # the mean for each image, taken while the weights moved
    model: nn.Module  # the one model, which the next epoch goes on changing
    losses: list[float]  # of each batch


def train(recipe: Recipe, split: Split, classes: int) -> Iterator[Epoch]:
    """Train a new model on the device that holds `split`, and pause after each epoch.

    The starting weights and the batches follow from `torch.manual_seed`.
    """
    _keep_freed_memory()
    device = split.images.device
    model = recipe.model(split.images, classes)
    dtype = recipe.dtype_on(device)
    # In float16 alone, small gradients would round to zero unless the loss were first scaled up.
    scaler = torch.amp.GradScaler(device.type, init_scale=256, enabled=dtype == torch.float16)
    optimisers = recipe.optimisers(model, recipe.learning_rate)
    full_rates = [(group, group["lr"]) for each in optimisers for group in each.param_groups]
    epochs, steps = recipe.epochs_for(len(split)), recipe.steps_per_epoch(len(split))

    for number, epoch in enumerate(_epochs(recipe, split), start=1):
        model.train()
        losses, sizes = [], []
        shown = with_progress(epoch, steps, f"Epoch {number} of {epochs}")
        for step, (images, labels) in enumerate(shown, start=(number - 1) * steps):
            for group, rate in full_rates:
                group["lr"] = rate * recipe.schedule(step / (epochs * steps))
            with computing_in(dtype, device):
                loss = F.cross_entropy(model(images), labels, label_smoothing=recipe.smoothing)
            model.zero_grad()
            scaler.scale(loss).backward()
            with computing_in(dtype, device):  # for the matrix products in Muon
                for optimiser in optimisers:
                    scaler.step(optimiser)
            scaler.update()
            losses.append(loss.detach())  # a Python float would wait for a GPU at every step
            sizes.append(len(labels))
        values = torch.stack(losses).tolist()
        total = sum(value * size for value, size in zip(values, sizes, strict=True))
        yield Epoch(number, total / len(split), model, values)


def _epochs(recipe: Recipe, split: Split) -> Iterator[Iterator[tuple[Tensor, Tensor]]]:
    """The batches of each epoch in turn."""
    epochs = recipe.epochs_for(len(split))
    # Alternating shows both versions of every image in any two epochs; coin tosses miss half.
    turns = torch.rand(len(split)) < 0.5 if recipe.mirror and recipe.alternate else None
    for done in range(epochs):
        yield batches(
            split,
            recipe.batch_size,
            padding=recipe.padding,
            mirror=recipe.mirror if turns is None else turns ^ (done % 2 == 1),
            fill=recipe.fill,
            side=recipe.sides[done * len(recipe.sides) // epochs],
        )


def _keep_freed_memory() -> None:
    """Stop Linux's allocator from handing each step's memory back, to fetch it again page by page.

    It keeps up to twice the largest block, under 32 MiB, that has ever been freed. So free one.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)
