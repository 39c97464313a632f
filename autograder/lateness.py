"""Applying the policy: when each student handed in, and what that costs them.

The results go into nbgrader's own columns for the due date, the extension and the penalty. Its own
late plugin is not used, since it runs before there are any manual marks.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec
lazy from nbgrader.utils import parse_utc  # slow to import, and most courses use no exchange

from autograder.course import Course
from autograder.gradebook import Register
from autograder.lms.downloads import PARTICIPANT, Origin
from autograder.policy import read_policy
from autograder.storage import read_json, write_file
from convcourse.errors import CourseError


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    share: float = 0.0
    flag: str = ""


def apply_policy(
    course: Course, name: str, register: Register, origins: Mapping[str, Origin], notes: list[str]
) -> dict[str, Lateness]:
    policy = read_policy(course, name)
    people = {s: register.students[s] for s in course.students(name) if s in register.students}
    extensions = _by_student(policy.extensions, people, notes)
    handed_in = _by_student(policy.handed_in, people, notes)

    # What the policy set last time is withdrawn with it. What was set in nbgrader stays.
    state = course.root / "results" / f"{name}.policy.json"
    had_due, granted = read_json(state, tuple[bool, set[str]], (False, set()))
    register.set_due(policy.due or (None if had_due else register.due))
    if extensions and not register.due:
        raise CourseError(
            f"policy.ini gives extensions for {name}, but no date; add one under [due]."
        )
    found = {}
    for student in origins.keys() & register.entries.keys():
        origin, entry, flag = origins[student], register.entries[student], ""
        extension = None if student in granted else entry.submission["extension"]
        if student in extensions and register.due:
            given = extensions[student]
            limit = given if isinstance(given, datetime) else policy.later(register.due, given)
            extension = limit - register.due
        try:
            when = handed_in.get(student) or _from_exchange(course, student, name)
            if not when and origin.time:
                when = policy.moment(origin.time + " UTC" * (not policy.zone and not register.due))
        except (ValueError, OverflowError) as error:
            when, flag = None, f"the time of handing in cannot be read: {error}"

        days = 0
        if when and register.due:
            days = policy.days_late(register.due + (extension or timedelta()), when)
        elif origin.late and not when:
            days = int(not extension)
            flag = (
                "Canvas marks it late but gives no time; until policy.ini does, it counts as "
                + ("one day late" if days else "within its extension")
            )
        if days and not policy.daily_share:
            flag = "it is late, and policy.ini sets no penalty"
        if register.due and policy.daily_share and not (when or flag or origin.order):
            notes.append(
                "Some work has no time of handing in, and counts as on time. See policy.ini."
            )
        share = min(1.0, days * policy.daily_share)
        earned = sum(entry.score([cell]) or 0 for cell in entry.grades)
        register.set_lateness(student, when, extension, round(earned * share, 6) or None)
        found[student] = Lateness(days, share, flag)
    kept = granted - origins.keys()
    write_file(state, msgspec.json.encode([bool(policy.due), sorted(kept | extensions.keys())]))
    return found


def _from_exchange(course: Course, student: str, name: str) -> datetime | None:
    file = course.folder("submitted", student, name) / "timestamp.txt"
    if file.is_symlink() or not file.is_file():
        return None
    return parse_utc(file.read_text("utf-8-sig")[:100].strip())


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def _by_student[T](
    given: Mapping[str, T], people: Mapping[str, Mapping[str, str]], notes: list[str]
) -> dict[str, T]:
    ids: dict[str, set[str]] = {}
    for student, person in people.items():
        full_name = " ".join(filter(None, (person["first_name"], person["last_name"])))
        for key in (student, student.removeprefix(PARTICIPANT), full_name):
            ids.setdefault(_letters(key), set()).add(student)
    found: dict[str, T] = {}
    for key, value in given.items():
        words = key.split()  # Canvas gives "Given Family" as "familygiven"
        orders = (_letters("".join(words[n:] + words[:n])) for n in range(len(words)))
        students = {key} if key in people else {s for order in orders for s in ids.get(order, ())}
        if len(students) > 1:
            raise CourseError(
                f"In policy.ini, {key} could be {' or '.join(sorted(students))}; use the id."
            )
        if not students:
            notes.append(f"policy.ini names {key}, but no work has come from that id or name.")
        found |= dict.fromkeys(students, value)
    return found
