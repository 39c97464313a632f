"""What both programs share: the types of their arguments, and one sentence for every slip."""

import errno
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from difflib import get_close_matches
from io import TextIOWrapper
from pathlib import Path
from typing import Any, NoReturn

from convcourse.errors import CourseError
from convcourse.paths import expanded

_NO_ACCESS = "choose a place that you may use, or change its permissions"
_IN_THE_WAY = "a file stands where a folder is needed, so choose another path"
_CURES = {
    errno.EACCES: _NO_ACCESS,
    errno.EPERM: _NO_ACCESS,
    errno.EROFS: _NO_ACCESS,
    errno.EEXIST: _IN_THE_WAY,
    errno.ENOTDIR: _IN_THE_WAY,
    errno.EISDIR: "give the name of a file",
    errno.ENOSPC: "free some space, and run the command again",
}


class Parser(ArgumentParser):
    """Reports a slip in one line, under the name of the command that it was made in."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)}; see {self.prog} --help.\n")

    def parse_known_args(self, *arguments: Any, **options: Any) -> Any:
        parsed, extra = super().parse_known_args(*arguments, **options)
        if extra and extra[0].startswith("-"):
            typed = extra[0].partition("=")[0]
            close = get_close_matches(typed.lower(), self._option_string_actions, 1)
            self.error(
                f"there is no option {typed}" + "".join(f", but there is {c}" for c in close)
            )
        if extra:
            self.error(f"{extra[0]!r} is one argument too many, or needs an option before it")
        return parsed, extra


def path(text: str) -> Path:
    if not text.strip():
        raise ArgumentTypeError("the path is empty")
    return expanded(text)


def number(kind: Callable[[str], Any], low: float, high: float) -> Callable[[str], Any]:
    """The type of an int or a float from `low` to `high`."""

    def parse(text: str) -> Any:
        try:
            if low <= (value := kind(text)) <= high:
                return value
        except ValueError:
            pass
        whole = "whole " * (kind is int)
        raise ArgumentTypeError(f"{text!r} is not a {whole}number from {low} to {high}")

    return parse


def printable(text: str) -> str:
    """Names come from students, and must not be able to move the cursor or clear the screen."""
    return "".join(c if c.isprintable() else "?" for c in text)


def explain(error: CourseError | OSError) -> str:
    if isinstance(error, CourseError):
        return printable(str(error))
    cure = _CURES.get(error.errno or 0, "correct the path" if error.filename else "try again")
    subject = f"{error.filename} cannot be used" if error.filename else "The system refused"
    return printable(f"{subject} ({error.strerror or error}); {cure}.")


def run_command(parser: Parser, run: Callable[[Namespace], int | None]) -> NoReturn:
    """Parse the command line, and exit with the status that `run` returns."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal or pipe takes every letter
    options = parser.parse_args()
    try:
        sys.exit(run(options))
    except (CourseError, OSError) as error:
        sys.exit(f"{parser.prog}: {explain(error)}")
    except KeyboardInterrupt:
        print(f"{parser.prog}: interrupted", file=sys.stderr)
        sys.exit(130)
