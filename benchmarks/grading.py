"""Grade a class with `autograder grade` and with stock nbgrader, side by side.

    python benchmarks/grading.py [ASSIGNMENT ...] [--students 200] [--sample 10] [--pair]
    python benchmarks/grading.py [ASSIGNMENT ...] --beside OTHER_CHECKOUT
    python benchmarks/grading.py [ASSIGNMENT ...] --scale | --training-cells

Both are timed as commands, so start-up and feedback are included. Stock nbgrader has an empty
configuration, and grades the first students of the same class: in one process, and with --pair
in two. Its time is scaled up to the whole class with its start-up counted once.
"""

import argparse
import json
import random
import shlex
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
TRAINING_CELL = """\
net = nn.Sequential(nn.Conv2d(3, 32, 3), nn.ReLU(), nn.Flatten(), nn.Linear(32 * 30 * 30, 10))
optimiser = torch.optim.SGD(net.parameters(), lr=0.01)
pictures, classes = torch.rand(128, 3, 32, 32), torch.randint(10, (128,))
for step in range(30_000):
    optimiser.zero_grad()
    F.cross_entropy(net(pictures), classes).backward()
    optimiser.step()
torch.save(net.state_dict(), "net.pt")"""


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


def grading(assignment: Assignment) -> str:
    return f"{sys.executable} -P -m autograder grade {assignment.name}"


def compare(
    released: Course, work: Path, assignment: Assignment, options: argparse.Namespace
) -> None:
    size, sample = options.students, options.sample
    course = make_class(released, work / "ours", assignment, range(size))
    seconds, _ = timed(grading(assignment), course)
    mine = scores(course, assignment)
    assert len(mine) == size
    row = [assignment.name, f"{seconds:.1f}"]
    if options.beside:
        row.append(f"{beside(options.beside, work, assignment, size):.1f}")

    steps = ("autograde", "generate_feedback")
    stock = " && ".join(f"{sys.executable} -m nbgrader {step} {assignment.name}" for step in steps)
    groups = [range(n * sample, (n + 1) * sample) for n in range(3 if options.pair else 1)]
    others = [make_class(released, work / f"stock{g.start}", assignment, g) for g in groups]
    for other in others:
        (other.root / "nbgrader_config.py").write_text("")
    runs = [(1, timed(stock, others[0])[0])]
    if options.pair:
        runs.append((2, timed(stock, *others[1:])[0]))
    start_up = timed(stock, others[0])[0]  # a second run skips every submission
    for processes, taken in runs:
        whole = start_up + (taken - start_up) * size / (processes * sample)
        row += [f"{whole:.0f}", f"{whole / seconds:.1f}"]
    theirs = {s: cells for other in others for s, cells in scores(other, assignment).items()}
    same = sum(mine[student] == cells for student, cells in theirs.items())
    print("|", " | ".join([*row, f"{same} of {len(theirs)}"]), "|", flush=True)


def beside(checkout: Path, work: Path, assignment: Assignment, size: int) -> float:
    """The time of another checkout, on the same answers in the notebook that it releases."""
    other = f"PYTHONPATH={shlex.quote(str(checkout.resolve()))} "
    released = Course(work.parent / "beside")
    if not released.root.exists():
        command = f"{other}{sys.executable} -m autograder release --course {released.root}"
        subprocess.run(command, shell=True, cwd=checkout, check=True, capture_output=True)
    theirs = load_assignment(released, assignment.name)
    return timed(
        other + grading(theirs), make_class(released, work / "beside", theirs, range(size))
    )[0]


def with_training_cells(released: Course, work: Path, assignment: Assignment, size: int) -> None:
    """In every fifth notebook, a cell that would train for ten minutes stands at a drawn place."""
    plain, busy = (make_class(released, work / name, assignment, range(size)) for name in "ab")
    for file in sorted(busy.root.glob("submitted/*/*/*.ipynb"))[::5]:
        notebook = json.loads(file.read_bytes())
        place = random.Random(file.parts[-3]).randint(2, len(notebook["cells"]))
        notebook["cells"].insert(place, {"cell_type": "code", "source": TRAINING_CELL})
        file.write_text(json.dumps(notebook))
    without, with_them = (timed(grading(assignment), course)[0] for course in (plain, busy))
    assert scores(plain, assignment) == scores(busy, assignment)
    print(
        f"| {assignment.name} | {without:.1f} | {with_them:.1f} | {with_them / without:.2f} |",
        flush=True,
    )


def scale(released: Course, work: Path, assignment: Assignment, size: int) -> None:
    for count in (size, 10 * size):
        course = make_class(released, work / str(count), assignment, range(count))
        seconds, peak = timed(grading(assignment), course, watch=True)
        print(
            f"{assignment.name}, {count} submissions: {seconds:.1f} s, peak {peak:.0f} MB",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, default=10, help="students for each stock process")
    parser.add_argument("--pair", action="store_true", help="also time two stock processes at once")
    parser.add_argument("--beside", type=Path, help="also time the grader of this checkout")
    parser.add_argument("--training-cells", action="store_true", help="compare with a busier class")
    parser.add_argument("--scale", action="store_true", help="compare with ten times the class")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        released = Course(Path(temporary, "released"))
        list(release(ROOT, released))
        if not options.scale and not options.training_cells:
            titles = ["Assignment", "Ours, s", *(["Beside, s"] if options.beside else [])]
            titles += ["Stock, s", "Ratio", *(["Two at once, s", "Ratio"] if options.pair else [])]
            print("|", " | ".join([*titles, "Same scores"]), "|")
        for name in options.assignments or released.assignments():
            assignment, work = load_assignment(released, name), Path(temporary, name)
            if options.scale:
                scale(released, work, assignment, options.students)
            elif options.training_cells:
                with_training_cells(released, work, assignment, options.students)
            else:
                compare(released, work, assignment, options)


if __name__ == "__main__":
    main()
