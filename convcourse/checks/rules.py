"""The rules whose breaking costs every part of an exercise, and the calls that test them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from convcourse.checks.diagnose import stop_failure
from convcourse.checks.draw import Draw
from convcourse.checks.exercise import Case, Exercise, Question
from convcourse.checks.outcome import Outcome, Request
from convcourse.checks.questions import PUBLIC, questions, request_for
from convcourse.checks.showing import show_call
from convcourse.feedback.report import Failure

LOOP_STEPS = 20  # an input that is 24 longer adds at least 24 steps to a loop, and none without one
_NO_PART = "The point of this exercise is to do without it, so no part can pass yet."


@lru_cache(maxsize=256)
def opening(exercise: Exercise) -> tuple[list[Question], list[Case], list[Request]]:
    """The typical questions, the cases whose steps are compared, and the requests for both.

    Every check starts with these, whichever part it is of. Watching is slow, so they are few.
    """
    firsts = [questions(exercise, p, PUBLIC)[0] for p in exercise.parts if not p.is_contract]
    typical = firsts if exercise.bans else firsts[:1]
    requests = [replace(q.request, mode="guarded") if exercise.bans else q.request for q in typical]
    growing = []
    if exercise.no_loop:
        growing = list(exercise.no_loop.cases(Draw(exercise.name, whole=True)))
    return typical, growing, requests + [request_for(case, "counted", "") for case in growing]


def broken_rule(exercise: Exercise, outcomes: Sequence[Outcome]) -> Failure | None:
    """`outcomes` are those of the opening's requests."""
    typical, growing, _ = opening(exercise)
    calls = list(zip([question.case for question in typical] + growing, outcomes, strict=True))
    for case, outcome in calls:
        if outcome.borrowed:
            return borrowing(exercise, outcome)
        for ban in exercise.bans:
            if outcome.banned == ban.what:
                text = f"Your code uses {ban.what}, directly or through another function."
                call = show_call(exercise, case)
                return Failure(text, ban.mistake, _NO_PART, exercise.section, call)
    if stops := [(case, outcome) for case, outcome in calls if outcome.stopped]:
        return stop_failure(exercise, *stops[0])
    steps = [outcome.steps for outcome in outcomes[len(typical) :]]
    if exercise.no_loop and max(steps) - steps[0] > LOOP_STEPS:
        return Failure(
            f"Your code took {steps[0]:,} steps on a small input and {max(steps):,} on a larger "
            "one. Without the loop, the two numbers would be the same.",
            "uses a banned loop",
            f"This exercise asks for no loop over {exercise.no_loop.over}, so no part can pass "
            "yet. A comprehension is a loop too, and so is one in a function that you call.",
            exercise.section,
        )
    return None


def borrowing(exercise: Exercise, outcome: Outcome | None) -> Failure:
    """`outcome` is None if the call was a secret one, of which nothing may be shown."""
    what = f"`{outcome.borrowed}`, which is " if outcome else ""
    return Failure(
        f"Your code calls {what}the course's own code.",
        "calls the course's code",
        "An answer may not have `convcourse` do its work, so no part can pass yet. You may use the "
        "package in other cells, to test and to draw.",
        exercise.section,
    )
