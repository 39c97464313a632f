"""The process that a notebook runs in: a real IPython shell that carries out orders.

Nothing here is trusted, since the student's code can change all of it. It never judges.
"""

import inspect
import linecache
import marshal
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import FrameType
from typing import Any

import psutil
import torch
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import convcourse
from convcourse.checks.catalogue import exercises
from convcourse.checks.outcome import Outcome
from convcourse.checks.probe import Interrupted, describe_error, probe, seed_everything
from convcourse.notebooks.orders import Ask, Load, Order, Run
from convcourse.notebooks.plan import SETUP

# Slow imports that many notebooks make, each with the sign of it in their code.
LIBRARIES = {
    "matplotlib.pyplot": r"matplotlib|pylab|convcourse\.figures",
    "torchvision": r"torchvision",
    # Making any optimiser imports PyTorch's compiler.
    "torch._dynamo": r"\boptim\.(?!Optimizer\b)[A-Za-z]|torch\.optim import|torch\.compile",
}
_PROGRAM_MAGICS = ("bash", "sh", "script", "cmd", "python", "python3", "perl", "ruby")
_PATIENCE = 10  # interruptions that are let pass after an import, or that may be swallowed


def libraries_for(load: Load) -> list[str]:
    own = (content.decode(errors="replace") for content in load.modules.values())
    code = "\n".join([*load.sources.values(), *own])
    return [name for name, sign in LIBRARIES.items() if re.search(sign, code)]


def preload(libraries: Sequence[str]) -> None:
    with warnings.catch_warnings(action="ignore"):
        for name in libraries:
            import_module(name)


def limit_memory(allowed: int) -> None:
    """Other systems have no such limit, or ignore it."""
    if sys.platform == "linux":
        process = psutil.Process()
        most = process.memory_info().vms + allowed
        process.rlimit(psutil.RLIMIT_AS, (most, most))


class _Shell(InteractiveShell):
    """Magics work, but nothing is drawn and no program is started."""

    def system(self, command: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


@cache
def warm_shell() -> InteractiveShell:
    """The shell as it is after the set-up cell. It takes over this process's `__main__`."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = _Shell.instance(config=config, ipython_dir=str(Path.cwd() / ".ipython"))
    for name in _PROGRAM_MAGICS:
        shell.register_magic_function(_do_nothing, "cell", name)
    # The checks are made from outside, at the positions of their cells.
    vars(convcourse).update(check=_do_nothing, scoreboard=_do_nothing)
    exec("\n".join(SETUP), shell.user_ns)
    shell.builtin_trap.activate()
    torch.set_num_threads(1)
    os.environ["TORCHDYNAMO_DISABLE"] = (
        "1"  # no compiler can start, so `torch.compile` does nothing
    )
    return shell


def _do_nothing(*arguments: Any, **options: Any) -> None:
    pass


def serve(receive: Callable[[], Order], reply: Callable[[list[Outcome]], None]) -> None:
    """Carry out orders until the line closes. The working folder must be an empty scratch one."""
    runner = _Runner()
    while True:
        match receive():
            case Load() as order:
                reply(runner.load(order))
            case Run() as order:
                reply(runner.run(order))
            case Ask() as order:
                reply(runner.ask(order))


class _Runner:
    def __init__(self) -> None:
        self.namespace = warm_shell().user_ns
        self.scratch = Path.cwd()
        self.kept: dict[int, dict[str, Any]] = {}
        self.import_errors: dict[str, tuple[str, str]] = {}  # by the name that is missing
        self.is_busy, self.grace, self.interruptions = False, 0, 0
        signal.signal(signal.SIGINT, self._on_interrupt)

    def load(self, order: Load) -> list[Outcome]:
        for filename, source in order.sources.items():
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        for name, content in order.modules.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_bytes(content)
        sys.path.append(str(self.scratch))  # last, so that a module cannot shadow a library
        sys.dont_write_bytecode = True
        seed_everything(0)
        return []

    def run(self, order: Run) -> list[Outcome]:
        """Returns no outcome for a placeholder that was passed over."""
        if order.unless_defined in self.namespace:
            return []
        code, outcome = marshal.loads(order.code), Outcome()
        try:
            with self._interruptible():
                result = eval(code, self.namespace)
                if code.co_flags & inspect.CO_COROUTINE:  # a top-level `await`
                    with suppress(StopIteration):
                        while True:
                            result.send(None)
        except BaseException as error:
            outcome.error, outcome.trace = describe_error(error)
            if isinstance(error, ImportError):
                self.import_errors |= dict.fromkeys(code.co_names, (outcome.error, outcome.trace))
        if self.interruptions:  # even if the statement caught it
            outcome.error = "KeyboardInterrupt"
        if "get_ipython" in code.co_names:  # a magic may have written a module
            invalidate_caches()
        return [outcome]

    def ask(self, order: Ask) -> list[Outcome]:
        with self._names_as_at(order.position, order.is_past):
            answer = self.namespace.get(order.name)
            if not callable(answer):
                error = f"TypeError: {order.name} is not a function or a class"
                if order.name not in self.namespace:
                    error = f"NameError: name {order.name!r} is not defined"
                outcomes = [Outcome(error=error) for _ in order.requests]
            else:
                outcomes = self._probe(order, answer)
        for outcome in outcomes:  # if a name is missing because its import failed, say that
            missing = re.match(r"NameError: name '(\w+)'", outcome.error)
            if missing and missing[1] in self.import_errors:
                outcome.error, outcome.trace = self.import_errors[missing[1]]
        return outcomes

    def _probe(self, order: Ask, answer: Any) -> list[Outcome]:
        try:
            with self._interruptible():
                return probe(exercises()[order.name], answer, order.requests)
        except Interrupted as interruption:
            return interruption.outcomes

    @contextmanager
    def _names_as_at(self, position: int, is_past: bool) -> Iterator[None]:
        if not is_past:
            self.kept[position] = dict(self.namespace)
            yield
            return
        present = dict(self.namespace)
        self.namespace.clear()
        self.namespace.update(self.kept[position])
        try:
            yield
        finally:
            self.namespace.clear()
            self.namespace.update(present)

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        signal.signal(signal.SIGINT, self._on_interrupt)  # the notebook may have set its own
        self.is_busy, self.grace, self.interruptions = True, 0, 0
        try:
            yield
        finally:
            self.is_busy = False

    def _on_interrupt(self, number: int, frame: FrameType | None) -> None:
        """Once its time is up, a statement is interrupted for every further tick that it uses."""
        if not self.is_busy:
            return
        if self._is_importing_a_library(frame):  # half of an import would spoil later ones
            self.grace = _PATIENCE
        elif self.grace:
            self.grace -= 1
        elif self.interruptions == _PATIENCE:
            os._exit(1)
        else:
            self.interruptions += 1
            raise KeyboardInterrupt

    def _is_importing_a_library(self, frame: FrameType | None) -> bool:
        while frame and frame.f_globals is not globals():
            file = Path(frame.f_code.co_filename)
            is_library = file.is_absolute() and not file.is_relative_to(self.scratch)
            if is_library and frame.f_code.co_name == "<module>":
                return True
            frame = frame.f_back
        return False
