"""The folders of an nbgrader course."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from convcourse.errors import CourseError
from convcourse.seed import SEED_FILE

_KEPT = (
    *("source", "release", "submitted", "autograded", "results", "attempts", "unplaced", "edited"),
    *("gradebook.db", "policy.ini", "nbgrader_config.py", "site.txt", SEED_FILE),
)


@dataclass(frozen=True)
class Course:
    root: Path

    @property
    def db_url(self) -> str:
        return f"sqlite:///{self.root / 'gradebook.db'}"

    @property
    def seed_file(self) -> Path:
        return self.root / SEED_FILE

    @property
    def seed(self) -> str:
        if not (seed := self.seed_file.read_text("utf-8", "replace").strip()):
            raise CourseError(f"{self.seed_file} is empty; restore it, or delete it and release.")
        return seed

    @property
    def policy_file(self) -> Path:
        return self.root / "policy.ini"

    @property
    def site_file(self) -> Path:
        return self.root / "site.txt"

    def notebook(self, stage: str, assignment: str) -> Path:
        """An assignment's notebook in "source" or "release"."""
        return self.root / stage / assignment / f"{assignment}.ipynb"

    def folder(self, stage: str, student: str, assignment: str) -> Path:
        """A student's folder in "submitted", "autograded" or "feedback"."""
        return self.root / f"{stage}/{student}/{assignment}"

    def feedback_file(self, student: str, assignment: str) -> Path:
        return self.root / f"feedback/{student}/{assignment}/{assignment}.html"

    def result_file(self, student: str, assignment: str) -> Path:
        return self.root / f"results/{assignment}/{student}.json"

    def texts_file(self, assignment: str) -> Path:
        return self.root / f"results/{assignment}.released.json"

    def keeps(self, path: Path) -> bool:
        """Whether the course stores something of its own there, which no output may replace."""
        return any(path.is_relative_to(self.root / name) for name in _KEPT)

    def assignments(self) -> list[str]:
        notebooks = self.root.glob("release/*/*.ipynb")
        found = sorted(path.stem for path in notebooks if path.stem == path.parent.name)
        if not found or not self.seed_file.is_file():
            raise CourseError(
                f"{self.root} is not a course yet; correct --course, or run: autograder release"
            )
        return found

    def students(self, assignment: str) -> list[str]:
        """Those who have a folder for the assignment in submitted/."""
        return sorted(p.parent.name for p in self.root.glob(f"submitted/*/{assignment}/"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock if this one is killed."""
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another run in this course to finish...", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
