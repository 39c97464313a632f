"""A learner, which is judged only by the kernel that it finds."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from convcourse.checks import HESSIAN, Case, Draw, Exercise, Part, Trial, contract, gives, shows
from convcourse.checks.assignments.learning_a_kernel.descent import AUTOGRAD_MISTAKES
from convcourse.checks.assignments.learning_a_kernel.loss import curvature, output_size
from convcourse.checks.windows import Pair, correlate


def _puzzles(*shapes: tuple[Pair, Pair]) -> Callable[[Draw], Iterator[Case]]:
    def cases(draw: Draw) -> Iterator[Case]:
        for image, size in shapes:
            K = 0.4 * draw.tensor(*size)
            X = draw.normal(*image)
            while not _is_typical(X, size):  # an unlucky image must not defeat a sound learner
                X = draw.normal(*image)
            yield {"X": X, "Y": correlate(X, K), "kernel_size": size, "_K": K}

    return cases


def _is_typical(X: Tensor, size: Pair) -> bool:
    """Whether the bowl is nearly as round as it would be for an endless image of noise."""
    height, width = output_size(X, size)
    steepness = curvature(X, size)[0] / (2 * height * width)
    return bool(steepness[0] > 0.6 and steepness[-1] < 1.6)


def _diverged(trial: Trial) -> bool:
    return trial.value.shape == trial.expected.shape and not trial.value.abs().max() < 100


def _fell_short(trial: Trial) -> bool:
    """Whether the kernel lies between zero and the truth along every axis of the bowl."""
    axes = curvature(trial.case["X"], trial.case["kernel_size"])[1]
    truth, found = (K.flatten().double() @ axes for K in (trial.expected, trial.value))
    between = (found * (truth - found) > -1e-4).all() and found.abs().max() > 1e-4
    return trial.value.shape == trial.expected.shape and bool(between)


LEARN_KERNEL = Exercise(
    "learn_kernel",
    section="Gradient descent",
    oracle=lambda X, Y, kernel_size, K: K,
    tolerance=1e-2,
    bans=(HESSIAN,),
    parts=(
        Part("small", 2, "small images", _puzzles(((5, 6), (1, 2)), ((7, 9), (3, 2)))),
        Part("large", 2, "large images", _puzzles(((16, 16), (3, 3)), ((15, 12), (2, 3)))),
        contract(1, _puzzles(((6, 5), (2, 1)))),
    ),
    mistakes=(
        gives(
            "known kernel returned",
            "You return the chapter's edge kernel. Each target here comes from a different one.",
            lambda *_: torch.tensor([[1.0, -1.0]]),
        ),
        gives(
            "kernel flipped",
            "You have found the right weights, turned through half a circle. The target is a "
            "cross-correlation, so your prediction must not turn the kernel.",
            lambda X, Y, kernel_size, K: K.flip(0, 1),
        ),
        shows(
            "descent diverges",
            "Your weights grow without bound. If that happens only on the larger images, the "
            "rate is above their limit, which falls as the number of windows grows. If it happens "
            "on all of them, check the direction of the step as well as the rate.",
            _diverged,
            section="The limit on the learning rate",
        ),
        shows(
            "stops too early",
            "Your kernel is on its way to the right one, but has not arrived. It needs more "
            "steps, or longer ones.",
            _fell_short,
            section="The limit on the learning rate",
        ),
        *AUTOGRAD_MISTAKES,
    ),
    hints=(
        "Make a puzzle of your own from a kernel that you know, and print the loss as you go.",
        "A loss that grows means too large a rate, and one that creeps too small a rate. One that "
        "swings up and down without shrinking suggests a gradient that is never cleared.",
        "The summed loss gets steeper with every window. Which loss does not?",
    ),
)
