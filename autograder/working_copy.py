"""A working copy holds the book, the solutions and the packages: finding one, and writing one.

A wheel installs all but the packages under share/, and not among the libraries, because students'
code may read those.
"""

import shutil
import tomllib
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.resources.abc import Traversable
from pathlib import Path

import autograder
import convcourse
from convcourse.errors import CourseError

_BESIDE_PACKAGES = Path(__file__).resolve().parents[1]
_SHIPPED = (".py", ".json", ".html", ".css", ".js", ".txt", ".sh")


def _is_copy(folder: Path) -> bool:
    return (folder / "solutions").is_dir()


@cache
def installed_sources() -> Path | None:
    """The checkout that this code runs from, or else the files that its wheel brought."""
    if _is_copy(_BESIDE_PACKAGES):
        return _BESIDE_PACKAGES
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("convcourse") or ():
            if file.name == "_toc.yml":
                return Path(file.locate()).resolve().parent
    return None


def copy_in_use() -> Path | None:
    """This folder, or the one above if this is a course in it, or else this code's checkout."""
    here = Path.cwd()
    above = [here.parent] if (here / "gradebook.db").exists() else []
    return next(filter(_is_copy, [here, *above, _BESIDE_PACKAGES]), None)


def package_files(folder: Traversable, prefix: str = "convcourse") -> dict[str, bytes]:
    """A package's files, by their paths from the folder that holds it."""
    found = {}
    for entry in folder.iterdir():
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_dir():
            found.update(package_files(entry, f"{prefix}/{entry.name}"))
        elif entry.name.endswith(_SHIPPED):
            found[f"{prefix}/{entry.name}"] = entry.read_bytes()
    return found


def refuse_unused_edits(copy: Path) -> None:
    """An instructor who has changed a check must not be given the scores of the old one."""
    edited, running = (copy / "convcourse").resolve(), Path(convcourse.__file__).resolve().parent
    if edited != running and edited.is_dir() and package_files(edited) != package_files(running):
        raise CourseError(
            f"{edited} differs from the installed package, which would be used in its place; "
            f'install this copy with: python -m pip install -e "{copy}"'
        )


def write_copy(target: Path) -> None:
    if (sources := installed_sources()) is None:
        raise CourseError("This installation lacks the book; install the course's wheel with pip.")
    if target.exists() and any(target.iterdir()):
        raise CourseError(f"{target} is not empty; give the name of a new folder.")
    project = tomllib.loads((sources / "pyproject.toml").read_text(encoding="utf-8"))
    shipped = project["tool"]["hatch"]["build"]["targets"]["wheel"]["shared-data"]
    parts = [sources / name for name in shipped]
    parts += [Path(package.__path__[0]).resolve() for package in (convcourse, autograder)]
    if any(map(target.is_relative_to, parts)):
        raise CourseError(f"{target} is inside what would be copied; choose a folder elsewhere.")
    target.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold the solutions
    litter = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints")
    for part in parts:
        if part.is_dir():
            shutil.copytree(part, target / part.name, ignore=litter)
        else:
            shutil.copy(part, target)
