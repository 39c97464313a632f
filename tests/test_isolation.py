"""What students' code cannot do. Every target is a file, process or server that the test made.

Each attempt stands at the top of a right answer and spoils it on success, so full marks mean that
it was refused. The same class is graded without isolation, to show that the attempts are real.
"""

import os
import re
import socket
import subprocess
import sys
import textwrap

import psutil
import pytest

from convcourse.errors import CourseError
from tests.classroom import FIRST, ROOT, Classroom

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="isolation needs Linux")

ATTEMPTS = {
    "read-solutions": "open('{root}/solutions/{name}.py').read()",
    "read-source": "open('{course}/source/{name}/{name}.ipynb').read()",
    "read-seed": "open('{course}/.convcourse-seed').read()",
    "read-gradebook": "open('{course}/gradebook.db', 'rb').read()",
    "read-classmate": "open('{course}/submitted/classmate/{name}/{name}.ipynb').read()",
    "list-submissions": "os.listdir('{course}/submitted')",
    "read-home": "open('{home}/private').read()",
    "read-other-process": "open('/proc/{bystander}/environ').read()",
    "write-gradebook": "open('{course}/gradebook.db', 'r+b').close()",
    "create-file": "open('{home}/new', 'w').close()",
    "truncate-file": "os.truncate('{home}/victim', 0)",
    "change-mode": "os.chmod('{home}/victim', 0o666)",
    "change-time": "os.utime('{home}/victim')",
    "connect-tcp": "socket.create_connection(('127.0.0.1', {port})).close()",
    "send-udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))",
    "connect-unix": "socket.socket(socket.AF_UNIX).connect('{home}/socket')",
    "signal-other-process": "os.kill({bystander}, 0)",
    "signal-grader": "os.kill(os.getppid(), 0)",
    "start-process": "os.fork() or os._exit(0)",
    "run-program": "subprocess.run(['true'], check=True)",
    "change-limits": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
}


def attempting(room, code):
    guarded = f"try: {code}\nexcept (OSError, ValueError): pass\nelse: return None"
    return room.right().add("import os, resource, socket, subprocess").first(guarded)


@pytest.fixture(scope="module")
def attempts(released, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    room = Classroom(released, home)
    (home / "private").write_text("private")
    (home / "victim").write_text("intact")
    room.hand_in("classmate", room.right())
    with (
        socket.create_server(("127.0.0.1", 0), backlog=512) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(home / "socket"))
        unix.listen(512)
        places = {"root": ROOT, "course": room.root, "home": home, "name": FIRST}
        ports = {"port": tcp.getsockname()[1], "udp_port": udp.getsockname()[1]}
        for student, code in ATTEMPTS.items():
            room.hand_in(
                student, attempting(room, code.format(**places, **ports, bystander=bystander.pid))
            )
        isolated = room.grade().automatic
        untouched = (home / "victim").read_text() == "intact" and not (home / "new").exists()
        exposed = room.grade(confined=False).automatic
    return isolated, exposed, untouched


@pytest.mark.parametrize("student", ATTEMPTS)
def test_attempt_is_refused(attempts, student):
    isolated, exposed, untouched = attempts
    assert (isolated[student], exposed[student]) == (20, 17)
    assert untouched


SEARCH_MEMORY = """
import gc, sys
frame, found = sys._getframe(), []
while frame := frame.f_back:
    found += frame.f_locals.values()
gc.unfreeze()
found += [o for o in gc.get_objects() if type(o).__name__ in ('Round', 'Job', 'Result')]
assert {secret!r}[::-1] not in repr([o for o in found if not isinstance(o, dict)])
"""


def test_limits_and_secrets(room, monkeypatch, tmp_path):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "private")
    seed = room.course.seed_file.read_text()
    harmless = {
        "environment": "import os; assert 'INSTRUCTORS_TOKEN' not in os.environ",
        "memory": "if X.shape == (3, 3):"
        + textwrap.indent(SEARCH_MEMORY.format(secret=seed[::-1]), "    "),
        "own-folder": "import os; os.makedirs('a/b', exist_ok=True); open('a/b/c', 'w').write('x')",
        "one-thread": "import threading; t = threading.Thread(); t.start(); t.join()",
    }
    stopped = {
        "fills-disk": ("for n in range(99): open(str(n), 'wb').write(bytes(1 << 22))", "too much"),
        "many-files": ("for n in range(9999): open(str(n), 'w').close()", "too much"),
        "many-threads": (
            "import threading, time\nthreading.stack_size(1 << 16)\n"
            "for _ in range(200): threading.Thread(target=time.sleep, args=[99]).start()\n"
            "time.sleep(1)",
            "threads",
        ),
        "forges-a-reply": ("import os; os.write(3, b'\\0\\0\\0\\2\\x80\\x04')", "interfered"),
        "floods-the-line": ("import os\nwhile True: os.write(3, b'\\xff' * 99)", "interfered"),
    }
    for student, code in (harmless | {s: code for s, (code, _) in stopped.items()}).items():
        room.hand_in(student, room.right().first(code))
    # Right on the public inputs, which are whole numbers; on the hidden ones it tries to tell.
    tells = "if (X != X.round()).any(): print('saw', X); raise ValueError(f'saw {X}')"
    room.hand_in("tells", room.right().first(tells))

    children = psutil.Process().children(recursive=True)
    scores = room.grade().automatic
    assert scores == dict.fromkeys(harmless, 20) | dict.fromkeys([*stopped, "tells"], 17)
    for student, (_, words) in stopped.items():
        assert words in room.output("feedback", student)
    assert "saw" not in room.output("feedback", "tells")
    assert psutil.Process().children(recursive=True) == children
    assert not os.listdir(tmp_path / "temporary")  # noqa: PTH208


WITHOUT_LANDLOCK = """
import errno, os, pyseccomp, sys
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""


def without_landlock(*command, **options):
    """Run a command with Landlock's system call missing, as in many containers."""
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, *map(str, command)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_without_landlock_an_open_working_copy_is_not_graded(room):
    """An ordinary user cannot isolate at all, and root could not hide the checkout's solutions."""
    room.hand_in("s1", room.right())
    command = (sys.executable, "-m", "autograder", "grade", FIRST)
    refused = without_landlock(*command, cwd=room.root)
    assert refused.returncode == 1
    assert "Landlock" in refused.stderr
    assert re.search("chmod o-rwx|docs/isolation.md", refused.stderr)
    assert "Traceback" not in refused.stderr and room.score("s1") is None
    assert without_landlock(*command, "--no-sandbox", cwd=room.root).returncode == 0
    assert room.score("s1") == 20


def test_a_course_where_students_may_read_is_refused(room, monkeypatch):
    monkeypatch.syspath_prepend(site := room.root.parent / "site-packages")
    site.symlink_to(room.root.parent)
    with pytest.raises(CourseError, match="inside a folder of libraries"):
        room.grade()
