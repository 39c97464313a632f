import os

import pytest

os.environ["CONVCOURSE_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course with every assignment and no submission. Copy it before you change it."""
    from autograder.course import Course
    from autograder.release import release
    from tests.classroom import ROOT

    course = Course(tmp_path_factory.mktemp("released") / "course")
    list(release(ROOT, course))
    return course


@pytest.fixture
def room(released, tmp_path):
    from tests.classroom import Classroom

    return Classroom(released, tmp_path)


@pytest.fixture(scope="session")
def site():
    from tests.built_site import SITE

    assert (SITE / "index.html").exists(), "the site is not built: run `make site`"
    return SITE


@pytest.fixture(scope="module")
def browser():
    from tests.browser import chromium

    with chromium() as running:
        yield running
