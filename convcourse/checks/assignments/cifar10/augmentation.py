"""Random crops have no one right result, so the check works out which draw each image got.

Every pixel of a case is different, which leaves one window and mirroring that can explain an image.
The draws are then tested, with limits that a right answer breaks in under one check in a million.
"""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    Case,
    Complaint,
    Draw,
    Exercise,
    Mistake,
    Part,
    Trial,
    compare,
    complains,
    contract,
    fails_when,
    shows,
)

CLOSE = 0.1  # pixels differ from each other, and from the padding, by 1 or more
CROWD = 100  # a batch this large has its draws tested
CALLS = 32  # on a single image, to see which draws change from call to call
SIGMAS = 6
IMAGES_PER_OUTCOME = 25  # with this many, an outcome is missed by chance once in e^25 times


def _probe(answer: Any, images: Tensor, padding: int) -> Any:
    first = images[:1].clone()
    result = answer(images, padding)
    singles = [answer(first.clone(), padding) for _ in range(CALLS if len(images) >= CROWD else 0)]
    return None if result is None else [result, *singles]


def _options(padded: Tensor, size: Sequence[int], axis: int = -1) -> Tensor:
    """(N, top, left, mirrored, C, H, W): all that each image may become."""
    windows = padded.unfold(2, size[-2], 1).unfold(3, size[-1], 1).movedim(1, 3)
    return torch.stack([windows, windows.flip(axis)], dim=3)


def _misfits(options: Tensor, result: Tensor) -> Tensor:
    """(N, options): the number of pixels in which each image differs from each option."""
    return (~((options.flatten(1, 3) - result[:, None]).abs() <= CLOSE)).flatten(2).sum(2)


