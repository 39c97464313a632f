"""Isolation without Landlock, for root in a container: a task becomes a user who owns nothing.

File modes then decide what it can read, so they are examined before any student's code runs.
"""

import os
import socket
import stat
from contextlib import suppress
from pathlib import Path
lazy import pwd

from convcourse.errors import CourseError

_USERS = range(60600, 61100)  # neither Debian nor systemd gives these out
_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
_claims: list[socket.socket] = []


def claim_user() -> int:
    """A user id that no other judge has, for as long as this process lives."""
    listed = {entry.pw_uid for entry in pwd.getpwall()}
    claim = socket.socket(socket.AF_UNIX)
    for user in _USERS:
        with suppress(OSError):
            if user not in listed:
                claim.bind(f"\0convcourse-user-{user}")  # the kernel frees this name when we end
                _claims.append(claim)
                return user
    raise CourseError(f"it has only {len(_USERS)} user ids, and all are in use")


def become(user: int, scratch: Path) -> None:
    os.chown(scratch, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def others_can_reach(path: Path) -> bool:
    """Whether a user who owns nothing could open this file, or anything in this folder."""
    path = path.resolve()
    if not path.exists():
        return False
    needed = stat.S_IXOTH if path.is_dir() else stat.S_IROTH
    above = all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
    return above and bool(path.stat().st_mode & needed)


def files_of_task(scratch: Path) -> list[Path]:
    """Its scratch folder, and what its own user has made in the folders that are open to all."""
    found = [scratch]
    if (user := scratch.stat().st_uid) == os.geteuid():
        return found
    for folder in map(Path, _OPEN_TO_ALL):
        for entry in folder.glob("*"):
            with suppress(FileNotFoundError):
                if entry.lstat().st_uid == user:
                    found.append(entry)
    return found
