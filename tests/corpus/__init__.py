"""Right and wrong answers, as students write them. Each file belongs to one assignment.

The files are read as text and never imported. A definition marked `@right` or `@wrong(name)` is
one answer, and the statements with no mark are the rest of its notebook.
"""

import ast
import linecache
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from convcourse.notebooks.plan import SETUP
from convcourse.notebooks.steps import read_steps


def right(answer):
    """Marks an answer that must pass."""


def wrong(mistake):
    """Marks an answer that must fail, with this name. None means that it must get no name."""


@dataclass(frozen=True)
class Answer:
    label: str
    name: str
    source: str
    support: list[str]
    is_right: bool
    mistake: str | None

    def cell(self):
        """The answer, below the helpers and imports that it uses."""
        chosen = [self.source]
        while found := [
            text
            for text in self.support
            if text not in chosen and _binds(text) & set(re.findall(r"\w+", " ".join(chosen)))
        ]:
            chosen += found
        return "\n\n".join([*(text for text in self.support if text in chosen), self.source])

    def load(self):
        return define(self.name, self.cell())


def define(name, source):
    """What has this name after the set-up cell and then this code, in a namespace of their own."""
    linecache.cache["<answer>"] = (len(source), None, source.splitlines(True), "<answer>")
    namespace = {"__name__": "__main__"}
    exec("\n".join(SETUP), namespace)
    exec(compile(source, "<answer>", "exec"), namespace)
    return namespace[name]


@cache
def _binds(source):
    return read_steps(source, 0)[0].binds


@cache
def answers():
    return [a for path in sorted(Path(__file__).parent.glob("[a-z]*.py")) for a in _read(path)]


def _read(path):
    text = path.read_text(encoding="utf-8")
    lines, marked, support = text.splitlines(), [], []
    for node in ast.parse(text).body:
        marks = getattr(node, "decorator_list", [])
        if marks and ast.unparse(marks[0]).startswith(("right", "wrong(")):
            marked.append((node, marks[0]))
        elif "tests.corpus" not in ast.unparse(node):
            support.append(ast.unparse(node))
    for node, mark in marked:
        is_right = isinstance(mark, ast.Name)
        yield Answer(
            f"{path.stem}:{node.lineno}:{node.name}",
            node.name,
            "\n".join(lines[mark.end_lineno : node.end_lineno]),
            support,
            is_right,
            None if is_right else ast.literal_eval(mark.args[0]),
        )
