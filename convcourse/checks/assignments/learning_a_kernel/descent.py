"""Steps of gradient descent, and the ways in which autograd is misused."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from convcourse.checks import (
    HESSIAN,
    Case,
    Draw,
    Exercise,
    Part,
    contract,
    fails_when,
    gives,
    raises,
)
from convcourse.checks.assignments.learning_a_kernel.loss import curvature, example, true_gradient
from convcourse.checks.windows import Pair

AUTOGRAD_MISTAKES = (
    raises(
        "backward on a non-scalar",
        "`backward()` needs one number, and your loss still has an entry for every window.",
        "only for scalar outputs",
        section="Measuring the error",
    ),
    raises(
        "leaf updated outside no_grad",
        "Autograd is still recording when you change the weights. The update is no part of the "
        "loss, and has to be made with the recording switched off.",
        "leaf Variable that requires grad",
    ),
    raises(
        "kernel not a Parameter",
        "Your layer has no parameters to give the optimiser. A plain tensor is not entered in a "
        "module's list, even if it requires a gradient.",
        "empty parameter list",
        section="A convolution as a layer",
    ),
    raises(
        "kernel not tracked",
        "Autograd is not keeping a gradient for your kernel. Either it was never asked to, or an "
        "assignment has replaced the kernel with a new tensor where it should change the old one.",
        r"does not require grad|\*: .*'NoneType'|non-leaf Tensor",
    ),
)


def _descents(*runs: tuple[Pair, Pair, float, int]) -> Callable[[Draw], Iterator[Case]]:
    # Every rate is below the limit even if all the pixels are 5, so rounding is never amplified.
    return lambda draw: (
        example(draw, image, kernel) | {"rate": rate, "steps": steps}
        for image, kernel, rate, steps in runs
    )


def _after(X: Tensor, K: Tensor, Y: Tensor, rate: float, steps: int, kept: int = 0) -> Tensor:
    """Where descent ends. With `kept` at 1, each gradient is added to those before it."""
    steepness, axes = curvature(X, (K.shape[0], K.shape[1]))
    slope = true_gradient(X, K, Y).flatten().double() @ axes  # along each axis of the bowl
    followed, moved = torch.zeros_like(slope), torch.zeros_like(slope)
    for _ in range(steps):
        followed = kept * followed + slope + steepness * moved
        moved = moved - rate * followed
    return K + (axes @ moved).view_as(K).to(K)


TAKE_STEPS = Exercise(
    "take_steps",
    section="Gradient descent",
    oracle=_after,
    tolerance=1e-4,
    bans=(HESSIAN,),
    parts=(
        Part(
            "descent",
            2,
            "the kernel after any number of steps",
            _descents(
                ((1, 3), (1, 2), 0.005, 1),
                ((2, 3), (2, 2), 0.004, 2),
                ((4, 3), (2, 1), 0.002, 5),
                ((4, 6), (2, 3), 0.0005, 3),
                ((3, 2), (3, 2), 0.005, 4),
                ((2, 5), (1, 2), 0.002, 0),
            ),
        ),
        contract(1, _descents(((2, 3), (1, 2), 0.004, 2))),
    ),
    mistakes=(
        *(
            gives(
                "mean for sum",
                "Your steps are too short by the number of windows, so your loss is the mean of "
                "the squared errors. The task asks for their sum.",
                lambda X, K, Y, rate, steps, kept=kept: _after(
                    X, K, Y, rate / Y.numel(), steps, kept
                ),
                section="Common misreadings",
            )
            for kept in (0, 1)
        ),
        gives(
            "gradient never cleared",
            "Your first step is right, but each later one follows the sum of all the gradients so "
            "far. `backward()` adds to the gradient that is already there.",
            lambda *run: _after(*run, kept=1),  # type: ignore[misc]
            section="Common misreadings",
        ),
        gives(
            "step uphill",
            "You step along the gradient, which is the direction in which the loss rises.",
            lambda X, K, Y, rate, steps: _after(X, K, Y, -rate, steps),
        ),
        gives(
            "gradient measured once",
            "Every step follows the gradient at the start. The slope changes as the kernel moves.",
            lambda X, K, Y, rate, steps: K - rate * steps * true_gradient(X, K, Y),
        ),
        gives(
            "kernel never updated",
            "You return the kernel that you were given. Either no step is made, or the gradient "
            "is cleared between measuring it and using it.",
            lambda X, K, *_: K,
        ),
        fails_when(
            "steps of 0 mishandled",
            "Your code is right unless `steps` is 0. The kernel should then come back as it was.",
            lambda case: case["steps"] == 0,
        ),
        *AUTOGRAD_MISTAKES,
    ),
    hints=(
        "Try the example with one step, and then with two. Each shows a different fault.",
        "What does `F.mse_loss` do with the squares? What is in `K.grad` when step two begins?",
        "Print the caller's `K` after a call. Does `detach()` copy the numbers, or share them?",
    ),
)
