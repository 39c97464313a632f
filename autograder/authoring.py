"""From solutions/ to the instructor's notebook, and from that to the student's."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors

from autograder.assignment import assignment_named
from autograder.set_up import set_up_cell
from convcourse.checks.catalogue import exercises_of
from convcourse.checks.exercise import Exercise, Part
from convcourse.errors import CourseError
from convcourse.limits import SECONDS

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}

_RULES = f"""\
Two rules hold in every exercise. An answer may not call the course's own package, `convcourse`,
though your other cells may. And each part of a check must finish within {SECONDS} seconds.
The last cell shows your score so far."""

_STANDING = """\
## Where you stand

Choose **Run > Run All Cells**, or run this cell alone."""

# What `nbgrader generate_assignment` does, less the step that fills the gradebook.
_STRIP = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)


def solution_files(root: Path) -> list[Path]:
    found = sorted((root / "solutions").glob("[0-9]*.py"))
    if not found:
        raise CourseError(
            f"{root} has no assignment in solutions/; restore them, or make a new copy."
        )
    return found


def instructor_notebook(solution: Path) -> NotebookNode:
    """The solution, with a test cell after each answer for each part that its checks declare."""
    declared = {exercise.name: exercise for exercise in exercises_of(solution.stem)}
    cells = []
    for cell in jupytext.read(solution).cells:
        marks = cell.metadata.get("nbgrader")
        cell.metadata = {"nbgrader": _nbgrader(**marks)} if marks else {}
        cells.append(cell)
        if marks and marks["grade_id"] == "setup":
            cell.source = set_up_cell(cell.source)
            cells.append(nbformat.v4.new_markdown_cell(_RULES))
        if marks and marks.get("solution") and cell.cell_type == "code":
            name = marks["grade_id"]
            if name not in declared:
                raise CourseError(
                    f"{solution.name} answers {name} twice, or its checks lack it; "
                    "keep one answer cell for each declared exercise."
                )
            if "### BEGIN SOLUTION" not in cell.source:
                raise CourseError(
                    f"In {solution.name}, {name} has no ### BEGIN SOLUTION line; add one."
                )
            exercise = declared.pop(name)
            cells += [_test_cell(exercise, part) for part in exercise.parts]
    if declared:
        raise CourseError(f"{solution.name} has no answer cell for {', '.join(declared)}; add one.")
    cells += _closing_cells(solution.stem)
    for position, cell in enumerate(cells):
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", f"cell-{position}")
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def student_notebook(source: NotebookNode) -> NotebookNode:
    notebook, resources = deepcopy(source), {"nbgrader": {}}  # type: ignore[var-annotated]
    for step in _STRIP:
        notebook, resources = step().preprocess(notebook, resources)
    return notebook


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def write_exercises(root: Path, names: list[str]) -> None:
    """Write exercises/ afresh, for the named assignments or for all."""
    solutions = {path.stem: path for path in solution_files(root)}
    for name in [assignment_named(list(solutions), typed) for typed in names] or solutions:
        target = root / "exercises" / name / f"{name}.ipynb"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(notebook_bytes(student_notebook(instructor_notebook(solutions[name]))))


def _nbgrader(**marks: Any) -> dict[str, Any]:
    defaults = {"grade": False, "locked": False, "solution": False, "task": False}
    return {**defaults, "schema_version": 3, **marks}


def _test_cell(exercise: Exercise, part: Part) -> NotebookNode:
    call = f'check({exercise.name}, "{part.name}"'
    source = (
        f"# {part.points:g} point{'s' * (part.points != 1)}: {part.description}\n"
        f"{call})\n### BEGIN HIDDEN TESTS\n{call}, hidden=True)\n### END HIDDEN TESTS"
    )
    grade_id = f"{exercise.name}-{part.name}"
    marks = _nbgrader(grade_id=grade_id, grade=True, locked=True, points=part.points)
    # JupyterLab's Run All goes on past a cell with this tag, and so reaches the scoreboard.
    metadata = {"nbgrader": marks, "tags": ["raises-exception"]}
    return nbformat.v4.new_code_cell(source, metadata=metadata)


def _closing_cells(assignment: str) -> list[NotebookNode]:
    code = f'from convcourse import scoreboard\n\nscoreboard("{assignment}")'
    return [nbformat.v4.new_markdown_cell(_STANDING), nbformat.v4.new_code_cell(code)]
