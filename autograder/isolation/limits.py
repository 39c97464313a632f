"""What one submission may use."""

import site
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import convcourse
from convcourse.limits import SECONDS

FILE_SIZE = 16 << 20
OPEN_FILES = 64
REPLY = 16 << 20  # bytes, for the calls of one part


@dataclass(frozen=True)
class Limits:
    cpu_seconds: int = SECONDS
    confined: bool = True
    machine_memory: int | None = None  # bytes, where the whole run is killed for taking more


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
