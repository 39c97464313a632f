"""The grader's side: start the judges, and keep each of them busy."""

import json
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

from autograder.isolation.limits import Limits
from autograder.results import Job, Marked, ungraded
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
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # with huge pages, a fork copies fewer tables
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS")},
}


def _refusal(cause: object) -> CourseError:
    return CourseError(
        f"Students' code cannot be isolated here: {cause}; grade in the container that the "
        "Dockerfile builds (see docs/isolation.md), or, for work that you trust, add --no-sandbox."
    )


def mark_all(jobs: Sequence[Job], limits: Limits, count: int) -> Iterator[tuple[Job, Marked]]:
    """Yield each job as it finishes. One that brings down its judge is left ungraded."""
    waiting = deque(jobs)
    while waiting:
        with judges(min(count, len(waiting)), limits) as lines:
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
                    except EOFError, ConnectionError:
                        marked = ungraded("the grader's process died while marking it", again=True)
                    else:
                        give(line)
                    if isinstance(marked, CourseError):
                        raise marked
                    yield job, marked


@contextmanager
def judges(count: int, limits: Limits) -> Iterator[list[Connection]]:
    if not hasattr(os, "fork"):
        raise CourseError(
            "Grading cannot run on Windows itself; grade in the container that the Dockerfile "
            "builds (see docs/isolation.md), or inside WSL."
        )
    with ExitStack() as stack:
        root = tempfile.mkdtemp(prefix="autograder-")
        stack.callback(shutil.rmtree, root, ignore_errors=True)
        Path(root).chmod(0o711)  # a task that runs as another user must reach its own folder
        ours, theirs = zip(*(Pipe() for _ in range(count)), strict=True)
        numbers = [line.fileno() for line in theirs]
        arguments = map(str, [root, json.dumps(vars(limits)), *numbers])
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
