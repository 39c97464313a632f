"""Laying out an nbgrader course from solutions/, or bringing one up to date."""

import json
import logging
import os
import secrets
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import delete

from autograder.assignment import text_digest
from autograder.authoring import instructor_notebook, notebook_bytes, solution_files
from autograder.bundle import write_bundle
from autograder.course import Course
from autograder.digests import digest
from autograder.set_up import BUNDLE, with_site
from autograder.storage import read_json, write_file
from autograder.vetting import vet
from convcourse.errors import CourseError
from convcourse.notebooks.cells import read_cells


def release(sources: Path, course: Course, site: str | None = None) -> Iterator[str]:
    """Yields a line for each thing that the instructor should know."""
    notebooks = {path.stem: instructor_notebook(path) for path in solution_files(sources)}
    if sources.resolve().is_relative_to(course.root.resolve()):
        raise CourseError(
            f"{course.root} holds the working copy; give --course a folder of its own."
        )
    record = course.root / "results/vetted.json"
    vetted = vet(sources, notebooks, read_json(record, dict[str, str], {}))
    # Only the instructor should be able to look inside, on a machine that students share.
    course.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with course.locked():
        write_file(record, json.dumps(vetted).encode())
        if not course.seed_file.exists():
            write_file(course.seed_file, secrets.token_hex(16).encode())
            course.seed_file.chmod(0o600)
        if site is not None:
            write_file(course.site_file, site.encode())
        if not (ignored := course.root / ".gitignore").exists():
            write_file(ignored, b"*\n")
        elif b"*" not in (theirs := ignored.read_bytes()).splitlines():
            write_file(ignored, theirs + b"\n*\n")
        (course.root / "submitted").mkdir(exist_ok=True)
        yield from _write_config(course)
        if not course.policy_file.exists():
            write_file(course.policy_file, (files("autograder") / "policy.txt").read_bytes())
        # A new gradebook runs `alembic`, which is not on the path unless the environment is active.
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        with api.Gradebook(course.db_url) as gradebook:
            for name, notebook in notebooks.items():
                _match_cells(gradebook, name, notebook)
        address = course.site_file.read_text() if course.site_file.exists() else ""
        for name, notebook in notebooks.items():
            yield from _write_source(course, name, with_site(notebook_bytes(notebook), address))
            _remember_texts(course, name)
            _generate(course, name)
        write_bundle(sources, course.root / "release", course.root / BUNDLE, address)
    yield f"Released {len(notebooks)} assignments in {course.root}"
    yield f"Give students {course.root / BUNDLE}"


def _write_config(course: Course) -> Iterator[str]:
    path = course.root / "nbgrader_config.py"
    ours = (files("autograder") / "nbgrader_config.txt").read_bytes()
    theirs = path.read_bytes() if path.exists() else b""
    if b"autograder.nbgrader_routes" not in theirs:
        write_file(path, ours + theirs)
        if theirs.strip():
            yield f"Added the grader to {path}, above your own settings."


def _write_source(course: Course, name: str, content: bytes) -> Iterator[str]:
    path, record = course.notebook("source", name), course.root / ".released.json"
    released = read_json(record, dict[str, str], {})
    if path.exists() and (old := digest(path.read_bytes())) not in (
        released.get(name),
        digest(content),
    ):
        backup = course.root / "edited" / f"{name}-{old[:8]}.ipynb"
        write_file(backup, path.read_bytes())
        yield f"source/{name} had been edited. That version is kept as {backup}"
    write_file(path, content)
    write_file(record, json.dumps(released | {name: digest(content)}).encode())


def _remember_texts(course: Course, name: str) -> None:
    """A student who started on the release that is being replaced did not write its cells."""
    with suppress(FileNotFoundError, CourseError):
        cells = read_cells(course.notebook("release", name).read_bytes())
        texts = read_json(course.texts_file(name), set[str], set()).union(map(text_digest, cells))
        write_file(course.texts_file(name), json.dumps(sorted(texts)).encode())


def _match_cells(gradebook: api.Gradebook, name: str, notebook: NotebookNode) -> None:
    """Add and remove cells, which nbgrader refuses to do once there are submissions."""
    try:
        stored = gradebook.find_notebook(name, name)
    except api.MissingEntry:
        return
    cells = {c.id: c for c in notebook.cells if "nbgrader" in c.metadata}
    db = gradebook.db
    for old in [*stored.grade_cells, *stored.solution_cells]:
        if old.name not in cells:
            marks = [grade.manual_score or grade.extra_credit for grade in old.grades]
            if any(marks) or any(comment.manual_comment for comment in old.comments):
                raise CourseError(
                    f"{name} no longer has the cell {old.name}, which holds manual marks or "
                    "comments; put the cell back, or clear those in formgrader first."
                )
            for table in (api.Grade, api.Comment):
                db.execute(delete(table).where(table.cell_id == old.id))
            db.expire(old)
            db.delete(old)
    for old in stored.source_cells:
        if old.name not in cells:
            db.delete(old)
    db.commit()
    for cell_name in cells.keys() - {old.name for old in stored.source_cells}:
        marks, kind = cells[cell_name].metadata.nbgrader, cells[cell_name].cell_type
        place = (cell_name, name, name)
        if marks["grade"]:
            gradebook.update_or_create_grade_cell(*place, max_score=marks["points"], cell_type=kind)
        if marks["solution"]:
            gradebook.update_or_create_solution_cell(*place)
        gradebook.add_source_cell(*place, cell_type=kind)


def _generate(course: Course, name: str) -> None:
    """Release the one notebook. nbgrader would also hand out whatever lies beside it."""
    only = {"assignment_id": name, "notebook_id": name, "ignore": ["*"]}
    folders = CourseDirectory(root=str(course.root), db_url=course.db_url, **only)
    converter = GenerateAssignment(coursedir=folders, force=True)
    converter.log = logging.getLogger(__name__)
    converter.log.setLevel(logging.ERROR)
    try:
        converter.start()
    except NbGraderException as error:
        raise CourseError(
            f"nbgrader could not release {name} ({error}); mend solutions/{name}.py."
        ) from None
