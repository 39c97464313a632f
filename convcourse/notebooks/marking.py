"""What each answer in a notebook is worth. `convcourse check` and the grader both call this.

An answer earns what a run from the top shows at its check cells. If it loses points there, it is
judged again at the end of the notebook, and the better score counts.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import closing
from copy import copy
from dataclasses import dataclass, field, replace

from convcourse.checks.assess import Examination
from convcourse.checks.exercise import Exercise
from convcourse.checks.probe import neutral
from convcourse.checks.questions import PUBLIC, Round
from convcourse.feedback.report import Report
from convcourse.notebooks import remarks
from convcourse.notebooks.plan import Plan
from convcourse.notebooks.session import Runner, Session
from convcourse.notebooks.steps import Step
from convcourse.notebooks.watch import Start


@dataclass
class Marking:
    reports: dict[str, Report] = field(default_factory=dict)
    answer_cells: dict[str, int] = field(default_factory=dict)  # from 1; 0 if there is none
    notes: list[str] = field(default_factory=list)  # each way in which it differed from Run All
    doubts: list[str] = field(default_factory=list)  # lost points that a person should look at


def mark_notebook(plan: Plan, start: Start, unseen: Round, limit: float) -> Marking:
    """Raises CourseError, with the end of a sentence, if the notebook as a whole passes a limit."""
    with neutral(), closing(Runner(start, plan, limit)) as runner:
        session = Session(runner)
        firsts = _at_check_cells(session, list(plan.exercises.values()))
        # All that is shown is asked before any secret input, so that most notebooks run only once.
        lasts = {name: _at_the_end(first) for name, first in firsts.items() if not first.is_perfect}
        for attempt in [*lasts.values(), *firsts.values()]:
            if attempt:
                attempt.finish(unseen)

        marking = Marking()
        for name, first in firsts.items():
            best = first
            if not first.is_perfect:
                last = lasts[name] if name in lasts else _at_the_end(first)
                for other in filter(None, [last, *_other_readings(first)]):
                    if other.finish(unseen).score > best.score:
                        best = other
                if best is last:
                    marking.notes.append(remarks.later_change(name, _turning_point(first, unseen)))
            report, doubts = remarks.explained(best.report(), best.session, best.position)
            marking.reports[name] = report
            marking.doubts += doubts
            marking.answer_cells[name] = plan.defining_cell(name, best.position)
    marking.notes = remarks.departures(session) + marking.notes
    return marking


class _Attempt:
    """One answer in one session. Each part is judged at the positions that `checks` gives it."""

    def __init__(
        self, session: Session, exercise: Exercise, checks: Mapping[int, set[str]]
    ) -> None:
        self.session, self.exercise, self.checks = session, exercise, checks
        self.examinations: dict[int, Examination] = {}
        self._is_finished = False

    @classmethod
    def at(cls, session: Session, exercise: Exercise, position: int) -> "_Attempt":
        attempt = cls(session, exercise, {position: {part.name for part in exercise.parts}})
        attempt.examine(position)
        return attempt

    def examine(self, position: int) -> None:
        """Ask the visible questions."""
        if (
            self.examinations
            and self.latest.is_stopped
            and not self.changes(self.position, position)
        ):
            return
        prober = self.session.prober(self.exercise.name, position)
        examination = self.examinations[position] = Examination(self.exercise, prober)
        examination.ask(prober, PUBLIC, self.exercise.parts)

    def finish(self, unseen: Round) -> "_Attempt":
        """Ask the unseen questions."""
        if self._is_finished:
            return self
        self._is_finished = True
        name, parts = self.exercise.name, self.exercise.parts
        for position, examination in self.examinations.items():
            if self.session.can_recall(position):
                recalled = copy(examination)
                recalled.ask(
                    self.session.prober(name, position, unseen.secret, True), unseen, parts
                )
                # Later cells may have altered an object that it uses, so only a pass is trusted.
                if all(recalled.passes(part) == examination.passes(part) for part in parts):
                    self.examinations[position] = recalled
                    continue
            examination.ask(self.session.prober(name, position, unseen.secret), unseen, parts)
        return self

    @property
    def position(self) -> int:
        return max(self.examinations)

    @property
    def latest(self) -> Examination:
        return self.examinations[self.position]

    def changes(self, start: int, end: int) -> list[Step]:
        """The steps between. For an answer that hung, not those that only add unused names."""
        steps = self.session.plan.steps[start:end]
        if not self.examinations[start].is_stopped:
            return steps
        reach = self.session.plan.reach(self.exercise.name)
        return [step for step in steps if not step.only_defines or step.binds & reach]

    @property
    def passed(self) -> set[str]:
        passed = set()
        for position, names in self.checks.items():
            # A position that was not examined is one at which nothing had changed since the last.
            examination = self.examinations[max(p for p in self.examinations if p <= position)]
            if not examination.fault:
                passed |= names & {p.name for p in self.exercise.parts if examination.passes(p)}
        return passed

    @property
    def score(self) -> float:
        passed = self.passed
        return sum(part.points for part in self.exercise.parts if part.name in passed)

    @property
    def is_perfect(self) -> bool:
        return len(self.passed) == len(self.exercise.parts)

    @property
    def worst(self) -> Examination:
        """The last examination at which a part that earns nothing failed."""
        passed = self.passed
        lost = [part for part in self.exercise.parts if part.name not in passed]
        failing = (e for e in self.examinations.values() if e.fault or not all(map(e.passes, lost)))
        return [self.latest, *failing][-1]

    def report(self) -> Report:
        report, passed = self.worst.report(self.exercise.parts), self.passed
        if self.is_perfect:
            report = replace(report, failures=[], attempted=True, is_stopped=False, fault="")
        parts = [replace(part, passed=part.name in passed) for part in report.parts]
        return replace(report, parts=parts, attempted=report.attempted or bool(passed))


def _at_check_cells(session: Session, exercises: list[Exercise]) -> dict[str, _Attempt]:
    attempts = {e.name: _Attempt(session, e, session.plan.checks[e.name]) for e in exercises}
    for position, name in sorted((p, name) for name, a in attempts.items() for p in a.checks):
        attempts[name].examine(position)
    return attempts


def _at_the_end(first: _Attempt) -> _Attempt | None:
    """None if it cannot do better there."""
    session, end = first.session, len(first.session.plan.steps)
    if len(first.examinations) == 1:
        prober = session.prober(first.exercise.name, end)
        if not first.changes(first.position, end) or not first.latest.might_do_better(prober):
            return None
    return _Attempt.at(session, first.exercise, end)


def _other_readings(first: _Attempt) -> Iterator[_Attempt]:
    """Our kindness and our haste must never cost a point that Run All would have shown."""
    session, exercise, plan = first.session, first.exercise, first.session.plan
    slow = [step for step, abandoned in session.abandoned.items() if abandoned.was_slow]
    awaited = [step for step in slow if plan.may_have_prepared(step, exercise.name)]
    readings = [Session(session.runner, awaited=awaited)] if awaited else []
    if remarks.has_departed(session, first.position):
        readings.append(Session(session.runner, literal=True, awaited=awaited))
    for reading in readings:
        for step in slow:
            if reading.literal and step not in awaited:
                reading.give_up(step, session.abandoned[step])
        yield _at_check_cells(reading, [exercise])[exercise.name]


def _turning_point(first: _Attempt, unseen: Round) -> Step:
    """The statement after which the answer earns more than at its check cells."""
    steps = first.session.plan.steps
    candidates = first.changes(min(first.examinations), len(steps))

    def earns_more(step: Step) -> bool:
        after = _Attempt.at(first.session, first.exercise, steps.index(step) + 1)
        return after.finish(unseen).score > first.score

    return candidates[bisect_left(candidates, True, hi=len(candidates) - 1, key=earns_more)]
