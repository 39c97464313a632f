"""Writing and reading the course's own files, so that a fault never leaves or accepts half."""

from pathlib import Path

import msgspec

from convcourse.errors import CourseError


def write_file(path: Path, content: bytes) -> None:
    """Give a file this content, all at once or not at all. An equal file is left alone."""
    if path.is_file():
        if path.read_bytes() == content:
            return
    elif path.exists():
        raise CourseError(f"{path} is a folder or a device; give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(".partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_json[T](path: Path, kind: type[T], default: T) -> T:
    """What the grader stored at `path`, or `default` if it has stored nothing yet."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return default
    except msgspec.DecodeError:
        raise CourseError(f"{path} is damaged; restore it from a backup, or delete it.") from None
