"""The one file that a student needs: every assignment, and the package that checks them.

The package lies at the top of the archive, so Python can import it without unpacking.
"""

import re
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from convcourse.errors import CourseError
from convcourse.feedback.links import SITE_FILE

BUNDLE = "convcourse-bundle.zip"

_SHIPPED = (".py", ".json", ".html", ".css", ".js", ".txt")
_INSTRUCTORS_ONLY = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)|hidden\s*=\s*True")

_PYPROJECT = """\
[build-system]
requires = ["setuptools>=77"]
build-backend = "setuptools.build_meta"

[project]
name = "convcourse"
version = "0.2.0"
requires-python = ">=3.11"
dependencies = [
    "torch>=2.11", "torchvision>=0.26", "matplotlib>=3.8", "jupyterlab>=4",
    "ipython", "jinja2", "markupsafe", "numpy", "pillow>=10.1", "platformdirs", "tqdm>=4.60",
]

[project.scripts]
convcourse = "convcourse.cli:main"

[tool.setuptools.packages.find]
include = ["convcourse*"]

[tool.setuptools.package-data]
"*" = ["*.json", "*.html", "*.css", "*.js", "*.txt"]
"""

_README = f"""\
# Convolutional Networks: the assignments

Each notebook here is the assignment of one chapter. The `convcourse` folder checks your answers.

## On your own computer

You need Python 3.11 or later. In this folder, with a virtual environment active:

    python -m pip install .
    jupyter lab

On Linux with no NVIDIA GPU, run this first and the download will be far smaller:

    python -m pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu

## On Colab

Open a notebook, and upload `{BUNDLE}`, still zipped, before you run the first cell.

## Before you hand in

Save the notebook, then get its score from a clean start:

    convcourse check 01-cross-correlation.ipynb

The book's page "Setting up" gives every step in full.
"""


def write_bundle(exercises: Path, target: Path, site: str = "") -> None:
    """Write the zip file `target`, with the notebooks in the folders of `exercises`.

    `site` is the address of the published book, to which the bundle's feedback will then link.

    The same notebooks and package give the same bytes on every system. For that reason nothing is
    compressed: versions of zlib differ in their output.
    """
    contents = {
        "README.md": _README.encode(),
        "pyproject.toml": _PYPROJECT.encode(),
        **_notebooks(exercises),
        **package_files(files("convcourse")),
    }
    if site:
        contents[f"convcourse/{SITE_FILE}"] = f"{site}\n".encode()
    target.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w") as archive:
        for name in sorted(contents):
            entry = ZipInfo(name)  # dated 1980, whatever the file's own date
            entry.create_system = 3  # Unix, so that the mode below is understood
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, contents[name])


def _notebooks(exercises: Path) -> dict[str, bytes]:
    notebooks: dict[str, bytes] = {}
    for path in sorted(exercises.glob("[!.]*/*.ipynb")):
        if path.stem != path.parent.name:  # a copy or a scratch notebook, which may hold answers
            continue
        notebooks[path.name] = path.read_bytes()
        if _INSTRUCTORS_ONLY.search(notebooks[path.name]):
            raise CourseError(
                f"{path} holds a solution or a hidden test, so it cannot go to students; "
                "generate it again from solutions/."
            )
    if not notebooks:
        raise CourseError(f"{exercises} holds no assignment; generate them from solutions/ first.")
    return notebooks


def package_files(folder: Traversable, prefix: str = "convcourse") -> dict[str, bytes]:
    found = {}
    for entry in folder.iterdir():
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_dir():
            found.update(package_files(entry, f"{prefix}/{entry.name}"))
        elif entry.name.endswith(_SHIPPED):
            found[f"{prefix}/{entry.name}"] = entry.read_bytes()
    return found
