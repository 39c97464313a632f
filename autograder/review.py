"""A scan of the source for what a person should look at. It never changes a score.

A ban is watched from inside the student's process, so code that means to can hide from it.
"""

import builtins
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files

from autograder.working_copy import package_files
from convcourse.checks.guards import Ban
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
    r"|checks|settrace|gettrace|monitoring|_getframe|f_back|.*_dispatch"
)
_COPIED_LINES = 3


def flags(plan: Plan, names: Iterable[str]) -> Iterator[str]:
    """For the answers that have earned points."""
    # Following an answer's names is slow, and most notebooks hold nothing to be found.
    written = " ".join(
        re.findall(r"from \S+|import \([^)]*|import .*|\.\s*\w+", "\n".join(plan.sources.values()))
    )
    possible = {*re.findall(r"\w+", written), *re.findall(r"[\w.]+", written), *vars(builtins)}
    words = possible & {
        word for step in plan.steps for code in step.codes for word in code.co_names
    }
    words -= {path.removesuffix(".py").replace("/", ".") for path in plan.modules}
    suspect = {word for word in words if _ANYWHERE.fullmatch(word)}
    anywhere = suspect and suspect & _mentions(plan.steps)
    copied = _lines(plan, plan.steps) & _lines_of_the_bundle()
    for name in names:
        suspect = {word for word in words if _is_suspect(word, plan.exercises[name].bans)}
        if found := anywhere | (suspect and suspect & _mentions(plan.sources_of(name))):
            listed = ", ".join(word[:40] for word in sorted(found)[:5])
            yield f"{name} earned points, but its code mentions {listed}"
        own = copied & _lines(plan, plan.sources_of(name)) if len(copied) >= _COPIED_LINES else ()
        if len(own) >= _COPIED_LINES:
            yield f"{name} earned points, but {len(own)} of its lines are in the bundle too"


@lru_cache(maxsize=4096)
def _is_suspect(word: str, bans: tuple[Ban, ...]) -> bool:
    banned = any(re.search(ban.operators, word.lower()) for ban in bans)
    return banned or bool(_IN_AN_ANSWER.fullmatch(word))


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
