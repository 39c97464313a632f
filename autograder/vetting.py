"""What must hold before anything is released: references pass, and feedback leads somewhere."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from nbformat import NotebookNode

from autograder.assignment import Assignment
from autograder.authoring import notebook_bytes
from autograder.digests import checks_digest
from convcourse.checks.catalogue import exercises_of
from convcourse.checks.questions import Round
from convcourse.errors import CourseError
from convcourse.feedback.links import anchor, located
from convcourse.limits import SECONDS
from convcourse.notebooks.cells import read_cells
from convcourse.notebooks.home import start_at_home
from convcourse.notebooks.marking import mark_notebook
from convcourse.notebooks.plan import Plan


def vet(
    sources: Path, notebooks: Mapping[str, NotebookNode], vetted: Mapping[str, str]
) -> dict[str, str]:
    """Raises CourseError at a fault. Returns digests that, as `vetted`, save running them again."""
    for name in notebooks:
        _refuse_missing_sections(sources, name)
    digests = {}
    for name, notebook in notebooks.items():
        digests[name] = checks_digest(Assignment(name, notebook_bytes(notebook), ""), "")
        if vetted.get(name) != digests[name]:
            _refuse_failing_reference(sources, name, notebook)
    return digests


def _refuse_missing_sections(sources: Path, name: str) -> None:
    """A chapter that the working copy does not have is not looked into."""
    for exercise in exercises_of(name):
        for section in {exercise.section, *(m.section for m in exercise.mistakes)} - {""}:
            chapter, heading = located(name, section)
            page = sources / "book" / f"{chapter}.md"
            if not page.is_file():
                continue
            headings = re.findall(r"(?m)^##+ (.*)", page.read_text(encoding="utf-8"))
            if anchor(heading) not in map(anchor, headings):
                raise CourseError(
                    f"The checks of {exercise.name} send students to “{heading}”, but "
                    f"book/{page.name} has no such section; correct one or the other."
                )


def _refuse_failing_reference(sources: Path, name: str, notebook: NotebookNode) -> None:
    plan = Plan(read_cells(notebook_bytes(notebook)), exercises_of(name), {})
    marking = mark_notebook(plan, partial(start_at_home, sources), Round("release"), SECONDS)
    for report in marking.reports.values():
        if not report.passed:
            cause = report.failures[0].complaint if report.failures else report.headline + "."
            raise CourseError(
                f"In solutions/{name}.py, the reference answer {report.exercise} fails its own "
                f"check. {cause} Mend the answer or the check; nothing was released."
            )
