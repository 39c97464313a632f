"""The versions that the project requires, and the older ones that the bundle must still run on."""

import ast
import tomllib

import jupytext

from autograder import requirements
from tests.classroom import ROOT, run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PYTHON = (ROOT / ".python-version").read_text().strip()
OLDEST = requirements.OLDEST["python"]


def test_every_file_requires_the_same_python():
    assert PROJECT["project"]["requires-python"] == f">={PYTHON}"
    assert f"FROM python:{PYTHON}-slim" in (ROOT / "Dockerfile").read_text()


def test_ruff_holds_the_students_package_to_the_oldest_python(tmp_path):
    (tmp_path / "pyproject.toml").write_bytes((ROOT / "pyproject.toml").read_bytes())
    for folder in ("convcourse/checks", "solutions", "autograder"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "new.py").write_text("lazy import json\n\njson.dumps(1)\n")
    refused = run("ruff", "check", "--output-format=concise", cwd=tmp_path).stdout
    assert refused.count(f"on Python {OLDEST}") == 2 and "autograder" not in refused


def test_the_oldest_python_can_read_every_notebook():
    pages = [jupytext.read(page, fmt="md:myst") for page in ROOT.glob("book/*.md")]
    pages += [jupytext.read(notebook) for notebook in ROOT.glob("exercises/*/*.ipynb")]
    sources = [cell.source for page in pages for cell in page.cells if cell.cell_type == "code"]
    version = tuple(map(int, OLDEST.split(".")))
    assert all(ast.parse(source, feature_version=version) for source in sources)
