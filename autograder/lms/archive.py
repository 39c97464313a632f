"""The files of a download, which is a zip or a folder, without unpacking anything."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from autograder.submitted import LITTER, MAX_FILE, unzip
from convcourse.errors import CourseError

MAX_BYTES = 8 << 30
MAX_ENTRIES = 200_000


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]  # its path, made safe to join to any folder
    size: int
    load: Callable[[], bytes]

    @property
    def name(self) -> str:
        return "/".join(self.parts)


def safe_name(text: str) -> str:
    """One component of a path, which keeps its script and its ending."""
    text = re.sub(r"[/\\\x00-\x1f\x7f\ud800-\udfff]", "_", unicodedata.normalize("NFC", text))
    return text.encode()[-200:].decode(errors="ignore").strip().lstrip(".") or "_"


def list_files(source: Path) -> list[File]:
    if source.is_dir():
        files = _within_limits(source, _in_folder(source))
    elif not source.exists():
        raise CourseError(f"{source} does not exist; correct its path.")
    elif source.suffix.lower() == ".ipynb":
        files = [File((safe_name(source.name),), source.stat().st_size, source.read_bytes)]
    else:
        files = _within_limits(source, _in_zip(source, source))
    if not files:
        raise CourseError(f"{source} holds no files; give --from the download.")
    return files


def files_inside(file: File) -> list[File]:
    """The files of a zip that is itself one of the files."""
    if file.size > MAX_FILE:
        raise CourseError(f"{file.name} is a zip inside a zip, and too large; give the inner one.")
    name = Path(file.name)
    return _within_limits(name, _in_zip(name, io.BytesIO(file.load())))


def _within_limits(source: Path, found: Iterator[File | None]) -> list[File]:
    files, size = [], 0
    for file in filter(None, found):
        files.append(file)
        size += file.size
        if size > MAX_BYTES or len(files) > MAX_ENTRIES:
            raise CourseError(
                f"{source} holds over {MAX_BYTES >> 30} GB or {MAX_ENTRIES:,} files, so nothing "
                "was taken from it; split it, or remove what is not a submission."
            )
    return files


def _file(path: str, size: int, load: Callable[[], bytes]) -> File | None:
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")]
    is_litter = not parts or re.fullmatch(r"\._.*|\.DS_Store|Thumbs\.db|desktop\.ini", parts[-1])
    if is_litter or set(parts) & set(LITTER):
        return None
    return File(tuple(map(safe_name, parts)), size, load)


def _in_folder(folder: Path) -> Iterator[File | None]:
    for parent, children, names in os.walk(folder):
        children.sort()
        for path in (Path(parent, name) for name in sorted(names + children)):
            name = path.relative_to(folder).as_posix()
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                yield _file(name, 0, _not_ordinary)
            elif path.is_file():
                yield _file(name, path.stat().st_size, path.read_bytes)


def _not_ordinary() -> bytes:
    raise CourseError("it is a link, and links are not followed")


def _in_zip(name: Path, source: Path | IO[bytes]) -> Iterator[File | None]:
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise CourseError(f"{name} is not a whole zip file; download it again.") from None
    for member in archive.infolist():
        if not member.is_dir():
            yield _file(_name_of(member), member.file_size, partial(unzip, archive, member))


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and Python then reads them as DOS text."""
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename
