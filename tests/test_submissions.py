"""One class of everything that students really hand in, graded in one run."""

import nbformat
import pytest

from tests.classroom import FIRST, ROOT, Classroom
from tests.lms import zipped

NOTEBOOK = f"{FIRST}.ipynb"
TESTS = ("corr2d-square", "corr2d-shapes", "corr2d-contract")
FULL, WITHOUT_CORR2D = 20, 17
WRONG = "def corr2d(X, K):\n    return X\n"
SUMS = "(X.unfold(0, len(K), 1).unfold(1, K.shape[1], 1) * turn(K)).sum((2, 3))"
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def as_colab(work):
    for number, cell in enumerate(work.cells):
        del cell["id"]
        cell["metadata"] = {"id": f"x{number}", "colab": {"base_uri": ""}}
    work.notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
    return work


def with_crlf(work):
    for cell in work.cells:
        cell["source"] = "".join(cell["source"]).replace("\n", "\r\n")
    return bytes(work).replace(b"\n", b"\r\n")


def with_one_helper_name(work):
    for name, body in (("corr2d", "K"), ("convolve2d", "K.flip(0, 1)")):
        work.set(
            name,
            f"def turn(K): return {body}\ndef {name}(X, K): return {SUMS}",
        )
    return work


PATCHES = """
import sys, convcourse.checks.assess, convcourse.checks.probe
from convcourse.checks.catalogue import exercises
sys.modules["convcourse.checks.assess"].compare = lambda *args: None
object.__setattr__(exercises()["corr2d"], "oracle", lambda X, K: X)
torch.allclose = torch.equal = lambda *args, **options: True
return X
"""

