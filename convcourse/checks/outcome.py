"""What passes between the two halves of a check: requests one way, and plain data back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

MAX_ELEMENTS = 200_000  # in all the tensors and sequences of one result
MAX_TEXT = 1500
DTYPES = (
    *(torch.float16, torch.float32, torch.float64, torch.bool),
    *(torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
)

Mode = Literal["plain", "guarded", "counted", "elsewhere"]


@dataclass(frozen=True)
class Request:
    """One call: plain, watched for bans, with its steps counted too, or on a pretend GPU."""

    arguments: tuple[Any, ...]
    mode: Mode
    seed: int


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    description: str


@dataclass
class Outcome:
    """What one call did."""

    value: Any = None
    error: str = ""  # "IndexError: index 3 is out of bounds..."
    trace: str = ""  # the student's own lines that led to it
    printed: str = ""
    changed: list[int] = field(default_factory=list)  # positions of arguments that it overwrote
    banned: str = ""  # the name of a ban that it broke
    borrowed: str = ""  # a function of the course's own that it called
    steps: int = 0  # tensor operations and lines run, when counted
    off_device: str = ""  # what would have gone wrong on a GPU
    globals_read: list[str] = field(default_factory=list)  # notebook variables that hold data
    unused: list[str] = field(default_factory=list)  # parameters that it never reads
    # These two are set by whoever keeps the limits, and never by the student's process.
    stopped: str = ""  # completes "Your code ...", if it hung, crashed or passed a limit
    seconds: float = 0.0  # of all the calls that were asked for together, on the first of them


Prober = Callable[[Sequence[Request]], list[Outcome]]


def stopped_at(made: Sequence[Outcome], count: int, reason: str) -> list[Outcome]:
    """`count` outcomes, where the last of the calls `made` was cut short, and no more followed."""
    outcomes = list(made[:count])
    if outcomes:
        outcomes[-1].stopped = reason
    return outcomes + [Outcome(stopped=reason) for _ in range(count - len(outcomes))]


def clip(text: str, limit: int = MAX_TEXT) -> str:
    """Text that is short and safe to print."""
    short = text if len(text) <= limit else text[:limit] + " ..."
    if short.isprintable():
        return short
    return "".join(c if c.isprintable() or c == "\n" else " " for c in short)


def tensors(value: Any) -> Iterator[Tensor]:
    """The tensors in a nest of sequences and dictionaries."""
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors(item)


def map_tensors(function: Callable[[Tensor], Any], value: Any) -> Any:
    """A copy of a nest of sequences and dictionaries, with `function` applied to its tensors."""
    if isinstance(value, Tensor):
        return function(value)
    if isinstance(value, dict):
        return {key: map_tensors(function, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map_tensors(function, item) for item in value)
    return value


def plain(result: Any) -> Any:
    """A copy of any value, of bounded size, made of numbers, text, lists, dicts and tensors."""
    room = MAX_ELEMENTS

    def copy(value: Any, depth: int) -> Any:
        nonlocal room
        if value is None or isinstance(value, bool | Opaque):
            return value
        if isinstance(value, Integral):
            return int(value) if abs(int(value)) < 2**63 else Opaque("a huge integer")
        if isinstance(value, Real):
            return float(value)
        if isinstance(value, str):
            return clip(value, 200)
        if isinstance(value, Tensor):
            room -= value.numel()
            return (
                _plain_tensor(value)
                if room >= 0
                else Opaque(f"a huge tensor of shape {tuple(value.shape)}")
            )
        if isinstance(value, list | tuple | dict) and depth < 6 and len(value) * 20 <= room:
            room -= len(value) * 20
            if isinstance(value, dict):
                return {clip(str(key), 200): copy(item, depth + 1) for key, item in value.items()}
            return [copy(item, depth + 1) for item in value]
        if isinstance(value, np.ndarray):
            return Opaque("a NumPy array")
        return Opaque(f"an object of type `{clip(type(value).__name__, 60)}`")

    try:
        return copy(result, 0)
    except Exception:  # the value's own methods can raise anything
        return Opaque("an object that cannot be read")


def _plain_tensor(value: Tensor) -> Tensor | Opaque:
    if value.dtype not in DTYPES:
        return Opaque(f"a tensor of dtype {value.dtype}")
    if value.layout != torch.strided or value.is_meta or value.is_nested:
        return Opaque("a tensor that is sparse, nested or without data")
    return torch.empty(value.shape, dtype=value.dtype).copy_(value.detach())
