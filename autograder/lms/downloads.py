"""Telling from the names of its files which system a download came from, and whose each file is."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import PurePosixPath

from autograder.lms.archive import File, files_inside, safe_name
from autograder.submitted import RECEIPT
from convcourse.errors import CourseError

PARTICIPANT = "participant-"  # Moodle numbers its students afresh for each assignment


@dataclass(frozen=True)
class Origin:
    """What a download says about one attempt."""

    student: str
    name: str = ""
    order: str = ""  # sorts a student's attempts, the newest last
    time: str = ""  # on the system's own clock
    late: bool = False
    hand_back: str = ""  # what the feedback must be called for the system to take it


@dataclass
class Attempt:
    origin: Origin
    files: list[File] = field(default_factory=list)  # with their paths inside the submission


@dataclass
class Download:
    system: str
    attempts: list[Attempt]  # the oldest first
    unplaced: list[File]


Placed = dict[File, tuple[Origin, tuple[str, ...]]]


def sort_download(files: Sequence[File], assignment: str) -> Download:
    readers: dict[str, Callable[[Sequence[File]], Placed]] = {
        "Blackboard": _blackboard,
        "Moodle": _moodle,
        "Canvas": _canvas,
    }
    readings = {system: read(files) for system, read in readers.items()}
    system = max(readings, key=lambda name: len(readings[name]))
    placed = readings[system]
    # A few names can look like Canvas's by chance. The other two systems' are unmistakable.
    if not placed or (system == "Canvas" and 2 * len(placed) < sum(map(_is_work, files))):
        if len(files) == 1 and files[0].name.lower().endswith(".zip"):
            inner = sort_download(files_inside(files[0]), assignment)
            if len(inner.attempts) > 1 or inner.system in readers:
                return inner
        system, placed = "plain", _plain(files, assignment)
    attempts: dict[tuple[str, str], Attempt] = {}
    for file, (origin, parts) in placed.items():
        attempt = attempts.setdefault((origin.student, origin.order), Attempt(origin))
        attempt.files.append(replace(file, parts=tuple(map(safe_name, parts))))
    unplaced = [file for file in files if file not in placed]
    return Download(system, [attempts[key] for key in sorted(attempts)], unplaced)


def _is_work(file: File) -> bool:
    return file.name.lower().endswith((".ipynb", ".zip", ".pdf"))


def _matches(
    files: Sequence[File], pattern: str
) -> dict[File, tuple[re.Match[str], tuple[str, ...]]]:
    """The first folder or file name in each path that fits, and the rest of the path."""
    found = {}
    for file in files:
        for depth, part in enumerate(file.parts):
            if match := re.fullmatch(pattern, part):
                found[file] = (match, file.parts[depth + 1 :])
                break
    return found


def _canvas(files: Sequence[File]) -> Placed:
    pattern = (
        r"(?P<who>(?:(?=(?:LATE_)?anon_)|(?P<name>.*?)_)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+|\d+))"
        r"_(?:(?P<file_id>\d+)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
    )
    by_student: dict[str, list[tuple[int, File, re.Match[str], tuple[str, ...]]]] = {}
    for file, (match, rest) in _matches(files, pattern).items():
        # Canvas adds -1 to the name of a file that is handed in again.
        name = re.sub(r"-\d+(?=\.\w+$)", "", match["file"] or match["page"])
        by_student.setdefault(match["id"], []).append(
            (int(match["file_id"] or 0), file, match, (name, *rest))
        )
    placed: Placed = {}
    for student, found in by_student.items():
        # A number that many notebooks or two names share is a date or a week, not a student's id.
        notebooks = {parts for *_, parts in found if parts[-1].lower().endswith(".ipynb")}
        crowded = len(notebooks) > (5 if len(by_student) > 1 else 1)
        if crowded or len({match["name"] for _, _, match, _ in found}) > 1:
            continue
        found.sort(key=lambda item: item[0])
        newest = {parts: number for number, _, _, parts in found}
        for number, file, match, parts in found:
            last, _, match, _ = (
                found[-1] if newest[parts] == number else (number, file, match, parts)
            )
            hand_back = f"{match['who']}_{last}_feedback.html"
            origin = Origin(
                student, match["name"] or "", f"{last:020}", "", bool(match["late"]), hand_back
            )
            placed[file] = (origin, parts)
    return placed


def _moodle(files: Sequence[File]) -> Placed:
    pattern = r"(?P<who>(?P<name>.*)_(?P<id>\d+))_assignsubmission_[a-z]+_?(?P<file>.*)"
    return {
        file: (
            Origin(
                PARTICIPANT + match["id"],
                match["name"],
                hand_back=f"{match['who']}_assignsubmission_file_feedback.html",
            ),
            tuple(filter(None, (match["file"], *rest))) or ("file",),
        )
        for file, (match, rest) in _matches(files, pattern).items()
    }


def _blackboard(files: Sequence[File]) -> Placed:
    pattern = r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
    matches = _matches(files, pattern)
    # The title and the user name may both hold underscores. A receipt says where one ends.
    heads = {match["head"] for match, _ in matches.values()}
    words = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    title, names = "_".join(w[0] for w in takewhile(lambda w: len(set(w)) == 1, words)), {}
    for file, (match, _) in matches.items():
        if not match["file"] and file.size < 100_000:
            with suppress(Exception):
                line = re.match(r".*?: *(.*) \((.+)\)", file.load().decode(errors="replace"))
                if line and match["head"].endswith(f"_{line[2]}"):
                    title, names[line[2]] = match["head"].removesuffix(f"_{line[2]}"), line[1]
    if matches and not (title and all(head.startswith(f"{title}_") for head in heads)):
        raise CourseError("The files come from more than one Blackboard assignment; give only one.")
    with_files = {(match["head"], match["time"]) for match, _ in matches.values() if match["file"]}
    placed: Placed = {}
    for file, (match, rest) in matches.items():
        student, (day, time) = (
            match["head"][len(title) + 1 :],
            (match["time"][:10], match["time"][11:]),
        )
        order = f"{int((match['head'], match['time']) in with_files)} {match['time']}"
        origin = Origin(
            safe_name(student), names.get(student, ""), order, f"{day} {time.replace('-', ':')}"
        )
        placed[file] = (origin, (match["file"] or RECEIPT, *rest))
    return placed


def _plain(files: Sequence[File], assignment: str) -> Placed:
    """Each student is a folder, or a file that is named after them."""
    paths = {file: file.parts for file in files}
    while len(tops := {parts[0] for file, parts in paths.items() if _is_work(file)}) == 1:
        inner = {file: parts[1:] for file, parts in paths.items() if parts[0] in tops and parts[1:]}
        below = {parts[0] for file, parts in inner.items() if _is_work(file)}
        if len(below) < 2 or below & {assignment, f"{assignment}.ipynb"}:
            break  # this folder is one student's, and not a wrapper round them all
        paths = inner
    stems = {
        PurePosixPath(p[0]).stem for file, p in paths.items() if len(p) == 1 and _is_work(file)
    }
    placed: Placed = {}
    spellings: dict[str, list[str]] = {}
    for file, (top, *rest) in paths.items():
        student = top if rest else PurePosixPath(top).stem
        if student != assignment and (rest or student in stems):
            # Where letter case does not tell folders apart, it must not join two students.
            known = spellings.setdefault(student.casefold(), [])
            known += [student] * (student not in known)
            suffix = f"~{known.index(student) + 1}" * (student != known[0])
            inside = rest[1:] if rest[:1] == [assignment] and rest[1:] else rest or [top]
            placed[file] = (Origin(safe_name(student) + suffix), tuple(inside))
    return placed
