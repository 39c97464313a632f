"""The second half of a check: put the questions to an answer in turn, and report on it.

The student's code is reached only through a `Prober`, so it may live in another process.
"""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from convcourse.checks.diagnose import diagnose
from convcourse.checks.exercise import Exercise, Part, Question, Trial
from convcourse.checks.mistakes import SLIPS
from convcourse.checks.outcome import Outcome, Prober
from convcourse.checks.probe import neutral
from convcourse.checks.questions import PUBLIC, Round, judge, questions
from convcourse.checks.rules import borrowing, broken_rule, opening
from convcourse.feedback.report import Failure, PartResult, Report


def assess(exercise: Exercise, prober: Prober, unseen: Round, only: Part | None = None) -> Report:
    """Check every part, or `only` one. If that fails, the rest are tried too, as evidence."""
    with neutral():
        parts = [only] if only else list(exercise.parts)
        examination = Examination(exercise, prober)
        for round_ in (PUBLIC, unseen):
            examination.ask(prober, round_, parts)
        if only and not examination.passes(only) and not examination.is_stopped:
            parts = list(exercise.parts)
            for round_ in (PUBLIC, unseen):
                examination.ask(prober, round_, parts)
        return examination.report(parts, only)


def zero(exercise: Exercise, failure: Failure | None) -> Report:
    """The report of an answer that earns nothing: for this reason, or because there is none."""
    parts = [PartResult(p.name, p.description, p.points, False) for p in exercise.parts]
    failures = [failure] if failure else []
    return Report(exercise.name, exercise.chapter, parts, failures, exercise.hints, bool(failure))


class Examination:
    """What is known of one answer so far. Making one tests the rules. Use it under `neutral`."""

    def __init__(self, exercise: Exercise, prober: Prober) -> None:
        self.exercise = exercise
        self.fault = ""  # an error in our own judge
        self._trials: dict[str, Trial] = {}
        self._rounds: dict[Round, None] = {PUBLIC: None}
        typical, _, requests = opening(exercise)
        self._outcomes = prober(requests)
        self._broken = broken_rule(exercise, self._outcomes)
        for question, outcome in zip(typical, self._outcomes, strict=False):
            if not self._broken and not outcome.error:  # the watch itself may have caused an error
                self._record(question, outcome)

    def ask(self, prober: Prober, round_: Round, parts: Sequence[Part]) -> None:
        """Ask each part's questions of this round, unless it has failed in an earlier one."""
        self._rounds[round_] = None
        for part in parts:
            if self._broken or (round_ != PUBLIC and not self.passes(part)):
                continue
            drawn = questions(self.exercise, part, round_)
            if asked := [question for question in drawn if question.label not in self._trials]:
                outcomes = prober([question.request for question in asked])
                self._outcomes += outcomes
                for question, outcome in zip(asked, outcomes, strict=True):
                    self._record(question, outcome)

    def __copy__(self) -> "Examination":
        twin = object.__new__(Examination)
        vars(twin).update(vars(self))
        twin._trials, twin._rounds = dict(self._trials), dict(self._rounds)
        twin._outcomes = list(self._outcomes)
        return twin

    def passes(self, part: Part) -> bool:
        failed = (t for t in self._trials.values() if t.complaint and t.question.part is part)
        return not self._broken and not any(failed)

    @property
    def is_stopped(self) -> bool:
        """Whether any call hung, crashed or passed a limit."""
        return any(outcome.stopped for outcome in self._outcomes)

    def might_do_better(self, prober: Prober) -> bool:
        """Whether another state of the answer gets past a visible call at which this one fell."""
        if self._broken:
            return not Examination(self.exercise, prober)._broken
        failed = [t.question for t in self._trials.values() if t.complaint]
        one_of_each = list({q.part.name: q for q in failed if not q.secret}.values())
        if self.is_stopped or len(one_of_each) < len({q.part.name for q in failed}):
            return True
        outcomes = prober([question.request for question in one_of_each]) if one_of_each else []
        trials = map(self._judged, one_of_each, outcomes)
        return any(trial is None or not trial.complaint for trial in trials)

    def report(self, parts: Sequence[Part], only: Part | None = None) -> Report:
        exercise = self.exercise
        drawn = (q for r in self._rounds for p in parts for q in self._asked(p, r))
        trials = [self._trials[question.label] for question in drawn]
        if self.fault:
            report = replace(zero(exercise, None), attempted=True, fault=self.fault)
        elif self._broken:
            report = zero(exercise, self._broken)
        elif all(trial.outcome.error.startswith("NotImplementedError") for trial in trials):
            report = zero(exercise, None)
        else:
            results = [_part_result(part, trials) for part in parts]
            failures = diagnose(exercise, trials, only)
            report = Report(exercise.name, exercise.chapter, results, failures, exercise.hints)
        slowest = max(outcome.seconds for outcome in self._outcomes)
        return replace(report, is_stopped=self.is_stopped, seconds=slowest)

    def _asked(self, part: Part, round_: Round) -> list[Question]:
        if not any(label.startswith(f"{round_.seed}/") for label in self._trials):
            return []  # and so they need not be drawn
        return [q for q in questions(self.exercise, part, round_) if q.label in self._trials]

    def _record(self, question: Question, outcome: Outcome) -> None:
        if outcome.borrowed and not self._broken:
            self._broken = borrowing(self.exercise, None if question.secret else outcome)
        if trial := self._judged(question, outcome):
            self._trials[question.label] = trial

    def _judged(self, question: Question, outcome: Outcome) -> Trial | None:
        try:
            return judge(self.exercise, question, outcome)
        except Exception as error:  # its message is left out, since it could quote a secret input
            frames = traceback.extract_tb(error.__traceback__)
            place = next((f for f in frames[::-1] if "assignments" in f.filename), frames[-1])
            self.fault = (
                f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
            )
            return None


def _part_result(part: Part, trials: Sequence[Trial]) -> PartResult:
    kinds = {t.complaint.kind for t in trials if t.complaint and t.question.part is part}
    description = part.description
    if part.is_contract and kinds and not kinds & SLIPS.keys():
        description += " (this part needs the right values too)"
    return PartResult(part.name, description, part.points, not kinds)
