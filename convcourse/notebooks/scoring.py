"""`convcourse check`: a student's own score, from the saved file, by the grader's own code."""

import os
import re
import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from textwrap import fill

from convcourse import VERSION, limits
from convcourse.checks.catalogue import exercises_of
from convcourse.checks.questions import Round
from convcourse.command_line import printable
from convcourse.errors import CourseError
from convcourse.feedback.board import Board
from convcourse.feedback.links import nearest_site
from convcourse.feedback.text import WIDTH, as_text
from convcourse.notebooks.cells import Cell, read_cells
from convcourse.notebooks.home import start_at_home
from convcourse.notebooks.marking import Marking, mark_notebook
from convcourse.notebooks.own_modules import own_modules
from convcourse.notebooks.plan import Plan, chapter_of
from convcourse.notebooks.watch import MachineFault


def check_notebooks(paths: Sequence[Path], hints: int, limit: float) -> int:
    """Print each notebook's score. Returns 0 only if all have every automatic point."""
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # the grader has no GPU
    status = 0
    for path in paths:
        try:
            plan = _read(path)
            start = partial(start_at_home, path.resolve().parent)
            marking = mark_notebook(plan, start, Round(secrets.token_hex(8)), limit)
        except (CourseError, MachineFault) as error:
            print(printable(f"convcourse: {path} {error}."), file=sys.stderr)
            status = 2
            continue
        print(*_summary(path, plan, marking, hints, limit), sep="\n\n", end="\n\n")
        if not all(report.passed for report in marking.reports.values()):
            status = status or 1
    return status


def _read(path: Path) -> Plan:
    try:
        if not path.is_file():
            raise CourseError("is not a file")
        cells = read_cells(path.read_bytes())
        if not (chapter := chapter_of(cells)):
            raise CourseError("is not one of the course's assignments")
    except CourseError as error:
        raise CourseError(f"{error}; give the path of a saved assignment") from None
    if _needed_version(cells) > VERSION:
        raise CourseError("is newer than your bundle; update that as the page 'Setting up' says")
    folder = path.resolve().parent
    beside = (entry.name for entry in folder.iterdir())
    return Plan(cells, exercises_of(chapter), own_modules(cells, beside, partial(_modules, folder)))


def _needed_version(cells: Sequence[Cell]) -> tuple[int, ...]:
    """As the set-up cell states it."""
    stated = re.search(r'"VERSION", \(\)\) < \(([\d, ]+)\)', "\n".join(c.source for c in cells))
    return tuple(map(int, re.findall(r"\d+", stated[1]))) if stated else ()


def _modules(folder: Path, entry: str) -> Iterator[tuple[str, bytes]]:
    for file in [folder / entry, *sorted((folder / entry).rglob("*.py"))]:
        path = file.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in path.parts)
        if file.suffix == ".py" and file.is_file() and not is_hidden:
            yield path.as_posix(), file.read_bytes()


def _summary(path: Path, plan: Plan, marking: Marking, hints: int, limit: float) -> Iterator[str]:
    board = Board(list(marking.reports.values()))
    for report in board.reports:
        warnings = limits.warnings_for(report.seconds, limit)
        if report.failures or report.fault or report.notes or warnings:
            yield as_text(replace(report, notes=report.notes + warnings), nearest_site(), hints)
            yield "-" * 60
    yield f"{path}\n{board.as_text()}"
    for note in marking.notes:
        yield fill(f"Note: {note}", WIDTH)
    if plan.modules:
        names = ", ".join(sorted({name.partition("/")[0] for name in plan.modules}))
        yield fill(f"Note: it was run with your {printable(names)}, so hand that in too.", WIDTH)
    step = board.next_step
    if any(report.failures for report in board.reports) and not hints:
        step += " Add --hints 1 for a hint."
    if not all(report.attempted for report in board.reports):
        step += " If something that you wrote is missing, save the notebook first."
    yield fill(f"Next: {step}", WIDTH)
