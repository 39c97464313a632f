"""The students' bundle: what it holds, what it refuses, and that Python can import from it."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from autograder.bundle import write_bundle
from autograder.set_up import BUNDLE
from convcourse import __version__
from convcourse.errors import CourseError

ROOT = Path(__file__).parent.parent
FIRST = '{"cells": [], "first": 1}'


def put(path, text='{"cells": []}'):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def run_python(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def sources(tmp_path):
    for name in ("book/index.md", "book/setup.md", "book/06-pooling.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (ROOT / name).copy(tmp_path / name)
    return tmp_path


@pytest.fixture
def exercises(tmp_path):
    folder = tmp_path / "exercises"
    put(folder / "01-one/01-one.ipynb", FIRST)
    put(folder / "02-two/02-two.ipynb")
    put(folder / "01-one/.ipynb_checkpoints/01-one-checkpoint.ipynb")
    put(folder / ".ipynb_checkpoints/stray.ipynb")
    put(folder / "01-one/notes.txt")
    return folder


@pytest.fixture
def bundle(sources, exercises, tmp_path):
    write_bundle(sources, exercises, tmp_path / "out" / BUNDLE)
    with ZipFile(tmp_path / "out" / BUNDLE) as archive:
        yield archive


def test_it_holds_the_assignments_and_the_chapters(bundle):
    assert [name for name in bundle.namelist() if not name.startswith("convcourse/")] == [
        *("README.md", "__main__.py", "blank/01-one.ipynb", "blank/02-two.ipynb"),
        *("blank/chapters/06-pooling-chapter.ipynb", "pyproject.toml"),
    ]
    assert json.loads(bundle.read("blank/01-one.ipynb")) == json.loads(FIRST)


def test_it_holds_the_whole_package_and_no_cache(bundle):
    names = [p.relative_to(ROOT).as_posix() for p in ROOT.glob("convcourse/**/*") if p.is_file()]
    expected = {name for name in names if "__pycache__" not in name and "/." not in name}
    assert {name for name in bundle.namelist() if name.startswith("convcourse/")} == expected


def test_its_bytes_depend_on_nothing_but_its_contents(sources, bundle, tmp_path):
    other = tmp_path / "elsewhere"
    put(other / "02-two/02-two.ipynb")
    put(other / "01-one/01-one.ipynb", FIRST)
    (other / "01-one/01-one.ipynb").chmod(0o600)
    write_bundle(sources, other, tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == Path(bundle.filename).read_bytes()
    assert {entry.date_time for entry in bundle.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_it_installs_the_students_half_of_the_project(bundle):
    ours = tomllib.loads(bundle.read("pyproject.toml").decode())
    whole = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert (ours["project"]["version"], ours["project"]["requires-python"]) == (
        __version__,
        ">=3.13",
    )
    names = [re.match(r"[\w-]+", line)[0] for line in ours["project"]["dependencies"]]
    assert names == [line.partition(">")[0] for line in whole["project"]["dependencies"]]
    assert "torch>=2.11" in ours["project"]["dependencies"]
    assert ours["project"]["scripts"] == {"convcourse": whole["project"]["scripts"]["convcourse"]}


def test_every_module_imports_from_the_zip_without_the_instructors_tools(bundle):
    code = f"""
import importlib, pkgutil, sys
sys.path.insert(0, "{BUNDLE}")
for name in ("autograder", "nbgrader", "jupytext", "sphinx", "pytest"):
    sys.modules[name] = None
import convcourse
for module in pkgutil.walk_packages(convcourse.__path__, "convcourse."):
    if not module.name.endswith("__main__"):
        print(importlib.import_module(module.name).__file__)
"""
    imported = {
        Path(line).as_posix().partition(f"{BUNDLE}/")[2]
        for line in run_python(code, Path(bundle.filename).parent).splitlines()
    }
    modules = {name for name in bundle.namelist() if name.endswith(".py")}
    assert imported == modules - {"__main__.py", "convcourse/__init__.py", "convcourse/__main__.py"}


def test_its_feedback_links_to_the_published_site(sources, exercises, tmp_path, monkeypatch):
    monkeypatch.delenv("CONVCOURSE_SITE", raising=False)
    write_bundle(sources, exercises, tmp_path / BUNDLE, "https://example.org/course")
    code = f"""
import sys
sys.path.insert(0, "{BUNDLE}")
from convcourse.feedback.links import published_site
print(published_site())
"""
    assert run_python(code, tmp_path).strip() == "https://example.org/course"


def test_writing_it_does_not_import_torch(sources, exercises):
    code = """
import pathlib, sys
from autograder.bundle import write_bundle
write_bundle(pathlib.Path(), pathlib.Path("exercises"), pathlib.Path("bundle.zip"))
print("torch" in sys.modules)
"""
    assert run_python(code, exercises.parent).strip() == "False"


@pytest.mark.parametrize(
    "secret", ["### BEGIN SOLUTION", "### BEGIN HIDDEN TESTS", "check(corr2d, hidden=True)"]
)
def test_an_instructors_notebook_is_refused(sources, exercises, tmp_path, secret):
    put(exercises / "02-two/02-two.ipynb", secret)
    with pytest.raises(CourseError, match=r"02-two\.ipynb holds a solution or a hidden test"):
        write_bundle(sources, exercises, tmp_path / BUNDLE)
    assert not (tmp_path / BUNDLE).exists()


def test_a_folder_with_no_assignment_is_refused(tmp_path):
    with pytest.raises(CourseError, match="holds no assignment"):
        write_bundle(ROOT, tmp_path / "missing", tmp_path / BUNDLE)
