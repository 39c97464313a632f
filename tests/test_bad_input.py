"""Every argument, path and setting, mistyped: one sentence with cause and cure, and no loss."""

import re
import shlex
import sys
from pathlib import Path

import pytest

import autograder.cli
import convcourse.cli
from autograder.release import release
from tests.classroom import FIRST, ISOLATION, ROOT, Classroom, run
from tests.lms import Person, canvas_sheet

PROGRAMS = {"autograder": autograder.cli.main, "convcourse": convcourse.cli.main}
LONG = "x" * 300

# What is typed in a course with one graded student, and words that the reply must hold.
SLIPS = {
    "autograder": "required: COMMAND",
    "autograder grde 1": "grade",
    "autograder --course . grade 1": "--help",
    "autograder init": "required: DIR",
    "autograder init ''": "the path is empty",
    "autograder init .": "is not empty",
    "autograder init policy.ini": "a file stands where a folder is needed",
    "autograder init policy.ini/copy": "a file stands where a folder is needed",
    f"autograder init {ROOT}/book/copy": "inside what would be copied",
    "autograder release --site example.org/book": "must start with https://",
    "autograder release --site javascript:alert(1)": "must start with https://",
    "autograder release --course policy.ini": "a file stands where a folder is needed",
    f"autograder release --course {ROOT}": "a folder of its own",
    "autograder release 1": "one argument too many",
    "autograder exercises 99": "choose from 01-cross-correlation",
    "autograder grade": "required: ASSIGNMENT",
    "autograder grade 99": "choose from 01-cross-correlation",
    "autograder grade ''": "choose from",
    "autograder grade 2": "nothing to grade",
    "autograder grade 1 work.zip": "needs an option before it",
    "autograder grade 1 --form work.zip": "no option --form, but there is --from",
    "autograder grade 1 --JOBS=2": "but there is --jobs",
    "autograder grade 1 --from": "expected one argument",
    "autograder grade 1 --from missing.zip": "does not exist",
    "autograder grade 1 --from ~nobody-by-this-name/a.zip": "does not exist",
    "autograder grade 1 --from sheet.csv": "not a whole zip",
    "autograder grade 1 --from empty": "holds no files",
    "autograder grade 1 --from loop": "correct its path",
    "autograder grade 1 --from .": "holds this course",
    f"autograder grade 1 --from {LONG}": "correct",
    "autograder grade 1 --course source": "not a course",
    "autograder grade 1 --course missing": "correct --course",
    "autograder grade 1 --course policy.ini": "correct --course",
    "autograder grade 1 --jobs 0": "not a whole number from 1",
    "autograder grade 1 --jobs two": "not a whole number from 1",
    "autograder grade 1 --cpu-seconds 1.5": "not a whole number from 1",
    "autograder grade 1 --cpu-seconds 99999999999999999999": "to 100000",
    "autograder grade 1 --student nobody": "nothing to grade",
    "autograder grade 1 --student 'a\nb'": "nothing to grade",
    "autograder grade 1 --force --scheduler nonsense://": "correct the address",
    "autograder export 1 --sheet missing.csv": "correct the path",
    "autograder export 1 --sheet empty": "give the name of a file",
    "autograder export 1 --sheet gradebook.db": "download it again",
    "autograder export 1 --sheet sheet.csv --column Essay": "choose with --column from “Quiz",
    "autograder export 1 --column Quiz": "add --sheet",
    "autograder export 1 --output empty": "give the name of a file",
    "autograder export 1 --output /": "give the name of a file",
    "autograder export 1 --output policy.ini/a.csv": "belongs to the course",
    "autograder export 1 --output sheet.csv/a.csv": "a file stands where a folder is needed",
    "autograder export 1 --output gradebook.db": "belongs to the course",
    f"autograder report 1 --output submitted/7/{FIRST}/{FIRST}.ipynb": "belongs to the course",
    "autograder report 99": "choose from",
    "autograder gradescope 1 --output .convcourse-seed": "belongs to the course",
    "autograder sample": "has real students",
    "convcourse": "required: COMMAND",
    "convcourse chek a.ipynb": "check",
    "convcourse check": "required: NOTEBOOK",
    "convcourse check missing.ipynb": "is not a file",
    "convcourse check empty": "is not a file",
    "convcourse check sheet.csv": "is not a notebook",
    "convcourse check a.ipynb --hints -1": "not a whole number from 0",
    "convcourse check a.ipynb --timeout 0": "not a number from 0.1",
    "convcourse check a.ipynb --timeout nan": "not a number from 0.1",
    "convcourse check a.ipynb --timeout 1e99": "not a number from 0.1",
    "convcourse train": "required: --recipe",
    "convcourse train quick": "required: --recipe",
    "convcourse train --recipe quik": "choose from classic",
    "convcourse train --recipe quick": "CONVCOURSE_OFFLINE forbids",
    "convcourse train --recipe quick --data missing": "does not exist",
    "convcourse train --recipe quick --data loop": "correct its path",
    "convcourse train --recipe quick --data sheet.csv": "is a file",
    "convcourse train --recipe quick --data empty": "fewer than two class folders",
    "convcourse train --recipe quick --device gpu": "choose from cpu",
    "convcourse train --recipe quick --seed -1": "not a whole number from 0",
    "convcourse train --recipe quick --json missing/a.json": "cannot be written",
    "convcourse train --recipe quick --save empty": "cannot be written",
    "convcourse train --recipe quick --save loop --json a": "cannot be written",
    "convcourse train --recipe quick --save a --json a": "give each its own",
    "convcourse classify model.pt": "required: PICTURE",
    "convcourse classify missing.pt a.png": "correct its path",
    "convcourse classify sheet.csv a.png": "not a saved model",
    "convcourse classify gradebook.db a.png": "not a saved model",
    "CONVCOURSE_DATA=missing convcourse train --recipe quick": "does not exist",
    "CONVCOURSE_DATA=~nobody-by-this-name convcourse train --recipe quick": "does not exist",
    "CONVCOURSE_CACHE=~nobody-by-this-name convcourse train --recipe quick": "not in the cache",
}

