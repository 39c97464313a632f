"""Reading and writing nbgrader's gradebook, a whole class at a time.

These are nbgrader's own tables. Its object API commits once for each cell and recomputes every
total for each row that it loads, so here they are used through SQLAlchemy's core.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Table, bindparam, create_engine, delete, insert, select, update
from sqlalchemy.exc import SQLAlchemyError

from autograder.course import Course
from autograder.tables import (
    ASSIGNMENTS,
    CELLS,
    COMMENTS,
    COPIES,
    GRADES,
    NOTEBOOKS,
    STUDENTS,
    SUBMISSIONS,
)
from convcourse.errors import CourseError

Row = dict[str, Any]


@dataclass
class Entry:
    """One student's rows for one assignment. Grades and comments are keyed by `grade_id`."""

    submission: Row
    copy: Row
    grades: dict[str, Row] = field(default_factory=dict)
    comments: dict[str, Row] = field(default_factory=dict)

    def score(self, cells: Collection[str]) -> float | None:
        """The points for these cells together, or None while any of them awaits a mark."""
        total = 0.0
        for grade in (self.grades.get(cell, {}) for cell in cells):
            points = grade.get(
                "auto_score" if grade.get("manual_score") is None else "manual_score"
            )
            if points is None:
                return None
            total += points + (grade["extra_credit"] or 0)
        return total

    @property
    def penalty(self) -> float:
        return self.copy["late_submission_penalty"] or 0.0

    @property
    def awaits(self) -> bool:
        """Whether formgrader lists it as needing a person."""
        return any(grade["needs_manual_grade"] for grade in self.grades.values())

    @property
    def has_marks(self) -> bool:
        """Whether a person has entered anything."""
        values = [g[key] for g in self.grades.values() for key in ("manual_score", "extra_credit")]
        values += [comment["manual_comment"] for comment in self.comments.values()]
        return any(value is not None for value in (*values, self.submission["extension"]))


@dataclass(frozen=True)
class Scores:
    """What the grader has to record for one student. Without `cells`, it could not be graded."""

    cells: Mapping[str, float | None]
    unanswered: Collection[str]
    name: str  # as the LMS gives it, or ""


@contextmanager
def transaction(course: Course) -> Iterator[Connection]:
    if not (course.root / "gradebook.db").is_file():
        raise CourseError(
            f"{course.root} has no gradebook.db; restore it, or run: autograder release"
        )
    engine = create_engine(course.db_url, connect_args={"timeout": 60})
    try:
        with engine.begin() as db:
            yield db
    except SQLAlchemyError as error:
        cause = getattr(error, "orig", error)
        raise CourseError(
            f"{course.root / 'gradebook.db'} was left as it was ({cause}); "
            "mend that, or restore it from a backup, and run the command again."
        ) from error
    finally:
        engine.dispose()


def rows(db: Connection, table: Table, *conditions: Any) -> list[Row]:
    names, found = table.c.keys(), db.execute(select(table).where(*conditions)).all()
    return [dict(zip(names, row, strict=True)) for row in found]


