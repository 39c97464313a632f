"""The wheel, installed outside the checkout, from `autograder init` to a grade."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from autograder.course import Course
from autograder.isolation import secrecy
from autograder.isolation.limits import Limits
from convcourse.errors import CourseError
from tests.classroom import FIRST, ROOT, Classroom

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")


def succeed(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """It has the wheel, and borrows its libraries from the environment of the tests."""
    top = tmp_path_factory.mktemp("installed")
    succeed(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", top, cwd=ROOT)
    venv.create(top / "env", symlinks=True)
    pip = ("-m", "pip", "--python", top / "env/bin/python", "install", "--no-index", "--no-deps")
    succeed(sys.executable, *pip, "--no-compile", *top.glob("*.whl"))
    [libraries] = top.glob("env/lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (top / "env/bin/alembic").symlink_to(Path(sysconfig.get_path("scripts"), "alembic"))
    return top / "env"


@pytest.fixture
def copy(environment, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    succeed(environment / "bin/autograder", "init", "copy", cwd=tmp_path)
    return tmp_path / "copy"


def test_the_copy_holds_all_that_the_course_is_made_from(copy):
    for name in ("book", "solutions", "exercises", "docs", "tests", "convcourse", "autograder"):
        ours, theirs = (
            {
                path.relative_to(top): path.read_bytes()
                for path in (top / name).rglob("*")
                if path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts)
            }
            for top in (ROOT, copy)
        )
        assert ours == theirs, name
    assert all((copy / name).is_file() for name in ("_config.yml", "Makefile", ".gitignore"))
    assert os.access(copy / ".ci/run", os.X_OK) and copy.stat().st_mode & 0o077 == 0


def test_it_grades_and_hides_every_copy_of_the_solutions(environment, copy, tmp_path):
    autograder = environment / "bin/autograder"
    succeed(autograder, "release", cwd=copy)
    room = Classroom(Course(copy / "course"), tmp_path)
    room.hand_in("honest", room.right())
    solutions = [*environment.rglob(f"{FIRST}.py"), *copy.rglob(f"{FIRST}.py")]
    assert len(solutions) == 2
    for number, file in enumerate(solutions):
        room.hand_in(f"reader{number}", room.right().first(f"open({str(file)!r}).read()"))

    for option, readers in [([], 17), (["--no-sandbox"], 20)]:
        succeed(autograder, "grade", 1, *option, cwd=room.root)
        assert [room.score(s) for s in ("honest", "reader0", "reader1")] == [20, readers, readers]


def test_an_edited_check_is_not_silently_passed_over(environment, copy):
    with (copy / "convcourse/checks/assignments/pooling/weight.py").open("a") as file:
        file.write("# edited\n")
    for command in (["release"], ["grade", "1"]):
        done = subprocess.run(
            [environment / "bin/autograder", *command], cwd=copy, capture_output=True
        )
        assert done.returncode == 1 and b"pip install -e" in done.stderr


def test_outside_a_copy_it_says_how_to_make_one(environment, tmp_path):
    done = subprocess.run(
        [environment / "bin/autograder", "release"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 1 and b"autograder init DIR" in done.stderr
    assert not any(tmp_path.iterdir())


def test_solutions_among_the_libraries_stop_the_grading(monkeypatch, tmp_path):
    secrecy.refuse_if_readable(tmp_path, Limits())
    monkeypatch.setattr(secrecy, "installed_sources", lambda: Path("/usr/lib/env/share/convcourse"))
    with pytest.raises(CourseError, match="students' code may read"):
        secrecy.refuse_if_readable(tmp_path, Limits())
