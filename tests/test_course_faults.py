"""A fault in the course is the instructor's to hear of, and never the student's to pay for."""

import shutil
from dataclasses import replace
from functools import partial

import pytest

from autograder.course import Course
from autograder.grading import grade
from autograder.isolation.limits import Limits
from autograder.marking import mark
from autograder.release import release
from convcourse.checks.catalogue import exercises
from convcourse.errors import CourseError
from convcourse.notebooks.home import start_at_home
from tests.classroom import FIRST, ROOT
from tests.test_regrading import exported


def test_an_error_in_a_judge_leaves_the_score_to_a_person(room, monkeypatch):
    broken = replace(exercises()["shift_kernel"], effect=lambda *values: {}["missing"])
    monkeypatch.setitem(exercises(), "shift_kernel", broken)
    room.hand_in("s1", room.right())
    start = partial(start_at_home, ROOT)
    summary = grade(
        room.course,
        room.assignment,
        Limits(),
        lambda jobs, _: ((j, mark(j, start, 10)) for j in jobs),
    )
    assert "our check of shift_kernel failed (KeyError" in summary.flags["s1"][0]
    assert "costs you nothing" in room.output("feedback", "s1")
    room.mark("s1", 3)
    assert exported(room)["s1"]["total"] == ""
    for cell, points in (("shift_kernel-straight", 1), ("shift_kernel-any", 2)):
        room.mark("s1", points, cell=cell)
    assert exported(room)["s1"]["total"] == "23"


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (f"solutions/{FIRST}.py", "K.flip(0, 1)", "K.flip(0)", "convolve2d fails its own check"),
        (
            f"book/{FIRST}.md",
            "## True convolution",
            "## Turning",
            "“True convolution”.*no such section",
        ),
    ],
)
def test_release_refuses_a_faulty_assignment(tmp_path, file, old, new, words):
    for name in (f"solutions/{FIRST}.py", f"book/{FIRST}.md"):
        (tmp_path / name).parent.mkdir()
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / file).write_text((ROOT / file).read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(CourseError, match=words):
        list(release(tmp_path, Course(tmp_path / "course")))
    assert not (tmp_path / "course").exists()


def test_a_notebook_from_an_earlier_release_is_not_taken_for_the_students_writing(room, tmp_path):
    room.hand_in("s1", room.right().set("weight-sharing", "YOUR ANSWER HERE"))
    (solution := tmp_path / f"solutions/{FIRST}.py").parent.mkdir()
    text = (ROOT / f"solutions/{FIRST}.py").read_text("utf-8")
    solution.write_text(text.replace("As a warm-up", "To begin"), "utf-8")
    list(release(tmp_path, room.course))
    room.reload().grade()
    assert room.result("s1").repairs == [] and exported(room)["s1"]["total"] == "20"