def _draws(result: Any, images: Tensor, padding: int) -> Tensor:
    """(3, N): the top, left and mirroring of each image, or a complaint if it has none."""
    if not isinstance(result, Tensor) or result.shape != images.shape:
        found = compare(images, result, 0)
        assert found
        raise Complaint(found.kind, found.text)
    result = result.to(images)
    options = _options(F.pad(images, (padding,) * 4), images.shape)
    errors, nearest = _misfits(options, result).min(1)
    if errors.any():
        expected = options.flatten(1, 3)[range(len(images)), nearest]
        text = (
            f"Image {int(errors.nonzero()[0])} of the result is no window of its padded image, "
            "mirrored or not. The nearest one that would do is shown as expected."
        )
        raise Complaint("crop", text, expected, result, ~((expected - result).abs() <= CLOSE))
    return torch.stack(
        [nearest // 2 // options.shape[2], nearest // 2 % options.shape[2], nearest % 2]
    )


def _test_draw(name: str, batch: Tensor, calls: Tensor, choices: int) -> None:
    """`batch` holds one of the three draws for each image, and `calls` holds it for each call."""
    counts, size = batch.bincount(minlength=choices), len(batch)
    is_mirror = name == "mirroring"
    mirrored = f"Of {size} images, {int(batch.sum())} were mirrored, and about half should be."
    if choices > 1 and counts.max() == size:
        if len(calls.unique()) > 1:
            raise Complaint("shared", f"All {size} images got the same {name}.")
        text = mirrored if is_mirror else f"The {name} was {int(batch[0])} every time."
        raise Complaint("no mirror" if is_mirror else "no shift", text)
    if not counts.all():
        text = f"The {name} should range from 0 to {choices - 1}, but in {size} images it was never"
        raise Complaint("range", f"{text} {int(counts.argmin())}.")
    if choices > 1 and len(calls.unique()) == 1:
        raise Complaint("seeded", f"In {CALLS} calls, the first image always got the same {name}.")
    mean = size / choices
    if (counts - mean).abs().max() > SIGMAS * (mean * (1 - 1 / choices)) ** 0.5:
        text = f"Each {name} should occur about {mean:.0f} times, but the counts are"
        raise Complaint("uneven", mirrored if is_mirror else f"{text} {counts.tolist()}.")


def _judge(results: Any, images: Tensor, padding: int, watch: str) -> Complaint | None:
    """`watch` is "shifts", "mirrors", "change", or "" for no test of chance."""
    batch = _draws(results[0], images, padding)
    if watch == "change" and not ((results[0] - images).abs() > CLOSE).any():
        return Complaint("no shift", f"All {len(images)} images came back as they were.")
    if watch not in ("shifts", "mirrors"):
        return None
    calls = _draws(torch.cat(results[1:]), images[:1].expand(CALLS, -1, -1, -1), padding)
    choices = {"top offset": 2 * padding + 1, "left offset": 2 * padding + 1, "mirroring": 2}
    for row, (name, count) in enumerate(choices.items()):
        if (name == "mirroring") == (watch == "mirrors"):
            _test_draw(name, batch[row], calls[row], count)
    seen, outcomes, what = len(batch[:2].T.unique(dim=0)), (2 * padding + 1) ** 2, "the two offsets"
    if watch == "mirrors":
        if seen < outcomes:
            return None  # the fault is in the windows, and the other part counts it
        seen, outcomes, what = len(batch.T.unique(dim=0)), 2 * seen, "a window and a mirroring"
    if seen < outcomes <= len(images) / IMAGES_PER_OUTCOME:
        return Complaint("tied", f"Only {seen} of the {outcomes} combinations of {what} occurred.")
    return None


def _case(draw: Draw, shape: tuple[int, int, int, int], padding: int, watch: str = "") -> Case:
    pixels = draw.normal(prod(shape)).argsort(stable=True).view(shape) + 1.0
    signs = 1 if draw.whole else draw.tensor(*shape).sign()
    return {"images": pixels * signs, "padding": padding, "_watch": watch}


def _shifts(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (2, 1, 2, 3), 1)
    yield _case(draw, (6, 2, 3, 3), 1)
    yield _case(draw, (1, 3, draw.size(6, 7), draw.size(4, 5)), 3)
    yield _case(draw, (4, 1, 1, 2), 2)
    yield _case(draw, (2, 3, 32, 32), 4)
    yield _case(draw, (230, 1, 3, 4), 1, "shifts")
    yield _case(draw, (120, 1, 5, 4), 2, "shifts")


def _mirrors(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (3, 1, 2, 3), 0)
    yield _case(draw, (100, 1, 2, 4), 0, "mirrors")
    yield _case(draw, (450, 2, 2, 3), 1, "mirrors")


def _one_case(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (8, 2, 3, 4), 2, "change")


def _kind(trial: Trial) -> str:
    return trial.complaint.kind if trial.complaint else ""


def _drawn(kind: str, name: str, explanation: str) -> Mistake:
    """A fault of the draws. An empty range of offsets may also raise an error at padding 0."""

    def shown_by(trials: Sequence[Trial]) -> bool:
        kinds = {_kind(t) for t in trials if t.case["padding"] or not t.outcome.error}
        return kinds - {""} == {kind}

    return Mistake(name, explanation, shown_by)


def _cut(
    name: str, explanation: str, pad: Callable[[Tensor, int], Tensor], axis: int = -1
) -> Mistake:
    """Every wrong result is made of windows of `pad(images, padding)`, some flipped on `axis`."""

    def sign(trial: Trial) -> bool:
        images, padding = trial.case["images"], trial.case["padding"]
        try:
            options = _options(pad(images, padding), images.shape, axis)
        except RuntimeError:  # this padding is impossible here, for the student too
            return bool(trial.outcome.error)
        return not _misfits(options, trial.value[0]).amin(1).any()

    def shown_by(trials: Sequence[Trial]) -> bool:
        return "crop" in map(_kind, trials) and all(sign(t) for t in trials if t.complaint)

    return Mistake(name, explanation, shown_by)


def _padded(mode: str = "constant") -> Callable[[Tensor, int], Tensor]:
    return lambda images, padding: F.pad(images, (padding,) * 4, mode)


def _suits_only_cifar10(trials: Sequence[Trial]) -> bool:
    squares = [t for t in trials if t.case["images"].shape[2] == t.case["images"].shape[3]]
    return all(
        _kind(t) in (("",) if t.case["images"].shape[2] == 32 else ("shape", "error"))
        for t in squares
    )


RANDOM_CROP_FLIP = Exercise(
    "random_crop_flip",
    section="Augmentation",
    probe=_probe,
    judge=_judge,
    parts=(
        Part("shifts", 2, "a random window for each image", _shifts),
        Part("mirrors", 2, "a random mirroring for each image", _mirrors),
        contract(1, _one_case),
    ),
    mistakes=(
        complains("not a tensor", "Join the images into one tensor, as they came.", "type"),
        shows(
            "not cropped",
            "The result still has the padded size. Cut a window of the original size out of it.",
            lambda t: t.value[0].shape == _padded()(t.case["images"], t.case["padding"]).shape,
        ),
        _cut(
            "vertical flip",
            "Some of your images are upside down. A mirror reverses the last axis, the width.",
            _padded(),
            axis=-2,
        ),
        _cut(
            "channels reversed",
            "You reverse the channels, which swaps red and blue. A mirror reverses the width.",
            _padded(),
            axis=-3,
        ),
        _cut(
            "first image used for all",
            "Every image of your result is cut from the first image of the batch.",
            lambda images, padding: _padded()(images[:1].expand_as(images), padding),
        ),
        *(
            _cut(
                "not padded with zeros",
                "Where a window leaves the image, you fill it with the image's own pixels. The "
                "border should be zeros.",
                _padded(mode),
            )
            for mode in ("reflect", "replicate", "circular")
        ),
        _cut(
            "padded on one side",
            "All of your padding is below and to the right, so an image can move only up and to "
            "the left. `padding` is the width of the border on each of the four sides.",
            lambda images, padding: F.pad(images, (0, 2 * padding, 0, 2 * padding)),
        ),
        _drawn(
            "shared",
            "one draw for the whole batch",
            "The draw changes from call to call, but within a call every image gets the same. "
            "Draw as many numbers as there are images.",
        ),
        _drawn(
            "range",
            "some offsets never drawn",
            "The window's corner can lie from 0 to twice the padding, both included. The upper "
            "limit of `torch.randint` is excluded.",
        ),
        _drawn("no shift", "never shifted", "The window's place has to be drawn, on both axes."),
        _drawn(
            "no mirror",
            "mirroring not drawn",
            "Either no image is mirrored or every one is. If you do draw it, remember that `flip` "
            "returns a new tensor and leaves the old one as it was.",
        ),
        _drawn(
            "seeded",
            "same draws on every call",
            "Every epoch would see the same changed images. Set a seed once, at the start of a "
            "program, and never inside a function like this.",
        ),
        _drawn(
            "uneven",
            "draws not equally likely",
            "Every offset should be as likely as any other, and so should mirrored and not.",
        ),
        _drawn(
            "tied",
            "draws not independent",
            "One random number decides two things. Draw the top, left and mirroring separately.",
        ),
        fails_when(
            "fails without padding",
            "With a padding of 0 there is exactly one place for the window. Look for a range or "
            "a slice that is then empty.",
            lambda case: case["padding"] == 0,
        ),
        fails_when(
            "images taken to be square",
            "Your code is right for square images and for no others, so somewhere it uses the "
            "height as the width, or the other way round.",
            lambda case: case["images"].shape[2] != case["images"].shape[3],
        ),
        Mistake(
            "fixed sizes",
            "Your code works for images of 32 by 32, but not for smaller ones. Read the sizes "
            "from `images`.",
            _suits_only_cifar10,
        ),
    ),
    hints=(
        "Pad the whole batch once. Then draw three numbers for each image.",
        "With a padding of 1, in how many places can the window's top lie? And with none?",
        "A loop that cuts out one window at a time, and a `torch.stack`, earn all the points.",
    ),
)
