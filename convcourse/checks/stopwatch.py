"""Holding an answer to the time limit inside a notebook, where no other process watches it."""

import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from convcourse import limits
from convcourse.checks.exercise import Exercise
from convcourse.checks.outcome import Outcome, Request, stopped_at
from convcourse.checks.probe import Interrupted, probe

_TICK = 0.1


def probe_in_time(exercise: Exercise, answer: Any, requests: Sequence[Request]) -> list[Outcome]:
    """As `probe`, but it stops at the limit. An interruption by the student is passed on."""
    clock = _Clock()
    try:
        with _watched(clock):
            outcomes = probe(exercise, answer, requests)
    except Interrupted as interruption:
        if not clock.overrun():
            raise
        outcomes = interruption.outcomes
    if reason := clock.overrun():
        return stopped_at(outcomes, len(requests), reason)
    outcomes[0].seconds = clock.working()
    return outcomes


def interrupt_main_thread() -> None:
    """As Ctrl-C does, so that it also ends a sleep."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


class _Clock:
    def __init__(self) -> None:
        self._started, self._worked = time.monotonic(), time.process_time()
        self._looked, self._asleep = (self._started, self._worked), 0.0

    def working(self) -> float:
        return time.process_time() - self._worked

    def tick(self) -> None:
        """A tick in which there was next to no work is sleep. Sharing a core is not."""
        now, worked = time.monotonic(), time.process_time()
        elapsed = min(now - self._looked[0], 5 * _TICK)  # a laptop's lid may have been shut
        if worked - self._looked[1] < elapsed / 50:
            self._asleep += elapsed
        self._looked = now, worked

    def overrun(self) -> str:
        return limits.overrun(limits.SECONDS, self.working(), self._asleep)


@contextmanager
def _watched(clock: _Clock) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_TICK):
            clock.tick()
            if clock.overrun():
                interrupt_main_thread()

    def on_signal(number: int, frame: Any) -> None:
        if not finished.is_set():
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, on_signal)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        signal.signal(signal.SIGINT, previous or signal.default_int_handler)
