"""A Gradescope autograder for one assignment: writing its zip, and what runs inside it."""

import io
import json
import sys
import sysconfig
import zipfile
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment
from autograder.isolation.limits import Limits
from autograder.isolation.pool import mark_all
from autograder.isolation.secrecy import refuse_if_readable
from autograder.requirements import as_installed, libraries
from autograder.results import Job, Result
from autograder.working_copy import package_files
from convcourse.errors import CourseError

MEMORY = 768 << 20  # Gradescope's default, past which it kills the run
_TORCH = {"torch", "torchvision"}
_UNUSED = {"jupyterlab", "jupytext", "markdown-it-py", "nbformat", "nbgrader", "sqlalchemy"}
_OPEN_TO_STUDENTS = {"python", "venv", "source"}  # their code imports from these

_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
PYTHONPATH="$PWD/source" exec venv/bin/python -P -m autograder.gradescope "$PWD"
"""


def autograder_zip(assignment: Assignment, seed: str, limits: Limits) -> bytes:
    """It holds the checks and the course's seed, but no solution."""
    settings = {
        "name": assignment.name,
        "site": assignment.site,
        "seed": seed,
        "limits": vars(replace(limits, machine_memory=MEMORY)),
    }
    contents = {
        "setup.sh": (files("autograder") / "gradescope_setup.sh").read_bytes(),
        ".python-version": sysconfig.get_python_version().encode(),
        "torch.txt": _pinned(_TORCH),
        "run_autograder": _RUN.encode(),
        "requirements.txt": _pinned(set(libraries("grading")) - _TORCH - _UNUSED),
        "settings.json": json.dumps(settings).encode(),
        "assignment.ipynb": assignment.content,
        **package_files(files("convcourse")),
        **package_files(files("autograder"), "autograder"),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _pinned(names: set[str]) -> bytes:
    return "".join(f"{as_installed(name)}\n" for name in sorted(names)).encode()


def _close_to_students(root: Path) -> None:
    """Without Landlock, only file modes keep students' code from the seed and the results."""
    (root / "results").mkdir(exist_ok=True)
    private = [entry for entry in root.iterdir() if entry.name not in _OPEN_TO_STUDENTS]
    for entry in [*private, root / "source/settings.json"]:
        entry.chmod(entry.stat().st_mode & 0o700)


def _results(assignment: Assignment, result: Result) -> dict[str, Any]:
    if result.problem:  # with no score, Gradescope records a failed run and not a 0
        return {"output": f"This could not be graded: {result.problem}."}
    if any(result.scores[cell] is None for cell in assignment.automatic):
        faults = "; ".join(result.flags)
        return {"output": f"This needs your instructor, and has no score yet: {faults}."}
    tests = [
        {
            "name": name,
            "score": sum(result.scores[cell] or 0 for cell in cells),
            "max_score": sum(assignment.points[cell] for cell in cells),
            "output": result.exercises[name].text,
            "visibility": "visible",
        }
        for name, cells in assignment.tests.items()
    ]
    if result.flags:
        note = {"name": "Needs a look", "output": "\n".join(result.flags), "visibility": "hidden"}
        tests.append({"score": 0, "max_score": 0, **note})
    return {"output": "\n".join(result.repairs), "tests": tests}


def main(root: Path) -> None:
    settings = json.loads((root / "source/settings.json").read_bytes())
    notebook = (root / "source/assignment.ipynb").read_bytes()
    assignment = Assignment(settings["name"], notebook, settings["site"])
    job = Job("student", root / "submission", assignment, settings["seed"])
    limits = Limits(**settings["limits"])
    _close_to_students(root)
    try:
        refuse_if_readable(root / "source/settings.json", limits)
        [(_, (result, _))] = mark_all([job], limits, 1)
    except CourseError as error:
        result = Result(str(error))
    results = _results(assignment, result)
    (root / "results/results.json").write_text(json.dumps(results))
    sys.exit(0 if "tests" in results else results["output"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
