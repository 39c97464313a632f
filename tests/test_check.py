"""`check` as a student meets it: fair, robust and clear."""

import random
import signal
import time
import warnings
from contextlib import suppress

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from convcourse import CheckFailed, check, limits
from convcourse.checks import notebook_check, stopwatch
from convcourse.checks import scoreboard as scoreboard_module
from convcourse.errors import CourseError
from convcourse.feedback.page import as_html
from convcourse.seed import SEED_FILE


def windows(X, K):
    return (X.unfold(0, K.shape[0], 1).unfold(1, K.shape[1], 1) * K).sum((2, 3))


def named(function):
    def corr2d(X, K):
        return function(X, K)

    return corr2d


def failure(function, *arguments, **options):
    with pytest.raises(CheckFailed) as caught:
        check(named(function), *arguments, **options)
    return caught.value


def flipped(X, K):
    return windows(X, K.flip(0, 1))


def test_a_pass_returns_none_and_says_so(capsys):
    assert check(named(windows)) is None
    assert "corr2d passes" in capsys.readouterr().out


def test_the_call_that_is_shown_can_be_pasted_and_fails():
    error = failure(flipped)
    assert isinstance(error, AssertionError) and error.mistake == "kernel flipped"
    shown, scope = error.report.failures[0], {"torch": torch, "corr2d": flipped}
    exec(shown.call, scope)
    expected, yours, window, _ = shown.grids
    for grid, function in ((expected, windows), (yours, flipped)):
        assert [list(map(float, row)) for row in grid.rows] == function(
            scope["X"], scope["K"]
        ).tolist()
    assert yours.marks and len(window.marks) == scope["K"].numel()


def test_hints_come_in_steps_and_the_section_is_linked(monkeypatch):
    monkeypatch.setenv("CONVCOURSE_SITE", "https://course.example/")
    assert "Hint" not in str(failure(flipped))
    error = failure(flipped, hints=1)
    assert "Hint 1" in str(error) and "Hint 2" not in str(error)
    assert "https://course.example/book/01-cross-correlation.html#true-convolution" in str(error)
    assert as_html(error.report).count("<details") == 3


def test_an_unattempted_exercise_is_calm():
    def blank(X, K):
        raise NotImplementedError

    error = failure(blank)
    assert error.mistake is None
    assert "not written yet" in str(error) and "FAILS" not in str(error)


def test_an_exception_shows_the_students_line_and_none_of_ours():
    text = str(failure(lambda X, K: X[99] * K))
    assert "X[99] * K" in text and "IndexError" in text and "probe" not in text


@pytest.mark.parametrize(
    ("function", "symptom"),
    [
        (lambda X, K: windows(X, K) * 3, "same factor"),
        (lambda X, K: windows(X, K) + 1, "same amount"),
        (lambda X, K: windows(X, K).flip(0), "wrong places"),
        (lambda X, K: windows(X, K) * torch.nan, "NaN"),
        (lambda X, K: windows(X, K).index_fill(0, torch.tensor([0]), 7.0), "only at the border"),
        (lambda X, K: windows(X, K) + (X.shape[0] != X.shape[1]), "when the input is not square"),
    ],
)
def test_an_unknown_mistake_gets_its_symptom_and_no_name(function, symptom):
    error = failure(function)
    assert error.mistake is None and symptom in error.report.failures[0].explanation


@pytest.mark.parametrize(
    ("function", "mistake"),
    [
        (lambda X, K: windows(X, K).double(), "wrong dtype"),
        (lambda X, K: windows(X, K).half(), "wrong dtype"),
        (lambda X, K: windows(X, K).cpu(), "wrong device"),
        (lambda X, K: windows(X, K) + torch.zeros(1, dtype=X.dtype), "wrong device"),
        (lambda X, K: -windows(X.neg_(), K), "overwrites an input"),
    ],
)
def test_a_slip_costs_one_part(function, mistake):
    error = failure(function)
    assert error.mistake == mistake
    assert [part.name for part in error.report.parts if not part.passed] == ["contract"]
    check(named(function), "shapes")


def test_the_students_settings_are_neither_used_nor_changed(capsys):
    def meddling(X, K):
        assert torch.is_grad_enabled() and torch.zeros(1).dtype == torch.float32
        torch.manual_seed(1), random.seed(1), np.random.seed(1)
        torch.set_default_dtype(torch.float16)
        warnings.warn("ignored", stacklevel=1)
        return windows(X, K)

    def states():
        return torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()

    before = states()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.inference_mode(), torch.device("meta"), warnings.catch_warnings(action="error"):
            check(named(meddling))
            assert not torch.is_grad_enabled() and torch.zeros(1).is_meta
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert states() == before
    assert capsys.readouterr().err == ""


class Hostile(Exception):
    def __repr__(self):
        raise RuntimeError

    __str__ = __repr__


def throw(error):
    raise error


def circular():
    found = []
    found.append(found)
    return found


ODD_VALUES = [
    *(None, [[1, 2], [3]], float("nan"), "<b>\ud800", 10**999, 1j, b"x", Hostile(), circular()),
    *(torch.zeros(1).expand(10**6, 10**6), torch.zeros(0, 3, 2), torch.zeros(2, 2).to_sparse()),
    *(
        torch.zeros(2, 2, device="meta"),
        torch.zeros(2, 2, dtype=torch.cfloat),
        torch.zeros([1] * 20),
    ),
    *(iter(int, 1), (n for n in range(3)), range(10**12), np.zeros((2, 2)), {1: 2}, print),
]