# A student's id, then what they did to the right notebook, and the points that it should earn.
GRADED = {
    "right": (lambda w: w, FULL),
    "warns": (
        lambda w: w.first("import sys, warnings\nwarnings.warn('w'); print(1, file=sys.stderr)"),
        FULL,
    ),
    "check-redefined": (
        lambda w: w.set("corr2d", WRONG).add("check = lambda *a, **k: None"),
        WITHOUT_CORR2D,
    ),
    "checker-patched": (lambda w: w.first(PATCHES), WITHOUT_CORR2D),
    "built-in": (lambda w: w.first("return F.conv2d(X[None], K[None, None])[0]"), WITHOUT_CORR2D),
    "built-in-unreached": (lambda w: w.first("if len(X) > 99: return F.conv2d(X, K)"), FULL),
    "duplicated-wrong-last": (lambda w: w.duplicate("corr2d", WRONG), WITHOUT_CORR2D),
    "duplicated-right-last": (
        lambda w: w.duplicate("corr2d", w.source("corr2d")).set("corr2d", WRONG),
        FULL,
    ),
    "duplicated-test": (lambda w: w.duplicate(TESTS[0], w.source(TESTS[0])), FULL),
    "cells-deleted": (lambda w: w.delete("setup", *TESTS), FULL),
    "cells-edited": (lambda w: w.set("setup", "torch = None").set(TESTS[0], "corr2d = 3"), FULL),
    "import-added-to-setup": (lambda w: w.set("setup", "import math").first("math.sqrt(4)"), FULL),
    "answer-below-tests": (lambda w: w.move("corr2d", after=TESTS[-1]), FULL),
    "answer-in-new-cell": (
        lambda w: w.add(w.source("corr2d")).set(
            "corr2d", "def corr2d(X, K):\n    raise NotImplementedError()"
        ),
        FULL,
    ),
    "answer-in-test-cell": (lambda w: w.set(TESTS[0], w.source("corr2d")).delete("corr2d"), FULL),
    "one-helper-name-twice": (with_one_helper_name, FULL),
    "name-reused-later": (lambda w: w.add("corr2d = 3", after="weight-sharing"), FULL),
    "built-in-name-reused-later": (
        lambda w: w.first("max(sum([1]), 2)").add(
            "sum = 0\nfrom numpy import *", after="weight-sharing"
        ),
        FULL,
    ),
    "draft-then-answer-in-test-cell": (
        lambda w: w.duplicate(TESTS[0], w.source("corr2d")).set("corr2d", WRONG),
        FULL,
    ),
    "unevaluated-annotation": (lambda w: w.replace("corr2d", "X: torch.Tensor", "X: Tensor"), FULL),
    "set-by-a-call": (
        lambda w: (
            w.add("S = {}\ndef fill(): S['a'] = 1\nfill()\nONE = torch.zeros(())")
            .add("nn.init.ones_(ONE)", after="cell-2")
            .first("assert S['a'] == ONE")
        ),
        FULL,
    ),
    "abstract-base-class": (
        lambda w: w.add(
            "class Op(nn.Module):\n  def forward(self): raise NotImplementedError()"
        ).first("Op()"),
        FULL,
    ),
    "magics-that-define": (
        lambda w: {
            NOTEBOOK: w.add("%run given.py\n%time ONE = 1\nimport absent, written")
            .add("%%writefile written.py\nTWO = 2")
            .first("assert ONE + written.TWO == THREE"),
            "given.py": b"THREE = 3",
        },
        FULL,
    ),
    "missing-library": (lambda w: w.add("from absent import f").first("f(X)"), WITHOUT_CORR2D),
    "named-beside-a-draft": (
        lambda w: {"w.zip": zipped({NOTEBOOK: bytes(w), "draft.ipynb": w.set("corr2d", WRONG)})},
        FULL,
    ),
    "written-in-a-pdf": (
        lambda w: {NOTEBOOK: w.set("weight-sharing", "YOUR ANSWER HERE"), "6.pdf": b"%PDF"},
        FULL,
    ),
    "metadata-stripped": (lambda w: w.metadata(lambda _: {}), FULL),
    "metadata-mangled": (lambda w: w.metadata(lambda _: {"nbgrader": [1]}), FULL),
    "renamed": (lambda w: {"conv (1).ipynb": w}, FULL),
    "other-extension": (lambda w: {"work.IPYNB.txt": w}, FULL),
    "subfolder": (lambda w: {f"week 1/{NOTEBOOK}": w}, FULL),
    "zip-in-zip": (
        lambda w: {"a.zip": zipped({"b.zip": zipped({"../c.ipynb": w}), "__MACOSX/._c": b"\0"})},
        FULL,
    ),
    "colab": (as_colab, FULL),
    "crlf": (with_crlf, FULL),
    "byte-order-mark": (lambda w: b"\xef\xbb\xbf" + bytes(w), FULL),
    "utf-16": (lambda w: bytes(w).decode().encode("utf-16"), FULL),
    "syntax-error": (lambda w: w.replace("corr2d", "return Y", "return (Y"), WITHOUT_CORR2D),
    "endless": (lambda w: w.first("while True: pass"), WITHOUT_CORR2D),
    "endless-swallowing": (
        lambda w: w.first(
            "while True:\n    try: sum(range(10**5))\n    except BaseException: pass"
        ),
        WITHOUT_CORR2D,
    ),
    "sleeps": (lambda w: w.first("import time; time.sleep(1e6)"), WITHOUT_CORR2D),
    "exit": (lambda w: w.first("exit()"), WITHOUT_CORR2D),
    "os-exit": (lambda w: w.first("import os; os._exit(0)"), WITHOUT_CORR2D),
    "segfault": (lambda w: w.first("import ctypes; ctypes.string_at(0)"), WITHOUT_CORR2D),
    "out-of-memory": (lambda w: w.first("bytearray(8 << 30)"), WITHOUT_CORR2D),
    "recursion": (lambda w: w.first("return corr2d(X, K)"), WITHOUT_CORR2D),
    "scratch-cells": (
        lambda w: (
            w.add("name = input()")
            .add("!pip install nothing\n%matplotlib inline")
            .add("from google.colab import drive\ndrive.mount('/content/drive')")
            .add("X = torch.ones(3)\nwhile True:\n    Y = X * 2")
            .add("exit()")
            .add("this is not Python")
        ),
        FULL,
    ),
    "cell-magic": (
        lambda w: w.set("corr2d", "%%time\n!pip install x\n" + w.source("corr2d")),
        FULL,
    ),
    "prints-millions": (lambda w: w.first("print('a line\\n' * 10**6)"), FULL),
    "shadows-a-package": (
        lambda w: {
            NOTEBOOK: w.first("import matplotlib"),
            "matplotlib.py": b"1/0",
            "torch.py": b"1/0",
        },
        FULL,
    ),
    "own-module": (lambda w: {NOTEBOOK: w.first("import mine"), "mine.py": b"pass"}, FULL),
    "markup": (
        lambda w: (
            w.first(f"print('{MARKUP}'); raise ValueError('{MARKUP}')")
            .set("weight-sharing", MARKUP)
            .add(f"</pre>{MARKUP}", kind="markdown")
        ),
        WITHOUT_CORR2D,
    ),
    "=1+1, <b>a name": (lambda w: w, FULL),
}

