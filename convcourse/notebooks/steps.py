"""A cell's code as top-level statements, each of which can be run or abandoned alone."""

import __future__

import ast
import dis
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FUTURE = __future__.annotations.compiler_flag  # as in IPython, that import holds for later cells
_BINDING = ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME")
_PLACEHOLDERS = ("raise NotImplementedError()", "super().__init__()")


@dataclass(frozen=True)
class Names:
    """What a statement's text mentions. No score depends on this being complete."""

    reads: frozenset[str]  # globals, including those that its functions read when called
    sets: frozenset[str]  # through `global`, when its functions are called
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
        return isinstance(self.node, ast.Import | ast.ImportFrom) and "*" not in self.binds

    @cached_property
    def placeholder_of(self) -> str:
        """The name, if this is a definition that still holds nothing but the placeholder."""
        return self.node.name if isinstance(self.node, Definition) and _is_empty(self.node) else ""

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that it gives values or deletes, with "*" for an import of everything."""
        if isinstance(self.node, ast.ImportFrom) and self.node.names[0].name == "*":
            return frozenset("*")
        return frozenset(name for kind, name in _named(self.code) if kind in _BINDING)

    @cached_property
    def codes(self) -> list[CodeType]:
        """Its own code, and that of every function and class inside it."""
        codes = [self.code]
        for code in codes:
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        return codes

    @cached_property
    def names(self) -> Names:
        named = [pair for code in self.codes for pair in _named(code)]

        def used_by(*kinds: str) -> frozenset[str]:
            return frozenset(name for kind, name in named if kind in kinds)

        return Names(
            reads=used_by("LOAD_NAME", "LOAD_GLOBAL"),
            sets=used_by("STORE_GLOBAL"),
            attributes=used_by("LOAD_ATTR", "IMPORT_NAME", "IMPORT_FROM"),
            stored_attributes=used_by("STORE_ATTR"),
        )


def _named(code: CodeType) -> Iterator[tuple[str, str]]:
    steps = dis.get_instructions(code)
    return ((step.opname, step.argval) for step in steps if step.opcode in dis.hasname)


def read_steps(source: str, cell: int, earlier: Step | None = None) -> Sequence[Step]:
    """Raises SyntaxError if IPython could not run the cell. `earlier` is the step before it."""
    return _read(source, cell, earlier.code.co_flags & _FUTURE if earlier else 0)


@lru_cache(maxsize=256)  # most of a class's cells are the ones that it was given
def _read(source: str, cell: int, future: int) -> Sequence[Step]:
    filename, lines = cell_filename(cell), source.split("\n")
    with warnings.catch_warnings(action="ignore"):
        try:
            steps: list[Step] = []
            for node in _statements(parse(source, filename)):
                flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | future
                code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
                future = code.co_flags & _FUTURE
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
