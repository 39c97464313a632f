"""A cell's code as top-level statements, each of which can be run or abandoned alone."""

import __future__

import ast
import dis
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_BINDING = ("STORE_NAME", "DELETE_NAME")
_PLACEHOLDERS = ("raise NotImplementedError()", "super().__init__()")


@dataclass(frozen=True)
class Names:
    """What a statement's text mentions. No score depends on this being complete."""

    reads: frozenset[str]  # globals, including those that its functions read when called
    binds: frozenset[str]
    attributes: frozenset[str]  # and imported modules
    stored_attributes: frozenset[str]


@dataclass(frozen=True, eq=False)
class Step:
    cell: int  # its place in the notebook, from 1
    text: str  # its first line, as the student typed it
    node: ast.stmt
    code: CodeType

    @property
    def place(self) -> str:
        return f"cell {self.cell}, line {self.node.lineno} (`{self.text.replace('`', '')}`)"

    @property
    def only_defines(self) -> bool:
        """Whether it gives a name to a function, a class or a module, and does nothing else."""
        if isinstance(self.node, Definition):
            return not self.node.decorator_list
        return isinstance(self.node, ast.Import | ast.ImportFrom) and "*" not in self.names.binds

    @cached_property
    def placeholder_of(self) -> str:
        """The name, if this is a definition that still holds nothing but the placeholder."""
        return self.node.name if isinstance(self.node, Definition) and _is_empty(self.node) else ""

    @cached_property
    def names(self) -> Names:
        reads, binds, attributes, stored = set(), set(), set(), set()
        codes = [self.code]
        for code in codes:
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
            named = (step for step in dis.get_instructions(code) if step.opcode in dis.hasname)
            for kind, name in ((step.opname, step.argval) for step in named):
                if kind in ("LOAD_NAME", "LOAD_GLOBAL"):
                    reads.add(name)
                elif kind == "STORE_GLOBAL" or (kind in _BINDING and code is self.code):
                    binds.add(name)
                elif kind == "STORE_ATTR":
                    stored.add(name)
                elif kind not in _BINDING:
                    attributes.add(name)
        if isinstance(self.node, ast.ImportFrom) and self.node.names[0].name == "*":
            binds.add("*")
        return Names(*map(frozenset, (reads, binds, attributes, stored)))


def read_steps(source: str, cell: int, earlier: Step | None = None) -> list[Step]:
    """Raises SyntaxError if IPython could not run the cell. `earlier` is the step before it."""
    filename, lines = cell_filename(cell), source.split("\n")
    with warnings.catch_warnings(action="ignore"):
        try:
            steps: list[Step] = []
            for node in _statements(parse(source, filename)):
                previous = steps[-1] if steps else earlier
                flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
                if previous:  # as in IPython, this import holds for all that follows
                    flags |= previous.code.co_flags & __future__.annotations.compiler_flag
                code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
                text = lines[min(node.lineno, len(lines)) - 1].strip()[:80]
                steps.append(Step(cell, text, node, code))
        except (ValueError, RuntimeError, MemoryError) as error:
            raise SyntaxError("the cell is too complex to read") from error
    return steps


def cell_filename(cell: int) -> str:
    return f"<cell {cell}>"


def parse(source: str, filename: str) -> ast.Module:
    try:
        return ast.parse(source, filename)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        # These only time or silence their cell, so each statement in it can stand alone.
        body = re.sub(r"\A(\s*)%%(time|capture)[ \t]*\n", r"\1\n", source)
        # IPython drops the blank lines at the top, and the rest must keep their numbers.
        blank = re.match(r"(?:[ \t]*\n)*", body)
        kept = blank[0] if blank else ""
        return ast.parse(kept + TransformerManager().transform_cell(body), filename)


def _statements(module: ast.Module) -> Iterator[ast.stmt]:
    """`import a, b` becomes two statements, so that a missing `a` does not take `b` with it."""
    for node in module.body:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        else:
            yield node


def _is_empty(node: ast.stmt) -> bool:
    if isinstance(node, Definition):
        return all(map(_is_empty, node.body))
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring
        return True
    return isinstance(node, ast.Raise | ast.Expr) and ast.unparse(node) in _PLACEHOLDERS
