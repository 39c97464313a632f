"""What the generated nbgrader_config.py installs, to make nbgrader's own routes safe."""

import subprocess
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.plugins import ExportPlugin

from autograder.assignment import load_assignment
from autograder.course import Course
from autograder.export import as_csv, standings
from autograder.storage import write_file

_COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


def autograde(converter: Autograde) -> None:
    """Stands in for `Autograde.start`, which the command and formgrader's button both call."""
    chosen = converter.coursedir
    course = Course(Path(chosen.root).resolve())
    stages = ("source", "release", "submitted", "autograded", "feedback")
    moved = [stage for stage in stages if getattr(chosen, f"{stage}_directory") != stage]
    if moved or Path(chosen.db_url.removeprefix("sqlite:///")).resolve().parent != course.root:
        _fail(converter, "This course needs nbgrader's default folders and gradebook.")
    names = [name for name in course.assignments() if fnmatchcase(name, chosen.assignment_id)]
    for name in [name for name in names if course.students(name)] or [chosen.assignment_id]:
        command = [sys.executable, "-P", "-m", "autograder", "grade", f"--course={course.root}"]
        command += ["--force"] * converter.force
        if chosen.student_id != "*" or chosen.student_id_exclude:
            students = [
                student
                for student in course.students(name)
                if student == chosen.student_id or fnmatchcase(student, chosen.student_id)
                if student not in chosen.student_id_exclude.split(",")
            ]
            command += [f"--student={student}" for student in students or [chosen.student_id]]
        done = subprocess.run([*command, "--", name], capture_output=True, text=True, check=False)
        if done.returncode:
            _fail(converter, done.stderr.strip())
        converter.log.info("%s", done.stdout)


def _fail(converter: Autograde, message: str) -> None:
    converter.log.error("%s", message)
    raise NbGraderException(message)


class Export(ExportPlugin):
    """nbgrader's own columns, but quoted, and empty where there is no score yet."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(Path(gradebook.engine.url.database).resolve().parent)
        table: list[Sequence[object]] = [_COLUMNS]
        for name in course.assignments():
            if self.assignment and name not in self.assignment:
                continue
            assignment = load_assignment(course, name)
            found, _ = standings(course, assignment)
            due = gradebook.find_assignment(name).duedate
            for standing in found:
                person, entry, known = standing.student, standing.entry, standing.total is not None
                if not self.student or person["id"] in self.student:
                    table.append(
                        [
                            *(name, due, entry and entry.submission["timestamp"]),
                            *map(person.get, ("id", "last_name", "first_name", "email")),
                            entry.score(assignment.points) if entry and known else None,
                            entry and entry.penalty,
                            *(standing.total, sum(assignment.points.values()), standing.status),
                        ]
                    )
        write_file(Path(self.to or "grades.csv"), as_csv(table))
        self.log.info("Exported the grades to %s", self.to or "grades.csv")
