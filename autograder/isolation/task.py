"""The judge's hold on one task: the line to it, and how it ended."""

import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path

import psutil

from autograder.isolation import limits
from autograder.isolation.account import files_of_task
from autograder.isolation.wire import decode_outcomes
from convcourse.checks.outcome import Outcome
from convcourse.notebooks import shell
from convcourse.notebooks.orders import Load, Order, pickled
from convcourse.notebooks.watch import TICK, MachineFault, Process, Stopped


@contextmanager
def isolated(warden: Connection, load: Load) -> Iterator[Process]:
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            warden.send(shell.libraries_for(load))
            send_handle(warden, theirs.fileno(), 0)
        task = _Task(ours, *warden.recv())
        try:
            yield task
        finally:
            warden.send_bytes(b"end")
            status = warden.recv()
    if task.ended_by_itself and status in (-signal.SIGKILL, -signal.SIGTERM):
        raise MachineFault("its process was killed, perhaps because the machine ran out of memory")


class _Task:
    """Nothing here waits for over a tick, whatever the other end does."""

    def __init__(self, line: socket.socket, pid: int, scratch: Path) -> None:
        line.settimeout(TICK)
        self.line, self.pid, self.scratch = line, pid, scratch
        self.unsent = memoryview(b"")
        self.received = bytearray()
        self.ended_by_itself = False

    def send(self, order: Order) -> None:
        content = pickled(order)
        self.unsent = memoryview(len(content).to_bytes(4) + content)

    def receive(self) -> list[Outcome] | None:
        try:
            if self.unsent:
                self.unsent = self.unsent[self.line.send(self.unsent) :]
            if self.unsent:
                return None
            if not (chunk := self.line.recv(1 << 18)):
                raise ConnectionError
        except TimeoutError:
            return None
        except ConnectionError:
            self._await_exit()
            return None
        self.received += chunk
        return self._reply() if len(self.received) >= 4 else None

    def _reply(self) -> list[Outcome] | None:
        end = 4 + int.from_bytes(self.received[:4])
        if end > limits.REPLY or len(self.received) > end:
            raise Stopped("interfered with the checker")
        if len(self.received) < end:
            return None
        content, self.received = self.received[4:], bytearray()
        try:
            return decode_outcomes(content)
        except Exception:
            raise Stopped("interfered with the checker") from None

    def _await_exit(self) -> None:
        """The line is closed. Let the task finish dying, so that its status is its own."""
        if psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE:
            self.ended_by_itself = True
            raise Stopped("crashed or ended Python")
        time.sleep(0.002)

    def interrupt(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGINT)

    def files(self) -> list[Path]:
        return files_of_task(self.scratch)
