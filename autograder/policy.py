"""Reading policy.ini: due dates, the late penalty and extensions. Times come out as naive UTC."""

import configparser
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser as dates

from autograder.assignment import assignment_named
from autograder.course import Course
from convcourse.errors import CourseError


@dataclass
class Policy:
    """As it applies to one assignment."""

    zone: tzinfo | None = None
    daily_share: float = 0.0
    grace: timedelta = timedelta()
    due: datetime | None = None
    extensions: dict[str, datetime | timedelta] = field(default_factory=dict)
    handed_in: dict[str, datetime] = field(default_factory=dict)

    def later(self, moment: datetime, by: timedelta) -> datetime:
        """By the local clock, so that "3 days" keeps the hour when the clocks change."""
        local = moment.replace(tzinfo=UTC).astimezone(self.zone or UTC)
        return (local + by).astimezone(UTC).replace(tzinfo=None)

    def days_late(self, due: datetime, when: datetime) -> int:
        if when <= due + self.grace:
            return 0
        whole = (when - due).days
        return next(
            n for n in range(max(1, whole), whole + 3) if when <= self.later(due, timedelta(n))
        )

    def moment(self, text: str) -> datetime:
        # Two readings that agree prove that nothing was guessed: not the year, nor the order.
        text = text.strip()
        year_first = bool(re.match(r"\d{4}", text))
        zones = {"UTC": UTC, "GMT": UTC, "Z": UTC}
        if re.search(r"(?i)(utc|gmt) *[+-]|\d{1,2}\.\d\d *$(?<!\.\d\d\.\d\d)", text):
            raise ValueError("write the time as 17:00, and an offset as +01:00")

        def named_zone(name: str | None, offset: int | None) -> tzinfo | int | None:
            if name and name not in zones:
                raise ValueError(
                    f"{name} can mean several zones; set `time zone`, and leave it out"
                )
            return offset

        first, second = (
            dates.parse(
                text, default=default, dayfirst=day_first and not year_first, tzinfos=named_zone
            )
            for default, day_first in (
                (datetime(2000, 1, 1), True),
                (datetime(2004, 3, 3, 1), False),
            )
        )
        if first.date() != second.date() or not re.search(r"\d{4}", text):
            raise ValueError(
                "the date is incomplete or can be read in two ways; write it as 2027-01-15"
            )
        if first.hour != second.hour:
            first = first.replace(hour=23, minute=59, second=59)
        if not (first.tzinfo or self.zone):
            raise ValueError("its time zone is not known; set `time zone` under [policy]")
        return first.replace(tzinfo=first.tzinfo or self.zone).astimezone(UTC).replace(tzinfo=None)


def read_policy(course: Course, assignment: str) -> Policy:
    policy, names = Policy(), course.assignments()
    entries = sorted(_entries(course), key=lambda entry: entry[0] != "policy")
    seen: set[tuple[str, ...]] = set()
    for section, key, value in entries:
        with _blaming(f"`{key} = {value}` under [{section}]"):
            kind, target = re.fullmatch(r"(extensions?|handed in|)\W*(.*)", section).groups()  # type: ignore[union-attr]
            if section == "policy":
                key = _words(key).replace("timezone", "time zone")
                _set(policy, key, value)
            elif section == "due":
                key, due = assignment_named(names, key), policy.moment(value)
                policy.due = due if key == assignment else policy.due
            elif kind == "handed in":
                target, moment = assignment_named(names, target), policy.moment(value)
                policy.handed_in |= {key: moment} if target == assignment else {}
            elif kind:
                target, limit = assignment_named(names, target), _duration(value)
                extension = policy.moment(value) if limit is None else limit
                policy.extensions |= {key: extension} if target == assignment else {}
            else:
                raise ValueError(
                    "the sections are [policy], [due], [extensions ...] and [handed in ...]"
                )
            if (place := (kind[:9], target, key.casefold())) in seen:
                raise ValueError("it is set twice, so keep only one")
            seen.add(place)
    return policy


def _words(text: str) -> str:
    return " ".join(re.sub(r"(?i)(?<=handed)-|_|(?<=time)-|(?<=late)-", " ", text).lower().split())


def _entries(course: Course) -> Iterator[tuple[str, str, str]]:
    content = course.policy_file.read_bytes() if course.policy_file.exists() else b""
    parser = configparser.ConfigParser(
        interpolation=None, inline_comment_prefixes=("#", ";"), default_section=""
    )
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    lines = content.decode(json.detect_encoding(content), "replace").splitlines()
    try:
        # An indented line would otherwise be taken for the rest of the value above it.
        parser.read_file(" ".join(line.split()) for line in lines)
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        raise _refusal(f"line {error.lineno}", "it is set twice, so keep only one") from None
    except configparser.MissingSectionHeaderError as error:
        raise _refusal(f"line {error.lineno}", "put it under [policy] or another section") from None
    except configparser.ParsingError as error:
        raise _refusal(f"line {error.errors[0][0]}", "write it as NAME = VALUE") from None
    for section in parser.sections():
        for key, value in parser.items(section):
            yield _words(section), key.strip("\"'“” "), value.strip("\"'“” ")


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except dates.ParserError, OverflowError:
        raise _refusal(what, "write a date as 2027-01-15 17:00, or a delay as 3 days") from None
    except (ValueError, CourseError) as error:
        raise _refusal(what, str(error)) from None


def _refusal(what: str, cure: str) -> CourseError:
    return CourseError(
        f"In policy.ini, {what} cannot be used; {cure[0].lower()}{cure[1:].rstrip('.')}."
    )


def _set(policy: Policy, key: str, value: str) -> None:
    if key == "time zone":
        zones = {name.casefold(): name for name in available_timezones()}
        if (name := zones.get(value.casefold().replace(" ", "_"))) is None or (
            "/" not in name and name != "UTC"
        ):
            raise ValueError("give a zone by its place, such as Europe/London, or UTC")
        policy.zone = ZoneInfo(name)
    elif key == "late penalty":
        match = re.fullmatch(
            r"(?i)(\d+(?:[.,]\d{1,2})?) *(?:%|per ?cent)(?: *(?:per|a|each|/) *day)?|(0)", value
        )
        if not match or (percent := float((match[1] or match[2]).replace(",", "."))) > 100:
            raise ValueError("write it as a percentage from 0% to 100%")
        policy.daily_share = percent / 100
    elif key == "grace":
        if (grace := _duration(value)) is None:
            raise ValueError("write it with its unit, as in 15 minutes")
        policy.grace = grace
    else:
        raise ValueError("the settings are `time zone`, `late penalty` and `grace`")


def _duration(text: str) -> timedelta | None:
    match = re.fullmatch(
        r"\+?(\d{1,5}(?:[.,]\d{1,2})?) *(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)",
        text.lower(),
    )
    units = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
    return timedelta(**{units[match[2][0]]: float(match[1].replace(",", "."))}) if match else None
