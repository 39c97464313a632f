"""Writing a class's scores into the sheet that the instructor downloaded."""

import re
from collections.abc import Sequence

from autograder.assignment import Assignment
from autograder.export import GONE, MISSING, Standing
from autograder.lms.downloads import PARTICIPANT
from autograder.lms.sheets import Column, GradeSheet, Layout, cell, fold, parse_points
from convcourse.errors import CourseError


def fill_sheet(
    sheet: GradeSheet,
    assignment: Assignment,
    standings: Sequence[Standing],
    column_title: str | None,
    missing_as_zero: bool,
) -> list[str]:
    """Change one column of `sheet`, and return lines that say what was and was not filled in."""
    layout, ours = sheet.layout, sum(assignment.points.values())
    column = _choose_column(layout, assignment.name, column_title)
    theirs = parse_points(column.points) if column.points else ours
    if not theirs:
        raise CourseError(
            f"The points for “{column.title}” are {column.points!r}, which is not one plain number "
            "above 0; set the assignment to be graded in points, and download the sheet again."
        )
    handed_in = [standing for standing in standings if standing.status != MISSING]
    key, matches = _match(layout, handed_in)
    listed = {standing.student["id"] for standing in matches if standing}
    strangers = [s for s in handed_in if s.student["id"] not in listed and s.status != GONE]

    filled, notes = 0, []
    for row, standing in zip(layout.students, matches, strict=True):
        total, old = standing.total if standing else None, cell(row, column.index)
        # Work that matches no row may be this student's, so nobody is known to be missing.
        if missing_as_zero and not standing and not old and not strangers:
            total = 0.0
        excused = fold(old) in ("ex", "excused", "exempt")
        if total is None or excused:
            reason = "excused" if excused else standing.status if standing else MISSING
            notes.append(f"  {cell(row, key)}: {reason}" + f"; {old} was left as it is" * bool(old))
        else:
            row += [""] * (column.index + 1 - len(row))
            row[column.index] = sheet.number(total * theirs / ours)
            filled += 1
    scale = f"out of {theirs:g}" + " (the sheet gives no points, so these are ours)" * (
        not column.points
    )
    lines = [
        f"Filled in {filled} of {len(matches)} rows of the {layout.system} column "
        f"“{column.title}”, {scale}."
    ]
    lines += ["Not filled in:", *notes] if notes else []
    if strangers:
        lines += ["Handed in, but not on the sheet:", *(f"  {s.student['id']}" for s in strangers)]
        lines += ["Until they are, no missing work is set to 0."] * missing_as_zero
    return lines


def _choose_column(layout: Layout, assignment: str, asked: str | None) -> Column:
    columns, subject = layout.columns, fold(assignment.partition("-")[2])
    wanted = fold(asked) if asked else subject
    found = [c for c in columns if fold(c.title) == wanted] or [
        c for c in columns if f" {wanted} " in f" {fold(c.title)} "
    ]
    if not asked and not found and len(columns) == 1:
        found = columns
    if len(found) != 1:
        titles = ", ".join(f"“{column.title.strip()}”" for column in found or columns) or "none"
        raise CourseError(
            f"No one column fits “{asked or assignment}”; choose with --column from {titles}."
        )
    return found[0]


def _key(text: str) -> str:
    """Spreadsheets drop leading zeros, and may add a decimal part."""
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", text.strip().casefold())


def _match(layout: Layout, standings: Sequence[Standing]) -> tuple[int, list[Standing | None]]:
    """The one column that identifies most students, and the student on each row."""
    by_key: dict[str, list[Standing]] = {}
    for standing in standings:
        by_key.setdefault(_key(standing.student["id"]), []).append(standing)

    def keys(index: int) -> list[str]:
        texts = [cell(row, index) for row in layout.students]
        if layout.system == "Moodle" and index == layout.keys[0]:
            return [re.sub(r"^\D+", PARTICIPANT, text) for text in texts]
        return list(map(_key, texts))

    best = max(layout.keys, key=lambda index: len(by_key.keys() & keys(index)))
    found, seen = keys(best), set()
    for key in filter(by_key.__contains__, found):
        if key in seen or len(by_key[key]) > 1:
            raise CourseError(
                f"The id {key} stands for more than one row or student; make it unique."
            )
        seen.add(key)
    if standings and not seen:
        example = standings[0].student["id"]
        raise CourseError(
            f"No student, such as {example}, is on this sheet; download this assignment's."
        )
    return best, [by_key[key][0] if key in by_key else None for key in found]
