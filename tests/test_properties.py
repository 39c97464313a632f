"""Whatever is handed in, nothing crashes and no point is given that was not earned."""

import csv
import io
import json
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.export import as_csv, by_exercise, standings
from autograder.grading import grade
from autograder.isolation.limits import Limits
from autograder.lms.collect import collect
from autograder.lms.fill import fill_sheet
from autograder.lms.sheets import read_sheet
from autograder.marking import mark
from autograder.results import Job
from convcourse.checks.catalogue import exercises_of
from convcourse.errors import CourseError
from convcourse.limits import SECONDS
from convcourse.notebooks.home import start_at_home
from tests.classroom import FIRST, ROOT, Classroom
from tests.lms import SYSTEMS, Person, zipped

POINTS = {e.name: sum(part.points for part in e.parts) for e in exercises_of(FIRST)}
NOTEBOOK = f"{FIRST}.ipynb"

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cells", "source", "metadata", "nbgrader", "grade_id", "cell_type"]),
            inner,
        )
    ),
    max_leaves=8,
)
SCRATCH = st.sampled_from(
    [
        "print(1)",
        "input()",
        "!pip install x",
        "%matplotlib inline",
        "def (",
        "1 / 0",
        "check = print",
    ]
) | st.text("ab =()\n\t'\"\\#%!?:\0é", max_size=12)
ANSWERS = st.fixed_dictionaries(dict.fromkeys(POINTS, st.sampled_from(["right", "wrong", "blank"])))
PACKINGS = st.sampled_from(
    [
        lambda content: {NOTEBOOK: content},
        lambda content: {"week 1/Copy of work (2).ipynb": content},
        lambda content: {"a.zip": zipped({"b/c.ipynb": content}), "notes.pdf": b"%PDF"},
        lambda content: {NOTEBOOK: content.decode().encode("utf-16")},
        lambda content: {NOTEBOOK: content, "again.ipynb": content.replace(b"\n", b"\r\n")},
    ]
)
NAMES = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None)


@pytest.fixture(scope="module")
def course(released, tmp_path_factory):
    return Classroom(released, tmp_path_factory.mktemp("properties"))


@contextmanager
def new_room(course):
    with tempfile.TemporaryDirectory() as folder:
        yield Classroom(course.course, Path(folder))


here = partial(start_at_home, ROOT)  # the answers are our own, so they need no isolation


