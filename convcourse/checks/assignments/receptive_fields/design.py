"""A designed stack is judged by its field and its length, since several may be right."""

from collections.abc import Iterator
from typing import Any

from convcourse.checks import Case, Complaint, Draw, Exercise, Part, Trial, complains, shows
from convcourse.checks.assignments.receptive_fields.fields import side_of
from convcourse.checks.compare import describe


def _judge_stack(layers: Any, side: int) -> Complaint | None:
    if not isinstance(layers, list) or not all(
        isinstance(layer, list) and list(map(type, layer)) == [int, int] for layer in layers
    ):
        text = f"It should return a list of (kernel, stride) ints, not {describe(layers)}."
        return Complaint("type", text)
    for kernel, stride in layers:
        if kernel not in (2, 3) or stride not in (1, 2):
            return Complaint("layer", f"The layer {(kernel, stride)} is not allowed.")
    # If the widest stack with one layer fewer would reach the side, this one is too long.
    if len(layers) > 1 and side_of([(3, 2)] * min(len(layers) - 1, 10)) >= side:
        return Complaint("length", f"Your stack has {len(layers)} layers, and fewer would do.")
    text = f"Your stack {[tuple(layer) for layer in layers]} has a field of {side_of(layers)}"
    return None if side_of(layers) == side else Complaint("field", f"{text}, not {side}.")


def _widest(draw: Draw) -> Iterator[Case]:
    yield from ({"side": side} for side in (3, 7, 15, 2 ** draw.unseen(5, 5, 9) - 1))


def _any_side(draw: Draw) -> Iterator[Case]:
    yield from ({"side": side} for side in (2, 4, 5, 6, 12, draw.choice((16, 32, 64))))
    yield from ({"side": draw.size(low, 2 * low)} for low in (20, 70, 250))


def _is_backwards(trial: Trial) -> bool:
    return _kind(trial) == "field" and side_of(trial.value[::-1]) == trial.case["side"]


def _kind(trial: Trial) -> str:
    return trial.complaint.kind if trial.complaint else ""


SHORTEST_STACK = Exercise(
    "shortest_stack",
    section="How the field grows",
    judge=_judge_stack,
    parts=(
        Part("widest", 1, "the widest field for each depth", _widest),
        Part("any", 3, "any side", _any_side),
    ),
    mistakes=(
        complains(
            "layer not allowed", "Every kernel must be 2 or 3, and every stride 1 or 2.", "layer"
        ),
        shows(
            "strides unused",
            "All your strides are 1, so each layer adds two pixels at most. A stride makes every "
            "later layer worth more.",
            lambda t: _kind(t) == "length" and all(stride == 1 for _, stride in t.value),
        ),
        shows(
            "layers reversed",
            "Your layers have the right field when they are read backwards. List them from the "
            "input to the output.",
            _is_backwards,
        ),
        shows(
            "field too wide",
            "Your stack has the right number of layers, but sees more than was asked. The field "
            "must be exactly `side`, so some of the kernels have to be smaller.",
            lambda t: (
                _kind(t) == "field"
                and side_of(t.value) == side_of([(3, 2)] * len(t.value)) > t.case["side"]
            ),
        ),
        complains(
            "more layers than needed",
            "A shorter stack can have this field. Work out the widest field that one, two and "
            "three layers can reach.",
            "length",
        ),
    ),
    hints=(
        "Give every layer stride 2, and list the fields of all the stacks of one and two layers.",
        "Suppose that a stack has the field r. What is the field if a layer (2, 2) is put in front "
        "of it? And a layer (3, 2)?",
        "So whether `side` is odd or even decides the first layer, and leaves a smaller problem.",
    ),
)
