"""Holding the process that runs a notebook to its limits, from outside."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import psutil

from convcourse.checks.outcome import Outcome
from convcourse.limits import overrun
from convcourse.notebooks.orders import Load, Order

TICK = 0.05  # seconds between looks at a process
DISK = 64 << 20
FILES = 1000
THREADS = 64
STARVED = 900  # seconds; an order that gets so little of a core says nothing about the student


class Stopped(Exception):
    """The student's code has lost its process. The message completes "Your code ..."."""


class MachineFault(Exception):
    """The process ended for a reason that says nothing about the student's code."""


class Process(Protocol):
    """A process that is running `shell.serve`, at home or in the grader's isolation."""

    pid: int

    def send(self, order: Order) -> None: ...

    def receive(self) -> list[Outcome] | None:
        """The reply, or None after a tick without one. Raises Stopped if there will be none."""

    def interrupt(self) -> None: ...

    def files(self) -> list[Path]:
        """The folders and files that it may write."""


Start = Callable[[Load], AbstractContextManager[Process]]


@dataclass(frozen=True)
class Reply:
    outcomes: list[Outcome]
    seconds: float  # of work and of sleep
    overrun: str  # completes "Your code ...", if it passed its budget
    death: str = ""  # the same, if the process is of no more use


def carry_out(process: Process, order: Order, budget: float, longest: float) -> Reply:
    """Past `budget` seconds the process is interrupted, and past `longest` it is given up."""
    meter, interrupted_at = _Meter(process), 0.0
    try:
        process.send(order)
        while (outcomes := process.receive()) is None:
            meter.look()
            if reason := meter.overrun(longest) and meter.overrun(budget):
                raise Stopped(reason)
            if meter.overrun(budget) and meter.spent >= interrupted_at + TICK / 2:
                interrupted_at = meter.spent
                process.interrupt()
        _refuse_a_full_disk(process)
    except Stopped as death:
        return Reply([], meter.spent, meter.overrun(budget), meter.overrun(budget) or str(death))
    return Reply(outcomes, meter.spent, meter.overrun(budget))


class _Meter:
    """The time that one order has taken. Waiting for a core is neither work nor sleep."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.working = self.asleep = 0.0
        self.started = self.looked = time.monotonic()
        self.total: float | None = None  # the process's, at the last look; most orders need none

    @property
    def spent(self) -> float:
        return self.working + self.asleep

    def overrun(self, limit: float) -> str:
        return overrun(limit, self.working, self.asleep)

    def look(self) -> None:
        now = time.monotonic()
        if now - self.looked < TICK / 2:
            return
        elapsed, self.looked = min(now - self.looked, 2 * TICK), now
        with suppress(psutil.NoSuchProcess):  # the next receive reports that
            process = psutil.Process(self.process.pid)
            total = sum(process.cpu_times()[:2])
            work = 0.0 if self.total is None else total - self.total
            self.total = total
            self.working += work
            # Only Linux tells a sleeping process from one that is waiting for a core.
            is_waiting = sys.platform == "linux" and process.status() != psutil.STATUS_SLEEPING
            if not work and not is_waiting:
                self.asleep += elapsed
            if process.num_threads() > THREADS:
                raise Stopped(f"started more than {THREADS} threads")
        if now - self.started > STARVED + self.spent:
            raise MachineFault("the machine was too busy to run it")
        _refuse_a_full_disk(self.process)


def _refuse_a_full_disk(process: Process) -> None:
    size, paths = 0, process.files()
    for path in paths:
        try:
            size += path.lstat().st_size
            if path.is_dir(follow_symlinks=False):
                paths += path.iterdir()
        except FileNotFoundError:
            continue
        except OSError:
            raise Stopped("made a folder that cannot be read") from None
        if size > DISK or len(paths) > FILES:
            raise Stopped("wrote too much to the disk")
