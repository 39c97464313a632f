"""policy.ini, as people type it."""

import re
from datetime import datetime, timedelta

import pytest

from autograder.policy import read_policy
from convcourse.errors import CourseError
from tests.classroom import FIRST

CLEAN = f"""\
[policy]
time zone = America/New_York
late penalty = 12.5%
[due]
{FIRST} = 2027-07-15 17:00
[extensions {FIRST}]
007 = 3 days
"""


@pytest.fixture
def read(room):
    def read(text, encoding="utf-8"):
        room.course.policy_file.write_bytes(text.encode(encoding))
        return read_policy(room.course, FIRST)

    return read


def test_variations_mean_the_same(read):
    clean = read(CLEAN)
    assert (clean.due, clean.daily_share) == (datetime(2027, 7, 15, 21), 0.125)
    assert clean.extensions == {"007": timedelta(days=3)}
    times = [
        "15 July 2027 5pm",
        "July 15, 2027, 5:00 PM",
        "15/07/2027 17:00",
        "7/15/2027 17:00",
        "15.07.2027 17:00",
    ]
    times += ["2027-07-15T21:00:00Z", "2027-07-15 23:00 +02:00", '"2027/07/15 17:00"  # Thursday']
    changes = [("2027-07-15 17:00", time) for time in times]
    changes += [
        ("\n", "\r\n  "),
        (" = ", ": "),
        ("12.5%", "12,5 % per day"),
        ("3 days", "72\xa0h"),
        (FIRST, "1"),
    ]
    changes += [
        ("time zone", "TimeZone"),
        ("late penalty", "late_penalty"),
        ("America/New_York", "america/new york"),
    ]
    for old, new in changes:
        assert read(CLEAN.replace(old, new)) == clean, new
    assert read(CLEAN.upper(), "utf-8-sig") == read(CLEAN, "utf-16") == clean
    assert read(CLEAN.replace(" 17:00", "")).due == datetime(2027, 7, 16, 3, 59, 59)


def test_what_is_ambiguous_is_named(read):
    for old, new, words in [
        ("2027-07-15", "03/04/2027", "two ways"),
        ("2027-07-15", "15 July", "incomplete"),
        ("17:00", "17:00 CST", "several zones"),
        ("17:00", "17:00 UTC+1", "offset"),
        ("17:00", "17.30", "17:00"),
        ("time zone = America/New_York", "", "time zone is not known"),
        ("America/New_York", "EST", "by its place"),
        ("12.5%", "0.1", "percentage"),
        ("late penalty", "penalty", "the settings are"),
        ("3 days", "3", "007 = 3"),
        ("[due]", "[dates]", "the sections are"),
        ("[due]", "[due]\n1 = 2027-01-01", "twice"),
        ("[due]", "[due]\n99 = 2027-01-01", "choose from"),
        ("[policy]", "", "put it under"),
    ]:
        with pytest.raises(CourseError, match=words):
            read(CLEAN.replace(old, new))


def test_days_follow_the_local_clock_when_it_changes(read):
    policy = read(CLEAN.replace("07-15", "11-05"))
    assert policy.later(policy.due, timedelta(days=3)) == policy.moment("2027-11-08 17:00")
    for time, days in (
        ("11-05 17:00", 0),
        ("11-05 17:01", 1),
        ("11-08 16:30", 3),
        ("11-08 17:01", 4),
    ):
        assert policy.days_late(policy.due, policy.moment(f"2027-{time}")) == days


def test_every_example_in_the_released_file_works(room, read):
    template = room.course.policy_file.read_text()
    assert read(template).due is None
    policy = read(re.sub(r"(?m)^# (?=\[|.* = )", "", template))
    assert policy.due and policy.grace and len(policy.extensions) == 2 and policy.handed_in
