"""Watching an answer as it runs, for banned operations and for the number of steps that it takes.

Both are seen where they happen, not in the source, so an alias changes nothing, and neither does
a comment or the name of the student's own function.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from types import FrameType
from typing import Any

from torch.utils._python_dispatch import TorchDispatchMode

from convcourse.checks.outcome import Outcome

_NOTHING = "(?!)"  # a pattern that never matches
_LIBRARIES = sys.stdlib_module_names | {
    *("convcourse", "autograder", "torch", "torchvision", "numpy", "scipy", "matplotlib"),
    *("IPython", "ipykernel", "PIL", "tqdm"),
}


@dataclass(frozen=True)
class Ban:
    """Something that an answer must not use, as patterns to search for in names."""

    what: str  # completes "Your code uses ..."
    operators: str = _NOTHING  # among PyTorch's low-level (ATen) operators, such as "convolution"
    functions: str = _NOTHING  # among libraries' Python functions, such as "torch.autograd.grad"
    mistake: str = "calls the built-in"


CONVOLUTION = Ban(
    "a built-in convolution",
    operators=r"conv(?!ert)",
    functions=r"^(scipy|numpy|skimage)\..*(convolve|correlate)",
)
POOLING = Ban("a built-in pooling", operators=r"pool", functions=r"^scipy\.ndimage\..*_filter")
AUTOGRAD = Ban(
    "autograd",
    functions=r"^torch\.(autograd\.(backward|grad|forward_ad\.make_dual)$|_functorch\.eager)",
    mistake="uses autograd",
)
# With it, an oracle that was copied out of the checks could pass for an answer.
HESSIAN = Ban("PyTorch's built-in Hessian", functions=r"^torch\.autograd\.functional\.hessian$")


def is_students(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] not in _LIBRARIES


class OperationWatcher(TorchDispatchMode):
    """A subclass's `__torch_dispatch__` sees every low-level operation, whatever called it."""

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # otherwise the first operation imports torch._dynamo, which takes a second


class _Watcher(OperationWatcher):
    def __init__(self, bans: Sequence[Ban], outcome: Outcome, counting: bool) -> None:
        super().__init__()
        self.bans, self.outcome, self.counting = bans, outcome, counting
        self.seen: set[Any] = set()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.outcome.steps += 1
        if func not in self.seen:
            self.seen.add(func)
            for ban in self.bans:
                if re.search(ban.operators, func.__name__):
                    self.outcome.banned = ban.what
        return func(*args, **(kwargs or {}))

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if is_students(frame):
            return self.on_line if self.counting else None
        if frame.f_code not in self.seen:
            self.seen.add(frame.f_code)
            for ban in self.bans:
                if re.search(
                    ban.functions, f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"
                ):
                    self.outcome.banned = ban.what
        return None

    def on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.outcome.steps += 1
        return self.on_line


@contextmanager
def guarded(bans: Sequence[Ban], outcome: Outcome, counting: bool) -> Iterator[None]:
    """Record in `outcome` any ban that the enclosed code breaks, and if `counting`, its steps."""
    previous, watcher = sys.gettrace(), _Watcher(bans, outcome, counting)
    watches_operators = counting or any(ban.operators != _NOTHING for ban in bans)
    with watcher if watches_operators else nullcontext():
        sys.settrace(watcher.on_call)
        try:
            yield
        finally:
            sys.settrace(previous)
