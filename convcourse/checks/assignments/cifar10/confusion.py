"""The confusion matrix, checked on scores that were built to give known answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from convcourse.checks import Case, Draw, Exercise, NoLoop, Part, contract, fails_when, gives
from convcourse.checks.assignments.cifar10.rig import scores_with

Pairs = Sequence[tuple[int, int]]  # each image's label, and the answer that it gets


def _tally(scores: Tensor, labels: Tensor, pairs: Pairs) -> Tensor:
    classes = range(scores.shape[1])
    # Counted one image at a time, which the exercise bans, so that this is no answer to copy.
    rows = [[answer for truth, answer in pairs if truth == label] for label in classes]
    return torch.tensor([[row.count(answer) for answer in classes] for row in rows])


def _case(draw: Draw, classes: int, pairs: Pairs) -> Case:
    labels, answers = zip(*pairs, strict=True)
    scores = scores_with(draw, answers, classes)
    return {"scores": scores, "labels": torch.tensor(labels), "_pairs": pairs}


def _drawn(draw: Draw, count: int, classes: int) -> Pairs:
    return [(draw.size(0, classes - 1), draw.size(0, classes - 1)) for _ in range(count)]


def _with_every_class(draw: Draw, classes: int, more: int) -> Case:
    return _case(draw, classes, [*_drawn(draw, more, classes), *((c, c) for c in range(classes))])


def _full(draw: Draw) -> Iterator[Case]:
    yield _case(draw, 2, [(0, 1), (1, 1), (0, 0), (0, 1)])
    yield _case(draw, 3, [(0, 1), (1, 0), (2, 2)])
    yield _case(draw, 1, [(0, 0)] * 9)
    yield _with_every_class(draw, 4, more=draw.size(10, 15))
    yield _with_every_class(draw, 10, more=draw.size(30, 40))


def _sparse(draw: Draw) -> Iterator[Case]:
    yield _case(draw, 3, [(1, 0), (1, 1), (1, 0)])
    yield _case(draw, 12, [(0, draw.size(1, 10))])
    yield _case(draw, 6, _drawn(draw, draw.size(7, 9), 5))


def _two_cases(draw: Draw) -> Iterator[Case]:
    yield _with_every_class(draw, 2, more=3)
    yield _with_every_class(draw, 3, more=4)


def _growing(draw: Draw) -> Iterator[Case]:
    for copies in (1, 16):
        yield _case(draw, 2, [(0, 0), (0, 1), (1, 0), (1, 1)] * copies)


CONFUSION_MATRIX = Exercise(
    "confusion_matrix",
    section="The confusion matrix",
    oracle=_tally,
    parts=(
        Part("counts", 2, "every pair counted", _full),
        Part("absent", 1, "classes that never occur", _sparse),
        replace(contract(1, _two_cases), description="device kept, inputs unchanged"),
    ),
    no_loop=NoLoop("the images", _growing),
    mistakes=(
        gives(
            "rows and columns swapped",
            "Your rows are the network's answers. They should be the true classes.",
            lambda *case: _tally(*case).T,
        ),
        gives(
            "repeats counted once",
            "No entry is above 1. When an index occurs several times, `counts[rows, columns] += 1` "
            "reads the old value for all of them at once, and writes the same new value each time. "
            "You need an operation that accumulates.",
            lambda *case: _tally(*case).clamp(max=1),
        ),
        gives(
            "lowest score taken",
            "You take the class with the lowest score as the answer. It is the highest.",
            lambda scores, labels, pairs: _tally(
                scores, labels, list(zip(labels.tolist(), scores.argmin(1).tolist(), strict=True))
            ),
        ),
        gives(
            "only right answers counted",
            "Your diagonal is right, and the rest is empty. The errors belong in the matrix too.",
            lambda *case: _tally(*case).diag().diag(),
        ),
        fails_when(
            "size taken from the data",
            "Your code is right only when the last class occurs, so some size comes from the "
            "labels or the answers. The number of classes is in the shape of `scores`.",
            lambda case: case["labels"].max() < case["scores"].shape[1] - 1,
        ),
    ),
    hints=(
        "First turn the scores into one answer for each image. What remains is to count pairs.",
        "PyTorch can count how often each whole number occurs. Can a pair be made into one number?",
        "Number the cells of the matrix row by row. Which number has the cell (label, answer)?",
    ),
)
