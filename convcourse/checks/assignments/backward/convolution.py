"""The backward pass of a convolution. Each of its three gradients is diagnosed on its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    AUTOGRAD,
    CONVOLUTION,
    Case,
    Complaint,
    Draw,
    Exercise,
    Mistake,
    Part,
    Trial,
    compare,
    contract,
    fails_when,
    gives,
)
from convcourse.checks.assignments.backward import spreading
from convcourse.checks.compare import describe, rounding_bound
from convcourse.checks.remembering import once_for_each_case
from convcourse.checks.windows import SYMPTOMS, Pair

NAMES = ("dX", "dW", "db")
GEOMETRY, BATCH = "Padding and stride", "Channels, batches and the bias"


def _oracle(dY: Tensor, X: Tensor, W: Tensor, padding: Pair, stride: Pair) -> tuple[Tensor, ...]:
    return spreading.gradients(
        lambda X, W, b: F.conv2d(X, W, b, stride, padding), dY, X, W, W.new_zeros(len(W))
    )


def _dX(*values: Any) -> Tensor:
    return _oracle(*values)[0]


def _dW(*values: Any) -> Tensor:
    return _oracle(*values)[1]


_expected = once_for_each_case(_oracle)


def _judge(value: Any, *values: Any) -> Complaint | None:
    if not isinstance(value, list) or len(value) != 3:
        text = f"The result should be three tensors, `(dX, dW, db)`, but it is {describe(value)}."
        return Complaint("type", text)
    expected = _expected(*values)
    tolerance = rounding_bound(values, expected)
    for name, wanted, got in zip(NAMES, expected, value, strict=True):
        if complaint := compare(wanted, got, tolerance, f"`{name}`"):
            return complaint
    return None


def _case(
    draw: Draw,
    X: tuple[int, ...],
    W: tuple[int, ...],
    padding: Pair = (0, 0),
    stride: Pair = (1, 1),
) -> Case:
    images, weights = draw.tensor(*X), draw.tensor(*W)
    dY = draw.tensor(*F.conv2d(images, weights, None, stride, padding).shape)
    return {"dY": dY, "X": images, "W": weights, "padding": padding, "stride": stride}


def _plain(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (1, 1, 2, 3), (1, 1, 2, 2))
    yield _case(draw, (2, 1, 1, 3), (1, 1, 1, 2))
    yield _case(draw, (2, 3, 4, draw.size(5, 6)), (4, 3, 3, 2))
    yield _case(draw, (3, 2, 2, 3), (2, 2, 2, 3))


def _padded(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (1, 1, 2, 3), (1, 1, 2, 2), (1, 1))
    yield _case(draw, (2, 2, 3, 2), (3, 2, 2, 4), (1, 2))
    yield _case(draw, (1, 2, 1, 4), (1, 2, 2, 3), (2, 0))


def _strided(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (1, 1, 3, 5), (1, 1, 2, 2), (0, 0), (2, 2))
    yield _case(draw, (2, 3, 6, draw.size(9, 10)), (1, 3, 3, 4), (0, 1), (2, 3))
    yield _case(draw, (1, 2, draw.size(8, 9), 5), (3, 2, 1, 2), (1, 1), (4, 2))
    yield _case(draw, (3, 1, 5, 4), (2, 1, 3, 3), (2, 1), (3, 1))


def _two_cases(draw: Draw) -> Iterator[Case]:
    yield _case(draw, (1, 2, 2, 3), (2, 2, 2, 2))
    yield _case(draw, (2, 1, 2, 2), (1, 1, 2, 3), (1, 1), (2, 1))


def _about(name: str, *mistakes: Mistake) -> list[Mistake]:
    """The mistakes, recognised from the gradient called `name` alone."""
    index = NAMES.index(name)

    def narrowed(trial: Trial) -> Trial:
        if trial.outcome.error:
            return trial
        value = trial.value[index]
        complaint = compare(trial.expected[index], value, trial.question.tolerance)
        return replace(trial, value=value, complaint=complaint)

    def narrow(mistake: Mistake) -> Mistake:
        def shown_by(trials: Sequence[Trial]) -> bool:
            return mistake.shown_by([narrowed(trial) for trial in trials])

        return replace(mistake, shown_by=shown_by)

    return [narrow(mistake) for mistake in mistakes]


def _cropped(crop: Callable[[Tensor, list[slice], Pair, list[int]], Tensor]) -> spreading.Backward:
    """`crop` gets the padded image's gradient, the right slices, the padding and the extent."""

    def mimic(dY: Tensor, X: Tensor, W: Tensor, padding: Pair, stride: Pair) -> Tensor:
        p_h, p_w = padding
        whole = _dX(dY, F.pad(X, (p_w, p_w, p_h, p_h)), W, (0, 0), stride)
        inside = [slice(p, p + n) for p, n in zip(padding, X.shape[2:], strict=True)]
        return crop(whole, inside, padding, spreading.extent(dY, (W.shape[2], W.shape[3]), stride))

    return mimic


def _unstrided(oracle: spreading.Backward) -> spreading.Backward:
    def mimic(dY: Tensor, X: Tensor, W: Tensor, padding: Pair, stride: Pair) -> Tensor:
        size = (X.shape[2] + 2 * padding[0], X.shape[3] + 2 * padding[1])
        return oracle(spreading.crowded(dY, size, (W.shape[2], W.shape[3])), X, W, padding, (1, 1))

    return mimic


def _reach(dY: Tensor, X: Tensor, W: Tensor, *rest: Pair) -> Tensor:
    return _dX(dY, X, torch.ones_like(W), *rest)


def _last_filter(dY: Tensor, X: Tensor, W: Tensor, *rest: Pair) -> Tensor:
    return _dX(dY[:, -1:], X, W[-1:], *rest)


