"""Time what users call, each as a new process, on a small input and a large one.

    python benchmarks/commands.py [GROUP ...] [--data DIR] [--students 10000] [--keep DIR]

The groups are start, student, instructor, class and data. The last needs --data, an image folder.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from autograder.assignment import load_assignment
from autograder.course import Course
from autograder.release import release
from autograder.sample import filled_in, reference_answers
from benchmarks.grading import make_class

ASSIGNMENT = "06-pooling"
DISTINCT = 200  # the large class is copies of so many notebooks, which spares marking them all
COMMANDS = {
    "convcourse": ["check", "train", "classify"],
    "autograder": ["init", "release", "grade", "export", "report", "gradescope", "sample"],
}


def python(*arguments: object) -> tuple[float, str]:
    """The seconds that Python takes with these arguments, and what it prints."""
    start = perf_counter()
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{arguments} failed:\n{done.stdout}{done.stderr}")
    return perf_counter() - start, done.stdout


def command(*arguments: object, runs: int = 1) -> float:
    return median(python("-m", *arguments)[0] for _ in range(runs))


def statement(before: str, timed: str) -> float:
    """The median time of a statement, each time in a new process that has run `before`."""
    code = f"{before}\nimport time\nt = time.perf_counter()\n{timed}\nprint(time.perf_counter()-t)"
    return median(float(python("-c", code)[1].split()[-1]) for _ in range(3))


def row(label: str, seconds: float) -> None:
    print(f"| {label} | {seconds:.{2 if seconds < 10 else 1}f} |", flush=True)


def time_start() -> None:
    calls = [(program, name) for program, names in COMMANDS.items() for name in names]
    row("The slowest `--help`", max(command(*call, "--help", runs=3) for call in calls))
    row("`import torch`, for comparison", statement("", "import torch"))
    row("`import convcourse`", statement("import torch", "import convcourse"))
    for name in ("check", "training"):
        timed = f"from convcourse import {name}"
        row(f"`{timed}`, after torch", statement("import torch", timed))


def time_student(released: Course, work: Path) -> None:
    times = {}
    for name in released.assignments():
        assignment, notebook = load_assignment(released, name), work / f"{name}.ipynb"
        notebook.write_bytes(filled_in(assignment, reference_answers(released, assignment)))
        times[notebook] = command("convcourse", "check", notebook)
    row("`convcourse check`, the median assignment", median(times.values()))
    row("`convcourse check`, the slowest", max(times.values()))
    row("`convcourse check`, all twelve in one call", command("convcourse", "check", *times))


def time_instructor(released: Course, work: Path) -> None:
    row("`autograder init`", command("autograder", "init", work / "copy"))
    for label in ("`autograder release`", "`autograder release`, again"):
        row(label, command("autograder", "release", "--course", work / "new"))
    course = make_class(released, work / "one", load_assignment(released, ASSIGNMENT), range(1))
    for name, *options in (
        ["grade", "--force"],
        ["export", "--output", work / "1.csv"],
        ["report"],
    ):
        seconds = command("autograder", name, 6, "--course", course.root, *options, runs=3)
        row(f"`autograder {name}`, one student", seconds)
    row("`autograder gradescope`", command("autograder", "gradescope", 6, "--course", course.root))


def time_class(released: Course, work: Path, size: int) -> None:
    assignment = load_assignment(released, ASSIGNMENT)
    course = make_class(released, work / "class", assignment, range(DISTINCT))

    def run(name: str, *options: object) -> float:
        return command("autograder", name, 6, "--course", course.root, *options)

    row(f"`autograder grade`, {DISTINCT} students", run("grade"))
    row(f"`autograder grade`, {DISTINCT} unchanged", run("grade"))
    for number in range(DISTINCT, size):
        old, new = f"s{number % DISTINCT:04}", f"s{number:04}"
        for stage in ("submitted", "autograded"):
            shutil.copytree(
                course.folder(stage, old, ASSIGNMENT), course.folder(stage, new, ASSIGNMENT)
            )
        shutil.copy(course.result_file(old, ASSIGNMENT), course.result_file(new, ASSIGNMENT))
    run("grade")  # enters the copies in the gradebook, and writes their feedback
    row(f"`autograder grade`, {size:,} unchanged", run("grade"))
    row(f"`autograder export`, {size:,} students", run("export", "--output", work / "all.csv"))
    seconds, page = run("report"), course.root / "reports" / f"{ASSIGNMENT}.html"
    row(f"`autograder report`, {size:,} students ({page.stat().st_size / 1e6:.0f} MB)", seconds)


def time_data(folder: Path, work: Path) -> None:
    os.environ["CONVCOURSE_CACHE"] = str(work / "cache")
    before, load = "from convcourse import data", f"data.load({str(folder)!r})"
    seconds, count = python("-c", f"{before}\nd = {load}\nprint(len(d.train) + len(d.test))")
    row(f"Reading a folder of {int(count):,} pictures for the first time", seconds)
    row("Reading it again, after imports", statement(before, load))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP")
    parser.add_argument("--data", type=Path, metavar="DIR")
    parser.add_argument("--students", type=int, default=10_000, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = options.keep or Path(temporary)
        released = Course(work / "released")
        groups: dict[str, Callable[[], None]] = {
            "start": time_start,
            "student": lambda: time_student(released, work),
            "instructor": lambda: time_instructor(released, work),
            "class": lambda: time_class(released, work, options.students),
        }
        if options.data:
            groups["data"] = lambda: time_data(options.data, work)
        if unknown := set(options.groups) - groups.keys():
            parser.error(f"choose from {', '.join(groups)}, not {min(unknown)}; data needs --data")
        list(release(ROOT, released))
        print("| Call | Seconds |\n|---|--:|")
        for name in options.groups or groups:
            groups[name]()


if __name__ == "__main__":
    main()
