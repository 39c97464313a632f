"""What the process that runs a notebook can be told to do. Each order gets a list of outcomes."""

import io
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from convcourse.checks.outcome import Request


@dataclass(frozen=True)
class Load:
    """The first order: the text of the cells, and the student's own modules."""

    sources: Mapping[str, str]
    modules: Mapping[str, bytes]


@dataclass(frozen=True)
class Run:
    code: bytes  # one statement, marshalled
    unless_defined: str = ""  # for a placeholder, which must not undo an answer


@dataclass(frozen=True)
class Ask:
    """Call an answer. How the names are bound at its position is kept, and can be recalled."""

    name: str
    requests: Sequence[Request]
    position: int
    is_past: bool = False


Order = Load | Run | Ask


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Through NumPy, a small tensor takes a twentieth of the time that its own pickle does.
        if type(value) is torch.Tensor:
            return torch.from_numpy, (value.numpy(),)
        return NotImplemented


def pickled(message: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(message)
    return buffer.getvalue()
