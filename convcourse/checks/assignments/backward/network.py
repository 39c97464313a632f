"""Training without autograd, judged by its first steps and by the accuracy that it reaches."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch.nn.functional as F
from torch import Tensor

from convcourse.checks import (
    AUTOGRAD,
    CONVOLUTION,
    POOLING,
    Case,
    Complaint,
    Draw,
    Exercise,
    Mistake,
    NoLoop,
    Part,
    compare,
    contract,
    gives,
)
from convcourse.checks.assignments.backward.spreading import gradients
from convcourse.checks.assignments.backward.stripes import accuracy, head, puzzle, scores
from convcourse.checks.compare import describe
from convcourse.checks.remembering import once_for_each_case
from convcourse.checks.showing import source

NAMES = ("W1", "b1", "W2", "b2")
TOLERANCE, GOAL = 1e-4, 0.9
RATE, STEPS = 0.3, 30

Parameters = Sequence[Tensor]
Slopes = Callable[[Tensor, Tensor, Parameters, float], Parameters]


def _loss(X: Tensor, labels: Tensor, parameters: Parameters) -> Tensor:
    return F.cross_entropy(scores(X, parameters), labels)


def _slopes(X: Tensor, labels: Tensor, parameters: Parameters, rate: float) -> Parameters:
    return gradients(lambda *P: _loss(X, labels, P), X.new_ones(()), *parameters)


def _descend(
    X: Tensor, labels: Tensor, start: Parameters, rate: float, steps: int, slopes: Slopes = _slopes
) -> Parameters:
    for _ in range(steps):
        start = [P - rate * dP for P, dP in zip(start, slopes(X, labels, start, rate), strict=True)]
    return start


_expected = once_for_each_case(_descend)


def _judge(
    value: Any, X: Tensor, labels: Tensor, start: Parameters, rate: float, steps: int, goal: Any
) -> Complaint | None:
    """`goal` is "steps", "direction", or the seed of a puzzle."""
    if not isinstance(value, list) or len(value) != len(NAMES):
        text = f"The result should be `(W1, b1, W2, b2)`, but it is {describe(value)}."
        return Complaint("type", text)
    expected = _expected(X, labels, start, rate, steps) if goal == "steps" else start
    # The last layer first: a fault there spoils the gradients of the layer before it.
    for name, wanted, got in list(zip(NAMES, expected, value, strict=True))[::-1]:
        complaint = compare(wanted, got, TOLERANCE, f"The trained `{name}`")
        if complaint and (goal == "steps" or complaint.kind != "values"):
            return complaint
    if goal == "direction":
        if turned := _off_course(start, _expected(X, labels, start, rate, steps), value):
            return Complaint("direction", f"The step of `{turned}` does not follow its gradient.")
    elif goal != "steps" and (reached := accuracy(value)) < GOAL:
        text = f"The trained network gets {reached:.0%} of new images right, and needs {GOAL:.0%}."
        return Complaint("learning", text)
    return None


def _off_course(start: Parameters, right: Parameters, got: Parameters, share: float = 0.02) -> str:
    """The last parameter whose step, at any length, strays by this share from the right one."""
    for name, before, wanted, after in list(zip(NAMES, start, right, got, strict=True))[::-1]:
        true, taken = (F.normalize((P.double() - before).flatten(), dim=0) for P in (wanted, after))
        if not (true - taken).norm() < share:
            return name
    return ""


def _is_clear(X: Tensor, labels: Tensor, start: Parameters, rate: float, steps: int) -> bool:
    """Whether every step has ReLUs both on and off, and no winner that rounding could change."""
    for _ in range(steps):
        Z = F.conv2d(X, start[0], start[1])
        windows = Z.unfold(2, 2, 2).unfold(3, 2, 2).flatten(4)
        first, second = windows.topk(2).values.unbind(4)
        if min((first - second).min(), first.abs().min()) < 1e-4 or first.min() * first.max() > 0:
            return False
        start = _descend(X, labels, start, rate, 1)
    return True


def _case(draw: Draw, X: tuple[int, ...], W1: tuple[int, ...], W2: tuple[int, ...]) -> Case:
    shapes = (W1, W1[:1], W2, W2[:1])
    return {
        "X": draw.normal(*X).round(decimals=1),
        "labels": draw.labels(X[0], W2[0]),
        "parameters": tuple((0.4 * draw.normal(*shape)).round(decimals=2) for shape in shapes),
    }


def _short(draw: Draw, rate: float, steps: int, *shapes: tuple[int, ...]) -> Case:
    while True:
        case: Case = _case(draw, *shapes) | {"rate": rate, "steps": steps}
        if _is_clear(*case.values()):
            return case | {"_goal": "steps"}


def _first_steps(draw: Draw) -> Iterator[Case]:
    yield _short(draw, 0.5, 1, (1, 1, 2, 4), (1, 1, 1, 1), (2, 1, 1, 1))
    yield _short(draw, 0.3, 1, (3, 2, 6, 7), (4, 2, 3, 2), (5, 4, 1, 2))
    yield _short(draw, 0.2, 3, (2, 1, 7, 6), (2, 1, 2, 3), (3, 2, 2, 1))


def _learning(draw: Draw) -> Iterator[Case]:
    # Bans are watched on a part's first case, which is slow, so that one is small.
    # The last layer alone can learn the stripes, so the accuracy does not show a right gradient.
    while True:
        case = _short(draw, 0.5, 1, (2, 1, 3, 5), (3, 1, 2, 2), (3, 3, 1, 1))
        X, labels, start, rate, steps, _ = case.values()
        end = _descend(X, labels, start, rate, steps)
        unmasked = _descend(X, labels, start, rate, steps, _without_mask)
        all_move = all((new - old).norm() > 0.01 for new, old in zip(end, start, strict=True))
        if all_move and _off_course(start, end, unmasked, share=0.2):
            yield case | {"_goal": "direction"}
            break
    while True:
        X, labels, start = puzzle(seed := draw.size(0, 10**6))
        if accuracy(_descend(X, labels, start, RATE, STEPS)) > 0.97:  # no start is unlucky
            given = {"X": X, "labels": labels, "parameters": start}
            yield given | {"rate": RATE, "steps": STEPS, "_goal": seed}
            return


def _one_case(draw: Draw) -> Iterator[Case]:
    yield _short(draw, 0.1, 1, (2, 1, 3, 5), (2, 1, 2, 2), (3, 2, 1, 1))


def _growing(draw: Draw) -> Iterator[Case]:
    for n, c in ((2, 2), (26, 2), (2, 26)):
        yield _case(draw, (n, c, 2, 2), (c, c, 1, 1), (c, c, 1, 1)) | {"rate": 0.1, "steps": 1}


def _call(case: Case) -> str:
    call = f"train_by_hand(X, labels, parameters, {case['rate']}, {case['steps']})"
    if isinstance(case["_goal"], int):
        return (
            "from convcourse.checks.assignments.backward.stripes import accuracy, puzzle\n"
            f"X, labels, parameters = puzzle({case['_goal']})\naccuracy({call})"
        )
    given = {"X": case["X"], "labels": case["labels"]}
    given |= dict(zip(NAMES, case["parameters"], strict=True))
    lines = [f"{name} = {source(value, len(name) + 3)}" for name, value in given.items()]
    return "\n".join([*lines, "parameters = W1, b1, W2, b2", call])


def _follows(name: str, explanation: str, slopes: Slopes, section: str = "") -> Mistake:
    """A mistake that descends along these `slopes` in place of the gradient."""

    def mimic(X: Tensor, labels: Tensor, P: Parameters, rate: float, steps: int, goal: Any) -> Any:
        return _descend(X, labels, P, rate, steps, slopes) if goal == "steps" else None

    return gives(name, explanation, mimic, section)


def _scaled(factors: Callable[[Tensor, Parameters], Sequence[float]]) -> Slopes:
    return lambda X, labels, P, rate: [
        factor * slope
        for factor, slope in zip(factors(X, P), _slopes(X, labels, P, rate), strict=True)
    ]


def _positions(X: Tensor, P: Parameters) -> int:
    return F.conv2d(F.max_pool2d(F.conv2d(X, P[0]), 2), P[2])[0, 0].numel()


def _without_mask(X: Tensor, labels: Tensor, P: Parameters, rate: float) -> Parameters:
    def loss(W1: Tensor, b1: Tensor, W2: Tensor, b2: Tensor) -> Tensor:
        Z = F.conv2d(X, W1, b1)
        return F.cross_entropy(head(Z.relu().detach() + (Z - Z.detach()), W2, b2), labels)

    return gradients(loss, X.new_ones(()), *P)


def _through_new_weights(X: Tensor, labels: Tensor, P: Parameters, rate: float) -> Parameters:
    (dS,) = gradients(lambda S: F.cross_entropy(S, labels), X.new_ones(()), scores(X, P))
    late = _slopes(X, labels, P, rate)[2:]
    early = gradients(lambda W1, b1: scores(X, (W1, b1, P[2] - rate * late[0], P[3])), dS, *P[:2])
    return *early, *late


def _in_place_of_softmax(change: Callable[[Tensor], Tensor]) -> Slopes:
    def slopes(X: Tensor, labels: Tensor, P: Parameters, rate: float) -> Parameters:
        dS = (change(scores(X, P)) - F.one_hot(labels, len(P[3]))) / len(X)
        return gradients(lambda *P: scores(X, P), dS, *P)

    return slopes


TRAIN_BY_HAND = Exercise(
    "train_by_hand",
    section="A whole network",
    judge=_judge,
    tolerance=TOLERANCE,
    call=_call,
    parts=(
        Part("steps", 1, "the first steps follow the gradient", _first_steps),
        Part("learns", 3, "every layer follows its gradient, and the network learns", _learning),
        contract(1, _one_case),
    ),
    bans=(CONVOLUTION, POOLING, AUTOGRAD),
    no_loop=NoLoop("the images or the channels", _growing),
    mistakes=(
        _follows(
            "step uphill",
            "Your steps have the right size and the wrong sign. Either the update adds the "
            "gradient, or the subtraction in the gradient of the scores is the wrong way round.",
            _scaled(lambda X, P: [-1] * 4),
        ),
        _follows(
            "summed loss",
            "Your steps are too long by the number of images. The loss is a mean over the batch, "
            "and that factor enters once, in the gradient of the scores.",
            _scaled(lambda X, P: [len(X)] * 4),
        ),
        _follows(
            "averaged twice",
            "Your steps are too short by the number of images. That factor enters once, in the "
            "gradient of the scores, and the layers only add.",
            _scaled(lambda X, P: [1 / len(X)] * 4),
        ),
        _follows(
            "gradient not shared out",
            "Your steps are too long by the number of positions in the last map. A score is "
            "their average, so each position gets only its share of the score's gradient.",
            _scaled(lambda X, P: [_positions(X, P)] * 4),
            "Pooling and the ReLU",
        ),
        _follows(
            "first layer never learns",
            "`W1` and `b1` come back as they were. Carry the gradient on through the second "
            "convolution, the pooling and the ReLU, and update them too.",
            _scaled(lambda X, P: [0, 0, 1, 1]),
        ),
        _follows(
            "biases never learn",
            "`b1` and `b2` come back as they were. They are parameters too, and have gradients.",
            _scaled(lambda X, P: [1, 0, 1, 0]),
        ),
        _follows(
            "ReLU skipped on the way back",
            "Your gradient passes through the ReLU everywhere. It must stop where the ReLU's "
            "input was 0 or less. A test of the ReLU's output with `>= 0` is true everywhere.",
            _without_mask,
            "Pooling and the ReLU",
        ),
        _follows(
            "updated too soon",
            "You change `W2` and then use it to send the gradient to the first layer. The "
            "backward pass needs the weights that the forward pass used, so update at the end.",
            _through_new_weights,
        ),
        _follows(
            "softmax left out",
            "Your backward pass starts from the scores themselves. The gradient of the "
            "cross-entropy is made from the probabilities.",
            _in_place_of_softmax(lambda S: S),
        ),
        _follows(
            "softmax over the batch",
            "Your softmax runs over the images. The probabilities of one image's classes should "
            "add up to 1, and those lie along a row of the scores.",
            _in_place_of_softmax(lambda S: S.softmax(0)),
        ),
        _follows(
            "biases left out",
            "Your steps are those of a network whose biases are 0. The forward pass must add them.",
            lambda X, labels, P, rate: _slopes(X, labels, (P[0], 0 * P[1], P[2], 0 * P[3]), rate),
        ),
        gives(
            "only one step",
            "Your first step is right, but you return its result however many are asked for. "
            "Each step must start from the parameters that the last one left.",
            lambda X, labels, P, rate, steps, goal: _descend(X, labels, P, rate, 1),
        ),
    ),
    hints=(
        "Write the forward pass first, and keep the input of every layer. In a cell of your own, "
        "compare its scores with those from PyTorch's layers.",
        "The backward pass has one line for each line of the forward pass, in reverse order. "
        "The check compares `b2` first and `W1` last, so it shows how far back you are right.",
        "To lose a loop over images or channels, keep those axes whole in every slice, and let "
        "broadcasting or `torch.einsum` multiply and add along them.",
    ),
)
