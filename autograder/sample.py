"""A small class for trying the grader: right, mistaken, blank and damaged work."""

import json
from collections.abc import Mapping

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.storage import write_file
from convcourse.errors import CourseError
from convcourse.notebooks.cells import read_cells

ASSIGNMENT = "01-cross-correlation"

# What each student changed in the reference answers.
_SLIPS = {
    "sample-01": {},
    "sample-02": {"* K).sum()": "* K).mean()", "- down": "+ down", "- right": "+ right"},
    "sample-03": {"X.new_zeros": "torch.zeros", "K.flip(0, 1)": "K.T"},
    "sample-04": {"] += B": "] = B", "K[a, b] *": "K[-1 - a, -1 - b] *"},
}


def filled_in(assignment: Assignment, answers: Mapping[str, str]) -> bytes:
    """The released notebook, with these sources in the cells that have these ids."""
    notebook = json.loads(assignment.content)
    for cell, released in zip(notebook["cells"], assignment.cells, strict=True):
        cell["source"] = answers.get(released.grade_id, cell["source"])
    return json.dumps(notebook, indent=1).encode()


def reference_answers(course: Course, assignment: Assignment) -> dict[str, str]:
    cells = read_cells(course.notebook("source", assignment.name).read_bytes())
    return {cell.grade_id: cell.source for cell in cells if cell.grade_id in assignment.questions}


def write_sample_class(course: Course, assignment: Assignment) -> None:
    if any(not path.name.startswith("sample-") for path in course.root.glob("submitted/*")):
        raise CourseError(f"{course.root} has real students; release another with --course DIR.")
    reference, expected = reference_answers(course, assignment), f"{assignment.name}.ipynb"
    files = {}
    for student, slips in _SLIPS.items():
        answers = dict(reference)
        for old, new in slips.items():
            answers = {name: source.replace(old, new) for name, source in answers.items()}
        files[student, expected] = filled_in(assignment, answers)
    files["sample-05", "conv (1).ipynb"] = filled_in(assignment, {"corr2d": reference["corr2d"]})
    files["sample-06", expected] = assignment.content
    files["sample-07", expected] = files["sample-01", expected][:5000]
    for (student, name), content in files.items():
        write_file(course.folder("submitted", student, assignment.name) / name, content)
