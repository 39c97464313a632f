"""Refusing to grade where students' code could read a solution, the seed or a classmate's work."""

from pathlib import Path

from autograder.isolation.account import others_can_reach
from autograder.isolation.confine import Method, method_here
from autograder.isolation.limits import Limits, readable_folders
from autograder.working_copy import copy_in_use, installed_sources
from convcourse.errors import CourseError


def refuse_if_readable(private: Path, limits: Limits) -> None:
    """Examines `private`, and every copy of the solutions that we know of."""
    if not limits.confined:
        return
    secrets = [path for path in (private, installed_sources(), copy_in_use()) if path]
    for secret in secrets:
        if any(map(secret.resolve().is_relative_to, readable_folders())):
            raise CourseError(
                f"{secret} is inside a folder of libraries, which students' code may read; "
                "move it elsewhere."
            )
    if method_here() is Method.ACCOUNT:
        _examine_modes([*secrets, Path.home()])


def _examine_modes(secrets: list[Path]) -> None:
    reason = "There is no Landlock here, so students' code runs as another user"
    for secret in filter(others_can_reach, secrets):
        raise CourseError(
            f'{reason}, who could read {secret}; close it with: chmod o-rwx "{secret}"'
        )
    for library in readable_folders():
        if not others_can_reach(library):
            raise CourseError(
                f"{reason}, who could not import from {library}; "
                "grade in the container that docs/isolation.md describes."
            )