# A file of the course, what becomes of it, and words that `autograder export` must then say.
DAMAGE = [
    ("policy.ini", b"late penalty = 10%", "under [policy]"),
    ("policy.ini", b"[policy]\nlate penalty", "NAME = VALUE"),
    ("policy.ini", b"[policy]\ngrace = 1 h\ngrace = 2 h", "twice"),
    ("policy.ini", b"[policy]\nlate penalty = lots", "a percentage"),
    ("policy.ini", b"[policy]\ntime zone = Mars", "Europe/London"),
    ("policy.ini", b"[policy]\npenalty = 1%", "the settings are"),
    ("policy.ini", b"[policy]\ngrace = 99999999999 weeks", "grace"),
    ("policy.ini", b"[due]\n1 = soon", "2027-01-15"),
    ("policy.ini", b"[dew]\n1 = 2027-01-15", "the sections are"),
    ("gradebook.db", b"not a database at all" * 99, "restore it"),
    ("gradebook.db", None, "restore it"),
    (".convcourse-seed", b"", "is empty"),
    (f"release/{FIRST}/{FIRST}.ipynb", b'{"cells": [', "autograder release"),
    (f"source/{FIRST}/{FIRST}.ipynb", None, "autograder release"),
    (f"results/{FIRST}.policy.json", b"{", "is damaged"),
    (f"attempts/{FIRST}/7/record.json", b"[]", "is damaged"),
]


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    room = Classroom(released, tmp_path_factory.mktemp("graded"))
    room.hand_in("7", room.right())
    room.grade()
    rows = canvas_sheet([Person(7, "s")])
    (room.root / "sheet.csv").write_text("\n".join(map(",".join, rows)))
    return room.course


@pytest.fixture
def refusal(graded, tmp_path, monkeypatch, capsys):
    """Run a command line that must fail, and return its one sentence."""
    root = Classroom(graded, tmp_path).root
    (root / "empty").mkdir()
    (root / "loop").symlink_to("loop")
    monkeypatch.chdir(root)
    monkeypatch.setenv("CONVCOURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CONVCOURSE_DATA", raising=False)

    def contents():
        return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def refuse(line):
        words, before = shlex.split(line), contents()
        if "=" in words[0]:
            monkeypatch.setenv(*words.pop(0).split("="))
        monkeypatch.setattr(sys, "argv", words + ISOLATION * (words[1:3] == ["grade", "1"]))
        with pytest.raises(SystemExit) as stop:
            PROGRAMS[words[0]]()
        status = stop.value.code
        said = status if isinstance(status, str) else capsys.readouterr().err.removesuffix("\n")
        assert status and contents() == before
        assert re.fullmatch(rf"{words[0]}[^\n]+; [^\n]+", said), said
        assert not re.search(r"[.?] [A-Z]|Errno|Error\b", said), said
        return said

    return refuse


@pytest.mark.parametrize("line", SLIPS, ids=lambda line: line.replace(str(ROOT), "")[:70])
def test_a_slip_in_a_command(refusal, line):
    assert SLIPS[line] in refusal(line)


@pytest.mark.parametrize(("name", "content", "words"), DAMAGE, ids=lambda value: str(value)[:40])
def test_a_damaged_file_of_the_course(refusal, name, content, words):
    (file := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    if content is not None:
        file.write_bytes(content)
    assert words in refusal("autograder export 1")


def test_a_missing_extra_is_named(refusal, monkeypatch):
    monkeypatch.delitem(sys.modules, "autograder.release")
    monkeypatch.setitem(sys.modules, "nbformat", None)
    assert "nbformat is not installed" in refusal("autograder release")


def test_a_terminal_that_knows_only_ascii_stops_nothing(graded, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    root = Classroom(graded, tmp_path).root
    done = run("autograder", "export", 1, "--sheet", "sheet.csv", cwd=root)
    assert done.returncode == 0 and "?Cross-correlation (8)?" in done.stdout


def test_a_release_keeps_the_folders_own_gitignore(room):
    (room.root / ".gitignore").write_text("mine")
    list(release(ROOT, room.course))
    assert (room.root / ".gitignore").read_text().split() == ["mine", "*"]
