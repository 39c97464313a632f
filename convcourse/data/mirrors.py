"""Fetching one file from the first of several servers that is fast enough, and tells the truth."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

import requests
import urllib3

from convcourse.data.progress import bytes_bar
from convcourse.errors import CourseError

SILENCE = 5.0  # seconds without a byte after which a request has failed
WINDOW = 8.0  # seconds over which a server's speed is measured
SLOWEST = 500_000  # bytes a second
RETRIES = 3  # of a server, in a row, that add nothing to the file


@dataclass(frozen=True)
class Published:
    """What a file's publisher says of it."""

    size: int
    sha256: str

    def matches(self, file: Path) -> bool:
        if file.stat().st_size != self.size:
            return False
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256


class _Left(Exception):
    """Why a server was given up. `speed` is set if it was only too slow."""

    def __init__(self, reason: str, speed: float = 0.0) -> None:
        super().__init__(reason)
        self.speed = speed


def fetch(addresses: Sequence[str], wanted: Published, file: Path, patient: bool = False) -> None:
    """Complete `file`, from wherever an earlier try stopped, or raise CourseError with the causes.

    If every server is too slow, a `patient` fetch goes on with them, the fastest first.
    """
    left: dict[str, _Left] = {}

    def completes(address: str, slowest: float) -> bool:
        try:
            _fetch_checked(address, wanted, file, slowest)
        except _Left as reason:
            left[address] = reason
            return False
        return True

    if any(completes(address, SLOWEST) for address in addresses):
        return
    slow = sorted((a for a in left if left[a].speed), key=lambda a: left[a].speed, reverse=True)
    if patient and any(completes(address, 0) for address in slow):
        return
    raise CourseError("; ".join(f"{urlsplit(a).hostname} {reason}" for a, reason in left.items()))


def _fetch_checked(address: str, wanted: Published, file: Path, slowest: float) -> None:
    while True:
        inherited = file.exists() and file.stat().st_size > 0
        _fill(address, wanted.size, file, slowest)
        if wanted.matches(file):
            return
        file.unlink()
        if not inherited:  # otherwise the wrong bytes may have come from another server
            raise _Left("sent a file with the wrong checksum")


def _fill(address: str, size: int, file: Path, slowest: float) -> None:
    """Append until the file has its full size, asking again whenever the line is cut."""
    with file.open("ab") as stream, bytes_bar(stream.tell(), size, urlsplit(address).netloc) as bar:
        pace, fruitless = _Pace(slowest), 0
        while (before := stream.tell()) < size:
            cause = "cut the file short"
            try:
                for chunk in _rest(address, before, size, pace):
                    bar.update(stream.write(chunk))
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                cause = _explain(error)
            fruitless = 0 if stream.tell() > before else fruitless + 1
            if fruitless == RETRIES or (fruitless and pace.is_overdue):
                raise _Left(cause)


class _Pace:
    """Gives up on a server that is slower than `slowest` over a whole window."""

    def __init__(self, slowest: float) -> None:
        self.slowest, self.since, self.received = slowest, monotonic(), 0

    @property
    def is_overdue(self) -> bool:
        return bool(self.slowest) and monotonic() - self.since > WINDOW

    def count(self, received: int) -> None:
        self.received += received
        if self.is_overdue:
            speed = self.received / (monotonic() - self.since)
            if speed < self.slowest:
                raise _Left(f"was too slow, at {speed / 1000:.0f} kB/s", speed)
            self.since, self.received = monotonic(), 0


def _rest(address: str, start: int, size: int, pace: _Pace) -> Iterator[bytes]:
    """The file's bytes from `start` on, as they arrive, and never any beyond `size`."""
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    with requests.get(address, headers=headers, stream=True, timeout=SILENCE) as reply:
        reply.raise_for_status()
        # A server may ignore the range, and start from the beginning.
        ranged = re.match(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("Content-Range", ""))
        position = int(ranged[1]) if ranged else 0
        offered = ranged[2] if ranged else reply.headers.get("Content-Length", str(size))
        if offered != str(size) or position > start:
            raise _Left("offered another file")
        while chunk := reply.raw.read1(min(1 << 20, size - position)):
            yield chunk[max(0, start - position) :]
            position += len(chunk)
            if position == size:
                return
            pace.count(len(chunk))


def _explain(error: Exception) -> str:
    match error:
        case requests.HTTPError(response=reply) if reply is not None:
            return f"answered {reply.status_code} {reply.reason}"
        case requests.Timeout() | urllib3.exceptions.TimeoutError():
            return f"was silent for {SILENCE:g} seconds"
        case requests.exceptions.SSLError():
            return "has a certificate that Python does not trust"
        case urllib3.exceptions.ProtocolError():
            return "cut the file short"
    return "could not be reached"
