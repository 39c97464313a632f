"""The training checks use stand-ins. The calls that they show must agree, in real PyTorch."""

import pytest
import torch
from torch import nn

from convcourse.checks.catalogue import exercises
from convcourse.checks.questions import PUBLIC, questions
from tests.corpus import answers


def pasted_calls(name):
    """Run each call as feedback shows it, with a right answer. Yields question, result, model."""
    exercise = exercises()[name]
    answer = next(a for a in answers() if a.name == name and a.is_right).load()
    for part in exercise.parts:
        for question in questions(exercise, part, PUBLIC):
            set_up, _, call = exercise.call(question.case).rpartition("\n")
            names = {"torch": torch, "nn": nn, name: answer}
            exec(set_up, names)
            yield question, eval(call, names), names["model"]


def test_the_call_shown_for_an_epoch_ends_where_the_judge_expects():
    judge = exercises()["train_epoch"].judge
    for question, loss, model in pasted_calls("train_epoch"):
        value = loss if question.case["_watch"] == "loss" else model[-1].weight
        assert judge(value, *question.case.values()) is None


def test_the_call_shown_for_accuracy_gives_the_expected_share():
    for question, share, _ in pasted_calls("evaluate"):
        assert share == pytest.approx(question.expected)
