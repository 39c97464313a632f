"""The instructor's command line."""

import os
import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from autograder.isolation.limits import Limits
from convcourse.command_line import Parser, number, path, printable, run_command
from convcourse.errors import CourseError
from convcourse.paths import resolved
from convcourse.seed import SEED_FILE
lazy from autograder import commands  # so that --help is quick


def _run(options: Namespace) -> None:
    try:
        for line in getattr(commands, options.command)(options):
            print(printable(line), flush=True)
    except ModuleNotFoundError as error:
        raise CourseError(
            f"{error.name} is not installed; install the course again with its extras, "
            'as in: python -m pip install ".[book,grading]"'
        ) from None


def _path(text: str) -> Path:
    return resolved(path(text))


def _address(text: str) -> str:
    if text and not re.fullmatch(r"(?i)(https?://[^/\s]|file:///|/).*", text.strip()):
        raise ArgumentTypeError(f"{text!r} must start with https://, or links to it would be dead")
    return text.strip()


def main() -> None:
    parser = Parser(prog="autograder", description="Release and grade the course.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    course, assignment, limits, output = (Parser(add_help=False) for _ in range(4))
    course.add_argument(
        "--course",
        type=_path,
        default="." if Path("gradebook.db").exists() or Path(SEED_FILE).exists() else "course",
        metavar="DIR",
        help="the nbgrader course (default: course/, or this folder if it is one)",
    )
    assignment.add_argument("assignment", metavar="ASSIGNMENT", help="its name or its number")
    limits.add_argument(
        "--cpu-seconds",
        type=number(int, 1, 100_000),
        default=Limits.cpu_seconds,
        metavar="N",
        help="processor time for each part of an exercise (default: %(default)s)",
    )
    limits.add_argument("--no-sandbox", action="store_true", help="no isolation: for trusted work")
    output.add_argument("--output", type=_path, metavar="FILE", help="where to write it")

    def command(name: str, purpose: str, *shared: Parser) -> Parser:
        return commands.add_parser(name, help=purpose, description=purpose, parents=shared)

    add = command("init", "write a working copy of the book and the assignments").add_argument
    add("folder", type=_path, metavar="DIR", help="a new or empty folder")

    add = command(
        "release", "lay out an nbgrader course, and the students' bundle", course
    ).add_argument
    add("--site", type=_address, metavar="URL", help="the published book, for feedback to link to")

    add = command(
        "grade", "grade what has changed, and write feedback", assignment, course, limits
    ).add_argument
    add(
        "--from",
        dest="source",
        type=_path,
        metavar="ZIP_OR_DIR",
        help="an LMS's download, or a folder",
    )
    add(
        "--jobs",
        type=number(int, 1, 4096),
        default=os.process_cpu_count(),
        metavar="N",
        help="default: one for each core",
    )
    add("--scheduler", metavar="ADDRESS", help="mark on this Dask cluster")
    add("--student", action="append", metavar="ID", help="only this one; repeatable")
    add("--force", action="store_true", help="take --from even if older; grade unchanged work")

    add = command(
        "export", "write the grades, and a zip of the feedback", assignment, course, output
    ).add_argument
    add(
        "--sheet",
        type=_path,
        metavar="FILE",
        help="fill in this Canvas, Moodle or Blackboard sheet",
    )
    add(
        "--column", metavar="TITLE", help="the sheet's column, if its title is not the assignment's"
    )
    add("--missing-as-zero", action="store_true", help="give 0 to those who handed nothing in")

    add = command("report", "write the class report", course, output).add_argument
    add("assignment", nargs="?", metavar="ASSIGNMENT", help="default: all that were handed in")

    command("gradescope", "write a Gradescope autograder", assignment, course, limits, output)
    command("sample", "hand in a small sample class, to try the grader on", course)
    add = command("exercises", "write exercises/ from solutions/").add_argument
    add("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    run_command(parser, _run)
