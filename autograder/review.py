"""A scan of the source for what a person should look at. It never changes a score.

A ban is watched from inside the student's process, so code that means to can hide from it.
"""

import builtins
import re
from functools import cache
from importlib.resources import files

from autograder.working_copy import package_files
from convcourse.feedback.report import Report
from convcourse.notebooks.plan import Plan
from convcourse.notebooks.steps import Step, cell_filename

# Ways round the watch that ordinary scratch work may also have a use for.
_IN_AN_ANSWER = re.compile(
    r"convcourse\..*|gc|inspect|importlib|cv2|__import__|_?thread(ing)?|concurrent.*|exec|jit|_C"
)
# Those that would work from any cell, and that scratch work has no use for.
_ANYWHERE = re.compile(
    r"convcourse\.notebooks.*|convcourse\.checks(?!\.assignments).*|autograder.*|ctypes"
    r"|settrace|gettrace|monitoring|_getframe|f_back|.*_dispatch"
)
_COPIED_LINES = 3


def flags(plan: Plan, name: str) -> list[str]:
    """For an answer that has earned points."""
    exercise, sources = plan.exercises[name], plan.sources_of(name)
    suspect = {
        word
        for word in _mentions(sources)
        if _IN_AN_ANSWER.fullmatch(word)
        or any(re.search(ban.operators, word.lower()) for ban in exercise.bans)
    }
    suspect.update(filter(_ANYWHERE.fullmatch, _mentions(plan.steps)))
    found = []
    if suspect:
        words = ", ".join(word[:40] for word in sorted(suspect)[:5])
        found.append(f"{name} earned points, but its code mentions {words}")
    if len(copied := _lines(plan, sources) & _lines_of_the_bundle()) >= _COPIED_LINES:
        found.append(f"{name} earned points, but {len(copied)} of its lines are in the bundle too")
    return found


def _mentions(steps: list[Step]) -> set[str]:
    """Attributes, imported modules and built-in names."""
    names = [step.names for step in steps]
    return set().union(*(n.attributes | (n.reads & vars(builtins).keys()) for n in names))


def _lines(plan: Plan, steps: list[Step]) -> set[str]:
    found = set()
    for step in steps:
        lines = plan.sources.get(cell_filename(step.cell), "").split("\n")
        found |= _telling(lines[step.node.lineno - 1 : step.node.end_lineno])
    return found


@cache
def _lines_of_the_bundle() -> set[str]:
    modules = package_files(files("convcourse"))
    text = b"\n".join(content for name, content in modules.items() if name.endswith(".py"))
    return _telling(text.decode().split("\n"))


def _telling(lines: list[str]) -> set[str]:
    """The lines that are too long for two people to write alike by chance, without their spaces."""
    squeezed = (line.partition("#")[0].replace(" ", "") for line in lines)
    return {
        line for line in squeezed if len(line) >= 40 and not line.startswith(("from", "import"))
    }


def missing_libraries(report: Report) -> list[str]:
    """The student may have had these at home, so the lost points may not be theirs to lose."""
    traces = " ".join(failure.trace for failure in report.failures)
    names = sorted(set(re.findall(r"ModuleNotFoundError: No module named '(\w{1,40})", traces)))
    cure = "if you install it, grade again with --force"
    return [f"{report.exercise} needs {name}, which is not installed; {cure}" for name in names]
