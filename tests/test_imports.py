"""Imports run one way, as docs/architecture.md draws them, and only to what is declared."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import jupytext
import pytest

from tests.classroom import ROOT, run

# Each part of the students' package may import only from the rows above its own.
LAYERS = [
    {"errors", "limits", "paths", "seed", "feedback"},
    {"command_line", "devices", "checks", "data"},
    {"notebooks", "figures", "unpacking"},
    {"training", "interactive"},
    {"cli"},
    {"__init__", "__main__"},
]
OURS = {"convcourse", "autograder", "course_site", "tests", "benchmarks"}


def imported(source):
    """Every dotted name that the code imports, at the top or inside a function."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape these tests"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imports_under(folder):
    files = sorted((ROOT / folder).rglob("*.py"))
    return [(f.relative_to(ROOT), name) for f in files for name in imported(f.read_bytes())]


def packages(imports):
    return {name.partition(".")[0] for _, name in imports} - sys.stdlib_module_names


def undeclared(imports, *extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = project["dependencies"] + [
        r for e in extras for r in project["optional-dependencies"][e]
    ]
    declared = {re.match(r"[\w-]+", line)[0] for line in lines}
    homes = packages_distributions()
    return {
        package
        for package in packages(imports) - OURS
        if not declared & {home.lower().replace("_", "-") for home in homes.get(package, [package])}
    }


def test_the_students_package_imports_downwards():
    level = {part: number for number, row in enumerate(LAYERS) for part in row}
    for file, name in imports_under("convcourse"):
        package, _, rest = name.partition(".")
        part, other = file.parts[1].removesuffix(".py"), rest.partition(".")[0]
        if package in OURS:
            assert package == "convcourse", f"{file} imports {name}"
            if other in ("", "VERSION"):  # the package's own file imports nothing until it is used
                continue
            assert other == part or level[other] < level[part], f"{file} imports {name}"


def test_the_grader_and_the_site_import_only_downwards():
    assert packages(imports_under("autograder")) & OURS == {"autograder", "convcourse"}
    assert packages(imports_under("book/_ext")) & OURS == {
        "course_site",
        "autograder",
        "convcourse",
    }


def test_what_students_run_needs_only_what_the_bundle_installs():
    pages = [jupytext.read(page, fmt="md:myst") for page in (ROOT / "book").glob("*.md")]
    cells = [cell.source for page in pages for cell in page.cells if cell.cell_type == "code"]
    imports = [("book", name) for cell in cells for name in imported(cell)]
    imports += imports_under("solutions") + imports_under("convcourse")
    assert packages(imports) & OURS == {"convcourse"}
    assert undeclared(imports) == set()


@pytest.mark.skipif(sys.platform != "linux", reason="two of the libraries are for Linux alone")
def test_the_grader_declares_what_it_imports():
    assert undeclared(imports_under("autograder"), "grading", "cluster") == set()


@pytest.mark.parametrize(
    "command",
    [
        "convcourse train --help",
        "autograder grade --help",
        "autograder export 1",
        "autograder report 1",
    ],
)
def test_commands_that_need_neither_import_no_torch_or_nbgrader(room, monkeypatch, command):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run(*command.split(), cwd=room.root)
    loaded = set(re.findall(r"(?m)\| +(\w+)$", done.stderr))
    assert done.returncode == 0 and "argparse" in loaded
    assert not loaded & {"torch", "nbgrader"}