def _last_window(dY: Tensor, *rest: Any) -> Tensor:
    return _dW(F.pad(dY[..., -1:, -1:], (dY.shape[3] - 1, 0, dY.shape[2] - 1, 0)), *rest)


def _averaged(name: str) -> Mistake:
    return gives(
        "averaged over the batch",
        f"Your `{name}` is divided by the number of images. If the loss is a mean, then `dY` "
        "already holds that factor, and a layer only adds.",
        lambda dY, *rest: _oracle(dY / len(dY), *rest)[NAMES.index(name)],
        BATCH,
    )


_INPUT = _about(
    "dX",
    spreading.stride_forgotten(_unstrided(_dX)),
    spreading.upstream_ignored(_dX),
    *spreading.overwrites(_dX, _reach),
    *spreading.overwrites(_last_filter, _reach),
    gives(
        "needless flip",
        "Your `dX` is the one for a turned kernel. When each window sends its gradient back to "
        "its pixels, every weight still lies on the pixel that it met in the forward pass.",
        lambda dY, X, W, *rest: _dX(dY, X, W.flip(2, 3), *rest),
        "Where the turned kernel comes from",
    ),
    gives(
        "crop empty at padding 0",
        "Your `dX` is empty along an axis that has no padding. A slice that ends at `-p` ends at "
        "`-0` then, which is the start. Count its end from the start instead.",
        _cropped(lambda d, _, p, __: d[..., p[0] : -p[0], p[1] : -p[1]]),
        GEOMETRY,
    ),
    gives(
        "cropped from the corner",
        "Your `dX` has the right size, but is cut from the top left corner of the padded "
        "gradient. The image lies in the middle of its padding.",
        _cropped(lambda d, inside, p, _: d.roll((p[0], p[1]), (2, 3))[..., inside[0], inside[1]]),
        GEOMETRY,
    ),
    gives(
        "padding not cropped",
        "You return the gradient of the padded image. The zeros are not part of `X`, so their "
        "share has to be cut away.",
        _cropped(lambda d, *_: d),
        GEOMETRY,
    ),
    *(
        spreading.leftovers_lost(_cropped(crop))
        for crop in (
            lambda d, inside, p, end: d[..., : end[0], : end[1]][..., inside[0], inside[1]],
            lambda d, inside, p, end: d[..., p[0] : end[0] - p[0], p[1] : end[1] - p[1]],
        )
    ),
    _averaged("dX"),
)

_WEIGHTS = _about(
    "dW",
    spreading.stride_forgotten(_unstrided(_dW), "dW"),
    spreading.upstream_ignored(_dW),
    gives(
        "needless flip",
        "Your `dW` is turned through half a circle. Each weight's gradient comes from the pixels "
        "that this same weight lay on, so there is nothing to turn.",
        lambda *values: _dW(*values).flip(2, 3),
        "The gradient of the weights",
    ),
    gives(
        "dW from the unpadded input",
        "Your `dW` takes its windows from `X` as it was given. The weights lay on the padded "
        "image, in which every pixel is further down and further right.",
        lambda dY, X, W, p, s: _dW(dY, F.pad(X, (0, 2 * p[1], 0, 2 * p[0])), W, (0, 0), s),
        GEOMETRY,
    ),
    gives(
        "dW from the last window",
        "Your `dW` holds only what the last window sent. The weights are shared by all the "
        "windows, so their contributions add up.",
        _last_window,
        "The gradient of the weights",
    ),
    _averaged("dW"),
)

_BIAS = _about(
    "db",
    *(
        gives(
            "db not summed over positions",
            "A bias is added at every position of its channel, so its gradient is one number "
            "that adds up `dY` over all of them, and over all the images.",
            mimic,
            BATCH,
        )
        for mimic in (
            lambda dY, *_: dY.sum(0),
            lambda dY, *_: dY[..., -1, -1].sum(0),
            lambda dY, *_: dY.sum(0).mean((1, 2)),
            lambda dY, *_: dY.mean((0, 2, 3)),
        )
    ),
    gives(
        "db not summed over the batch",
        "Your `db` has a row for each image. All the images share one bias, so the rows add up.",
        lambda dY, *_: dY.sum((2, 3)),
        BATCH,
    ),
    _averaged("db"),
)

CONV2D_BACKWARD = Exercise(
    "conv2d_backward",
    section="Channels, batches and the bias",
    oracle=_oracle,
    judge=_judge,
    parts=(
        Part("channels", 1, "channels and batches", _plain),
        Part("padding", 1, "with padding", _padded),
        Part("stride", 2, "with strides", _strided),
        contract(1, _two_cases),
    ),
    bans=(CONVOLUTION, AUTOGRAD),
    symptoms=spreading.BACKWARD_SYMPTOMS,
    mistakes=(
        *_INPUT,
        *_WEIGHTS,
        *_BIAS,
        spreading.PADDINGS_SWAPPED,
        fails_when(
            "windows from an unpadded tensor",
            "Your code fails just when there is padding, and a window does not fit. The windows "
            "belong to the padded image: `dW` must read them from it, and the tensor that "
            "collects `dX` needs the same size until you crop it.",
            SYMPTOMS["there is padding"],
            error="must match|out of bounds|does not broadcast",
            section=GEOMETRY,
        ),
    ),
    hints=(
        "Start with `db`, and with no padding and a stride of 1. Write the shape of every tensor "
        "beside it: each gradient has the shape of the thing that it belongs to.",
        "At one position, `dY` is (N, C_out), the window is (N, C_in, k_h, k_w) and `W` is "
        "(C_out, C_in, k_h, k_w). Each gradient multiplies two and adds over the axis they share.",
        "Pad `X` first, collect the gradient of the padded image, and crop it at the end.",
    ),
)
