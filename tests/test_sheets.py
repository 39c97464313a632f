"""Filling in an LMS's sheet, as it was downloaded and as Excel saves it."""

import csv
import io
import re

import pytest

from autograder.assignment import load_assignment
from autograder.export import Standing
from autograder.lms.fill import fill_sheet
from autograder.lms.sheets import read_sheet
from convcourse.errors import CourseError
from tests.classroom import FIRST
from tests.lms import SYSTEMS, Person

PEOPLE = [
    Person(1, "Élève, Un"),
    Person(2, '=Élève "Deux"'),
    Person(3, "Trois"),
    Person(4, "Quatre"),
]


def written(rows, delimiter=",", encoding="utf-8", line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.fixture
def fill(released, tmp_path):
    def fill(content, totals, column=None, missing_as_zero=False):
        (path := tmp_path / "sheet.csv").write_bytes(content)
        sheet = read_sheet(path)
        found = [Standing({"id": s}, "to be marked by hand", None, t) for s, t in totals.items()]
        told = fill_sheet(sheet, load_assignment(released, FIRST), found, column, missing_as_zero)
        return sheet.to_bytes(), "\n".join(told)

    return fill


def with_commas(rows):
    return [[re.sub(r"(?<=\d)\.(?=\d)", ",", text) for text in row] for row in rows]


# How the rows are changed, how they are written, and how 8.75 should then be spelt.
SAVED = {
    "as downloaded": (list, {}, "8.75"),
    "by Excel": (list, {"encoding": "utf-8-sig", "line_end": "\r\n"}, "8.75"),
    "by a German Excel": (with_commas, {"delimiter": ";", "encoding": "cp1252"}, "8,75"),
    "as Unicode text": (list, {"delimiter": "\t", "encoding": "utf-16"}, "8.75"),
    "with a title": (lambda rows: [["Grades, term 1"], [], *rows, [""] * 7], {}, "8.75"),
    "in capitals": (lambda rows: [[title.upper() for title in rows[0]], *rows[1:]], {}, "8.75"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("system", SYSTEMS)
def test_one_column_is_filled_and_the_rest_is_left(fill, system, saved):
    _, make_sheet, column, student_id = SYSTEMS[system]
    change, options, spelt = SAVED[saved]
    rows = make_sheet(PEOPLE)
    totals = dict(zip(map(student_id, PEOPLE), [17.5, 0.0, None], strict=False))
    content, told = fill(written(change(rows), **options), totals)
    rows[-4][column], rows[-3][column] = spelt, "0"
    text = io.StringIO(content.decode(options.get("encoding", "utf-8")), newline="")
    assert list(csv.reader(text, delimiter=options.get("delimiter", ","))) == change(rows)
    assert content.startswith("".encode(options.get("encoding", "utf-8")))  # the same mark, if any
    assert "Filled in 2 of 4" in told and "to be marked by hand" in told and "not handed in" in told


def grades(content, column):
    return [row[column] for row in csv.reader(io.StringIO(content.decode()))][-4:]


def test_a_zero_is_given_only_when_asked_and_only_to_the_missing(fill):
    rows = SYSTEMS["Canvas"][1](PEOPLE)
    rows[-4][5] = rows[-1][5] = "EX"
    totals = {"1": 23.0, "2": None}
    assert grades(fill(written(rows), totals, missing_as_zero=True)[0], 5) == ["EX", "", "0", "EX"]
    content, told = fill(written(rows), totals | {"three": 23.0}, missing_as_zero=True)
    assert grades(content, 5) == ["EX", "", "", "EX"] and "three" in told


def test_the_separator_is_found_when_nothing_is_quoted(fill):
    rows = SYSTEMS["Blackboard"][1]([Person(1, "Un")])
    assert fill(written(rows, ";"), {"u_0001": 23.0})[0].endswith(b";4.50;11.5\n")


def test_canvas_points_are_found_under_any_label_and_may_be_absent(fill):
    rows = SYSTEMS["Canvas"][1](PEOPLE)
    rows[1][0] = "Mögliche Punkte"
    assert grades(fill(written(rows), {"1": 23.0})[0], 5)[0] == "11.5"
    content, told = fill(written([rows[0], *rows[2:]]), {"1": 23.0})
    assert grades(content, 5)[0] == "23" and "gives no points" in told


def test_translated_moodle_headers(fill):
    rows = SYSTEMS["Moodle"][1](PEOPLE)
    rows[0] = [
        "ID",
        "Name",
        "ID-Nummer",
        "Status",
        "Bewertung",
        "Bestwertung",
        "Änderbar",
        "Zuletzt",
        "Text",
    ]
    content, _ = fill(
        written(rows).replace(b"Participant ", b"Teilnehmer/in"), {"participant-2": 23.0}
    )
    assert grades(content, 4) == ["", "11.5", "", ""]


def test_ids_match_without_their_leading_zeros_and_in_another_column(fill):
    content, _ = fill(written(SYSTEMS["Canvas"][1](PEOPLE)), {"27": 23.0, "000037": 2.0})
    assert grades(content, 5) == ["", "11.5", "1", ""]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b"Cross-correlation", b"Homework", "--column"),
        (b"11.50", b'"1,000"', "not one plain number"),
        (b"Trois,3", b"Trois,1", "more than one row"),
        (b",1,", b",9,", "No student"),
        (b"Student,ID", b"a,b", "not a whole Canvas"),
        (b"Student", b"PK", "save the sheet as CSV"),
    ],
)
def test_what_is_ambiguous_is_named(fill, old, new, words):
    with pytest.raises(CourseError, match=words):
        fill(written(SYSTEMS["Canvas"][1](PEOPLE)).replace(old, new), {"1": 23.0})


@pytest.mark.parametrize("column", ["quiz", "7", "Quiz (7)"])
def test_a_column_can_be_named(fill, column):
    content, _ = fill(written(SYSTEMS["Canvas"][1](PEOPLE)), {"1": 23.0}, column)
    assert grades(content, 4) == ["5", "4.50", "4.50", "4.50"]
