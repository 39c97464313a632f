"""Setting a student's cells beside the released ones: what has moved, and what they wrote."""

import ast
import re
from collections.abc import Sequence

from autograder.assignment import Assignment, text_digest
from convcourse.notebooks.cells import Cell, defines
from convcourse.notebooks.steps import parse

_PROSE = 25  # words
# Chinese, Japanese and Thai put no spaces between words, so there each letter counts as one.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\s\u0e00-\u0e7f\u3040-\u9fff]+")


def same_text(first: Cell, second: Cell) -> bool:
    return first.source.split() == second.source.split()


def repairs(cells: Sequence[Cell], assignment: Assignment) -> list[str]:
    if not any(cell.grade_id for cell in cells):
        return ["The cells had lost their labels, so the answers were found by name."]
    found = []
    order = [cell.grade_id for cell in cells]
    for name, tests in assignment.tests.items():
        places = [place for place, cell in enumerate(cells) if defines(cell, name)]
        if len(places) > 1:
            found.append(
                f"{name} is defined more than once. The definition in force at its check cells "
                "counts, unless the last one earns more."
            )
        elif places and order[places[0]] != name:
            found.append(f"{name} was found outside its answer cell.")
        elif places and set(tests) & set(order[: places[0]]):
            found.append(f"{name} was found below its tests.")
    return found


def own_cells(cells: Sequence[Cell], assignment: Assignment) -> list[Cell]:
    """The cells that the student wrote or changed."""
    return [
        cell
        for cell in cells
        if cell.pictures or (cell.source.strip() and text_digest(cell) not in assignment.texts)
    ]


def has_stray_text(cells: Sequence[Cell], assignment: Assignment) -> bool:
    """Whether the student wrote prose anywhere: in a text cell, or at length in a code cell."""
    return any(
        cell.kind != "code" or len(_WORD.findall(_prose_in(cell.source))) >= _PROSE
        for cell in own_cells(cells, assignment)
    )


def _prose_in(code: str) -> str:
    """The comments and the bare strings, or all of it if it is not Python."""
    try:
        statements = parse(code, "").body
    except SyntaxError, ValueError, RuntimeError, MemoryError:
        return code
    bare = (node.value for node in statements if isinstance(node, ast.Expr))
    # A sentence with no spaces can be a valid name.
    texts = [ast.unparse(node) for node in bare if isinstance(node, ast.Constant | ast.Name)]
    return " ".join([*re.findall(r"#(.*)", code), *texts])


def written_answer(cells: Sequence[Cell], assignment: Assignment, name: str) -> list[Cell]:
    """A written question's own cell, and the student's cells that follow it or the question."""
    place = [cell.grade_id for cell in assignment.cells].index(name)
    question, blank = assignment.cells[place - 1], assignment.cells[place]
    own = own_cells(cells, assignment)
    answer, within = [], False
    for cell in cells:
        if cell.grade_id == name or same_text(cell, question) or same_text(cell, blank):
            within = True
        elif cell.source.strip() and cell not in own:
            within = False
        if within and cell in own and (cell.grade_id == name or not cell.grade_id):
            answer.append(cell)
    return answer
