"""The result of checking one exercise. In its sentences, `backticks` mark code."""

from dataclasses import dataclass, field

NOT_ATTEMPTED = "Replace the line `raise NotImplementedError()` with your code, and run it again."


@dataclass(frozen=True)
class Grid:
    """A small table of numbers, some of which are marked."""

    title: str
    rows: list[list[str]]
    marks: set[tuple[int, int]] = field(default_factory=set)
    is_input: bool = False  # the marks show a window, not errors


@dataclass(frozen=True)
class Failure:
    """One thing that is wrong, shown on one call."""

    complaint: str
    mistake: str | None = None
    explanation: str = ""  # of the mistake, or else the symptoms
    section: str = ""
    call: str = ""
    grids: list[Grid] = field(default_factory=list)
    trace: str = ""
    printed: str = ""


@dataclass(frozen=True)
class PartResult:
    name: str
    description: str
    points: float
    passed: bool


@dataclass(frozen=True)
class Report:
    exercise: str
    chapter: str
    parts: list[PartResult]
    failures: list[Failure] = field(default_factory=list)
    hints: tuple[str, ...] = ()
    attempted: bool = True
    notes: list[str] = field(default_factory=list)  # about the run, and not about one call
    is_stopped: bool = False  # a call hung, crashed or passed a limit
    seconds: float = 0.0  # that the slowest part took
    fault: str = ""  # an error in our own judge, which leaves the score to a person

    @property
    def passed(self) -> bool:
        return self.attempted and not self.failures and not self.fault

    @property
    def mistake(self) -> str | None:
        return self.failures[0].mistake if self.failures else None

    @property
    def score(self) -> float:
        return sum(part.points for part in self.parts if part.passed)

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def headline(self) -> str:
        if self.fault:
            return (
                f"The check of {self.exercise} has failed ({self.fault}). That is our fault, and "
                "costs you nothing: your instructor will mark it"
            )
        if not self.attempted:
            return f"{self.exercise} is not written yet"
        if self.passed:
            return f"{self.exercise} passes: " + "; ".join(p.description for p in self.parts)
        return f"{self.exercise} is not right yet" + (f": {self.mistake}" if self.mistake else "")
