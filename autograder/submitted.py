"""The files that a student handed in, and the limits on them."""

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

MAX_FILE = 200 << 20
MAX_FILES = 2000
MAX_UNPACKED = 500 << 20
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")
RECEIPT = "receipt.txt"  # Blackboard's, kept with the submission
LITTER = (".ipynb_checkpoints", "__MACOSX", "__pycache__", ".git", ".venv", "venv")


def submitted_files(folder: Path) -> Iterator[Path]:
    """Ordinary files only: a link could lead to the solutions or to a classmate's work."""
    for parent, children, names in os.walk(folder):
        children[:] = sorted(child for child in children if child not in LITTER)
        paths = (Path(parent, name) for name in sorted(names))
        yield from (path for path in paths if not path.is_symlink() and path.is_file())


def unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # no more than it declares, which has been checked