def marked(course, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(content)
        result, notebook = mark(Job("s", Path(folder), course.assignment, "seed"), here, SECONDS)
    assert not result.again, result.problem
    if notebook:
        nbformat.validate(json.loads(notebook))
    tests = course.assignment.tests if result.scores else {}
    return {name: sum(result.scores[cell] for cell in cells) for name, cells in tests.items()}


def answered(course, answers):
    work = course.right()
    for name, kind in answers.items():
        if kind != "right":
            wrong = f"def {name}(*arguments):\n    return 'right'"
            work.set(name, wrong if kind == "wrong" else course.blank().source(name))
    return work


def earned(answers):
    return {name: POINTS[name] * (kind == "right") for name, kind in answers.items()}


@seeded(60)
@given(ANSWERS, PACKINGS, st.data())
def test_no_damage_around_the_answers_changes_a_score(course, answers, pack, data):
    work = answered(course, answers)
    labels = st.sampled_from(list(course.assignment.marks))
    for _ in range(data.draw(st.integers(0, 12))):
        cell = work.cells.pop(data.draw(st.integers(0, len(work.cells) - 1)))
        changes = [
            st.just([cell]),
            st.just([cell, cell]),
            JSON.map(lambda junk, c=cell: [c | {"metadata": junk, "outputs": junk}]),
            labels.map(lambda name, c=cell: [c | {"metadata": {"nbgrader": {"grade_id": name}}}]),
            SCRATCH.map(lambda code, c=cell: [c, {"cell_type": "code", "source": code}]),
        ]
        if cell.get("id") not in POINTS:
            changes += [st.just([]), SCRATCH.map(lambda code, c=cell: [c | {"source": code}])]
        place = data.draw(st.integers(0, len(work.cells)))
        work.cells[place:place] = data.draw(st.one_of(changes))
    assert marked(course, pack(bytes(work))) == earned(answers) or (
        "right" not in answers.values() and marked(course, pack(bytes(work))) == {}
    )


@seeded(60)
@given(ANSWERS, st.booleans(), st.data())
def test_a_corrupted_file_earns_no_more_than_the_whole_one(course, answers, as_zip, data):
    content = bytes(answered(course, answers))
    content = zipped({NOTEBOOK: content}) if as_zip else content
    start = data.draw(st.integers(0, len(content)))
    rest = content[start + data.draw(st.sampled_from([0, 1, 50, len(content)])) :]
    found = marked(course, {NOTEBOOK: content[:start] + data.draw(st.binary(max_size=3)) + rest})
    assert all(score <= earned(answers)[name] for name, score in found.items())


@seeded(100)
@given(st.lists(JSON | SCRATCH.map(lambda code: {"cell_type": "code", "source": code})), JSON)
def test_what_holds_no_answer_earns_nothing(course, cells, junk):
    test = {"cell_type": "code", "source": 'check(corr2d, "square")', "metadata": junk}
    files = {NOTEBOOK: {"cells": [*cells, test]}, "other.ipynb": junk}
    assert not any(marked(course, {n: json.dumps(c).encode() for n, c in files.items()}).values())


PIECES = st.sampled_from(
    [
        *("/", "/", "../", "\\", "a", "B", "é", " ", ".", "_", ".ipynb", FIRST, "x" * 260),
        *("s_12_345_", "s_LATE_12_346_", "S_7_assignsubmission_file", "timestamp.txt"),
        "W_u_attempt_2027-01-15-16-30-00_",
    ]
)


@seeded(100)
@given(st.sets(st.lists(PIECES, max_size=6).map(lambda p: "".join(p) + "w.ipynb"), max_size=5))
def test_every_file_of_a_download_is_kept_inside_the_course(course, names):
    files = {name: f"work {n}".encode() for n, name in enumerate(sorted(names))}
    with new_room(course) as room:
        (download := room.root.with_name("download.zip")).write_bytes(zipped(files))
        before = set(room.root.rglob("*"))
        try:
            list(collect(room.course, FIRST, download))
        except CourseError:
            assert set(room.root.rglob("*")) == before
            return
        assert set(room.root.parent.iterdir()) == {download, room.root}
        new = set(room.root.rglob("*")) - before
        kept = [path.read_bytes() for path in new if path.is_file()]
        hidden = {content for name, content in files.items() if "._" in name}
        assert all(kept.count(content) == 1 for content in set(files.values()) - hidden)
        assert {path.relative_to(room.root).parts[0] for path in new} <= {
            *("submitted", "attempts", "unplaced", ".lock")
        }


STUDENTS = st.lists(
    st.tuples(
        NAMES | st.sampled_from(["=1+1", "@a", 'a,"b";\tc', "a\nb"]),
        st.sampled_from(["missing", "damaged", "changed", "unmarked", "marked", "marked"]),
        ANSWERS,
        st.sampled_from([0, 1.5, 3]),
    ),
    min_size=1,
    max_size=4,
)


@seeded(25)
@given(STUDENTS, st.sampled_from(list(SYSTEMS)), st.sampled_from(",;\t"), st.booleans())
def test_an_export_holds_what_was_earned_or_nothing(course, students, system, separator, as_zero):
    _, make_sheet, column, id_of = SYSTEMS[system]
    people = [Person(10 + number, name) for number, (name, *_) in enumerate(students)]
    expected = []
    with new_room(course) as room:
        for person, (_, state, answers, _) in zip(people, students, strict=True):
            if state != "missing":
                room.hand_in(id_of(person), b"{" if state == "damaged" else answered(room, answers))
        if room.course.students(FIRST):
            grade(
                room.course,
                room.assignment,
                Limits(),
                lambda jobs, _: ((j, mark(j, here, SECONDS)) for j in jobs),
            )
        for person, (_, state, answers, points) in zip(people, students, strict=True):
            if state in ("marked", "changed"):
                room.mark(id_of(person), points)
            if state == "changed":
                room.hand_in(id_of(person), room.blank())
            total = sum(earned(answers).values()) + points if state == "marked" else None
            expected.append(0 if as_zero and state == "missing" else total)

        rows = make_sheet(people)
        with (file := room.root / "sheet.csv").open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, delimiter=separator).writerows(rows)
        found, _ = standings(room.course, room.assignment)
        fill_sheet(sheet := read_sheet(file), room.assignment, found, None, as_zero)

    filled = list(
        csv.reader(io.StringIO(sheet.to_bytes().decode(), newline=""), delimiter=separator)
    )
    for row, total in zip(rows[-len(people) :], expected, strict=True):
        row[column] = "" if total is None else f"{total / 2:g}"  # the sheets are out of 11.5
    assert filled == rows
    table = csv.DictReader(io.StringIO(as_csv(by_exercise(room.assignment, found)).decode()))
    totals = {row["student"]: float(row["total"]) for row in table if row["total"]}
    assert totals == {
        id_of(person): total
        for person, total, (_, state, *_) in zip(people, expected, students, strict=True)
        if state == "marked"
    }
