"""`convcourse check`: a student's own score, from the saved file and a fresh Python.

Answers are taken out of the notebook just as the grader takes them, so the two agree.
"""

import multiprocessing
import os
import secrets
import sys
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from convcourse.command_line import printable
from convcourse.errors import CourseError
from convcourse.feedback.links import nearest_site
from convcourse.feedback.report import Report
from convcourse.feedback.text import as_text
from convcourse.notebooks.cells import Cell, read_cells


def check_notebooks(paths: Sequence[Path], hints: int, timeout: float) -> int:
    """Print each notebook's score. Returns 0 only if all have every automatic point."""
    context: Any = multiprocessing.get_context("spawn")
    if len(paths) > 1 and sys.platform == "linux":  # import torch once, and fork for each notebook
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["torch"])
    status = 0
    for path in paths:
        try:
            if not path.is_file():
                raise CourseError("is not a file")
            cells = read_cells(path.read_bytes())
            reports = list(_reports(context, cells, path.resolve().parent, timeout))
        except CourseError as error:
            cure = "give the path of a saved assignment"
            print(printable(f"convcourse: {path} {error}; {cure}."), file=sys.stderr)
            status = 2
            continue
        print(_summary(path, reports, hints), end="\n\n")
        status = status or int(not all(report.passed for report in reports))
    return status


def _summary(path: Path, reports: Sequence[Report], hints: int) -> str:
    blocks = [as_text(r, nearest_site(), hints) + "\n\n" + "-" * 60 for r in reports if r.failures]
    width = max(len(report.exercise) for report in reports)
    lines = [str(path)]
    for report in reports:
        state = "" if report.passed else "fails" if report.attempted else "not written yet"
        earned = f"{report.score:g} of {report.points:g}"
        lines.append(f"  {report.exercise:{width}}  {earned:8}{report.mistake or state}".rstrip())
    score, points = sum(r.score for r in reports), sum(r.points for r in reports)
    lines.append(f"  {'Total':{width}}  {score:g} of {points:g} automatic points")
    todo = next((report for report in reports if not report.passed), None)
    if todo is None:
        step = "make sure that you have answered the written question, and hand it in."
    elif todo.attempted:
        step = f"mend {todo.exercise}, as described above. Add --hints 1 for a hint."
    else:
        step = f"write {todo.exercise}. If you already have, save the notebook first."
    return "\n\n".join([*blocks, "\n".join(lines), f"Next: {step}"])


def _reports(context: Any, cells: list[Cell], folder: Path, timeout: float) -> Iterator[Report]:
    """Check in another process, and start a new one after an answer that hangs or crashes."""
    done, reason = 0, ""
    while True:
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(theirs, cells, folder, done, reason))
        process.start()
        theirs.close()
        try:
            if not (count := ours.recv()):
                raise CourseError("is not one of the course's assignments")
            try:
                while done < count and ours.poll(timeout):
                    yield ours.recv()
                    done += 1
                reason = f"ran for over {timeout:g} s; look for an endless loop"
            except (EOFError, BrokenPipeError):
                reason = "crashed or ended Python"
        finally:
            process.kill()
            process.join()
        if done == count:
            return


def _work(line: Connection, cells: list[Cell], folder: Path, done: int, reason: str) -> None:
    from convcourse.checks.assess import Round, assess
    from convcourse.checks.catalogue import exercises_of
    from convcourse.notebooks.answers import Notebook
    from convcourse.notebooks.running import chapter_of, load, stopped, without_running

    notebook, todo = Notebook(cells), exercises_of(chapter_of(cells))
    os.environ["MPLBACKEND"] = "agg"
    sys.path.append(str(folder))
    line.send(len(todo))
    if reason:
        line.send(stopped(todo[done], reason))
    for exercise in todo[done + bool(reason) :]:
        program, unseen = notebook.program(exercise.name), Round(secrets.token_hex(8))
        line.send(
            without_running(exercise, program) or assess(exercise, load(exercise, program), unseen)
        )
