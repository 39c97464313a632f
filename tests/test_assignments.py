"""Promises that hold for every assignment."""

import ast
import re
import zipfile

import jupytext
import pytest

from autograder.authoring import solution_files
from autograder.sample import reference_answers
from convcourse.checks.catalogue import exercises_of
from convcourse.feedback.links import anchor
from convcourse.notebooks.plan import SETUP
from tests.classroom import ROOT, Classroom

NAMES = [path.stem for path in solution_files(ROOT)]


@pytest.fixture(params=NAMES)
def room(request, released, tmp_path):
    return Classroom(released, tmp_path, request.param)


def chapter(room):
    return jupytext.read(ROOT / "book" / f"{room.name}.md").cells


def test_reference_blank_and_pasted_chapter(room):
    pasted = room.blank()
    for cell in reversed(chapter(room)):
        if cell.cell_type == "code":
            pasted.add(cell.source)
    room.hand_in("pasted", pasted)
    room.hand_in("reference", room.right())
    room.hand_in("blank", room.blank())
    summary = room.grade()
    points = sum(part.points for exercise in exercises_of(room.name) for part in exercise.parts)
    assert (summary.automatic["reference"], summary.automatic["blank"]) == (points, 0)
    assert summary.automatic["pasted"] < 0.35 * points
    assert summary.flags["reference"] == summary.repairs["reference"] == []
    assert len(room.assignment.tests) >= 3 and room.assignment.written


def test_exercises_are_what_a_release_gives(room):
    committed = ROOT / "exercises" / room.name / f"{room.name}.ipynb"
    assert committed.read_bytes() == room.assignment.content, "run: autograder exercises"


def test_no_solution_reaches_students(room):
    with zipfile.ZipFile(room.root / "convcourse-bundle.zip") as bundle:
        given = {name: bundle.read(name).decode() for name in bundle.namelist()}
    notebook = given[f"blank/{room.name}.ipynb"]
    assert not re.search("BEGIN SOLUTION|HIDDEN|hidden=", notebook)
    assert not any(room.course.seed_file.read_text() in text for text in given.values())
    cells = {cell.grade_id: cell.source for cell in room.assignment.cells}
    for name, source in reference_answers(room.course, room.assignment).items():
        if name in room.assignment.written:
            assert cells[name] == "YOUR ANSWER HERE"
            continue
        assert "raise NotImplementedError()" in cells[name]
        blocks = re.findall("BEGIN SOLUTION(.*?)### END", source, re.DOTALL)
        body = "".join(max(blocks, key=len).split())
        assert not [file for file, text in given.items() if body in "".join(text.split())]


def test_feedback_points_to_real_sections(room, site):
    text = "\n".join(cell.source for cell in chapter(room) if cell.cell_type == "markdown")
    headings = re.findall("^##+ (.*)", text, re.MULTILINE)
    page = site / "book" / f"{room.name}.html"
    for exercise in exercises_of(room.name):
        for section in {exercise.section, *(m.section for m in exercise.mistakes)} - {""}:
            assert section in headings
            assert f'id="{anchor(section)}"' in page.read_text("utf-8")


def test_the_set_up_cell_gives_what_answers_are_run_with(room):
    setup = next(cell.source for cell in room.assignment.cells if cell.grade_id == "setup")
    imports = {ast.unparse(node) for node in ast.parse(setup).body if "import" in ast.unparse(node)}
    assert imports - {"import glob", "import os", "import sys"} == set(SETUP)