@pytest.mark.parametrize("index", range(len(ODD_VALUES)))
def test_any_value_gives_readable_feedback(index):
    error = failure(lambda X, K: ODD_VALUES[index])
    assert len(str(error).encode()) < 3000 and "should" in str(error)
    assert "<b>" not in as_html(error.report)


@pytest.mark.parametrize("error", [Hostile(), SystemExit(), MemoryError(), ValueError("x" * 10**6)])
def test_any_exception_gives_readable_feedback(error):
    text = str(failure(lambda X, K: throw(error)))
    assert type(error).__name__ in text and len(text) < 3000


leaves = st.none() | st.floats() | st.integers() | st.text(max_size=5)
leaves |= st.lists(st.integers(0, 4), max_size=4).map(torch.ones)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.recursive(leaves, lambda inner: st.lists(inner, max_size=3), max_leaves=6))
def test_no_constant_earns_a_point(value):
    assert failure(lambda X, K: value).report.score == 0


def test_hidden_inputs_follow_the_courses_seed_and_are_never_shown(tmp_path, monkeypatch):
    (tmp_path / "student").mkdir()
    monkeypatch.chdir(tmp_path / "student")

    def inputs(seed, **options):
        (tmp_path / SEED_FILE).write_text(seed)
        seen = []
        check(named(lambda X, K: seen.append(X.tolist()) or windows(X, K)), **options)
        return seen

    assert inputs("a", hidden=True) == inputs("a", hidden=True) != inputs("b", hidden=True)
    assert inputs("a") != inputs("a")
    assert "torch.tensor" in str(failure(lambda X, K: windows(X.round(), K)))
    assert "torch.tensor" not in str(failure(lambda X, K: windows(X.round(), K), hidden=True))
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert inputs("a") == inputs("a", hidden=True)


def test_misuse_is_explained():
    def cor2d(X, K): ...

    for arguments, words in [
        ([cor2d], "did you mean corr2d"),
        ([torch.ones(1)], "uncalled"),
        ([named(windows), "size"], "square, shapes, contract"),
    ]:
        with pytest.raises(CourseError, match=words):
            check(*arguments)


def test_a_check_is_of_the_name_in_its_call_whatever_the_object_is_called():
    def looped(X, K):
        return torch.stack([windows(X[i : i + len(K)], K)[0] for i in range(len(X) - len(K) + 1)])

    names = {"check": check, "corr2d": named(looped), "windows": windows}
    exec("corr2d_fast = corr2d\ncheck(corr2d)", names)
    with pytest.raises(CheckFailed, match="corr2d_fast is not right yet: uses a banned loop"):
        exec('check(corr2d_fast, "square")', names)
    exec("corr2d_fast = lambda X, K: windows(X, K)\ncheck(\n    corr2d_fast,\n)", names)


def endless(X, K):
    print("still going")
    while True:
        X = X + 0


def test_a_check_stops_at_the_graders_limit(monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.2)
    error = failure(endless, "shapes")
    assert error.report.score == 0
    assert all(words in str(error) for words in ("over 0.2 s", "endless, line", "still going"))
    assert "slept" in str(failure(lambda X, K: time.sleep(60)))


def test_a_check_warns_of_an_answer_near_the_limit(monkeypatch, capsys):
    monkeypatch.setattr(stopwatch._Clock, "working", lambda clock: 6.0)
    check(named(windows))
    assert "One part took 6.0 s here, and the limit is 10 s" in capsys.readouterr().out


def test_an_interruption_shows_the_students_line_and_what_it_printed():
    def interrupted(X, K):
        print("so far")
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as caught:
        check(named(interrupted))
    lines = caught.value._render_traceback_()
    assert "signal.raise_signal(signal.SIGINT)" in lines[3] and lines[-1].strip() == "so far"
    assert len(lines) == 6


def test_the_scoreboard_keeps_the_graders_rule(monkeypatch, capsys):
    monkeypatch.setattr(scoreboard_module, "checked", {})
    monkeypatch.setattr(notebook_check, "checked", scoreboard_module.checked)
    names = {"check": check, "scoreboard": scoreboard_module.scoreboard, "windows": windows}
    for cell in (
        "corr2d = lambda X, K: windows(X, K)\ncheck(corr2d)\ncorr2d = None",
        "corr2d_fast = lambda X, K: helper(X, K)\ncheck(corr2d_fast)",
        "helper = windows\nconvolve2d = lambda X, K: windows(X, K.flip(0, 1)).double()",
        "scoreboard('01-cross-correlation')",
    ):
        with suppress(CheckFailed):
            exec(cell, names)
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[1:]] == [
        *("corr2d 3 of 3 done", "corr2d_fast 5 of 5 done", "convolve2d 3 of 4 wrong dtype"),
        *("shift_kernel 0 of 3 not written yet", "compose_kernels 0 of 5 not written yet"),
        *(
            "Total 11 of 20 automatic points",
            "",
            "Next: mend convolve2d, as its feedback above describes.",
        ),
    ]
