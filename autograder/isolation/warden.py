"""The process that tasks are forked from. It never sees a seed, an answer or an expected value."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from pathlib import Path

from autograder.isolation.account import files_of_task
from autograder.isolation.confine import limit_resources
from autograder.isolation.limits import Limits
from autograder.isolation.wire import encode_outcomes
from convcourse.notebooks import shell


def fork(work: Callable[[], None]) -> int:
    if pid := os.fork():
        return pid
    try:
        work()
    except EOFError, ConnectionError:  # whoever it worked for has gone
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def remove_folder(folder: Path) -> None:
    """Remove a folder, however deep it is and whatever the modes inside it."""
    try:
        folder.rmdir()
    except OSError:
        script = 'chmod -R u+rwx "$0"; rm -rf "$0"'
        subprocess.run(["/bin/sh", "-c", script, folder], capture_output=True, check=False)


def serve(judge: Connection, root: Path, limits: Limits, confine: Callable[[Path], None]) -> None:
    """For each socket that the judge sends, start a task on it, and end the task when told to."""
    while True:
        if libraries := [name for name in judge.recv() if name not in sys.modules]:
            shell.preload(libraries)  # once, for every later task too
            gc.freeze()
        line = recv_handle(judge)
        scratch = Path(tempfile.mkdtemp(dir=root))
        pid = fork(lambda: _task(line, scratch, limits, confine))  # noqa: B023
        os.close(line)
        try:
            judge.send((pid, scratch))
            judge.recv_bytes()
        finally:
            os.kill(pid, signal.SIGKILL)
            _, status = os.waitpid(pid, 0)
            for made in files_of_task(scratch):
                remove_folder(made)
        judge.send(os.waitstatus_to_exitcode(status))


def _task(line: int, scratch: Path, limits: Limits, confine: Callable[[Path], None]) -> None:
    os.dup2(line, 3)
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)
    os.closerange(4, 1 << 16)
    os.chdir(scratch)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    limit_resources(limits)
    confine(scratch)

    judge = Connection(3)
    shell.serve(
        lambda: pickle.loads(judge.recv_bytes()),
        lambda outcomes: judge.send_bytes(encode_outcomes(outcomes)),
    )
