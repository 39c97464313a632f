"""Getting the bundle and updating it, on a student's computer and as Colab does."""

import json
import os
import subprocess
import sys
import sysconfig
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest

from autograder.bundle import write_bundle
from autograder.set_up import BUNDLE
from convcourse import __version__
from tests.classroom import FIRST, ROOT

NOTEBOOK, SECOND = f"{FIRST}.ipynb", "02-learning-a-kernel.ipynb"


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    target = tmp_path_factory.mktemp("site") / BUNDLE
    write_bundle(ROOT, ROOT / "exercises", target)
    return target


def edited(bundle, target, change):
    with ZipFile(bundle) as old, ZipFile(target, "w") as new:
        for name, content in change({n: old.read(n) for n in old.namelist()}).items():
            new.writestr(name, content)
    return target


def python(folder, *arguments, libraries=False):
    """-S hides the installed package, and with it every library unless those are asked for."""
    paths = {"PYTHONPATH": sysconfig.get_path("purelib") if libraries else ""}
    return subprocess.run(
        [sys.executable, "-S", *map(str, arguments)],
        cwd=folder,
        env=os.environ | paths | {"no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
    )


def test_an_update_renews_all_but_the_students_work(bundle, tmp_path):
    work = tmp_path / "work"
    first = python(tmp_path, bundle, "work")
    assert "pip install -e ." in first.stdout, first.stderr
    assert (work / f"chapters/{FIRST}-chapter.ipynb").is_file()
    (work / NOTEBOOK).write_text("my answers")
    assert "kept" not in python(work, bundle).stdout

    def change(contents):
        del contents["convcourse/seed.py"]
        return contents | {f"blank/{NOTEBOOK}": "new 1", f"blank/{SECOND}": "new 2"}

    newer = edited(bundle, tmp_path / "convcourse-bundle (1).zip", change)
    assert f"Your {NOTEBOOK} is kept" in python(work, newer).stdout
    [beside] = work.glob("newer-versions/*")
    texts = [file.read_text() for file in (work / NOTEBOOK, work / SECOND, beside)]
    assert texts == ["my answers", "new 2", "new 1"]
    assert not (work / "convcourse/seed.py").exists()

    beside.write_text("more answers")
    (work / ".convcourse-unpacked.json").unlink()  # as in a folder that was unzipped by hand
    assert python(work, newer).returncode == 0
    assert [(work / NOTEBOOK).read_text(), beside.read_text()] == ["my answers", "more answers"]


def test_unzipping_by_hand_over_a_students_folder_loses_nothing(bundle, tmp_path):
    python(tmp_path, bundle)
    notebooks = list(tmp_path.rglob("*.ipynb"))
    for notebook in notebooks:
        notebook.write_text("mine")
    with ZipFile(bundle) as archive:
        archive.extractall(tmp_path)
    assert {notebook.read_text() for notebook in notebooks} == {"mine"}


@pytest.mark.parametrize("theirs", [b"[project]", (ROOT / "pyproject.toml").read_bytes()], ids=len)
def test_another_project_is_left_alone(bundle, tmp_path, theirs):
    (tmp_path / "pyproject.toml").write_bytes(theirs)
    assert "another project" in python(tmp_path, bundle).stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [theirs]


def run_set_up(bundle, member, folder):
    with ZipFile(bundle) as archive:
        cells = json.loads(archive.read(member))["cells"]
    source = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    tell = "\nprint(sys.modules['convcourse'].__file__)"
    return python(folder, "-c", source + tell, libraries=True)


@pytest.mark.parametrize("member", [NOTEBOOK, f"chapters/{FIRST}-chapter.ipynb"])
def test_a_notebook_from_a_published_site_fetches_the_bundle(tmp_path, member):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        published = tmp_path / "site" / BUNDLE
        write_bundle(ROOT, ROOT / "exercises", published, f"http://127.0.0.1:{server.server_port}/")
        done = run_set_up(published, f"blank/{member}", tmp_path)
        server.shutdown()
    assert done.stdout.startswith(BUNDLE), done.stderr


def test_an_older_bundle_is_refused_until_a_newer_one_is_uploaded(bundle, tmp_path):
    def change(contents):
        name = "convcourse/__init__.py"
        return contents | {name: contents[name].replace(__version__.encode(), b"0.2.0")}

    os.utime(edited(bundle, tmp_path / BUNDLE, change), (0, 0))
    member = f"blank/chapters/{FIRST}-chapter.ipynb"
    assert "Your bundle is older than this notebook" in run_set_up(bundle, member, tmp_path).stderr
    (tmp_path / "convcourse-bundle (1).zip").write_bytes(bundle.read_bytes())
    assert "(1).zip" in run_set_up(bundle, member, tmp_path).stdout
