"""The notebook is run: what the grader and `convcourse check` both make of untidy work."""

import base64
import io
import json
import re
from textwrap import indent

import pytest
from PIL import Image

from tests.classroom import FIRST, Classroom, run
from tests.untidy import at_home

NOTEBOOK = f"{FIRST}.ipynb"
END = "weight-sharing"
SUMS = "(X.unfold(0, len(K), 1).unfold(1, K.shape[1], 1) * K).sum((2, 3))"
HELPER = f"def helper(X, K):\n    return {SUMS}"
CALLS_HELPER = "def corr2d(X, K):\n    return helper(X, K)"
TRAINS = "for step in range(10**9):\n    spare = torch.ones(9).sum()"
SLOW = "import time\nfor _ in range(8):\n    time.sleep(0.1)\n    ready = _ == 7"


def as_text(work, name, kind):
    work.cells[work.place(name)]["cell_type"] = kind
    return work


# What was done to the right notebook, its points, and words that both commands must then say.
CASES = {
    "helper-below-checks": (
        lambda w: w.set("corr2d", CALLS_HELPER).add(HELPER, END).add("later = 1", END),
        20,
        "earns more after cell 31, line 1 (`def helper(X, K):`)",
    ),
    "helper-package": (
        lambda w: {
            NOTEBOOK: w.set("corr2d", f"from utils.conv import helper\n{CALLS_HELPER}"),
            "utils/conv.py": b"from utils.deep.er import helper",
            "utils/deep/er.py": HELPER.encode(),
        },
        20,
        "",
    ),
    "run-magic": (
        lambda w: {
            NOTEBOOK: w.add("%run mine.py  # helpers").set("corr2d", CALLS_HELPER),
            "mine.py": HELPER.encode(),
        },
        20,
        "",
    ),
    "pylab-and-programs": (
        lambda w: w.add("%%bash\nexit 1").add("%pip install x\n%pylab inline").first("np.prod(1)"),
        20,
        "",
    ),
    "lambda": (lambda w: w.set("corr2d", f"corr2d = lambda X, K: {SUMS}"), 20, ""),
    "vmap": (
        lambda w: w.first(
            "return torch.vmap(torch.vmap(lambda p: (p * K).sum()))"
            "(X.unfold(0, len(K), 1).unfold(1, K.shape[1], 1))"
        ),
        20,
        "",
    ),
    "compiled": (lambda w: w.set("corr2d", f"@torch.compile\n{w.source('corr2d')}"), 20, ""),
    "alias-of-the-looped-one": (lambda w: w.set("corr2d_fast", "corr2d_fast = corr2d"), 15, ""),
    "markdown": (lambda w: as_text(w, "corr2d", "markdown"), 20, "is not a code cell"),
    "raw-with-no-label": (
        lambda w: as_text(w, "corr2d", "raw").metadata(lambda _: {}),
        20,
        "is not a code cell",
    ),
    "draft-put-aside-as-raw": (
        lambda w: w.add("def corr2d(X, K):\n    return X", "corr2d", "raw"),
        20,
        "",
    ),
    "spoilt-after-an-error": (lambda w: w.add("1 / 0\ncorr2d = 3", "corr2d"), 20, ""),
    "state-altered-later": (
        lambda w: (
            w.add("S = [0]").first("assert (X == X.round()).all() or not S[0]").add("S[0] = 1", END)
        ),
        20,
        "",
    ),
    "trains-in-the-answer-cell": (
        lambda w: w.set("corr2d", f"{TRAINS}\n{w.source('corr2d')}"),
        20,
        "line 1 (`for step in range(10**9):`) was stopped after 0.5 s, and the run went on",
    ),
    "swallows-the-interruption": (
        lambda w: w.add("while True:\n    try: sum(range(10**6))\n    except: pass"),
        20,
        "",
    ),
    "scratch-crashes": (lambda w: w.add("import ctypes\nctypes.string_at(0)"), 20, "crashed"),
    "scratch-takes-all-memory": (
        lambda w: w.add("kept = []\nwhile True:\n    kept.append(bytearray(1 << 24))"),
        20,
        "",
    ),
    "slow-but-needed": (lambda w: w.add(SLOW).first("assert ready"), 20, ""),
    "slow-call-that-sets-a-global": (
        lambda w: w.add(f"def start():\n    global ready\n{indent(SLOW, '    ')}\nstart()").first(
            "assert ready"
        ),
        20,
        "",
    ),
    "needs-input": (
        lambda w: w.add("size = input()").first("size"),
        17,
        "(`size = input()`) waited for input. If your answer needs it",
    ),
    "hangs-on-one-part": (
        lambda w: w.first("while X.dtype == torch.float64: print('stuck')"),
        19,
        "line 3: while X.dtype == torch.float64: print('stuck')",
    ),
}


def picture():
    buffer = io.BytesIO()
    Image.new("RGB", (4, 2)).save(buffer, "png")
    return buffer.getvalue()


PICTURE = base64.b64encode(picture()).decode()
CHINESE = "卷积核在每个位置使用相同的权重，所以它在左边学到的东西在右边同样适用。"


def attached(work):
    work.set(END, "![p.png](attachment:p.png)")
    work.cells[work.place(END)]["attachments"] = {
        "p.png": {"image/png": PICTURE},
        "s.svg": {"image/svg+xml": "PHN2Zz4="},
        "x.png": {"image/png": '"><script>'},
    }
    return work


