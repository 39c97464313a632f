"""How the grader knows that a saved result still holds."""

import hashlib
import os
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import autograder
import convcourse
from autograder.assignment import Assignment
from autograder.isolation.limits import Limits
from autograder.submitted import MAX_FILE, MAX_FILES, submitted_files


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def submission_digest(folder: Path) -> str:
    total = hashlib.sha256()
    for path in islice(submitted_files(folder), MAX_FILES + 1):
        total.update(os.fsencode(path.relative_to(folder)) + b"\0")
        if path.stat().st_size <= MAX_FILE and os.access(path, os.R_OK):
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def checks_digest(assignment: Assignment, seed: str) -> str:
    """Covers all that can change a result, but not the checks of other assignments."""
    students = Path(convcourse.__file__).parent
    declared = students / "checks/assignments"
    chapter = f'CHAPTER = "{assignment.name}"'.encode()
    own = {
        path.relative_to(declared).parts[0]
        for path in declared.rglob("*.py")
        if chapter in path.read_bytes()
    }
    folders = [Path(autograder.__file__).parent]
    folders += [students / name for name in ("checks", "notebooks", "feedback")]
    files = sorted(
        path
        for folder in folders
        for path in folder.rglob("*")
        if path.suffix in (".py", ".html")
        if not (own and path.is_relative_to(declared)) or path.relative_to(declared).parts[0] in own
    )
    files.append(students / "limits.py")
    context = f"{seed} {assignment.site} {version('torch').partition('+')[0]}".encode()
    return digest(b"\0".join([context, assignment.content, *map(Path.read_bytes, files)]))


def settings_of(limits: Limits) -> str:
    return f"{limits.cpu_seconds} s, {'isolated' if limits.confined else 'not isolated'}"
