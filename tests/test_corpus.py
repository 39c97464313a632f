"""Every right answer passes, and every wrong one fails with its own name or with none."""

from collections import Counter
from functools import partial

import pytest

from convcourse.checks.assess import assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.probe import probe
from convcourse.checks.questions import Round
from convcourse.feedback.page import as_html
from convcourse.feedback.text import as_text
from tests.corpus import answers


@pytest.mark.parametrize("answer", answers(), ids=lambda answer: answer.label)
def test_verdict(answer):
    exercise, function = exercises()[answer.name], answer.load()
    for seed in ("one", "two"):
        report = assess(exercise, partial(probe, exercise, function), Round(seed))
        assert (report.passed, report.mistake) == (answer.is_right, answer.mistake), as_text(report)
        assert answer.name in as_text(report) and answer.name in as_html(report)


@pytest.mark.parametrize("exercise", exercises().values(), ids=lambda e: f"{e.chapter}:{e.name}")
def test_each_exercise_has_answers_of_both_kinds(exercise):
    counts = Counter(answer.is_right for answer in answers() if answer.name == exercise.name)
    assert counts[True] >= 3
    assert counts[False] >= 2


def test_most_wrong_answers_have_a_name():
    names = [answer.mistake for answer in answers() if not answer.is_right]
    assert len(names) >= 120
    assert sum(map(bool, names)) >= 0.85 * len(names)
