"""Shutting a process in: Landlock for files, seccomp for system calls, and resource limits."""

import ctypes
import errno
import os
import signal
import sys
from collections.abc import Callable
from enum import Enum, auto
from functools import cache, partial
from pathlib import Path
lazy import fcntl
lazy import resource
lazy import termios

import psutil
lazy import py_landlock
lazy import pyseccomp as seccomp

from autograder.isolation import account, limits
from convcourse.errors import CourseError
from convcourse.limits import MEMORY, SECONDS
lazy from convcourse.notebooks.shell import limit_memory

# Everything else fails with EPERM: sockets, new processes, signals, ptrace, chmod, links...
_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 sched_yield sched_getaffinity getcpu getrandom uname sysinfo
    getpid gettid getppid getuid geteuid getgid getegid getrlimit arch_prctl exit exit_group
"""
_LEAST, _OTHER_PROCESSES = 64 << 20, 220 << 20  # bytes
_CLONE_THREAD, _PR_SET_PDEATHSIG = 0x10000, 1


class Method(Enum):
    """What keeps a task away from files."""

    LANDLOCK = auto()
    ACCOUNT = auto()


@cache
def method_here() -> Method | None:
    if sys.platform != "linux":
        return None
    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return Method.ACCOUNT if os.geteuid() == 0 else None
    return Method.LANDLOCK


def limit_resources(allowed: limits.Limits) -> None:
    wanted = {
        # The judge keeps the real limit. The kernel's count is sampled, and runs high under load.
        resource.RLIMIT_CPU: 100 * max(allowed.cpu_seconds, SECONDS),
        resource.RLIMIT_FSIZE: limits.FILE_SIZE,
        resource.RLIMIT_NOFILE: limits.OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    limit_memory(_memory_for_task(allowed.machine_memory))
    for kind, value in wanted.items():
        resource.setrlimit(kind, (value, value))


def _memory_for_task(machine: int | None) -> int:
    """What the machine has left, beside this fork's libraries and the grader's other processes."""
    if machine is None:
        return MEMORY
    held = psutil.Process().memory_info()
    return min(MEMORY, max(_LEAST, machine - (held.rss - held.shared) - _OTHER_PROCESSES))


def confinement() -> Callable[[Path], None]:
    """Prepare the rules. The function returned shuts its caller in, with a folder to write to."""
    if (method := method_here()) is None:
        raise CourseError("it needs Linux, with Landlock or as root")
    try:
        load_filter = _system_call_filter()
    except RuntimeError, OSError:
        raise CourseError("it needs the library libseccomp, which is not installed") from None
    if method is Method.LANDLOCK:
        restrict_files = _landlock()
    else:
        restrict_files = partial(account.become, account.claim_user())
    prctl = ctypes.CDLL(None).prctl

    def confine(scratch: Path) -> None:
        os.umask(0o077)
        restrict_files(scratch)
        prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))  # a change of user would have cleared this
        load_filter()

    return confine


def _landlock() -> Callable[[Path], None]:
    access = py_landlock.AccessFs
    writing = access.WRITE_FILE | access.TRUNCATE
    managing = access.MAKE_REG | access.MAKE_DIR | access.REMOVE_FILE | access.REMOVE_DIR
    # Not strict: on an older kernel, the system call filter covers what Landlock cannot.
    rules = py_landlock.Landlock(strict=False).allow_read(*limits.readable_folders())
    rules.add_path_rule("/dev/urandom", "/proc/cpuinfo", access=access.READ_FILE)
    rules.add_path_rule(os.devnull, access=access.READ_FILE | writing)

    def restrict(scratch: Path) -> None:
        rules.allow_read(scratch).add_path_rule(scratch, access=writing | managing).apply()

    return restrict


def _system_call_filter() -> Callable[[], None]:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, position: int, mask: int, *values: int) -> None:
        for value in values:
            rules.add_rule(
                seccomp.ALLOW, name, seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)
            )

    for name in _ALLOWED.split():
        rules.add_rule(seccomp.ALLOW, name)
    # Threads, but not processes. The C library falls back to clone, whose flags can be read.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    allow("clone", 0, _CLONE_THREAD, _CLONE_THREAD)
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, flags, os.O_TRUNC, 0)
        allow(name, flags, os.O_ACCMODE, os.O_WRONLY, os.O_RDWR)
    # Limits may be read but not set. Other commands of these two can signal, or change files.
    rules.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(2, seccomp.EQ, 0))
    word = 0xFFFFFFFF
    allow("fcntl", 1, word, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)
    allow("ioctl", 1, word, termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX)
    return rules.load
