"""The one file that a student needs: the assignments, the chapters, and the package that they use.

The package lies at the top of the archive, so Python can import it without unpacking. The
notebooks do not, so that unzipping a new bundle over a student's folder cannot replace their work.
"""

import json
import re
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import nbformat

import convcourse
from autograder.plain_notebook import plain_notebook
from autograder.requirements import OLDEST, at_least_oldest, libraries
from autograder.set_up import BUNDLE, with_site
from autograder.working_copy import package_files
from convcourse.errors import CourseError
from convcourse.feedback.links import SITE_FILE
from convcourse.unpacking import BLANK

_INSTRUCTORS_ONLY = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)|hidden\s*=\s*True")

_MAIN = """\
from convcourse.unpacking import main

main()
"""

_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "convcourse"
version = "{version}"
requires-python = ">={python}"
dependencies = {dependencies}

[project.scripts]
convcourse = "convcourse.cli:main"
"""

_README = f"""\
# Convolutional Networks: the assignments and the chapters

## On your own computer

Put `{BUNDLE}`, still zipped, in a folder that you will keep. In that folder, with a
virtual environment active:

    python {BUNDLE}
    python -m pip install -e .
    jupyter lab

On Linux with no NVIDIA GPU, run this first and the download will be far smaller:

    python -m pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu

To update, run the first command on the new bundle. It never replaces a notebook that you have
changed. If you have unzipped the bundle by hand, copy a notebook out of `{BLANK}/` before you work
in it.

## On Colab

Open a notebook, and upload `{BUNDLE}`, still zipped, before you run the first cell.

## Before you hand in

Save the notebook, then get its score from a clean start:

    convcourse check 01-cross-correlation.ipynb

The book's page "Setting up" gives every step in full.
"""


def write_bundle(sources: Path, exercises: Path, target: Path, site: str = "") -> None:
    """Write the zip file `target`, from a working copy and the folders of `exercises`.

    `site` is the address of the published book. Feedback then links to it, and a notebook that
    finds no bundle fetches one from it.

    The same notebooks and package give the same bytes on every system. For that reason nothing is
    compressed: versions of zlib differ in their output.
    """
    contents = {
        "README.md": _README.encode(),
        "__main__.py": _MAIN.encode(),
        "pyproject.toml": _pyproject().encode(),
        **_assignments(exercises, site),
        **_chapters(sources, site),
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


def _pyproject() -> str:
    return _PYPROJECT.format(
        version=convcourse.__version__,
        python=OLDEST["python"],
        dependencies=json.dumps([at_least_oldest(name) for name in libraries()]),
    )


def _assignments(exercises: Path, site: str) -> dict[str, bytes]:
    notebooks: dict[str, bytes] = {}
    for path in sorted(exercises.glob("[!.]*/*.ipynb")):
        if path.stem != path.parent.name:  # a copy or a scratch notebook, which may hold answers
            continue
        content = path.read_bytes()
        if _INSTRUCTORS_ONLY.search(content):
            raise CourseError(
                f"{path} holds a solution or a hidden test, so it cannot go to students; "
                "generate it again from solutions/."
            )
        notebooks[f"{BLANK}/{path.name}"] = with_site(content, site)
    if not notebooks:
        raise CourseError(f"{exercises} holds no assignment; generate them from solutions/ first.")
    return notebooks


def _chapters(sources: Path, site: str) -> dict[str, bytes]:
    notebooks = {}
    for page in sorted(sources.glob("book/*.md")):
        text = page.read_text(encoding="utf-8")
        if "{code-cell}" in text and page.stem != "index":
            notebook = plain_notebook(text, f"book/{page.stem}", site)
            name = f"{BLANK}/chapters/{page.stem}-chapter.ipynb"
            notebooks[name] = nbformat.writes(notebook).encode()
    return notebooks
