"""The first half of a check: call the student's code, and record what it did. Nothing is judged."""

import dis
import io
import linecache
import logging
import random
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import torch

from convcourse.checks.borrowing import watching_for_borrowing
from convcourse.checks.exercise import Exercise
from convcourse.checks.guards import guarded, is_students
from convcourse.checks.outcome import MAX_TEXT, Outcome, Request, clip, map_tensors, plain, tensors
from convcourse.checks.pretend import PretendDevice


class Printout(io.StringIO):
    """Keeps the start of what is written to it."""

    def write(self, text: str) -> int:
        if self.tell() <= MAX_TEXT:
            super().write(text[: MAX_TEXT + 1])
        return len(text)

    def text(self) -> str:
        return "" if self.closed else clip(self.getvalue())


@contextmanager
def neutral() -> Iterator[None]:
    """Work under PyTorch's default settings, silently, and put the user's back afterwards."""
    with ExitStack() as stack:
        stack.callback(torch.default_generator.set_state, torch.default_generator.get_state())
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(logging.disable, logging.root.manager.disable)
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        if torch.get_default_device().type != "cpu":
            stack.enter_context(torch.device("cpu"))
        if torch.is_autocast_enabled("cpu"):
            stack.enter_context(torch.autocast("cpu", enabled=False))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        torch.set_default_dtype(torch.float32)
        torch.set_num_threads(1)  # on a busy machine, threads make tiny operations far slower
        logging.disable()
        yield


class Interrupted(KeyboardInterrupt):
    """Holds the outcomes so far. The last says where the student's code was."""

    def __init__(self, outcomes: list[Outcome]) -> None:
        self.outcomes = outcomes


def probe(exercise: Exercise, answer: Any, requests: Sequence[Request]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    try:
        globals_read, unused = _inspect(answer)
        with neutral(), watching_for_borrowing(exercise) as borrowed:
            for request in requests:
                outcomes.append(outcome := Outcome(globals_read=globals_read, unused=unused))
                _call(exercise, answer, request, outcome)
                outcome.borrowed = borrowed.pop() if borrowed else ""
    except KeyboardInterrupt:
        raise Interrupted(outcomes or [Outcome()]) from None
    return outcomes


def seed_everything(seed: int) -> None:
    torch.default_generator.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed)


def _call(exercise: Exercise, answer: Any, request: Request, outcome: Outcome) -> None:
    arguments = map_tensors(torch.clone, request.arguments)
    seed_everything(request.seed)
    device = PretendDevice(tensors(arguments)) if request.mode == "elsewhere" else None
    printout = Printout()
    try:
        with ExitStack() as stack:
            stack.enter_context(redirect_stdout(printout))
            stack.enter_context(redirect_stderr(printout))
            if device:
                stack.enter_context(device)
            if request.mode in ("guarded", "counted"):
                stack.enter_context(guarded(exercise.bans, outcome, request.mode == "counted"))
            result = exercise.probe(answer, *arguments) if exercise.probe else answer(*arguments)
    except KeyboardInterrupt as interruption:
        outcome.trace, outcome.printed = describe_error(interruption)[1], printout.text()
        raise
    except BaseException as error:
        outcome.error, outcome.trace = describe_error(error)
        result = None
    # The answer may have changed these for good, and the next call must not depend on this one.
    torch.set_default_dtype(torch.float32)
    torch.set_grad_enabled(True)

    outcome.value = plain(result)
    outcome.printed = printout.text()
    pairs = enumerate(zip(request.arguments, arguments, strict=True))
    outcome.changed = [position for position, (old, new) in pairs if not _same(old, new)]
    if device and any(True for _ in tensors(outcome.value)):
        stayed = not all(map(device.holds, _top_tensors(result)))
        outcome.off_device = device.problem or (
            "With the inputs on a GPU, the result would be on the CPU." if stayed else ""
        )


def _top_tensors(result: Any) -> list[torch.Tensor]:
    items = result if isinstance(result, list | tuple) else [result]
    return [item for item in items if isinstance(item, torch.Tensor)]


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, torch.Tensor):
        return isinstance(new, torch.Tensor) and old.dtype == new.dtype and torch.equal(old, new)
    if isinstance(old, list | tuple):
        return type(new) is type(old) and len(old) == len(new) and all(map(_same, old, new))
    return isinstance(old, dict) or (type(new) is type(old) and bool(old == new))


def describe_error(error: BaseException) -> tuple[str, str]:
    """An exception's last line, and the student's own lines that led to it."""
    frames = [(f.f_code, n) for f, n in traceback.walk_tb(error.__traceback__) if is_students(f)]
    lines = [
        f"{code.co_name}, line {n}:  {linecache.getline(code.co_filename, n or 0).strip()}"
        for code, n in frames[-4:]
    ]
    try:
        message = str(error)
    except Exception:
        message = ""
    summary = f"{type(error).__name__}: {message}".removesuffix(": ")
    return clip(summary, 500), clip("\n".join(dict.fromkeys(lines)))


def _inspect(answer: Any) -> tuple[list[str], list[str]]:
    """The notebook's data that a function reads, by name, and its unread parameters."""
    if not isinstance(answer, FunctionType):
        return [], []
    loaded, unused = _names_in(answer.__code__)
    data = (torch.Tensor, torch.nn.Module, torch.optim.Optimizer, int, float, tuple, list)
    return [name for name in loaded if isinstance(answer.__globals__.get(name), data)], list(unused)


@lru_cache(maxsize=16)
def _names_in(function: CodeType) -> tuple[list[str], list[str]]:
    """The globals that a function reads, and the parameters that it does not."""
    loaded: set[str] = set()
    mentioned: set[str] = set()
    codes = [function]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                loaded.add(step.argval)
            elif "LOAD_FAST" in step.opname or step.opname == "LOAD_DEREF":
                mentioned.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    parameters = function.co_varnames[: function.co_argcount]
    return sorted(loaded), [name for name in parameters if name not in mentioned]
