"""The process that runs a notebook on the student's own computer, on any system.

The code is their own, so this guards against accidents and not against attacks. It gets what it
would get from the grader: a scratch folder with their modules, and no other file of theirs.
"""

import multiprocessing
import os
import pickle
import site
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil
import torch

import convcourse
from convcourse.checks.outcome import Outcome
from convcourse.checks.stopwatch import interrupt_main_thread
from convcourse.limits import MEMORY
from convcourse.notebooks import shell
from convcourse.notebooks.orders import Load, Order, pickled
from convcourse.notebooks.watch import TICK, MachineFault, Process, Stopped

# Elsewhere a fork is unsafe or unknown, and each process imports torch again.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_FORBIDDEN = {
    *("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn"),
    *("os.spawn", "os.startfile", "os.kill", "_winapi.CreateProcess", "socket.__new__"),
}
_CHANGES_FILES = {
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod", "os.chown"),
    *("os.utime", "os.link", "os.symlink", "shutil.rmtree", "shutil.copyfile", "sqlite3.connect"),
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


@contextmanager
def start_at_home(folder: Path, load: Load) -> Iterator[Process]:
    """`folder` is the notebook's own."""
    context: Any = multiprocessing.get_context(START_METHOD)
    with tempfile.TemporaryDirectory(prefix="convcourse-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        line, their_line = context.Pipe()
        their_bell, bell = context.Pipe(duplex=False)
        arguments = (their_line, their_bell, scratch, folder, shell.libraries_for(load))
        process = context.Process(target=_serve, args=arguments, daemon=True)
        process.start()
        their_line.close()
        their_bell.close()
        try:
            with line, bell:
                try:
                    pid = line.recv()  # on Windows, the process that we started is only a launcher
                except (EOFError, OSError):
                    raise MachineFault("Python could not be started again") from None
                try:
                    yield _HomeProcess(pid, line, bell, scratch)
                finally:
                    with suppress(psutil.NoSuchProcess):
                        psutil.Process(pid).kill()
        finally:
            process.kill()
            process.join()


class _HomeProcess:
    def __init__(self, pid: int, line: Connection, bell: Connection, scratch: Path) -> None:
        self.pid, self.line, self.bell, self.scratch = pid, line, bell, scratch

    def send(self, order: Order) -> None:
        with suppress(OSError):  # the next receive reports it
            self.line.send_bytes(pickled(order))

    def receive(self) -> list[Outcome] | None:
        try:
            return pickle.loads(self.line.recv_bytes()) if self.line.poll(TICK) else None
        except (EOFError, OSError):  # on Windows, even `poll` raises once the other end has gone
            raise Stopped("crashed or ended Python") from None

    def interrupt(self) -> None:
        with suppress(OSError):
            self.bell.send(None)

    def files(self) -> list[Path]:
        return [self.scratch]


def _serve(
    line: Connection, bell: Connection, scratch: Path, folder: Path, libraries: list[str]
) -> None:
    private = [folder.resolve(), Path.home().resolve()]
    os.environ.update(MPLBACKEND="agg", CUDA_VISIBLE_DEVICES="")
    shell.preload(libraries)  # while they can still use their caches in the real home
    _move_to(scratch, [folder, Path.cwd()])
    shell.warm_shell()
    threading.Thread(target=_pass_on_interruptions, args=(bell,), daemon=True).start()
    line.send(os.getpid())
    _guard(scratch, private)
    with suppress(EOFError, OSError):
        shell.serve(
            lambda: pickle.loads(line.recv_bytes()),
            lambda outcomes: line.send_bytes(pickled(outcomes)),
        )


def _move_to(scratch: Path, left: list[Path]) -> None:
    sys.path[:] = [entry for entry in sys.path if Path(entry).absolute() not in left]
    os.chdir(scratch)
    for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "CONVCOURSE_CACHE"):
        os.environ[name] = tempfile.tempdir = str(scratch)
    os.environ.update(CONVCOURSE_OFFLINE="1", CONVCOURSE_DEVICE="cpu", CONVCOURSE_DATA="")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.stdin = Path(os.devnull).open(encoding="utf-8")  # noqa: SIM115
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8", errors="replace")  # noqa: SIM115


def _pass_on_interruptions(bell: Connection) -> None:
    """Windows cannot send a signal to one process, so it comes down a pipe."""
    parent = multiprocessing.parent_process()
    assert parent
    while parent.is_alive():
        with suppress(EOFError, OSError):
            if bell.poll(1):
                bell.recv()
                interrupt_main_thread()
    os._exit(0)  # or an endless loop would outlive a command that was killed


def _guard(scratch: Path, private: list[Path]) -> None:
    libraries = [sys.prefix, sys.base_prefix, site.getusersitepackages(), *convcourse.__path__]
    libraries += [entry for entry in sys.path if entry.endswith((".zip", "site-packages"))]
    readable = [scratch, *(Path(library).resolve() for library in libraries)]

    def examine(target: object, writes: bool) -> None:
        if not isinstance(target, str | bytes | os.PathLike) or target in (os.devnull, ":memory:"):
            return
        path = Path(os.fsdecode(target)).resolve()
        is_private = any(map(path.is_relative_to, private))
        is_readable = not is_private or any(map(path.is_relative_to, readable))
        if not (path.is_relative_to(scratch) if writes else is_readable):
            raise PermissionError(f"a check cannot use {path}, and neither can the grader")

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            examine(arguments[0], bool(arguments[2] & _WRITING))
        elif event in _CHANGES_FILES:
            for argument in arguments:
                examine(argument, writes=True)
        elif event in _FORBIDDEN:
            raise PermissionError("a check cannot start a program or use the network")

    def open_for_saving(target: object, *arguments: Any) -> Any:
        examine(target, writes=True)
        return writer(target, *arguments)

    # `torch.save` writes from C++, of which Python hears nothing.
    writer: Any = torch._C.PyTorchFileWriter
    vars(torch._C)["PyTorchFileWriter"] = open_for_saving
    shell.limit_memory(MEMORY)
    sys.addaudithook(on_event)
