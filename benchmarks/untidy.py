"""Set a real kernel's Run All beside `convcourse check` and `autograder grade`.

    python benchmarks/untidy.py [--notebooks 1008] [--first-seed 0] [--keep DIR]

The notebooks are dealt evenly among the assignments. tests/untidy.py lists their habits.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from autograder.course import Course
from autograder.release import release
from tests.classroom import Classroom
from tests.untidy import disagreements


def compare(released: Course, work: Path, name: str, seeds: range) -> list[tuple[int, bool, str]]:
    compared = list(disagreements(Classroom(released, work / name, name), seeds))
    for seed, _, fault in compared:
        if fault:
            print(f"{name}, seed {seed}: {fault}", flush=True)
    return compared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notebooks", type=int, default=1008)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the notebooks")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor() as pool:
        released = Course(Path(temporary, "released"))
        list(release(ROOT, released))
        names = released.assignments()
        every = range(options.first_seed, options.first_seed + options.notebooks)
        shares = [every[number :: len(names)] for number in range(len(names))]
        each = partial(compare, released, options.keep or Path(temporary))
        compared = [row for rows in pool.map(each, names, shares) for row in rows]
    faults = sum(bool(fault) for _, _, fault in compared)
    more = sum(is_more for _, is_more, _ in compared)
    print(
        f"{len(compared)} notebooks: {more} got more than from Run All, and {faults} had a fault."
    )
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
