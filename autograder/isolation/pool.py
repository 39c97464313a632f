"""The grader's side: start the judges, and keep each of them busy."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import cast

from autograder.isolation.limits import Limits, readable_folders
from autograder.results import Job, Marked, ungraded
from autograder.working_copy import copy_in_use, installed_sources
from convcourse.errors import CourseError

_ENVIRONMENT = {
    "PATH": os.defpath,
    "USER": "student",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "CONVCOURSE_OFFLINE": "1",
    "CUDA_VISIBLE_DEVICES": "",
    "MPLBACKEND": "agg",
    "MALLOC_ARENA_MAX": "1",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS")},
}


def _refusal(cause: object) -> CourseError:
    return CourseError(
        f"Students' code cannot be isolated here: {cause}; grade on Linux 5.13 or later, or, for "
        "work that you trust, add --no-sandbox."
    )


def refuse_if_readable(folder: Path, limits: Limits) -> None:
    """Refuse if students' code could read `folder`, or any copy of the solutions that we know."""
    for secret in filter(None, (folder, installed_sources(), copy_in_use())):
        if limits.confined and any(map(secret.resolve().is_relative_to, readable_folders())):
            raise CourseError(
                f"{secret} is inside a folder of libraries, which students' code may read; "
                "move it elsewhere."
            )


def mark_all(jobs: Sequence[Job], limits: Limits, count: int) -> Iterator[tuple[Job, Marked]]:
    """Yield each job as it finishes. One that brings down its judge is left ungraded."""
    waiting = deque(jobs)
    while waiting:
        with judges(min(count, len(waiting)), limits, waiting[0].assignment.trains) as lines:
            busy: dict[Connection, Job] = {}

            def give(line: Connection) -> None:
                if waiting:
                    busy[line] = waiting.popleft()  # noqa: B023
                    with suppress(ConnectionError):
                        line.send(busy[line])  # noqa: B023

            for line in lines:
                give(line)
            while busy:
                for line in cast(list[Connection], wait(list(busy))):
                    job = busy.pop(line)
                    try:
                        marked = line.recv()
                    except (EOFError, ConnectionError):
                        marked = ungraded("the grader's process died while marking it", again=True)
                    else:
                        give(line)
                    if isinstance(marked, CourseError):
                        raise marked
                    yield job, marked


@contextmanager
def judges(count: int, limits: Limits, trains: bool) -> Iterator[list[Connection]]:
    if not hasattr(os, "fork"):
        raise CourseError("Grading needs Linux or macOS; on Windows, run it inside WSL.")
    with ExitStack() as stack:
        root = tempfile.mkdtemp(prefix="autograder-")
        stack.callback(shutil.rmtree, root, ignore_errors=True)
        ours, theirs = zip(*(Pipe() for _ in range(count)), strict=True)
        numbers = [line.fileno() for line in theirs]
        arguments = map(str, [root, limits.cpu_seconds, limits.confined, trains, *numbers])
        paths = os.pathsep.join(str(Path(path).resolve()) for path in sys.path)
        kept = {k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"}
        # In a session of its own, Ctrl-C cannot reach a task and be taken for the student's crash.
        host = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.isolation.host", *arguments],
            env={**_ENVIRONMENT, **kept, "PYTHONPATH": paths, "HOME": root, "TMPDIR": root},
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=numbers,
            start_new_session=True,
        )
        stack.callback(host.wait)
        stack.callback(os.killpg, host.pid, signal.SIGKILL)
        for mine, other in zip(ours, theirs, strict=True):
            other.close()
            stack.enter_context(mine)
        try:
            causes = [line.recv() for line in ours]
        except EOFError:
            raise CourseError("The grading processes did not start; see the error above.") from None
        if causes[0]:
            raise _refusal(causes[0])
        yield list(ours)
