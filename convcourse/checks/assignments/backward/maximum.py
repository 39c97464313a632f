"""The backward pass of max pooling, under any rule for ties that conserves the gradient."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import prod

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    AUTOGRAD,
    POOLING,
    Case,
    Complaint,
    Draw,
    Exercise,
    Mistake,
    Part,
    compare,
    contract,
    gives,
)
from convcourse.checks.assignments.backward import spreading
from convcourse.checks.assignments.backward.average import spread_evenly
from convcourse.checks.remembering import once_for_each_case
from convcourse.checks.showing import grid
from convcourse.checks.windows import Pair
from convcourse.feedback.report import Grid

TOLERANCE = 1e-4


def _oracle(dY: Tensor, X: Tensor, kernel_size: Pair, stride: Pair) -> Tensor:
    return spreading.gradients(lambda X: F.max_pool2d(X, kernel_size, stride), dY, X)[0]


def _evenly(dY: Tensor, X: Tensor, kernel_size: Pair, stride: Pair) -> Tensor:
    return spread_evenly(dY, (X.shape[2], X.shape[3]), kernel_size, stride)


def _windows(X: Tensor, kernel_size: Pair, stride: Pair) -> Tensor:
    """(N, C, H_out, W_out, k_h * k_w)"""
    return X.unfold(2, kernel_size[0], stride[0]).unfold(3, kernel_size[1], stride[1]).flatten(4)


def _winners(X: Tensor, kernel_size: Pair, stride: Pair) -> Tensor:
    windows = _windows(X, kernel_size, stride)
    return windows == windows.amax(4, keepdim=True)


def _tied_groups(X: Tensor, kernel_size: Pair, stride: Pair) -> Tensor:
    """A label for each pixel. Those that tie in a window share one, and so do chains of them.

    Tie rules differ only in how they move gradient about inside such a group.
    """
    labels = torch.arange(X.numel())
    pixels = _windows(labels.view(X.shape), kernel_size, stride).flatten(0, 3).clone()
    winners = _winners(X, kernel_size, stride).flatten(0, 3)
    for window in (winners.sum(1) > 1).nonzero()[:, 0]:
        tied = labels[pixels[window][winners[window]]]
        labels[torch.isin(labels, tied)] = tied[0]
    return labels


_expected = once_for_each_case(_oracle)


def _judge(value: Tensor, dY: Tensor, X: Tensor, kernel: Pair, stride: Pair) -> Complaint | None:
    expected = _expected(dY, X, kernel, stride)
    complaint = compare(expected, value, TOLERANCE, "`dX`")
    if not complaint or complaint.kind != "values":
        return complaint
    labels = _tied_groups(X, kernel, stride)
    excess = (value.double() - expected).flatten()
    conserved = (torch.zeros_like(excess).index_add(0, labels, excess).abs() <= TOLERANCE)[labels]
    nearest = torch.where(conserved.view(X.shape), value, expected)
    complaint = compare(nearest, value, TOLERANCE, "`dX`")
    group = labels == labels[conserved.int().argmin()]
    if complaint and group.sum() > 1:
        complaint.text = (
            f"The {int(group.sum())} tied pixels that start at "
            f"{group.view(X.shape).nonzero()[0].tolist()} should get a total of "
            f"{expected.flatten()[group].sum():.6g}, but they get "
            f"{value.flatten()[group].sum():.6g}. You may share it among them in any way."
        )
    return complaint


def _given(draw: Draw, X: Tensor, kernel: Pair, stride: Pair) -> Case:
    dY = draw.tensor(*F.max_pool2d(X, kernel, stride).shape)
    return {"dY": dY, "X": X, "kernel_size": kernel, "stride": stride}


def _case(draw: Draw, shape: tuple[int, ...], kernel: Pair, stride: Pair, low: float = 0.5) -> Case:
    """No two pixels are equal, and the share `low` of them is negative."""
    count = prod(shape)
    X = (draw.normal(count).argsort() - int(low * count)).float().view(shape)
    if kernel[0] > stride[0] or kernel[1] > stride[1]:
        X[0, 0, kernel[0] - 1, kernel[1] - 1] = X.max() + 1  # wins more than one window
    return _given(draw, X if draw.whole else X / 8, kernel, stride)


def _apart(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (1, 1, 2, 4), (2, 2), (2, 2))
    yield _case(draw, (1, 1, 3, 5), (2, 2), (2, 2), low=1)
    yield _case(draw, (2, 3, 5, draw.size(7, 8)), (2, 3), (2, 3))
    yield _case(draw, (3, 1, 7, 6), (1, 2), (3, 4), low=0.9)
    yield _case(draw, (1, 2, 3, 4), (3, 4), (1, 1))


def _overlapping(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (1, 1, 2, 3), (2, 2), (1, 1))
    yield _case(draw, (2, 2, draw.size(7, 8), 4), (3, 2), (2, 1))
    yield _case(draw, (1, 3, 4, draw.size(8, 9)), (2, 4), (1, 3))


def _ties(draw: Draw) -> Iterator[Case]:
    yield _given(draw, torch.tensor([[[[3.0, 1, 0, 2], [2, 3, 1, 1]]]]), (2, 2), (2, 2))
    yield _given(draw, draw.tensor(2, 2, 4, 7).sub(3).relu().ceil(), (2, 3), (2, 3))
    yield _given(draw, draw.tensor(1, 2, 5, 4).div(2).round(), (3, 2), (2, 1))


def _two_cases(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (1, 2, 2, 5), (2, 2), (2, 2))
    yield _case(draw, (1, 1, 2, 3), (1, 1), (1, 1))


def _has_ties(case: Case) -> bool:
    return bool(_winners(case["X"], case["kernel_size"], case["stride"]).sum(4).max() > 1)


def _whatever_the_tie_rule(mistake: Mistake) -> Mistake:
    """The mistake, as shown by the cases in which PyTorch's own rule plays no part."""
    return replace(
        mistake,
        shown_by=lambda trials: mistake.shown_by([t for t in trials if not _has_ties(t.case)]),
    )


