"""The course is an ordinary nbgrader course, with our configuration or with none."""

import csv

import pytest
from nbgrader import api

from autograder.assignment import load_assignment
from autograder.tables import SCHEMA
from convcourse.errors import CourseError
from tests.classroom import FIRST, run


def nbgrader(room, *arguments):
    done = run("nbgrader", *arguments, cwd=room.root)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_stock_nbgrader_with_an_empty_configuration(room):
    (room.root / "nbgrader_config.py").write_text("")
    noisy = "import sys, warnings\nwarnings.warn('w'); print(1, file=sys.stderr)"
    room.hand_in("right", room.right().first(noisy))
    room.hand_in("slip", room.right().replace("corr2d", "X.new_zeros", "torch.zeros"))
    room.hand_in("blank", room.blank())
    assert "Success" in nbgrader(room, "validate", room.course.notebook("source", FIRST))
    assert "FAILED" in nbgrader(room, "validate", room.course.notebook("release", FIRST))
    nbgrader(room, "autograde", FIRST)
    nbgrader(room, "generate_feedback", FIRST)
    stock = {student: room.score(student) for student in ("right", "slip", "blank")}
    assert stock == {"right": 20, "slip": 19, "blank": 0}
    assert "wrong dtype" in room.output("feedback", "slip")
    assert room.course.seed_file.read_text() not in room.output("feedback", "slip")
    assert room.grade().automatic == stock


def test_our_configuration_routes_autograde_and_export(room):
    skipping = room.blank().metadata(lambda marks: marks | {"tags": ["skip-execution"]})
    folder = room.hand_in("=cheat, a", skipping)
    (folder / "timestamp.txt").write_text("2027-01-02 03:04:05.000000 UTC")
    room.hand_in("renamed", {"mine.ipynb": room.right()})
    room.hand_in("damaged", b"{")
    assert "damaged" in nbgrader(room, "autograde", FIRST)
    assert (room.score("=cheat, a"), room.score("renamed")) == (0, 20)
    nbgrader(room, "export")
    with (room.root / "grades.csv").open(newline="") as file:
        rows = {r["student_id"]: r for r in csv.DictReader(file) if r["assignment"] == FIRST}
    assert {s: row["score"] for s, row in rows.items()} == {
        "'=cheat, a": "0",
        "renamed": "",
        "damaged": "",
    }
    assert rows["'=cheat, a"]["timestamp"] == "2027-01-02 03:04:05"


@pytest.mark.parametrize("typed", ["1", "01", "01-Cross", f"{FIRST}/", f"{FIRST}.ipynb"])
def test_an_assignment_is_found_as_people_type_it(released, typed):
    assert load_assignment(released, typed).name == FIRST


def test_a_test_typed_into_the_source_is_not_silently_ignored(room):
    source = room.course.notebook("source", FIRST)
    source.write_text(source.read_text().replace("### END HIDDEN TESTS", "assert False", 1))
    with pytest.raises(CourseError, match="corr2d-square"):
        load_assignment(room.course, FIRST)


def test_our_names_for_the_gradebooks_columns_are_nbgraders():
    for name, ours in SCHEMA.tables.items():
        theirs = api.Base.metadata.tables[name]
        assert all(isinstance(theirs.c[c.name].type, type(c.type)) for c in ours.c), name
