"""What one exercise of one submission may use."""

import site
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import convcourse

FILE_SIZE = 16 << 20
DISK = 64 << 20
FILES = 1000
OPEN_FILES = 64
THREADS = 64
REPLY = 4 << 20  # bytes, for one call
WALL_SECONDS = 900  # a task that is starved for this long is left ungraded


@dataclass(frozen=True)
class Limits:
    cpu_seconds: int = 10  # and as many again asleep
    confined: bool = True
    memory: int = 1 << 30  # bytes of address space, beyond what Python and torch already hold


def readable_folders() -> list[Path]:
    """Python, its libraries, and the students' own package. Not the checkout that may hold it."""
    folders = [
        *site.getsitepackages(),
        *(path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")),
        sysconfig.get_path("stdlib"),
        *convcourse.__path__,
        *(f"{sys.base_prefix}/lib", "/lib", "/lib64", "/usr/lib", "/sys/devices/system/cpu"),
    ]
    return sorted({Path(folder).resolve() for folder in folders if Path(folder).is_dir()})