def _weighted(weights: Callable[[Tensor, Pair, Pair], Tensor]) -> spreading.Backward:
    """The backward pass of a weighted sum of each window."""

    def mimic(dY: Tensor, X: Tensor, kernel: Pair, stride: Pair) -> Tensor:
        fixed = weights(X, kernel, stride)
        return spreading.gradients(lambda X: (_windows(X, kernel, stride) * fixed).sum(4), dY, X)[0]

    return mimic


def _winners_of_all(axes: tuple[int, ...]) -> spreading.Backward:
    def weights(X: Tensor, kernel: Pair, stride: Pair) -> Tensor:
        windows = _windows(X, kernel, stride)
        return windows == windows.amax(axes, keepdim=True)

    return _weighted(weights)


def _cut_short(dY: Tensor, X: Tensor, kernel: Pair, stride: Pair) -> Tensor:
    height, width = spreading.extent(dY, kernel, stride)
    return _oracle(dY, X[..., :height, :width], kernel, stride)


def _input_plane(case: Case, index: tuple[int, ...]) -> list[Grid]:
    plane = index[:2]
    return [
        grid(f"X{list(plane)}", case["X"][plane], [(index[2], index[3])], is_input=True),
        grid(f"dY{list(plane)}", case["dY"][plane]),
    ]


_UNTIED_MISTAKES = (
    spreading.stride_forgotten(
        lambda dY, X, kernel, _: _oracle(
            spreading.crowded(dY, X.shape[2:], kernel), X, kernel, (1, 1)
        )
    ),
    spreading.leftovers_lost(_cut_short),
    spreading.upstream_ignored(_oracle),
    *spreading.overwrites(_oracle, reach=_oracle),
    *spreading.overwrites(_oracle, reach=_evenly),
    *(
        gives(
            "sent to the whole window",
            "Every pixel of a window gets some gradient. A small change in a pixel that lost "
            "leaves the maximum as it is, so only the winner has any.",
            mimic,
        )
        for mimic in (_evenly, lambda dY, X, k, stride: _evenly(dY * prod(k), X, k, stride))
    ),
    gives(
        "multiplied by the pixel",
        "The right pixels get a gradient, but it is multiplied by their values. The output "
        "changes by just as much as the winner does, however large the winner is.",
        lambda dY, X, *rest: X * _oracle(dY, X, *rest),
    ),
    *(
        gives(
            "one winner for several planes",
            "You take one maximum over several images or channels, so most of them get no "
            "gradient. Every channel of every image has its own winner in each window.",
            _winners_of_all(axes),
        )
        for axes in ((0, 1, 4), (1, 4))
    ),
)

MAX_POOL2D_BACKWARD = Exercise(
    "max_pool2d_backward",
    section="Pooling and the ReLU",
    oracle=_oracle,
    judge=_judge,
    tolerance=TOLERANCE,
    parts=(
        Part("apart", 1, "windows that do not overlap", _apart),
        Part("overlap", 1, "windows that overlap", _overlapping),
        Part("ties", 1, "ties for the maximum", _ties),
        contract(1, _two_cases),
    ),
    bans=(POOLING, AUTOGRAD),
    symptoms={"pixels tie for the maximum": _has_ties, **spreading.BACKWARD_SYMPTOMS},
    window=_input_plane,
    mistakes=(
        *map(_whatever_the_tie_rule, _UNTIED_MISTAKES),
        gives(
            "ties counted twice",
            "When pixels tie for the maximum, each of them gets the window's whole gradient, so "
            "more leaves the layer than came in. Choose one of them, or share it out.",
            _weighted(_winners),
            section="Ties",
        ),
        spreading.NOT_BROADCAST,
    ),
    hints=(
        "Visit the windows as the forward pass did. Which pixel of each decided its output?",
        "Comparing a window with its own maximum marks the winners. Take that maximum over the "
        "last two axes only, and keep them as axes of length 1.",
        "The marks in a window should add up to 1, and one pixel may win several windows.",
    ),
)
