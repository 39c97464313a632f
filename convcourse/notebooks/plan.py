"""A whole notebook as steps to run, with the positions at which each exercise is checked.

A position is the number of steps that have run. Nothing here decides which steps an answer needs.
"""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from convcourse.checks.catalogue import exercises
from convcourse.checks.exercise import Exercise
from convcourse.errors import CourseError
from convcourse.notebooks.cells import Cell, defines
from convcourse.notebooks.steps import Step, cell_filename, read_steps

MAX_STEPS = 5000
# What the set-up cell of every assignment provides.
SETUP = (
    "import torch",
    "import torch.nn.functional as F",
    "from torch import nn",
    "from convcourse import check",
)


@dataclass(frozen=True)
class Unreadable:
    """A cell with a syntax error, of which nothing runs."""

    number: int
    cell: Cell
    position: int
    error: str


def chapter_of(cells: Sequence[Cell]) -> str:
    """The assignment whose exercises the cells most often define or check, or ""."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    defined = set(re.findall(r"\b(?:def|class) +(\w+)", code)) & exercises().keys()
    checked = set(re.findall(r"\bcheck\((\w+)", code)) & exercises().keys()
    labelled = {cell.grade_id for cell in cells} & exercises().keys()
    counts = Counter(exercises()[name].chapter for name in [*defined, *checked, *labelled])
    chapter = max(sorted(counts), key=counts.__getitem__, default="")
    # One function with a common name, such as `zero_pad`, could be from any course.
    return chapter if checked or counts[chapter] > 1 or "convcourse" in code else ""


class Plan:
    def __init__(
        self, cells: Sequence[Cell], declared: Sequence[Exercise], modules: Mapping[str, bytes]
    ) -> None:
        self.exercises = {exercise.name: exercise for exercise in declared}
        self.modules = dict(modules)
        self.steps: list[Step] = []
        self.sources: dict[str, str] = {}
        self.unreadable: list[Unreadable] = []
        self.text_cells: dict[int, str] = {}  # run as code, each with the answer that it holds
        self.last_statements: dict[int, Step] = {}  # of each cell, a check included
        self.restored: list[str] = []  # set-up and check cells that were missing or edited
        # For each exercise, the parts that are checked at each position.
        self.checks: dict[str, dict[int, set[str]]] = {name: {} for name in self.exercises}
        for number, cell in enumerate(cells, 1):
            self._add(number, cell)
        self._restore()

    def _add(self, number: int, cell: Cell) -> None:
        if cell.kind != "code" and not (cell := self._as_code(number, cell)).source:
            return
        self.sources[cell_filename(number)] = cell.source
        try:
            steps = read_steps(cell.source, number, self.steps[-1] if self.steps else None)
        except SyntaxError as error:
            line = f"line {error.lineno}:  {(error.text or '').strip()[:200]}"
            text = f"{line}\n{type(error).__name__}: {error.msg}"
            self.unreadable.append(Unreadable(number, cell, len(self.steps), text))
            steps = []
        for step in steps:
            self.last_statements[number] = step
            if not self._note_check(step):
                self.steps.append(step)
        if cell.grade_id == "setup" and not _has_setup(steps):
            self.steps += read_steps("\n".join(SETUP), 0)
        if len(self.steps) > MAX_STEPS:
            raise CourseError(f"has more than {MAX_STEPS:,} statements")

    def _as_code(self, number: int, cell: Cell) -> Cell:
        """A Markdown or raw cell that holds an answer, or else an empty cell.

        A task's text may quote faulty code, but it is never code from end to end.
        """
        fenced = re.fullmatch(r"(?s)\s*```\w*(\n.*?)```\s*", cell.source)
        code = Cell("code", fenced[1] if fenced else cell.source, cell.grade_id)
        for name in self.exercises:
            if defines(code, name) and (cell.grade_id == name or _is_python(code.source)):
                self.text_cells[number] = name
                return code
        return Cell("code", "")

    def _note_check(self, step: Step) -> bool:
        """Whether the statement is a plain `check(name)` or `check(name, "part")`."""
        match step.node:
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Name(name), *rest], keywords)):
                given = rest + [keyword.value for keyword in keywords if keyword.arg == "part"]
            case _:
                return False
        if name not in self.exercises:
            return False
        parts = {part.name for part in self.exercises[name].parts}
        if given:
            parts &= {given[0].value} if isinstance(given[0], ast.Constant) else set()
        if parts:
            self.checks[name].setdefault(len(self.steps), set()).update(parts)
        return True

    def _restore(self) -> None:
        """An answer with an edited or missing check cell is also checked after its own cell."""
        first_check = min((p for found in self.checks.values() for p in found), default=None)
        if not _has_setup([step for step in self.steps[:first_check] if step.cell]):
            self.restored.append("setup")
        for name, exercise in self.exercises.items():
            checked = set().union(*self.checks[name].values())
            if not (missing := [part.name for part in exercise.parts if part.name not in checked]):
                continue
            self.restored += [f"{name}-{part}" for part in missing]
            position = len(self.steps)
            if cell := self.defining_cell(name, position):
                position = 1 + max(n for n, step in enumerate(self.steps) if step.cell == cell)
            self.checks[name][position] = {part.name for part in exercise.parts}

    def defining_cell(self, name: str, position: int) -> int:
        """The number of the cell that last defines the answer before this position, or 0."""
        binding = [step for step in self.steps[:position] if name in step.binds]
        written = [step for step in binding if not step.placeholder_of] or binding
        definitions = [step for step in written if step.only_defines] or written
        return definitions[-1].cell if definitions else 0

    def sources_of(self, name: str) -> list[Step]:
        """The steps that its text leads to by name. They direct flags and time, but never a run."""
        names = {name}
        found: dict[Step, None] = {}
        while new := [s for n in names for s in self._shaping.get(n, ()) if s not in found]:
            found |= dict.fromkeys(new)
            names = {read for step in new for read in step.names.reads}
        return list(found)

    def reach(self, name: str) -> set[str]:
        """The global names that the answer's text leads to."""
        return {name}.union(*(step.names.reads for step in self.sources_of(name)))

    def may_have_prepared(self, step: Step, name: str) -> bool:
        """Whether the step's text touches anything that the answer's does, besides its code."""
        reach = self.reach(name)
        definitions = {n for s in self.steps if s.only_defines for n in s.binds}
        variables = reach - definitions - vars(builtins).keys() - {"torch", "F", "nn"}
        called = [step, *(s for read in step.names.reads for s in self.sources_of(read))]
        touched = set().union(*(s.names.reads | s.names.sets for s in called))
        attributes = {a for source in self.sources_of(name) for a in source.names.attributes}
        is_unseen = "get_ipython" in step.names.reads or "*" in step.binds  # as with %run
        return bool(
            step.binds & reach
            or touched & variables
            or step.names.stored_attributes & attributes
            or (is_unseen and variables - self._shaping.keys())
        )

    @cached_property
    def _shaping(self) -> dict[str, list[Step]]:
        """By name, the steps that bind it, or that decorate a definition with it."""
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            decorators = getattr(step.node, "decorator_list", ())
            used = {n.id for d in decorators for n in ast.walk(d) if isinstance(n, ast.Name)}
            for name in step.binds | step.names.sets | used:
                found.setdefault(name, []).append(step)
        return found


def _has_setup(steps: Sequence[Step]) -> bool:
    imports = (step.node for step in steps if isinstance(step.node, ast.Import | ast.ImportFrom))
    return set(SETUP) <= set(map(ast.unparse, imports))


@lru_cache(maxsize=64)
def _is_python(source: str) -> bool:
    try:
        return bool(read_steps(source, 0))
    except SyntaxError:
        return False
