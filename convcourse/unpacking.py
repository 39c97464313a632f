"""`python convcourse-bundle.zip`: unpack the bundle, or update from it, and lose no work.

This runs before anything is installed, so it imports only Python's own modules.
"""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from convcourse.command_line import Parser, path, run_command
from convcourse.errors import CourseError

BLANK = "blank"  # the bundle's folder of notebooks
NEWER = "newer-versions"
_RECORD = ".convcourse-unpacked.json"  # the digest of each notebook, as it was last given out


def main() -> None:
    parser = Parser(
        prog="python convcourse-bundle.zip",
        description="Unpack or update the course. A notebook that you have changed is kept.",
    )
    parser.add_argument("folder", nargs="?", type=path, default=".", help="default: this one")
    bundle = Path(sys.argv[0])
    run_command(parser, lambda options: print(*unpack(bundle, options.folder), sep="\n"))


def unpack(bundle: Path, folder: Path) -> Iterator[str]:
    """Yields a line for each thing that the student should know."""
    contents = _read(bundle)
    _refuse_another_project(folder)
    folder.mkdir(parents=True, exist_ok=True)
    project = folder / "pyproject.toml"
    needed_before = _dependencies(project)
    _replace(project, contents["pyproject.toml"])
    _replace_package(folder, contents)
    yield from _lay_out_notebooks(folder, contents)
    yield f"The course in {folder.resolve()} is up to date. Restart any kernel that is running."
    if _dependencies(project) != needed_before or not _is_installed(folder):
        yield "Next, in that folder, run: python -m pip install -e ."


def _read(bundle: Path) -> dict[str, bytes]:
    if bundle.is_dir() or bundle.suffix == ".py":
        raise CourseError("Give Python the bundle itself, still zipped.")
    try:
        with ZipFile(bundle) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except BadZipFile:
        raise CourseError(f"{bundle} is damaged; download it again.") from None


def _refuse_another_project(folder: Path) -> None:
    """The package and pyproject.toml are replaced whole, so they must have come from a bundle."""
    project = folder / "pyproject.toml"
    if project.exists():
        declared = project.read_bytes()
        is_ours = b'name = "convcourse"' in declared and b"autograder" not in declared
    else:
        is_ours = not (folder / "convcourse").exists()
    if not is_ours:
        raise CourseError(f"{folder.resolve()} holds another project; name a folder of its own.")


def _replace_package(folder: Path, contents: dict[str, bytes]) -> None:
    """A module that the course has dropped must go too, or its exercises would still be found."""
    package = {
        folder / name: data for name, data in contents.items() if name.startswith("convcourse/")
    }
    for file, content in package.items():
        _replace(file, content)
    for file in list(folder.glob("convcourse/**/*.py")):
        if file not in package:
            file.unlink()
    for cache in list(folder.glob("convcourse/**/__pycache__")):
        shutil.rmtree(cache)


def _lay_out_notebooks(folder: Path, contents: dict[str, bytes]) -> Iterator[str]:
    record = folder / _RECORD
    given = json.loads(record.read_bytes()) if record.exists() else {}
    for member, content in contents.items():
        if not member.startswith(f"{BLANK}/"):
            continue
        name = member.removeprefix(f"{BLANK}/")
        file, new = folder / name, _digest(content)
        if not file.exists() or _digest(file.read_bytes()) in (new, given.get(name)):
            _replace(file, content)
        elif new != given.get(name):
            beside = folder / NEWER / f"{file.stem}-{new[:6]}.ipynb"
            if not beside.exists():
                _replace(beside, content)
            yield f"Your {name} is kept as it is. Its new version is {NEWER}/{beside.name}"
        given[name] = new
    _replace(record, json.dumps(given, indent=1).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _replace(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    partial.write_bytes(content)
    partial.replace(file)


def _dependencies(project: Path) -> list[bytes]:
    lines = project.read_bytes().splitlines() if project.exists() else []
    return [line for line in lines if line.startswith(b"dependencies")]


def _is_installed(folder: Path) -> bool:
    """Whether this Python imports the package from `folder`. The bundle is first on its path."""
    found = PathFinder.find_spec("convcourse", sys.path[1:])
    return bool(found and found.origin and Path(found.origin).parents[1].samefile(folder))