class Register:
    """One assignment's part of the gradebook."""

    def __init__(self, db: Connection, name: str) -> None:
        self.db = db
        found = rows(db, NOTEBOOKS, NOTEBOOKS.c.name == name)
        if not found:
            raise CourseError(f"The gradebook does not know {name}; run: autograder release")
        self.notebook = found[0]
        self.assignment = rows(db, ASSIGNMENTS, ASSIGNMENTS.c.name == name)[0]
        self.cells = rows(db, CELLS, CELLS.c.notebook_id == self.notebook["id"])
        self.students = {row["id"]: row for row in rows(db, STUDENTS)}
        ours = SUBMISSIONS.c.assignment_id == self.notebook["assignment_id"]
        submissions = {row["id"]: row for row in rows(db, SUBMISSIONS, ours)}
        by_copy = {
            copy["id"]: Entry(submissions[copy["assignment_id"]], copy)
            for copy in rows(db, COPIES, COPIES.c.notebook_id == self.notebook["id"])
        }
        names = {cell["id"]: cell["name"] for cell in self.cells}
        for table, kind in ((GRADES, "grades"), (COMMENTS, "comments")):
            for row in rows(db, table, table.c.cell_id.in_(names)):
                getattr(by_copy[row["notebook_id"]], kind)[names[row["cell_id"]]] = row
        self.entries = {entry.submission["student_id"]: entry for entry in by_copy.values()}
        self._new: dict[Table, list[Row]] = {
            t: [] for t in (STUDENTS, SUBMISSIONS, COPIES, GRADES, COMMENTS)
        }
        self._changed: dict[tuple[Table, str], list[Row]] = {}

    @property
    def due(self) -> datetime | None:
        return self.assignment["duedate"]

    def set_due(self, due: datetime | None) -> None:
        self._set(ASSIGNMENTS, self.assignment, duedate=due)

    def set_lateness(
        self,
        student: str,
        when: datetime | None,
        extension: timedelta | None,
        penalty: float | None,
    ) -> None:
        entry = self.entries[student]
        self._set(SUBMISSIONS, entry.submission, timestamp=when, extension=extension)
        self._set(COPIES, entry.copy, late_submission_penalty=penalty)

    def ask_to_mark_again(self, students: Collection[str]) -> None:
        """Their work has changed. The marks stay, but formgrader lists them as needing a look."""
        for student in self.entries.keys() & students:
            for grade in self.entries[student].grades.values():
                if grade["manual_score"] is not None:
                    self._set(GRADES, grade, needs_manual_grade=True)
        self.save()

    def record(self, scores: Mapping[str, Scores]) -> None:
        for student, found in scores.items():
            if student not in self.students:
                self.students[student] = self._add(STUDENTS, id=student)
            person, entry = self.students[student], self.entries.get(student)
            if not (person["first_name"] or person["last_name"]):
                self._set(STUDENTS, person, last_name=found.name or None)
            if found.cells or (entry and entry.has_marks):
                self._fill(entry or self._enter(student), found)
            elif entry:  # to nbgrader, a submission with no scores is a 0
                self._remove(self.entries.pop(student))

    def _enter(self, student: str) -> Entry:
        assignment = self.notebook["assignment_id"]
        submission = self._add(SUBMISSIONS, assignment_id=assignment, student_id=student)
        copy = self._add(
            COPIES, assignment_id=submission["id"], notebook_id=self.notebook["id"], flagged=False
        )
        return self.entries.setdefault(student, Entry(submission, copy))

    def _fill(self, entry: Entry, scores: Scores) -> None:
        for cell in self.cells:
            name, keys = cell["name"], {"cell_id": cell["id"], "notebook_id": entry.copy["id"]}
            if cell["type"] != "SolutionCell":
                grade = entry.grades[name] = entry.grades.get(name) or self._add(GRADES, **keys)
                self._set(GRADES, grade, auto_score=scores.cells.get(name))
                if grade["manual_score"] is None:
                    self._set(GRADES, grade, needs_manual_grade=grade["auto_score"] is None)
            if cell["type"] != "GradeCell":
                note = entry.comments[name] = entry.comments.get(name) or self._add(
                    COMMENTS, **keys
                )
                self._set(
                    COMMENTS,
                    note,
                    auto_comment="No response." if name in scores.unanswered else None,
                )

    def _remove(self, entry: Entry) -> None:
        for table in (GRADES, COMMENTS):
            self.db.execute(delete(table).where(table.c.notebook_id == entry.copy["id"]))
        for table, row in ((COPIES, entry.copy), (SUBMISSIONS, entry.submission)):
            self.db.execute(delete(table).where(table.c.id == row["id"]))

    def _add(self, table: Table, **values: Any) -> Row:
        row = dict.fromkeys(table.c.keys()) | {"id": uuid4().hex, "is_new": True} | values
        self._new[table].append(row)
        return row

    def _set(self, table: Table, row: Row, **values: Any) -> None:
        """Only columns that change are written, so a mark that is entered meanwhile survives."""
        for column, value in values.items():
            if row[column] != value and "is_new" not in row:
                self._changed.setdefault((table, column), []).append(
                    {"row": row["id"], column: value}
                )
            row[column] = value

    def save(self) -> None:
        for table, new in self._new.items():
            for row in new:
                del row["is_new"]
            if new:
                self.db.execute(insert(table), new)
            new.clear()
        while self._changed:
            (table, _), changes = self._changed.popitem()
            self.db.execute(update(table).where(table.c.id == bindparam("row")), changes)
