"""Time a class from each LMS's zip to its filled sheet and the report, by the commands.

    python benchmarks/week.py [--students 300] [--keep DIR]

One of every messy submission in the tests is mixed in, endless loops included. Written answers get
their marks between grading and export, and that step is not timed.
"""

import argparse
import csv
import shutil
import sys
import tempfile
from pathlib import Path

from sqlalchemy import update

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from autograder.course import Course
from autograder.gradebook import transaction
from autograder.release import release
from autograder.tables import GRADES
from benchmarks.grading import make_class, timed
from tests.classroom import FIRST, Classroom
from tests.lms import SYSTEMS, Person, zipped
from tests.test_submissions import GRADED, UNGRADED


def week(released: Course, work: Path, system: str, size: int) -> None:
    name_files, make_sheet, column, _ = SYSTEMS[system]
    room, notebook = Classroom(released, work), f"{FIRST}.ipynb"
    messy = [change(room.right()) for change, _ in (GRADED | UNGRADED).values()]
    ordinary = make_class(released, work / "ordinary", room.assignment, range(size - len(messy)))
    handed_in = [*messy, *(p.read_bytes() for p in sorted(ordinary.root.glob("submitted/*/*/*")))]
    people = [Person(100 + number, f"s{number}") for number in range(size)]
    files: dict[str, object] = {}
    for person, item in zip(people, handed_in, strict=True):
        files |= name_files(person, item if isinstance(item, dict) else {notebook: item})
    (room.root / "download.zip").write_bytes(zipped(files))
    with (room.root / "sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows(make_sheet(people))

    command = f"{sys.executable} -m autograder"
    times = [timed(f"{command} grade 1 --from download.zip", room.course)[0]]
    with transaction(room.course) as db:
        waiting = update(GRADES).where(GRADES.c.needs_manual_grade)
        db.execute(waiting.values(manual_score=0, needs_manual_grade=False))
    for step in ("export 1 --sheet sheet.csv --output filled.csv", "report"):
        times.append(timed(f"{command} {step}", room.course)[0])

    with (room.root / "filled.csv").open(newline="") as file:
        filled = [row[column] for row in csv.reader(file)][-size:]
    expected = [f"{points / 2:g}" for _, points in GRADED.values()] + [""] * len(UNGRADED)
    right = sum(found == wanted for found, wanted in zip(filled, expected, strict=False))
    print(f"| {system} |", *(f"{time:.1f} |" for time in (*times, sum(times))), end=" ")
    print(f"{sum(map(bool, filled))} | {right} of {len(messy)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="copy the courses here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        released = Course(Path(temporary, "released"))
        list(release(ROOT, released))
        print("| System | Grade, s | Export, s | Report, s | All, s | Rows filled | Messy right |")
        for system in SYSTEMS:
            week(released, Path(temporary, system), system, options.students)
        if options.keep:
            shutil.copytree(temporary, options.keep)


if __name__ == "__main__":
    main()
