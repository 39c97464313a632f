"""Finding the notebook to grade among whatever a student handed in."""

import io
import zipfile
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from autograder.assignment import Assignment
from autograder.submitted import (
    EXCHANGE_FILES,
    LITTER,
    MAX_FILE,
    MAX_FILES,
    MAX_UNPACKED,
    RECEIPT,
    submitted_files,
    unzip,
)
from convcourse.checks.outcome import clip
from convcourse.errors import CourseError
from convcourse.notebooks.cells import Cell, read_cells
from convcourse.notebooks.own_modules import own_modules
from convcourse.notebooks.plan import chapter_of

_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


@dataclass
class Submission:
    cells: list[Cell]
    modules: dict[str, bytes] = field(default_factory=dict)
    other_files: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def find_submission(folder: Path, assignment: Assignment) -> Submission:
    """Raises CourseError with the reason if there is no one notebook to grade."""
    expected = f"{assignment.name}.ipynb"
    notebooks: dict[str, list[Cell]] = {}
    usable: dict[PurePosixPath, bytes] = {}  # modules and pictures
    rejected: dict[str, str] = {}
    for name, content in _contents(folder, rejected):
        if (path := PurePosixPath(name)).suffix.lower() in (".py", *_PICTURES):
            usable[path] = content
        try:
            cells = read_cells(content)
            if (chapter := chapter_of(cells)) != assignment.name:
                other = f"assignment {chapter}" if chapter else "not a notebook of this course"
                raise CourseError(f"is {other}")
            notebooks[name] = cells
        except CourseError as error:
            rejected[name] = str(error)

    released = _texts(assignment.cells)
    worked = [name for name, cells in notebooks.items() if _texts(cells) - released]
    versions = {frozenset(_texts(notebooks[name])) for name in worked}
    # An untouched copy beside a file that cannot be read is not evidence of a blank submission.
    others = [name for name in rejected if name != RECEIPT]
    if not worked and (others or not notebooks):
        reasons = [f"{clip(name, 100)} {rejected[name]}" for name in others[:3]]
        raise CourseError("; ".join(reasons) or "the folder holds no file (links are not followed)")
    candidates = worked or list(notebooks)
    listed = ", ".join(clip(name, 100) for name in candidates[:5])
    named = [name for name in candidates if PurePosixPath(name).name == expected]
    if len(versions) > 1 and expected not in named and len(named) != 1:
        raise CourseError(f"it has different notebooks ({listed}); keep one, or call it {expected}")
    chosen = expected if expected in named else (named or candidates)[0]
    top = PurePosixPath(chosen).parent
    beside = {p.relative_to(top): data for p, data in usable.items() if p.is_relative_to(top)}
    cells = [_with_linked_pictures(cell, beside) for cell in notebooks[chosen]]
    submission = Submission(cells, _modules(cells, beside), [clip(name, 100) for name in others])
    if chosen != expected:
        submission.repairs.append(f"The notebook was found as {clip(chosen, 100)}.")
    if len(versions) > 1:
        submission.flags.append(f"it has different notebooks ({listed}); {expected} was graded")
    elif chosen != expected and expected in rejected:
        submission.flags.append(f"{expected} {rejected[expected]}, so another file was graded")
    return submission


def _modules(cells: list[Cell], beside: dict[PurePosixPath, bytes]) -> dict[str, bytes]:
    modules = sorted(path for path in beside if path.suffix == ".py")
    visible = [p for p in modules if not any(part.startswith(".") for part in p.parts)]

    def read(entry: str) -> Iterator[tuple[str, bytes]]:
        return ((str(path), beside[path]) for path in visible if path.parts[0] == entry)

    return own_modules(cells, {path.parts[0] for path in visible}, read)


def _with_linked_pictures(cell: Cell, beside: dict[PurePosixPath, bytes]) -> Cell:
    """A text cell may show a picture that was handed in as a file of its own."""
    linked = [
        f"data:image/{_PICTURES[path.suffix.lower()]};base64,{b64encode(content).decode()}"
        for path, content in beside.items()
        if path.suffix.lower() in _PICTURES and cell.kind != "code"
        if path.name in unquote(cell.source)
    ]
    return replace(cell, pictures=(*cell.pictures, *linked)) if linked else cell


def _texts(cells: list[Cell]) -> set[str]:
    return {"".join(cell.source.split()) for cell in cells} - {""}


def _contents(folder: Path, rejected: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    """Every file by its path, looking inside zips. Nothing is unpacked to the disk."""
    room, files = MAX_UNPACKED, MAX_FILES

    def read(name: str, size: int, load: Callable[[], bytes]) -> Iterator[tuple[str, bytes]]:
        nonlocal room, files
        path = PurePosixPath(name)
        if path.name.startswith(".") or name in EXCHANGE_FILES or set(path.parts) & set(LITTER):
            return
        if size > MAX_FILE:
            rejected[name] = f"is larger than {MAX_FILE >> 20} MB"
            return
        room, files = room - size, files - 1
        if room < 0 or files < 0:
            raise CourseError(f"it holds over {MAX_FILES} files or {MAX_UNPACKED >> 20} MB")
        try:
            content = load()
            archive = zipfile.ZipFile(io.BytesIO(content)) if content[:2] == b"PK" else None
        except Exception:  # damaged, encrypted, or compressed in some other way
            rejected[name] = "cannot be opened"
            return
        if archive is None or len(path.parts) > 20:
            yield str(path), content
            return
        for member in archive.infolist():
            if not member.is_dir():
                load = partial(unzip, archive, member)
                yield from read(f"{name}/{member.filename}", member.file_size, load)

    for file in islice(submitted_files(folder), MAX_FILES + 1):
        yield from read(file.relative_to(folder).as_posix(), file.stat().st_size, file.read_bytes)