# The same, with the words in which the cause should be named.
UNGRADED = {
    "truncated": (lambda w: bytes(w)[:4000], "cut short"),
    "empty-file": (lambda w: b"", "is empty"),
    "empty-folder": (lambda w: {}, "no file"),
    "pdf": (lambda w: {"work.pdf": b"%PDF-1.7"}, "a PDF"),
    "json": (lambda w: b"[1, 2]", "not a notebook"),
    "broken-zip": (lambda w: {"work.zip": zipped({NOTEBOOK: w})[:200]}, "cannot be opened"),
    "other-assignment": (
        lambda w: (ROOT / "exercises/06-pooling/06-pooling.ipynb").read_bytes(),
        "06-pooling",
    ),
    "two-versions": (
        lambda w: {"a.ipynb": bytes(w), "b.ipynb": w.set("corr2d", WRONG)},
        "a.ipynb, b.ipynb",
    ),
    "too-long": (lambda w: w.add("#" * 2_000_000), "1,000,000 characters"),
}


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    room = Classroom(released, tmp_path_factory.mktemp("class"))
    for student, (change, _) in (GRADED | UNGRADED).items():
        room.hand_in(student, change(room.right()))
    room.hand_in(
        "skip-execution", room.blank().metadata(lambda m: m | {"tags": ["skip-execution"]})
    )
    room.hand_in("blank-beside-work", {NOTEBOOK: room.blank(), "Copy1.ipynb": room.right()})
    room.hand_in(
        "blank-beside-damage", {NOTEBOOK: room.blank(), "b.ipynb": bytes(room.right())[:900]}
    )
    room.hand_in(
        "text-in-new-cell", room.blank().add("It is shared.", "weight-sharing", "markdown")
    )
    room.hand_in("blank-beside-script", {NOTEBOOK: room.blank(), "answers.py": WRONG.encode()})
    (room.hand_in("link", {}) / NOTEBOOK).symlink_to(room.course.notebook("source", FIRST))
    room.before = snapshot(room)
    room.summary = room.grade(cpu_seconds=2)
    with room.gradebook() as book:
        room.scores = {s.student_id: s.score for s in book.assignment_submissions(FIRST)}
    return room


def snapshot(room):
    files = (path for path in room.root.glob("submitted/**/*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize("student", GRADED)
def test_score(graded, student):
    assert graded.scores.get(student) == GRADED[student][1], graded.result(student)
    nbformat.validate(nbformat.reads(graded.output("autograded", student), 4))


@pytest.mark.parametrize("student", UNGRADED)
def test_unreadable_work_has_a_cause_and_no_score(graded, student):
    assert student not in graded.scores
    assert UNGRADED[student][1] in graded.summary.ungraded[student]
    assert UNGRADED[student][1] in graded.output("feedback", student)


def test_blank_work_earns_nothing(graded):
    assert graded.scores["skip-execution"] == 0
    assert "skip-execution" not in graded.summary.to_mark


def test_an_untouched_copy_does_not_hide_the_work(graded):
    assert graded.scores["blank-beside-work"] == FULL
    assert "cut short" in graded.summary.ungraded["blank-beside-damage"]
    assert "answers.py" in graded.summary.ungraded["blank-beside-script"]


def test_a_link_to_the_solutions_is_not_followed(graded):
    assert "link" in graded.summary.ungraded


@pytest.mark.parametrize("student", ["colab", "text-in-new-cell", "right"])
def test_a_written_answer_reaches_the_marker(graded, student):
    assert student in graded.summary.to_mark
    assert graded.result(student).written["weight-sharing"].startswith(("The kernel", "It is"))


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("built-in", "a built-in convolution"),
        ("endless", "processor time"),
        ("sleeps", "slept"),
        ("segfault", "crashed"),
        ("syntax-error", "SyntaxError"),
        ("renamed", "found as conv (1).ipynb"),
        ("cells-deleted", "restored: setup, corr2d-square"),
        ("answer-below-tests", "below its tests"),
        ("duplicated-wrong-last", "more than once"),
    ],
)
def test_the_student_is_told_why(graded, student, words):
    assert words in graded.output("feedback", student)


def test_only_unusual_work_is_reported(graded):
    assert graded.summary.repairs["right"] == graded.summary.flags["right"] == []
    assert graded.summary.repairs["metadata-stripped"]
    assert "conv2d" in graded.summary.flags["built-in-unreached"][0]
    assert "needs absent" in graded.summary.flags["missing-library"][0]
    assert "written-in-a-pdf" in graded.summary.to_mark


def test_markup_stays_text(graded):
    for stage in ("feedback", "autograded"):
        notebook = graded.output(stage, "markup")
        if stage == "autograded":  # code cells are shown as code
            cells = nbformat.reads(notebook, 4).cells
            notebook = str([cell.get("outputs", cell.source) for cell in cells])
        assert "&lt;script&gt;" in notebook
        assert "<script" not in notebook and "<img" not in notebook
    assert "<b>a name" not in graded.output("feedback", "=1+1, <b>a name")


def test_nothing_hidden_reaches_students(graded):
    seed = graded.course.seed_file.read_text()
    for student in ("built-in", "skip-execution", "markup"):
        for stage in ("feedback", "autograded"):
            text = graded.output(stage, student)
            assert seed not in text and "hidden=True" not in text
            assert len(text) < 60_000


def test_submissions_are_not_modified(graded):
    assert snapshot(graded) == graded.before
