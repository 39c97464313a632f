"""Grade a class with `autograder grade` and with stock nbgrader, side by side.

    python benchmarks/grading.py [ASSIGNMENT ...] [--students 200] [--sample 3] [--scale]

Both are timed as commands, so start-up and feedback are included. Stock nbgrader has an empty
configuration, and grades the first students of the same class: in one process, then in two.
Its time is scaled up to the whole class with its start-up counted once.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from autograder.assignment import Assignment, load_assignment
from autograder.course import Course
from autograder.gradebook import Register, transaction
from autograder.release import release
from autograder.sample import filled_in
from autograder.storage import write_file
from tests.corpus import answers

# The chances that one answer is right, wrong or blank.
MIX = (0.7, 0.2, 0.1)


def make_class(released: Course, root: Path, assignment: Assignment, students: range) -> Course:
    """Each student draws each answer from the corpus. No two notebooks are the same."""
    course = Course(shutil.copytree(released.root, root))
    for number in students:
        draw, sources = random.Random(f"{assignment.name} {number}"), {}
        for name in assignment.tests:
            kind = draw.choices([True, False, None], MIX)[0]
            if kind is not None:
                answer = draw.choice([a for a in answers() if (a.name, a.is_right) == (name, kind)])
                sources[name] = f"# student {number}\n{answer.cell()}"
        sources |= dict.fromkeys(assignment.written, f"The answer of student {number}.")
        folder = course.folder("submitted", f"s{number:04}", assignment.name)
        write_file(folder / f"{assignment.name}.ipynb", filled_in(assignment, sources))
    return course


def timed(command: str, *courses: Course, watch: bool = False) -> tuple[float, float]:
    """Run a command in each course at once. Returns seconds, and peak memory in MB if watched."""
    start, peak = time.perf_counter(), 0
    running = [
        psutil.Popen(
            command, shell=True, cwd=c.root, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
        )
        for c in courses
    ]
    while watch and running[0].poll() is None:
        with suppress(psutil.Error):  # shared pages are counted once, in equal shares
            family = [running[0], *running[0].children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in family))
        with suppress(psutil.TimeoutExpired):
            running[0].wait(1)
    assert not any(process.wait() for process in running), f"failed: {command}"
    return time.perf_counter() - start, peak / 2**20


def scores(course: Course, assignment: Assignment) -> dict[str, list[float | None]]:
    with transaction(course) as db:
        entries = Register(db, assignment.name).entries
    return {s: [entry.score([cell]) for cell in assignment.points] for s, entry in entries.items()}


def compare(released: Course, work: Path, assignment: Assignment, size: int, sample: int) -> None:
    ours = f"{sys.executable} -m autograder grade {assignment.name}"
    steps = ("autograde", "generate_feedback")
    stock = " && ".join(f"{sys.executable} -m nbgrader {step} {assignment.name}" for step in steps)
    course = make_class(released, work / "ours", assignment, range(size))
    groups = [range(sample), range(sample, 2 * sample), range(2 * sample, 3 * sample)]
    others = [make_class(released, work / f"stock{g.start}", assignment, g) for g in groups]
    for other in others:
        (other.root / "nbgrader_config.py").write_text("")

    seconds, _ = timed(ours, course)
    again, _ = timed(ours, course)
    one, two = timed(stock, others[0])[0], timed(stock, *others[1:])[0]
    start_up = timed(stock, others[0])[0]  # a second run skips every submission
    one, two = (start_up + (t - start_up) * size / (n * sample) for n, t in ((1, one), (2, two)))
    mine = scores(course, assignment)
    theirs = {s: cells for other in others for s, cells in scores(other, assignment).items()}
    same = sum(mine[student] == cells for student, cells in theirs.items())
    assert len(mine) == size
    print(
        f"| {assignment.name} | {seconds:.1f} | {again:.1f} | {one:.0f} "
        f"| {one / seconds:.1f} | {two:.0f} | {two / seconds:.1f} "
        f"| {same} of {len(theirs)} |",
        flush=True,
    )


def scale(released: Course, work: Path, assignment: Assignment, size: int) -> None:
    for count in (size, 10 * size):
        course = make_class(released, work / str(count), assignment, range(count))
        seconds, peak = timed(
            f"{sys.executable} -m autograder grade {assignment.name}", course, watch=True
        )
        print(
            f"{assignment.name}, {count} submissions: {seconds:.1f} s, peak {peak:.0f} MB",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, default=3, help="students for each stock process")
    parser.add_argument("--scale", action="store_true", help="compare with ten times the class")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        released = Course(Path(temporary, "released"))
        list(release(ROOT, released))
        if not options.scale:
            print("| Assignment | Ours, s | Unchanged, s | Stock, s | Ratio ", end="")
            print("| Two stock at once, s | Ratio | Same scores |")
        for name in options.assignments or released.assignments():
            assignment, work = load_assignment(released, name), Path(temporary, name)
            if options.scale:
                scale(released, work, assignment, options.students)
            else:
                compare(released, work, assignment, options.students, options.sample)


if __name__ == "__main__":
    main()
