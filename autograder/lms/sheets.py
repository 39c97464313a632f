"""Finding our way about a Canvas, Moodle or Blackboard grade sheet, and writing it back."""

import csv
import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from convcourse.errors import CourseError

MAX_SHEET = 100 << 20
Rows = list[list[str]]


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    points: str  # as the sheet writes them, or "" if it does not


@dataclass(frozen=True)
class Layout:
    system: str
    students: Rows  # the sheet's own rows, so a change here changes it
    keys: list[int]  # columns that may identify a student, the likeliest first
    columns: list[Column]


@dataclass(frozen=True)
class GradeSheet:
    rows: Rows
    layout: Layout
    encoding: str
    delimiter: str
    line_end: str

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        # Blackboard wants every field of a comma-separated file in quotes.
        quoted = self.layout.system == "Blackboard" and self.delimiter == ","
        writer = csv.writer(
            text,
            delimiter=self.delimiter,
            lineterminator=self.line_end,
            quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL,
        )
        writer.writerows(self.rows)
        return text.getvalue().encode(self.encoding, "surrogateescape")

    def number(self, value: float) -> str:
        """Written with the decimal mark that the sheet already uses."""
        known = " ".join(column.points for column in self.layout.columns)
        marks = re.findall(r"\d([.,])\d{1,2}\b", known) or ["," if self.delimiter == ";" else "."]
        return f"{value:.2f}".rstrip("0").rstrip(".").replace(".", marks[0])


def read_sheet(path: Path) -> GradeSheet:
    if path.stat().st_size > MAX_SHEET:
        raise CourseError(
            f"{path} is larger than {MAX_SHEET >> 20} MB; give --sheet the grade sheet."
        )
    content = path.read_bytes()
    if content.startswith((b"PK", b"\xd0\xcf")):
        raise CourseError(f"{path} is a workbook or a zip; save the sheet as CSV.")
    encoding = json.detect_encoding(content)
    # Bytes of some other encoding pass through unread, and are written back as they were.
    text = content.decode(encoding, "surrogateescape")
    line_end, readings = "\r\n" if "\r" in text else "\n", []
    for delimiter in ",;\t":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        for place, header in enumerate(rows[:20]):
            titles = [fold(title) for title in header]
            below = [row for row in rows[place + 1 :] if any(map(str.strip, row))]
            for read in (_canvas, _blackboard, _moodle):
                if layout := read(header, titles, below):
                    sheet = GradeSheet(rows, layout, encoding, delimiter, line_end)
                    readings.append((len(header), sheet))
    if readings:  # with the wrong separator, a whole header can pass for one title
        return max(readings, key=lambda reading: reading[0])[1]
    raise CourseError(
        f"{path} is not a whole Canvas gradebook, Moodle grading worksheet or Blackboard Grade "
        "Centre file; download it again, and keep its header row."
    )


def fold(text: str) -> str:
    """Text without its case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def cell(row: Sequence[str], index: int) -> str:
    return row[index].strip() if index < len(row) else ""


def parse_points(text: str) -> float | None:
    """None if it is not a number, or could be read in two ways, as 1,000 can."""
    plain = re.sub(r"[.,\s'](?=\d{3}[.,])", "", text.strip())
    match = re.fullmatch(r"\d+([.,](\d{1,2}|\d{4,}))?", plain)
    return float(plain.replace(",", ".")) if match else None


def _named(titles: list[str], *names: str) -> list[int]:
    return [titles.index(name) for name in names if name in titles]


def _with_ids(rows: Rows, keys: list[int]) -> Rows:
    return [row for row in rows if any(cell(row, key) for key in keys)]


def _canvas(header: list[str], titles: list[str], below: Rows) -> Layout | None:
    if not {"student", "id"} <= set(titles):
        return None
    keys = _named(titles, "id", "sis user id", "sis login id", "integration id")
    # "Points Possible" is the row above the students that has numbers but no id.
    above = takewhile(lambda row: not any(re.search(r"\d", cell(row, key)) for key in keys), below)
    points = next((row for row in above if any(text.strip()[:1].isdigit() for text in row[1:])), [])
    about = {"student", "section", "root account", "notes", ""}
    columns = [
        Column(index, title, cell(points, index))
        for index, title in enumerate(header)
        if index not in keys and titles[index] not in about
        if not re.search(r"(current|final|override) (score|grade|points|status)$", titles[index])
        if fold(cell(points, index)) != "read only"
    ]
    return Layout("Canvas", _with_ids(below, keys), keys, columns)


def _blackboard(header: list[str], titles: list[str], below: Rows) -> Layout | None:
    # As in "Homework [Total Pts: 20 Score] |1234". A calculated column says "up to" there.
    brackets = {
        i: re.fullmatch(r"(.*)\[.*?:([^\]]*)\] *\| *\d+", t.strip()) for i, t in enumerate(header)
    }
    if not any(brackets.values()):
        return None
    columns = [
        Column(index, header[index], points[1] + (points[2] or ""))
        for index, match in brackets.items()
        if match
        # A column that shows something else would misread points, so its maximum is no number.
        if (points := re.match(r"(?i) *([\d.,]+)( (?:percentage|letter|text|complete))?", match[2]))
    ]
    keys = _named(titles, "username", "student id") or [2]
    return Layout("Blackboard", _with_ids(below, keys), keys, columns)


def _moodle(header: list[str], titles: list[str], below: Rows) -> Layout | None:
    """The headers may be translated, but the maximum stands after the grade, and never varies."""
    key = (_named(titles, "identifier") or [0])[0]
    words = [re.fullmatch(r"(\D+)\d+", cell(row, key)) for row in below]
    students = [row for row, word in zip(below, words, strict=True) if word]
    if (
        not students
        or not words[0]
        or sum(map(bool, titles)) < 3
        or re.search(r"\d", cell(header, key))
    ):
        return None
    values = [{cell(row, index) for row in students} for index in range(len(header))]
    constant = [i for i, found in enumerate(values) if len(found) == 1 and parse_points(min(found))]
    maximum = _named(titles, "maximum grade") or constant[-1:]
    grade = _named(titles, "grade") or [
        index - 1 for index in maximum if index > 1 and len(header) > 5
    ]
    if not grade or ("grade" in titles and "identifier" not in titles):
        return None
    points = " or ".join(sorted(values[maximum[0]])) if maximum else "not given"
    keys = [key, *_named(titles, "id number", "username", "email address")]
    return Layout("Moodle", students, keys, [Column(grade[0], header[grade[0]], points)])
