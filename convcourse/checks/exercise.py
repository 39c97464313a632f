"""The declaration of an exercise, from which its tests, its grade and its feedback all come."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from convcourse.checks.compare import Complaint
from convcourse.checks.draw import Draw
from convcourse.checks.guards import Ban
from convcourse.checks.outcome import Outcome, Request
from convcourse.feedback.report import Grid

# The arguments of one call, by name and in order. The answer never sees those that start with "_".
Case = dict[str, Any]
Cases = Callable[[Draw], Iterable[Case]]


@dataclass(frozen=True)
class Part:
    """A group of cases that earns its points only if all of them pass."""

    name: str
    points: float
    description: str
    cases: Cases
    is_contract: bool = False


def contract(points: float, cases: Cases) -> Part:
    """The only part that minds the result's dtype and device, and inputs that are overwritten."""
    return Part("contract", points, "dtype and device kept, inputs unchanged", cases, True)


@dataclass(frozen=True)
class NoLoop:
    """A ban on looping `over` something. The later cases are the first with 24 or more added."""

    over: str
    cases: Cases


@dataclass(frozen=True, eq=False)
class Question:
    """A case made ready to ask, with the oracle's answer."""

    label: str  # its round, exercise, part and number
    part: Part
    case: Case
    request: Request
    expected: Any
    tolerance: float
    secret: bool


@dataclass(frozen=True)
class Trial:
    """A question, what the student's code did with it, and what is wrong with that, if anything."""

    question: Question
    outcome: Outcome
    value: Any  # what was compared: the returned value, or its effect
    complaint: Complaint | None

    @property
    def case(self) -> Case:
        return self.question.case

    @property
    def expected(self) -> Any:
        return self.question.expected


@dataclass(frozen=True)
class Mistake:
    """A known mistake. `shown_by` is given every diagnostic trial, of which at least one failed."""

    name: str
    explanation: str
    shown_by: Callable[[Sequence[Trial]], bool]
    section: str = ""


@dataclass(frozen=True, eq=False)
class Exercise:
    name: str
    section: str  # the heading, in the chapter, that explains it
    parts: tuple[Part, ...]
    hints: tuple[str, ...]

    # Takes all of a case's values, and returns what is expected.
    oracle: Callable[..., Any] | None = None
    # Replaces the bound on rounding, for an answer that only has to come close.
    tolerance: float | None = None
    bans: tuple[Ban, ...] = ()
    no_loop: NoLoop | None = None
    mistakes: tuple[Mistake, ...] = ()
    # Ends of the sentence "It fails when ...", each with the cases that it describes.
    symptoms: Mapping[str, Callable[[Case], bool]] = field(default_factory=dict)
    # Draws the inputs behind the entry of the result that has this index.
    window: Callable[[Case, tuple[int, ...]], list[Grid]] | None = None

    # effect(returned, *case values) is compared with the oracle in place of the returned value.
    effect: Callable[..., Any] | None = None
    # What the complaint calls the thing that is compared.
    subject: str = "The result"
    # probe(answer, *arguments) runs beside the student's code in place of a plain call.
    probe: Callable[..., Any] | None = None
    # judge(value, *case values) replaces the comparison with the oracle.
    judge: Callable[..., Complaint | None] | None = None
    # Says what was called, where the plain call would not.
    call: Callable[[Case], str] | None = None

    chapter: str = ""  # filled in from the module's CHAPTER
