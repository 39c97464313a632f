"""A copy of the course to hand notebooks in to, and notebooks to damage on the way."""

import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.assignment import load_assignment
from autograder.course import Course
from autograder.grading import grade
from autograder.isolation.limits import Limits
from autograder.isolation.pool import mark_all
from autograder.results import read_result
from autograder.sample import filled_in, reference_answers

ROOT = Path(__file__).parents[1]
FIRST = "01-cross-correlation"
ISOLATION = [] if sys.platform == "linux" else ["--no-sandbox"]


def run(module, *arguments, cwd=None):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


class Work:
    """A student's notebook. Each method edits it and returns it."""

    def __init__(self, content):
        self.notebook = json.loads(content)
        self.cells = self.notebook["cells"]

    def place(self, name):
        return [cell.get("id") for cell in self.cells].index(name)

    def source(self, name):
        return "".join(self.cells[self.place(name)]["source"])

    def set(self, name, source):
        self.cells[self.place(name)]["source"] = source
        return self

    def replace(self, name, old, new):
        assert old in self.source(name)
        return self.set(name, self.source(name).replace(old, new))

    def first(self, code, name="corr2d"):
        """Run this code at the start of each call of the answer."""
        marker = "### BEGIN SOLUTION"
        return self.replace(name, marker, f"{code.strip()}\n{marker}".replace("\n", "\n    "))

    def add(self, source, after="setup", kind="code"):
        cell = {"cell_type": kind, "metadata": {}, "source": source}
        extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
        self.cells.insert(self.place(after) + 1, cell | extra)
        return self

    def move(self, name, after):
        cell = self.cells.pop(self.place(name))
        self.cells.insert(self.place(after) + 1, cell)
        return self

    def duplicate(self, name, source):
        self.cells.insert(self.place(name) + 1, self.cells[self.place(name)] | {"source": source})
        return self

    def delete(self, *names):
        for name in names:
            del self.cells[self.place(name)]
        return self

    def metadata(self, change):
        for cell in self.cells:
            cell["metadata"] = change(cell["metadata"])
        return self

    def __bytes__(self):
        return json.dumps(self.notebook, indent=1).encode()


class Classroom:
    def __init__(self, released, folder, name=FIRST):
        self.course = Course(shutil.copytree(released.root, folder / "course"))
        self.root, self.name = self.course.root, name
        self.assignment = load_assignment(self.course, name)

    def reload(self):
        self.assignment = load_assignment(self.course, self.name)
        return self

    def right(self):
        return Work(filled_in(self.assignment, reference_answers(self.course, self.assignment)))

    def blank(self):
        return Work(self.assignment.content)

    def hand_in(self, student, work):
        """`work` is one notebook, or a dictionary of files."""
        folder = self.course.folder("submitted", student, self.name)
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in (
            work if isinstance(work, dict) else {f"{self.name}.ipynb": work}
        ).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(bytes(content))
        return folder

    def grade(self, cpu_seconds=10, confined=not ISOLATION, **options):
        limits = Limits(cpu_seconds, confined)
        return grade(self.course, self.assignment, limits, partial(mark_all, count=2), **options)

    def gradebook(self):
        return Gradebook(self.course.db_url)

    def score(self, student):
        """As nbgrader itself computes it, or None if it has no submission from the student."""
        with self.gradebook() as book:
            found = book.assignment_submissions(self.name)
            return next((s.score for s in found if s.student_id == student), None)

    def mark(self, student, points, comment=None, cell="weight-sharing"):
        with self.gradebook() as book:
            place = (cell, self.name, self.name, student)
            grade = book.find_grade(*place)
            grade.manual_score, grade.needs_manual_grade = points, False
            if comment:
                book.find_comment(*place).manual_comment = comment
            book.db.commit()

    def result(self, student):
        return read_result(self.course, student, self.name)

    def output(self, stage, student):
        suffix = "html" if stage == "feedback" else "ipynb"
        path = self.course.folder(stage, student, self.name) / f"{self.name}.{suffix}"
        return path.read_text(encoding="utf-8")
