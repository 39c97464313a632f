"""The columns of nbgrader's gradebook that the grader uses. A test holds them to nbgrader's own.

They are named again here because importing nbgrader takes longer than exporting a large class.
"""

from typing import Any

from sqlalchemy import Boolean, Column, DateTime, Float, Interval, MetaData, String, Table

SCHEMA = MetaData()


def _table(name: str, texts: str, **others: Any) -> Table:
    kinds = dict.fromkeys(["id", *texts.split()], String) | others
    return Table(name, SCHEMA, *(Column(column, kind) for column, kind in kinds.items()))


ASSIGNMENTS = _table("assignment", "name", duedate=DateTime)
NOTEBOOKS = _table("notebook", "name assignment_id")
CELLS = _table("base_cell", "name notebook_id type")
STUDENTS = _table("student", "first_name last_name email")
SUBMISSIONS = _table(
    "submitted_assignment", "assignment_id student_id", timestamp=DateTime, extension=Interval
)
COPIES = _table(
    "submitted_notebook",
    "assignment_id notebook_id",
    flagged=Boolean,
    late_submission_penalty=Float,
)
GRADES = _table(
    "grade",
    "notebook_id cell_id",
    auto_score=Float,
    manual_score=Float,
    extra_credit=Float,
    needs_manual_grade=Boolean,
)
COMMENTS = _table("comment", "notebook_id cell_id auto_comment manual_comment")
