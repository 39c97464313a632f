"""An epoch of training is judged by where it leaves the weights of a tiny model."""

from collections.abc import Callable, Iterator, Sequence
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
from convcourse.checks.assignments.cifar10 import rig
from convcourse.checks.assignments.cifar10.rig import MOMENTUM, RATE, Batches
from convcourse.checks.remembering import once_for_each_case

TOLERANCE = 1e-4


def _probe(answer: Any, W: Tensor, batches: Batches, training: bool, once: bool) -> Any:
    model = rig.linear_model(W, training)
    (weight,) = model.parameters()
    optimiser = rig.Optimiser(weight)
    modes: list[bool] = []
    gradients: list[Tensor] = []

    def note_mode(layer: nn.Module, inputs: Any) -> None:
        if torch.is_grad_enabled():  # a pass that only measures may be in either mode
            modes.append(layer.training)

    model[-1].register_forward_pre_hook(note_mode)
    weight.register_hook(gradients.append)
    loss = answer(model, rig.served(batches, once), optimiser)
    if loss is None:
        return None
    return {
        "has_graph": isinstance(loss, Tensor) and loss.requires_grad,
        "weight": weight,
        "modes": modes[:50],
        "gradients": len(gradients),
        "steps": optimiser.steps,
        "loss": loss,  # last, since a huge value leaves no room for what follows it
    }


def _effect(seen: Any, W: Tensor, batches: Batches, training: bool, once: bool, watch: str) -> Any:
    """The final weights or the returned loss, once the loop is seen to have the right outline."""
    if not seen["gradients"]:
        raise Complaint("backward", "No gradient was ever computed for the weights.")
    moved = not torch.equal(seen["weight"], W)
    if not seen["steps"]:
        raise Complaint("own" if moved else "step", "`optimizer` was never asked to take a step.")
    if not moved:
        raise Complaint("cleared", "The optimiser took its steps, but the weights did not change.")
    if seen["steps"] != len(batches):
        text = f"The number of steps should be {len(batches)}, but it is {int(seen['steps'])}."
        raise Complaint("steps", text)
    if not all(seen["modes"]):
        raise Complaint("mode", "The model was in evaluation mode while it learned.")
    if watch == "weights":
        return seen["weight"]
    if seen["has_graph"]:
        raise Complaint("graph", "The result should be a float, but it is a tensor with a graph.")
    return rig.a_float(seen["loss"])


def _path(
    W: Tensor,
    batches: Batches,
    loss: Callable[[Tensor, Tensor], Tensor] = F.cross_entropy,
    kept: float = 0,
    prepare: Callable[[Tensor], Tensor] = torch.clone,
) -> list[Tensor]:
    """W before each batch and after the last. `kept` of each gradient stays for the next batch."""
    path, velocity, gradient = [W], torch.zeros_like(W), torch.zeros_like(W)
    for images, labels in batches:
        W = path[-1].clone().requires_grad_()
        (fresh,) = torch.autograd.grad(loss(prepare(images).flatten(1) @ W.T, labels), W)
        gradient = kept * gradient + fresh
        velocity = MOMENTUM * velocity + gradient
        path.append(path[-1] - RATE * velocity)
    return path


def _losses(path: Sequence[Tensor], batches: Batches) -> list[Tensor]:
    """The loss of every image, batch by batch, at the weights that `path` gives for its batch."""
    return [
        F.cross_entropy(images.flatten(1) @ W.T, labels, reduction="none")
        for W, (images, labels) in zip(path, batches, strict=False)
    ]


_right_path = once_for_each_case(_path)


def _judge(
    value: Any, W: Tensor, batches: Batches, training: bool, once: bool, watch: str
) -> Complaint | None:
    path = _right_path(W, batches)
    if watch == "weights":
        return compare(path[-1], value, TOLERANCE, "After the epoch, `model[-1].weight`")
    return compare(float(torch.cat(_losses(path, batches)).mean()), value, TOLERANCE)


def _case(draw: Draw, sizes: Sequence[int], watch: str, classes: int = 3, **other: bool) -> Case:
    shape = (1, 1, 2) if sum(sizes) < 5 else (2, 1, 3)
    return {
        "W": draw.tensor(classes, shape[0] * shape[2]) / 10,
        "batches": [(draw.tensor(n, *shape) / 5, draw.labels(n, classes)) for n in sizes],
        "training": other.get("training", True),
        "once": other.get("once", False),
        "_watch": watch,
    }


def _steps(draw: Draw) -> Iterator[Case]:
    yield _case(draw, [2], "weights")
    yield _case(draw, [2, 1], "weights")
    yield _case(draw, [3, 3, 3], "weights", classes=5)
    yield _case(draw, [*draw.sizes(3, 2, 7), 1], "weights", classes=10)


def _means(draw: Draw) -> Iterator[Case]:
    yield _case(draw, [2], "loss")
    yield _case(draw, [3, 1], "loss")
    yield _case(draw, draw.sizes(3, 1, 8), "loss", classes=4)
    yield _case(draw, [4, 4, 2], "loss", once=True)


def _modes(draw: Draw) -> Iterator[Case]:
    yield _case(draw, [5], "weights", training=False)
    yield _case(draw, draw.sizes(2, 3, 6), "weights", training=False)


def _learns(name: str, explanation: str, section: str = "", **change: Any) -> Mistake:
    """A mistake that leaves the weights where the changed descent does."""

    def mimic(W: Tensor, batches: Batches, training: bool, once: bool, watch: str) -> Any:
        return _path(W, batches, **change)[-1] if training and watch == "weights" else None

    return gives(name, explanation, mimic, section)


