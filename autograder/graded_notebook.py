"""The notebook that a marker opens in formgrader.

It is the released notebook with the student's work and our verdicts filled in. Nothing else of the
submitted file is copied, so it has no hidden test, and no output or markup that could run.
"""

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from autograder.assignment import Assignment
from autograder.repair import own_cells
from autograder.results import Result
from convcourse.notebooks.cells import Cell


def graded_notebook(
    assignment: Assignment,
    cells: Sequence[Cell],
    answers: Mapping[str, Sequence[Cell]],
    result: Result,
) -> bytes:
    notebook = json.loads(assignment.content)
    shown = set()
    for cell, released in zip(notebook["cells"], assignment.cells, strict=True):
        name = released.grade_id
        exercise = name.partition("-")[0]
        if answers.get(name):
            shown_as = _as_code if released.kind == "code" else _as_text
            cell["source"] = "\n\n".join(map(shown_as, answers[name]))
        elif name in assignment.tests.get(exercise, ()) and not result.scores[name]:
            if exercise not in shown:
                shown.add(exercise)
                data = {"text/html": result.exercises[exercise].html}
                cell["outputs"].append(
                    {"output_type": "display_data", "data": data, "metadata": {}}
                )
            if result.scores[name] is None:  # our own check failed, so a person marks it
                continue
            error = {"ename": "CheckFailed", "evalue": name, "traceback": ["This part fails."]}
            cell["outputs"].append({"output_type": "error", **error})

    placed = [cell for found in answers.values() for cell in found]
    others = [cell for cell in own_cells(cells, assignment) if cell not in placed]
    if others:
        notebook["cells"].append(_cell("others", Cell("markdown", "## The student's other cells")))
    for number, other in enumerate(others):
        safe = other if other.kind == "code" else Cell("markdown", _as_text(other))
        notebook["cells"].append(_cell(f"other-{number}", safe))
    if result.repairs:
        note = Cell("markdown", _as_text(Cell("raw", "\n".join(result.repairs))))
        notebook["cells"].insert(0, _cell("repairs", note))
    return json.dumps(notebook).encode()


def _as_code(cell: Cell) -> str:
    return cell.source


def _as_text(cell: Cell) -> str:
    text = f'<pre style="white-space:pre-wrap;word-break:normal">{escape(cell.source)}</pre>'
    pictures = (
        f'\n\n<img src="{address}" alt="A picture from the student" style="max-width:100%">'
        for address in cell.pictures
    )
    return text + "".join(pictures)


def _cell(name: str, cell: Cell) -> dict[str, Any]:
    extra: dict[str, Any] = {"outputs": [], "execution_count": None} if cell.kind == "code" else {}
    return {"id": name, "cell_type": cell.kind, "metadata": {}, "source": cell.source, **extra}
