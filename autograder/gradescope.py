"""A Gradescope autograder for one assignment: writing its zip, and what runs inside it."""

import io
import json
import sys
import zipfile
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from autograder.assignment import Assignment
from autograder.isolation.limits import Limits
from autograder.isolation.pool import mark_all
from autograder.results import Job, Result
from convcourse.bundle import package_files
from convcourse.errors import CourseError

_REQUIREMENTS = "torch torchvision numpy matplotlib jinja2 ipython filelock msgspec psutil tqdm"

_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
for python in python3 python3.13 python3.12 python3.11 ""; do
  "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done
if [ -z "$python" ]; then
  apt-get update
  python=python3
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
  apt-get install -y "$python" "$python-venv"
fi
"$python" -m venv venv
venv/bin/python -m pip install --no-cache-dir -r source/requirements.txt
"""

_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
PYTHONPATH="$PWD/source" exec venv/bin/python -P -m autograder.gradescope "$PWD"
"""


def autograder_zip(assignment: Assignment, seed: str, limits: Limits) -> bytes:
    """It holds the checks and the course's seed, but no solution."""
    pins = [f"{name}=={version(name).partition('+')[0]}" for name in _REQUIREMENTS.split()]
    settings = {
        "name": assignment.name,
        "site": assignment.site,
        "seed": seed,
        "limits": vars(limits),
    }
    contents = {
        "setup.sh": _SETUP.encode(),
        "run_autograder": _RUN.encode(),
        "requirements.txt": "\n".join([*pins, "py-landlock", "pyseccomp", ""]).encode(),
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


def _results(assignment: Assignment, result: Result) -> dict[str, Any]:
    if result.problem:  # with no score, Gradescope records a failed run and not a 0
        return {"output": f"This could not be graded: {result.problem}."}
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
    try:
        [(_, (result, _))] = mark_all([job], Limits(**settings["limits"]), 1)
    except CourseError as error:
        result = Result(str(error))
    (root / "results").mkdir(exist_ok=True)
    (root / "results/results.json").write_text(json.dumps(_results(assignment, result)))
    sys.exit(result.problem or 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
