"""The judge's hold on one task: ask it questions, watch it, and say why it stopped."""

import signal
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle
from pathlib import Path

import psutil

from autograder.isolation import limits
from autograder.isolation.account import files_of_task
from autograder.isolation.wire import decode_outcome, encode_order
from convcourse.checks.outcome import Outcome, Prober, Request
from convcourse.notebooks.answers import Program

TICK = 0.05  # seconds between looks at a task


class Stopped(Exception):
    """The student's code ended its task. The message completes "Your code ..."."""


class MachineFault(Exception):
    """The task ended for a reason that says nothing about the student's code."""


@contextmanager
def isolated(
    warden: Connection, cpu_seconds: int, program: Program, modules: Mapping[str, bytes]
) -> Iterator[Prober]:
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            send_handle(warden, theirs.fileno(), 0)
        pid, scratch = warden.recv()
        task = _Task(ours, pid, scratch, cpu_seconds)
        started = ended = False
        try:
            task.receive()
            started = True
            task.send((program, modules))
            yield task.probe
        except EOFError, ConnectionError:
            ended = True
        finally:
            warden.send_bytes(b"end")
            status = warden.recv()
    if not started:
        raise MachineFault("the process for the student's code could not be set up")
    if ended and status in (-signal.SIGKILL, -signal.SIGTERM):
        raise MachineFault("its process was killed, perhaps because the machine ran out of memory")
    if ended:
        raise Stopped("crashed or ended Python")


class _Task:
    def __init__(self, line: socket.socket, pid: int, scratch: Path, patience: int) -> None:
        line.settimeout(TICK)
        self.line, self.pid, self.scratch, self.patience = line, pid, scratch, patience
        self.started = self.looked = time.monotonic()
        self.asleep = 0.0
        self.received = bytearray()

    def probe(self, requests: Sequence[Request]) -> list[Outcome]:
        self.send(requests)
        outcomes = []
        for _ in requests:
            reply = self.receive()
            try:
                outcomes.append(decode_outcome(reply))
            except Exception:
                raise Stopped("interfered with the checker") from None
        self._check_disk()
        return outcomes

    def send(self, order: object) -> None:
        content = encode_order(order)
        rest = memoryview(len(content).to_bytes(4) + content)
        while rest:
            with suppress(TimeoutError):
                rest = rest[self.line.send(rest) :]
            self._watch()

    def receive(self) -> bytes:
        length = int.from_bytes(self._take(4))
        if length > limits.REPLY:
            raise Stopped("interfered with the checker")
        return self._take(length)

    def _take(self, count: int) -> bytes:
        while len(self.received) < count:
            with suppress(TimeoutError):
                if not (chunk := self.line.recv(1 << 16)):
                    self._await_exit()
                self.received += chunk
            self._watch()
        taken = bytes(self.received[:count])
        del self.received[:count]
        return taken

    def _await_exit(self) -> None:
        """The line is closed. Let the task finish dying, so that its status is its own."""
        while psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.002)
            self._watch()
        raise EOFError

    def _watch(self) -> None:
        now = time.monotonic()
        if now - self.looked < TICK:
            return
        self.looked = now
        with suppress(psutil.ZombieProcess):
            process = psutil.Process(self.pid)
            # Waiting for a core is not sleeping, so a busy machine does not count against a task.
            self.asleep += TICK * (process.status() == psutil.STATUS_SLEEPING)
            if sum(process.cpu_times()[:2]) > self.patience:
                raise Stopped(
                    f"used over {self.patience} s of processor time; look for an endless loop"
                )
            if process.num_threads() > limits.THREADS:
                raise Stopped(f"started more than {limits.THREADS} threads")
        if self.asleep > self.patience:
            raise Stopped(f"slept or waited for over {self.patience} s")
        if now - self.started > limits.WALL_SECONDS:
            raise MachineFault("the machine was too busy to run it")
        self._check_disk()

    def _check_disk(self) -> None:
        size, paths = 0, files_of_task(self.scratch)
        for path in paths:
            try:
                size += path.lstat().st_size
                if path.is_dir(follow_symlinks=False):
                    paths += path.iterdir()
            except FileNotFoundError:
                continue
            except OSError:
                raise Stopped("made a folder that cannot be read") from None
            if size > limits.DISK or len(paths) > limits.FILES:
                raise Stopped("wrote too much to the disk")