def _reports(
    name: str, explanation: str, summary: Callable[[list[Tensor]], Any], late: int = 0
) -> Mistake:
    """A mistake that trains rightly, and returns this `summary` of the images' losses."""

    def mimic(W: Tensor, batches: Batches, training: bool, once: bool, watch: str) -> Any:
        if once or not training:
            return None
        path = _path(W, batches)
        return path[-1] if watch == "weights" else float(summary(_losses(path[late:], batches)))

    return gives(name, explanation, mimic)


def _sum_of_means(losses: list[Tensor]) -> float:
    return sum(float(batch.mean()) for batch in losses)


def _call(case: Case) -> str:
    optimiser = f"optimizer = torch.optim.SGD(model.parameters(), lr={RATE}, momentum={MOMENTUM})"
    return "\n".join([*rig.set_up_lines(case), optimiser, "train_epoch(model, batches, optimizer)"])


_OUTLINE = {
    "backward": ("no backward", "The optimiser follows the gradients that a backward pass stores."),
    "step": ("no step", "A backward pass only stores the gradients. It changes no weight."),
    "own": (
        "optimiser not used",
        "You update the weights in some other way. The caller's optimiser holds the learning "
        "rate, and the momentum that it has built up in earlier epochs.",
    ),
    "cleared": (
        "step without a gradient",
        "When the optimiser steps, the gradients have just been cleared. Nothing may clear them "
        "between the backward pass and the step, and the step comes second.",
    ),
    "steps": (
        "not one step for each batch",
        "Every batch gets exactly one step. Look at which lines are inside your loop, and which "
        "come after it.",
    ),
    "mode": (
        "trains in evaluation mode",
        "Measuring the accuracy leaves a model in evaluation mode, where dropout and batch "
        "normalisation behave differently. Every epoch has to switch it back.",
    ),
    "graph": (
        "loss returned with its graph",
        "You add up the losses as tensors, and each keeps a record of how it was computed. Take "
        "the plain number out of each, so that the records can be freed.",
    ),
}

TRAIN_EPOCH = Exercise(
    "train_epoch",
    section="The training loop",
    probe=_probe,
    effect=_effect,
    judge=_judge,
    tolerance=TOLERANCE,
    call=_call,
    parts=(
        Part("steps", 2, "one right step for each batch", _steps),
        Part("loss", 2, "the mean loss per image", _means),
        Part("mode", 1, "a model that arrives in evaluation mode", _modes),
    ),
    mistakes=(
        *rig.BATCH_MISTAKES,
        *(complains(name, explanation, kind) for kind, (name, explanation) in _OUTLINE.items()),
        rig.NOT_A_FLOAT,
        raises(
            "loss cut off from the weights",
            "The loss has no record of how it depends on the weights. It must come from the "
            "scores themselves, with no `argmax`, `detach` or `no_grad` on the way.",
            "does not require grad",
        ),
        _learns(
            "no zero_grad",
            "Your first step is right, but each later one also uses the gradients of all the "
            "batches before it. A backward pass adds to what is stored, so clear that every time.",
            kept=1,
        ),
        _learns(
            "softmax before cross-entropy",
            "`F.cross_entropy` applies the softmax itself, so yours is applied twice, and the "
            "gradients are weak. Give it the scores as they are.",
            "Common misreadings",
            loss=lambda z, y: F.cross_entropy(z.softmax(1), y),
        ),
        _learns(
            "summed loss",
            "Your steps follow the sum of the batch's losses, so they grow with the batch. They "
            "should follow the mean.",
            loss=lambda z, y: F.cross_entropy(z, y, reduction="sum"),
        ),
        _learns(
            "no softmax at all",
            "`F.nll_loss` expects the logarithms of probabilities, and you give it raw scores. "
            "The cross-entropy includes that conversion.",
            loss=F.nll_loss,
        ),
        _learns(
            "images normalised again",
            "You normalise the images, as the chapter does. These are already fit for the model.",
            prepare=lambda images: 2 * images - 1,
        ),
        _reports(
            "mean of the batches' means",
            "You average the batches' losses, so an image in a short batch counts for more than "
            "one in a full batch. Weight each batch by its number of images.",
            lambda losses: _sum_of_means(losses) / len(losses),
        ),
        _reports(
            "divided by the batches",
            "You add up the losses of the images, and then divide by the number of batches.",
            lambda losses: torch.cat(losses).sum() / len(losses),
        ),
        _reports(
            "divided twice",
            "The loss of a batch is already a mean over its images. Turn it back into a sum "
            "before you divide by the number of all the images.",
            lambda losses: _sum_of_means(losses) / sum(map(len, losses)),
        ),
        *(
            _reports("total for a mean", "You add up the losses, and never divide.", summary)
            for summary in (_sum_of_means, lambda losses: torch.cat(losses).sum())
        ),
        _reports(
            "only the last batch",
            "You return the loss of the last batch. Keep a total that runs through all of them.",
            lambda losses: losses[-1].mean(),
        ),
        _reports(
            "loss measured after the step",
            "You measure each batch again after learning from it, which flatters the model. Keep "
            "the loss from which the gradient was computed.",
            lambda losses: torch.cat(losses).mean(),
            late=1,
        ),
    ),
    hints=(
        "Get one step right first: the loss, clearing, the backward pass, and the update.",
        "A batch of 3 has mean loss 1, and a batch of 1 has loss 5. What is the mean per image?",
        "Keep two running numbers: the summed loss of the images so far, and how many they are.",
    ),
)
