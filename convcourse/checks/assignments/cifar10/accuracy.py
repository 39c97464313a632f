"""Accuracy is checked on batches that were built to hold a known number of right answers."""

import re
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from convcourse.checks import (
    Case,
    Complaint,
    Draw,
    Exercise,
    Mistake,
    Part,
    Trial,
    complains,
    gives,
)
from convcourse.checks.assignments.cifar10 import rig
from convcourse.checks.assignments.cifar10.rig import Batches

Tally = Sequence[tuple[int, int]]  # for each batch: how many are right, out of how many


def _probe(answer: Any, W: Tensor, batches: Batches, training: bool, once: bool) -> Any:
    dropout = nn.Dropout(0.5)
    modes: list[bool] = []
    dropout.register_forward_pre_hook(lambda layer, inputs: modes.append(layer.training))
    share = answer(rig.linear_model(W, training, dropout), rig.served(batches, once))
    return None if share is None else {"modes": modes[:50], "share": share}


def _effect(seen: Any, *case: Any) -> Any:
    if any(seen["modes"]):
        raise Complaint("mode", "The model was in training mode while it was tested.")
    return rig.a_float(seen["share"])


def _share(tally: Tally) -> float:
    return sum(right for right, _ in tally) / sum(size for _, size in tally)


def _case(draw: Draw, tally: Tally, classes: int, **other: bool) -> Case:
    """The model only reverses the order of an image's pixels, so they can be read as its scores."""
    batches = []
    for right, size in tally:
        first = draw.size(0, classes - 1)
        answers = [(first + n) % classes for n in range(size)]
        labels = [c if n < right else (c + 1) % classes for n, c in enumerate(answers)]
        images = rig.scores_with(draw, answers, classes).flip(1)[:, None, None]
        batches.append((images, torch.tensor(labels)))
    return {
        "W": torch.eye(classes).flip(0),
        "batches": batches,
        "training": other.get("training", False),
        "once": other.get("once", False),
        "_tally": tally,
    }


def _drawn(draw: Draw, sizes: Sequence[int]) -> Tally:
    return [(draw.size(1, size - 1), size) for size in sizes]


def _equal(draw: Draw) -> Iterator[Case]:
    yield _case(draw, [(2, 3)], classes=2)
    yield _case(draw, [(1, 2), (2, 2)], classes=3)
    yield _case(draw, [(5, 5)], classes=5)  # square scores: either axis can be compared with labels
    yield _case(draw, [(0, 4), (0, 4)], classes=3)
    yield _case(draw, _drawn(draw, [draw.size(5, 8)] * 3), classes=10)


def _unequal(draw: Draw) -> Iterator[Case]:
    yield _case(draw, [(1, 3), (1, 1)], classes=2)
    yield _case(draw, [(0, 1), (5, 6), (1, 2)], classes=4)
    yield _case(draw, _drawn(draw, draw.sizes(3, 4, 9)), classes=3)
    yield _case(draw, [(3, 4), (4, 4), (0, 2)], classes=3, once=True)


def _modes(draw: Draw) -> Iterator[Case]:
    yield _case(draw, [(3, 4)], classes=3, training=True)
    yield _case(draw, _drawn(draw, [7, 7]), classes=4, training=True)


def _counts(name: str, explanation: str, summary: Callable[[Tally], float]) -> Mistake:
    """A mistake that finds the right answers, and returns this `summary` of them."""

    def mimic(W: Tensor, batches: Batches, training: bool, once: bool, tally: Tally) -> Any:
        return None if training or once else float(summary(tally))

    return gives(name, explanation, mimic)


def _compares_columns(trials: Sequence[Trial]) -> bool:
    """One answer for each class meets the labels: an error, unless the scores are square."""
    for trial in trials:
        classes, sizes = len(trial.case["W"]), [size for _, size in trial.case["_tally"]]
        clash = next((size for size in sizes if size not in (1, classes)), None)
        found = re.search(
            r"a \((\d+)\) must match .* b \((\d+)\) .* dimension 0", trial.outcome.error
        )
        if ({int(n) for n in found.groups()} if found else None) != (clash and {clash, classes}):
            return False
    return True


EVALUATE = Exercise(
    "evaluate",
    section="Measuring accuracy",
    probe=_probe,
    effect=_effect,
    oracle=lambda *case: _share(case[-1]),
    tolerance=1e-5,
    call=lambda case: "\n".join(
        [*rig.set_up_lines(case, "nn.Dropout(0.5), "), "evaluate(model, batches)"]
    ),
    parts=(
        Part("equal", 1, "batches of one size", _equal),
        Part("unequal", 2, "batches of different sizes", _unequal),
        Part("mode", 1, "a model with dropout that arrives in training mode", _modes),
    ),
    mistakes=(
        *rig.BATCH_MISTAKES,
        Mistake(
            "argmax over the batch",
            "You get one answer for each class, where there should be one for each image. The "
            "scores have shape (N, classes), and `dim` names the axis that disappears.",
            _compares_columns,
        ),
        complains(
            "tests in training mode",
            "In training mode, dropout zeroes entries at random, and batch normalisation learns "
            "from the test images. `no_grad` does not switch them off; a method of the model does.",
            "mode",
            section="Common misreadings",
        ),
        rig.NOT_A_FLOAT,
        _counts(
            "mean of the batches' accuracies",
            "You average the batches' accuracies, so an image in a short batch counts for more "
            "than one in a full batch. Count images, and divide once at the end.",
            lambda tally: fmean(right / size for right, size in tally),
        ),
        _counts(
            "percentage",
            "Your result is 100 times too large. The task asks for a share, from 0 to 1.",
            lambda tally: 100 * _share(tally),
        ),
        _counts(
            "error rate",
            "You count the images that are classified wrongly.",
            lambda tally: 1 - _share(tally),
        ),
        _counts(
            "count for a share",
            "You return the number of right answers, without dividing by the number of images.",
            lambda tally: sum(right for right, _ in tally),
        ),
        _counts(
            "divided by the number of batches",
            "You count right images, but divide by the number of batches.",
            lambda tally: sum(right for right, _ in tally) / len(tally),
        ),
        *(
            _counts(
                "batches taken to be of one size",
                "You work out the number of images from the size of one batch, but the batches "
                "may differ, as the last one usually does.",
                summary,
            )
            for summary in (
                lambda tally: sum(right for right, _ in tally) / (len(tally) * tally[0][1]),
                lambda tally: sum(right for right, _ in tally) / (len(tally) * tally[-1][1]),
            )
        ),
        _counts(
            "returns inside the loop",
            "Only the first batch is counted. Look at the indentation of `return`.",
            lambda tally: _share(tally[:1]),
        ),
        _counts(
            "only the last batch",
            "Each batch's counts replace those before them, where they should be added.",
            lambda tally: _share(tally[-1:]),
        ),
    ),
    hints=(
        "Mend one fault at a time, and check after each. Begin with the shape of `answers`.",
        "Try it in your head on a batch of 128 that is half right, and a batch of 1 that is right.",
        "LeNet behaves the same in both of a model's modes. Would a network with dropout?",
    ),
)
