"""Marking on a Dask cluster. Each worker thread keeps a judge of its own, isolated as at home."""

import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

lazy from distributed import Client, KilledWorker, as_completed

from autograder.digests import checks_digest
from autograder.isolation.limits import Limits
from autograder.isolation.pool import judges
from autograder.isolation.secrecy import refuse_if_readable
from autograder.results import Job, Marked, ungraded
from autograder.storage import write_file
from autograder.submitted import MAX_FILE, MAX_FILES, MAX_UNPACKED, submitted_files
from convcourse.errors import CourseError

_thread = threading.local()


def mark_on_cluster(
    address: str, jobs: Sequence[Job], limits: Limits
) -> Iterator[tuple[Job, Marked]]:
    if not find_spec("distributed"):
        raise CourseError(
            '--scheduler needs Dask; in the working copy, run: pip install ".[cluster]"'
        )
    checks, waiting = checks_digest(jobs[0].assignment, ""), iter(jobs)
    running: dict[object, Job] = {}
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=10, set_as_default=False))
            client.wait_for_workers(1, timeout=30)
        except OSError, ValueError:
            raise CourseError(
                f"No Dask scheduler with a worker answers at {address}; "
                "start one, or correct the address."
            ) from None
        finished = as_completed(loop=client.loop)

        def top_up() -> None:
            """Keep every thread fed, without reading the whole class into memory."""
            for job in islice(
                waiting, max(0, 4 * max(1, sum(client.nthreads().values())) - len(running))
            ):
                future = client.submit(
                    _mark, job, _contents(job.folder), limits, checks, pure=False
                )
                running[future] = job
                finished.add(future)

        top_up()
        for future in finished:
            try:
                marked = future.result()
            except KilledWorker:
                marked = ungraded("every worker that took it died", again=True)
            yield running.pop(future), marked
            top_up()


def _contents(folder: Path) -> dict[str, bytes | int]:
    """A file that is too large to be read is sent as its size alone."""
    found: dict[str, bytes | int] = {}
    room = MAX_UNPACKED
    for path in islice(submitted_files(folder), MAX_FILES + 1):
        size = path.stat().st_size
        room -= size if size <= MAX_FILE else 0
        name = path.relative_to(folder).as_posix()
        found[name] = path.read_bytes() if size <= MAX_FILE and room >= 0 else size
    return found


def _mark(job: Job, files: dict[str, bytes | int], limits: Limits, checks: str) -> Marked:
    if checks_digest(job.assignment, "") != checks:
        raise CourseError(
            "A worker has another version of the course or of torch; install the same."
        )
    if getattr(_thread, "limits", None) != limits:
        getattr(_thread, "stack", ExitStack()).close()
        _thread.stack, _thread.limits = ExitStack(), None
        [_thread.line] = _thread.stack.enter_context(judges(1, limits))
        _thread.limits = limits
    with tempfile.TemporaryDirectory() as folder:
        refuse_if_readable(Path(folder), limits)
        for name, content in files.items():
            write_file(Path(folder, name), b"" if isinstance(content, int) else content)
            if isinstance(content, int):
                os.truncate(Path(folder, name), content)
        try:
            _thread.line.send(replace(job, folder=Path(folder)))
            marked = _thread.line.recv()
        except EOFError, ConnectionError:
            _thread.limits = None
            return ungraded("the grader's process died while marking it", again=True)
    if isinstance(marked, CourseError):
        raise marked
    return marked
