"""One reading of a notebook, which can be taken to any position and asked about its answers.

A process that dies is replaced, and the notebook is run again without the statement that killed it.
"""

import marshal
import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from convcourse import limits
from convcourse.checks.outcome import Outcome, Prober, Request, clip, stopped_at
from convcourse.errors import CourseError
from convcourse.notebooks.orders import Ask, Load, Order, Run
from convcourse.notebooks.plan import Plan
from convcourse.notebooks.steps import Step
from convcourse.notebooks.watch import MachineFault, Process, Reply, Start, carry_out

STATEMENT_SECONDS = 0.5
MAX_STARTS = 100
_OUT_OF_MEMORY = re.compile("^MemoryError|can't allocate memory")


@dataclass(frozen=True)
class Abandoned:
    reason: str  # completes a sentence that starts with the statement's place
    halts_run_all: bool = False  # where an error would only end its cell
    was_slow: bool = False


@dataclass
class Runner:
    """Starts one notebook's processes, one at a time, and keeps count of all that they use."""

    start: Start
    plan: Plan
    limit: float
    starts: int = 0
    seconds: float = 0.0
    owner: "Session | None" = None
    _stack: ExitStack = field(default_factory=ExitStack)

    def new_process(self, owner: "Session") -> Process:
        self.close()
        self.starts += 1
        if self.starts > MAX_STARTS:
            raise CourseError(f"had to be started again over {MAX_STARTS} times")
        load = Load(self.plan.sources, self.plan.modules)
        process = self._stack.enter_context(self.start(load))
        if carry_out(process, load, 60, 60).death:
            raise MachineFault("the process for the student's code could not be set up")
        self.owner = owner
        return process

    def carry_out(self, process: Process, order: Order, budget: float, longest: float) -> Reply:
        reply = carry_out(process, order, budget, longest)
        if reply.death:
            self.close()
        self.seconds += reply.seconds
        if self.seconds > (most := 20 * max(self.limit, limits.SECONDS)):
            raise CourseError(f"ran for over {most:g} s in all")
        return reply

    def close(self) -> None:
        self.owner = None
        self._stack.close()


class Session:
    """`literal` reads the notebook just as Run All does. `awaited` steps get an answer's time."""

    def __init__(
        self, runner: Runner, literal: bool = False, awaited: Collection[Step] = ()
    ) -> None:
        self.runner, self.plan = runner, runner.plan
        self.literal, self.awaited = literal, awaited
        self.abandoned: dict[Step, Abandoned] = {}
        self.passed_over: set[Step] = set()  # placeholders
        self._deadly: set[Step] = set()
        self._process: Process
        self._position = 0
        self._kept: set[int] = set()
        self._knows_secrets = False

    def give_up(self, step: Step, abandoned: Abandoned) -> None:
        """Take another reading's word that the step cannot finish, and spend no time on it."""
        self.abandoned[step] = abandoned
        self._deadly.add(step)

    def prober(
        self, name: str, position: int, secret: bool = False, recall: bool = False
    ) -> Prober:
        """`recall` saves running the notebook again, but restores only the names' bindings."""
        return partial(self._ask, name, position, secret, recall)

    def can_recall(self, position: int) -> bool:
        return self.runner.owner is self and position in self._kept and position < self._position

    def _ask(
        self, name: str, position: int, secret: bool, recall: bool, requests: Sequence[Request]
    ) -> list[Outcome]:
        # A process that has seen a secret input could put it in anything that it sends back.
        if self._knows_secrets and not secret:
            self.runner.close()
        is_past = recall and self.can_recall(position)
        if not is_past:
            self._go_to(position)
        self._knows_secrets |= secret
        self._kept.add(position)
        limit, order = self.runner.limit, Ask(name, requests, position, is_past)
        reply = self.runner.carry_out(self._process, order, limit, limit + 1)
        reason = reply.death or reply.overrun
        if not reason and len(reply.outcomes) != len(requests):
            reason = "was interrupted, or interfered with the checker"
        if reason:
            return stopped_at(reply.outcomes, len(requests), reason)
        reply.outcomes[0].seconds = reply.seconds
        return reply.outcomes

    def _go_to(self, position: int) -> None:
        if position < self._position and self.runner.owner is self:
            self.runner.close()
        while self.runner.owner is not self or self._position < position:
            if self.runner.owner is not self:
                self._process = self.runner.new_process(self)
                self._position, self._kept, self._knows_secrets = 0, set(), False
                continue
            step = self.plan.steps[self._position]
            self._position += 1
            if not self._leaves_out(step):
                self._run(step)

    def _leaves_out(self, step: Step) -> bool:
        if step in self._deadly:
            return True
        if not self.literal:
            return False
        failed = (other for other in self.abandoned if other.cell == step.cell)
        return step.cell in self.plan.text_cells or any(_is_before(other, step) for other in failed)

    def _run(self, step: Step) -> None:
        is_placeholder = step.placeholder_of in self.plan.exercises and not self.literal
        order = Run(marshal.dumps(step.code), step.placeholder_of if is_placeholder else "")
        longest = max(self.runner.limit, limits.SECONDS)
        budget = longest if step in self.awaited else STATEMENT_SECONDS
        reply = self.runner.carry_out(self._process, order, budget, longest + 1)
        error = reply.outcomes[0].error if reply.outcomes else ""
        is_full = bool(_OUT_OF_MEMORY.search(error))  # and it may still hold all of the memory
        if reply.death or is_full:
            self._deadly.add(step)
            self.runner.close()
        if reply.overrun and (reply.death or error == "KeyboardInterrupt"):
            self.abandoned[step] = Abandoned(
                f"was stopped after {budget:g} s", halts_run_all=True, was_slow=True
            )
        elif reply.death:
            self.abandoned[step] = Abandoned(reply.death, halts_run_all=True)
        elif error and self._knows_secrets:
            self.abandoned.setdefault(step, Abandoned("raised an error"))
        elif is_full:
            self.abandoned[step] = Abandoned("ran out of memory")
        elif error.startswith("EOFError"):
            self.abandoned[step] = Abandoned("waited for input", halts_run_all=True)
        elif error:
            self.abandoned[step] = Abandoned(f"raised {clip(error.partition('\n')[0], 150)}")
        elif not reply.outcomes:
            self.passed_over.add(step)


def _is_before(first: Step, second: Step) -> bool:
    """In one cell."""
    return (first.node.lineno, first.node.col_offset) < (second.node.lineno, second.node.col_offset)
