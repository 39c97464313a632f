"""A few untidy notebooks in a real kernel and under both commands. A benchmark tries 1,000."""

from tests.untidy import disagreements


def test_both_commands_agree_and_never_give_less_than_run_all(room):
    compared = list(disagreements(room, range(12)))
    assert [(seed, fault) for seed, _, fault in compared if fault] == []
    assert {is_more for _, is_more, _ in compared} == {True, False}
