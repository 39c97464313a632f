"""A released assignment, as the grader needs to know it. It holds no solution."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course import Course
from autograder.storage import read_json
from convcourse.errors import CourseError
from convcourse.notebooks.cells import Cell, read_cells


@dataclass(frozen=True)
class Assignment:
    name: str
    content: bytes  # the notebook that students received
    site: str
    earlier_texts: frozenset[str] = frozenset()  # the digests of the cells of earlier releases

    @cached_property
    def texts(self) -> frozenset[str]:
        """The digests of all the cells that students were ever given."""
        return self.earlier_texts.union(map(text_digest, self.cells))

    @cached_property
    def cells(self) -> list[Cell]:
        return read_cells(self.content)

    @cached_property
    def marks(self) -> dict[str, dict[str, Any]]:
        """nbgrader's metadata, by `grade_id`."""
        found = (cell["metadata"].get("nbgrader", {}) for cell in json.loads(self.content)["cells"])
        return {marks["grade_id"]: marks for marks in found if "grade_id" in marks}

    @cached_property
    def points(self) -> dict[str, float]:
        return {name: m["points"] for name, m in self.marks.items() if "points" in m}

    @cached_property
    def written(self) -> list[str]:
        """The cells that a person marks."""
        return [n for n in self.points if self.marks[n]["solution"] or self.marks[n].get("task")]

    @cached_property
    def automatic(self) -> list[str]:
        return [name for name in self.points if name not in self.written]

    @cached_property
    def tests(self) -> dict[str, list[str]]:
        """The test cells of each exercise."""
        found: dict[str, list[str]] = {}
        for name in self.automatic:
            found.setdefault(name.partition("-")[0], []).append(name)
        return found

    @cached_property
    def questions(self) -> dict[str, list[str]]:
        """The cells that make up each line of a student's score."""
        return self.tests | {name: [name] for name in self.written}


def text_digest(cell: Cell) -> str:
    return hashlib.sha256(" ".join(cell.source.split()).encode()).hexdigest()[:16]


def assignment_named(names: list[str], typed: str) -> str:
    """The assignment with this name, or the only one whose name starts with it or its number."""
    start = re.sub("[ _]+", "-", typed.strip().rstrip("/").removesuffix(".ipynb").lower())
    start = re.sub(r"^\d\b", r"0\g<0>", start)
    matches = [name for name in names if name == typed] or [n for n in names if n.startswith(start)]
    if len(matches) != 1:
        raise CourseError(f"No one assignment is named {typed!r}; choose from {', '.join(names)}.")
    return matches[0]


def load_assignment(course: Course, typed: str) -> Assignment:
    name = assignment_named(course.assignments(), typed)
    site = course.site_file.read_text().strip() if course.site_file.is_file() else ""
    earlier = read_json(course.texts_file(name), frozenset[str], frozenset())
    assignment = Assignment(name, course.notebook("release", name).read_bytes(), site, earlier)
    _cells(course.notebook("release", name))
    _refuse_other_tests(course, assignment)
    return assignment


def _cells(notebook: Path) -> list[Cell]:
    try:
        return read_cells(notebook.read_bytes())
    except (CourseError, FileNotFoundError) as error:
        fault = error if isinstance(error, CourseError) else "is missing"
        raise CourseError(f"{notebook} {fault}; run: autograder release") from None


def _refuse_other_tests(course: Course, assignment: Assignment) -> None:
    """Scores come from the declared checks, so a test typed into source/ would not count."""
    for cell in _cells(course.notebook("source", assignment.name)):
        name, _, part = cell.grade_id.partition("-")
        if cell.grade_id in assignment.tests.get(name, ()):
            code = [line for line in cell.source.splitlines() if line.strip()[:1] not in ("", "#")]
            if code != [f'check({name}, "{part}")', f'check({name}, "{part}", hidden=True)']:
                raise CourseError(
                    f"The test cell {cell.grade_id} in source/{assignment.name} holds code that is "
                    "not a declared check; declare it as docs/authors.md says, and release again."
                )
