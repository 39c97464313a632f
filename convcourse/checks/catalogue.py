"""Finding the declared exercises."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from convcourse.checks import assignments
from convcourse.checks.exercise import Exercise
from convcourse.errors import CourseError


@cache
def exercises() -> dict[str, Exercise]:
    """Every exercise by name, in the order of the course."""
    names = [f"{assignments.__name__}.{m.name}" for m in iter_modules(assignments.__path__)]
    found: dict[str, Exercise] = {}
    for module in sorted(map(import_module, names), key=lambda module: module.CHAPTER):
        for item in vars(module).values():
            if isinstance(item, Exercise):
                if item.name in found:
                    raise CourseError(f"Two exercises are named {item.name}; rename one.")
                found[item.name] = replace(item, chapter=module.CHAPTER)
    return found


def exercises_of(chapter: str) -> list[Exercise]:
    return [exercise for exercise in exercises().values() if exercise.chapter == chapter]