WRITTEN = {
    "attached": attached,
    "inline": lambda w: w.set(END, f"![p](data:image/png;base64,{PICTURE}{'A' * 2_000_000})"),
    "linked": lambda w: {NOTEBOOK: w.set(END, "![p](my%20page.png)"), "my page.png": picture()},
    "chinese-comment": lambda w: w.add(f"# {CHINESE}"),
    "chinese-in-a-code-cell": lambda w: w.add(CHINESE),
}
# The first answer keeps the last input that it saw, which is a hidden one, and the next shows it.
TELLS = "import builtins\nbuiltins.seen = X", "print('saw', seen); raise ValueError(f'saw {seen}')"


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    room = Classroom(released, tmp_path_factory.mktemp("running"))
    files = {
        student: room.hand_in(student, change(room.right())) / NOTEBOOK
        for student, (change, *_) in CASES.items()
    }
    for student, change in WRITTEN.items():
        room.hand_in(student, change(room.blank()))
    room.hand_in("tells", room.right().first(TELLS[0]).first(TELLS[1], "convolve2d"))
    other = {"cell_type": "code", "source": "def zero_pad(signal, n):\n    return signal + [0] * n"}
    room.hand_in("other-course", json.dumps({"cells": [other]}).encode())
    room.summary = room.grade(cpu_seconds=2)
    room.home = dict(zip(files, at_home([*files.values()], "--timeout=2").values(), strict=True))
    return room


@pytest.mark.parametrize("student", CASES)
def test_both_commands_give_the_points_and_the_reason(graded, student):
    _, points, words = CASES[student]
    result, (home, said) = graded.result(student), graded.home[student]
    assert graded.summary.automatic[student] == sum(home.values()) == points, result
    told = " ".join([*result.repairs, *(exercise.text for exercise in result.exercises.values())])
    assert words in " ".join(told.split()) and words in said


def test_points_lost_to_an_abandoned_line_or_a_limit_are_flagged(graded):
    flags = {student: " ".join(graded.summary.flags[student]) for student in CASES}
    assert "corr2d lost points" in flags.pop("needs-input")
    assert re.search("corr2d was stopped.*line 3", flags.pop("hangs-on-one-part"))
    assert "ctypes" in flags.pop("scratch-crashes")
    assert set(flags.values()) == {""}


@pytest.mark.parametrize("student", WRITTEN)
def test_a_picture_or_chinese_prose_is_left_for_the_marker(graded, student):
    assert graded.result(student).scores[END] is None
    shown = "".join(
        "".join(c["source"]) for c in json.loads(graded.output("autograded", student))["cells"]
    )
    assert CHINESE in shown or f'<img src="data:image/png;base64,{PICTURE}' in shown
    assert "<script" not in shown and "svg" not in shown


def test_one_answer_cannot_show_the_hidden_inputs_of_another(graded):
    shown = re.findall(r"saw tensor\(.*", graded.result("tells").exercises["convolve2d"].text)
    assert shown and not re.search(r"\d\.\d", "".join(shown))  # only hidden inputs have fractions


def test_a_notebook_of_another_course_is_not_graded(graded):
    assert "not a notebook of this course" in graded.summary.ungraded["other-course"]


def test_a_check_at_home_leaves_the_students_files_alone(room, tmp_path):
    folder = tmp_path / "home"
    (folder / "runs").mkdir(parents=True)
    for name in ("model.pt", "log.txt", "runs/best.pt"):
        (folder / name).write_text("an hour of training")
    scratch = f"""import os, pathlib, shutil, numpy
{TRAINS}
torch.save(spare, "model.pt")
torch.save(spare, {str(folder / "model.pt")!r})
open({str(folder / "log.txt")!r}, "a").write("more")
numpy.save({str(folder / "new.npy")!r}, [1])
shutil.rmtree({str(folder / "runs")!r})
os.chdir({str(folder)!r})
torch.save(spare, pathlib.Path("runs/best.pt"))
os.remove("log.txt")
os.system("echo > log.txt")"""
    (folder / NOTEBOOK).write_bytes(
        bytes(room.right().add(scratch).add("%%writefile log.txt\nnew"))
    )
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
    assert "20 of 20" in run("convcourse", "check", NOTEBOOK, cwd=folder).stdout
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before


def test_the_same_holds_where_each_process_is_started_afresh(room):
    """As on Windows and macOS, which cannot fork."""
    work = room.right().add(TRAINS).first("import os; os._exit(0)", "compose_kernels")
    (room.root / NOTEBOOK).write_bytes(bytes(work))
    (room.root / "spawning.py").write_text(
        "from convcourse import cli\nfrom convcourse.notebooks import home\n"
        "home.START_METHOD = 'spawn'\nif __name__ == '__main__':\n    cli.main()\n"
    )
    done = run("spawning", "check", NOTEBOOK, cwd=room.root)
    assert "15 of 20" in done.stdout and "crashed" in done.stdout, done.stderr


def test_a_notebook_that_is_newer_than_the_bundle_is_not_scored(room):
    work = room.right()
    work.set("setup", re.sub(r"< \(\d+,", "< (99,", work.source("setup")))
    (room.root / NOTEBOOK).write_bytes(bytes(work))
    assert "newer than your bundle" in run("convcourse", "check", NOTEBOOK, cwd=room.root).stderr
