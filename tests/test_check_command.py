"""`convcourse check`, which scores a saved notebook from a clean start."""

import re

from tests.classroom import run


def check(room, work, *options):
    (room.root / "work.ipynb").write_bytes(bytes(work))
    return run("convcourse", "check", "work.ipynb", *options, cwd=room.root)


def test_right_work_passes(room):
    done = check(room, room.right())
    assert done.returncode == 0, done.stderr
    assert "20 of 20" in done.stdout and "hand it in" in done.stdout


def test_one_notebook_leaves_nothing_behind_for_the_next(room):
    (room.root / "next.ipynb").write_bytes(bytes(room.right().first("assert torch.left_behind")))
    done = check(room, room.right().first("torch.left_behind = True"), "next.ipynb")
    assert re.findall(r"(\d+) of 20", done.stdout) == ["20", "17"]


def test_leftover_state_a_crash_and_a_hang_each_cost_one_exercise(room):
    work = room.right().first("deleted_helper(X)")
    work.first("import os; os._exit(0)", "corr2d_fast").first("while True: pass", "shift_kernel")
    done = check(room, work, "--timeout", 4, "--hints", 1)
    assert done.returncode == 1
    assert re.search(r"corr2d +0 of 3 +undefined name", done.stdout)
    for words in ("crashed", "endless loop", "Hint 1", "9 of 20", "Next: mend corr2d"):
        assert words in done.stdout


def test_files_that_are_not_assignments_are_named(room):
    done = check(room, b'{"cells": []}', "missing.ipynb", "gradebook.db")
    assert done.returncode == 2
    cure = "; give the path of a saved assignment."
    assert done.stderr.splitlines() == [
        "convcourse: work.ipynb is not one of the course's assignments" + cure,
        "convcourse: missing.ipynb is not a file" + cure,
        "convcourse: gradebook.db is not a notebook" + cure,
    ]
