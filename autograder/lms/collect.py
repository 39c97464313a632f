"""Putting a download into submitted/. Nothing that was handed in is ever overwritten or dropped."""

import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import msgspec

from autograder.course import Course
from autograder.digests import digest, submission_digest
from autograder.lms.archive import File, list_files
from autograder.lms.downloads import Attempt, Origin, sort_download
from autograder.storage import read_json, write_file
from autograder.submitted import MAX_FILE
from convcourse.errors import CourseError


@dataclass
class Record:
    """Kept as attempts/<assignment>/<student>/record.json, beside the earlier attempts."""

    origin: Origin  # of the attempt that counts
    current: str = ""  # its digest
    seen: set[str] = field(default_factory=set)


def _attempts_folder(course: Course, student: str, assignment: str) -> Path:
    return course.root / f"attempts/{assignment}/{student}"


def read_record(course: Course, student: str, assignment: str) -> Record:
    path = _attempts_folder(course, student, assignment) / "record.json"
    return read_json(path, Record, Record(Origin(student)))


def unplaced_file(course: Course, assignment: str) -> Path:
    return course.root / "unplaced" / assignment / "list.txt"


def collect(course: Course, assignment: str, source: Path, force: bool = False) -> Iterator[str]:
    """Yields lines for the instructor. With `force`, older work replaces what was read before."""
    if course.root.is_relative_to(source):
        raise CourseError(f"{source} holds this course; give --from only what was handed in.")
    download = sort_download(list_files(source), assignment)
    newest = {attempt.origin.student: attempt for attempt in download.attempts}
    problems: list[str] = []
    fates: Counter[str] = Counter()
    with course.locked():
        for attempt in download.attempts:
            kept = _attempts_folder(course, attempt.origin.student, assignment)
            staging = _unpack(attempt, kept, problems, trusted=download.system == "plain")
            is_newest = attempt is newest[attempt.origin.student]
            fate = _take(course, assignment, attempt.origin, staging, is_newest, force)
            fates[fate] += is_newest
        listing = unplaced_file(course, assignment)
        for file in download.unplaced:
            if (content := _load(file, file.name, problems)) is not None:
                write_file(listing.with_name(f"{digest(content)[:8]}-{file.parts[-1]}"), content)
                problems.append(f"{file.name}: its name does not say whose it is")
        earlier = listing.read_text("utf-8").splitlines() if listing.exists() else []
        if problems:
            write_file(listing, "\n".join(dict.fromkeys(earlier + problems)).encode())
    counts = f"{len(newest)} students, {fates['new']} with new work"
    yield f"Read {source.name} as a {download.system} download: {counts}."
    if download.system == "plain" and 0 < len(newest) <= 5:  # it may be one student's own zip
        yield f"Their ids, taken from the names of the files: {', '.join(newest)}"
    if fates["older"]:
        yield f"For {fates['older']}, newer work was read before. To use this instead, add --force."
    if problems:
        yield from (
            "",
            f"Could not be placed (see {listing.parent}):",
            *(f"  {p}" for p in problems),
            "",
        )


def _load(file: File, label: str, problems: list[str]) -> bytes | None:
    try:
        if file.size > MAX_FILE:
            raise CourseError(f"it is larger than {MAX_FILE >> 20} MB")
        return file.load()
    except Exception as error:  # a damaged or encrypted member raises almost anything
        problems.append(f"{label}: not copied, because {error}")
        return None


def _unpack(attempt: Attempt, kept: Path, problems: list[str], trusted: bool) -> Path:
    staging = kept / ".incoming"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    for number, file in enumerate(attempt.files):
        content = _load(file, f"{attempt.origin.student}/{file.name}", problems)
        path = staging.joinpath(*file.parts)
        # A student must not be able to set the time of their own submission.
        forged = not trusted and file.name.lower() == "timestamp.txt"
        if forged or len(file.name) > 800 or path.exists() or any(map(Path.is_file, path.parents)):
            path = staging / f"{number}-{file.parts[-1]}"
        if content is not None:
            write_file(path, content)
    return staging


def _take(
    course: Course, assignment: str, origin: Origin, staging: Path, is_newest: bool, force: bool
) -> Literal["new", "same", "older"]:
    """File one attempt: in submitted/, among the earlier ones, or nowhere if it is known."""
    kept, record = staging.parent, read_record(course, origin.student, assignment)
    current, mark = (
        course.folder("submitted", origin.student, assignment),
        submission_digest(staging),
    )
    fate: Literal["new", "same", "older"] = "older"
    if is_newest and (force or origin.order >= record.origin.order or not current.exists()):
        # The same attempt is not copied again, since the instructor may have mended the first copy.
        fate = "same" if mark == record.current and current.exists() else "new"
        record.origin, record.current = origin, mark
    if fate == "new":
        if current.exists():
            _keep(current, kept)
        current.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(current)
    elif mark in record.seen:
        shutil.rmtree(staging)
    else:
        _keep(staging, kept)
    record.seen.add(mark)
    write_file(kept / "record.json", msgspec.json.encode(record))
    return fate


def _keep(folder: Path, kept: Path) -> None:
    numbers = [int(path.name) for path in kept.iterdir() if path.name.isdecimal()]
    folder.rename(kept / str(max(numbers, default=0) + 1))
