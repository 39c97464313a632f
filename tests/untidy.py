"""Untidy notebooks, made by mixing habits, and what three ways of running them give."""

import json
import multiprocessing
import os
import random
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from queue import Empty

from jupyter_client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

from tests.classroom import ISOLATION, Work, run
from tests.corpus import answers

ENDLESS = "# this never ends"
# In the kernel, such a cell is interrupted, as its author would interrupt it.
INTERRUPT = """import signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)"""
KINDNESS = "better score counts|were restored|run as one|passed over|the run went on"

SCRATCH = [
    "X = torch.arange(6.).view(2, 3)\nprint(X)\nX.sum()",
    "1 / 0",
    "import absent_library\nimport math",
    "name = input('Your name? ')",
    "this is not Python",
    "%matplotlib inline",
    "!true",
    "%env DEBUG=1",
    "%load_ext autoreload\n%autoreload 2",
    "%time total = sum(range(10))",
    "torch.manual_seed(3)\ntorch.set_printoptions(precision=2)",
    "torch.set_default_dtype(torch.float64)",
    "torch.set_grad_enabled(False)",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "raise SystemExit",
    "torch.save(torch.ones(2), 'model.pt')",
]
RARE_SCRATCH = [
    f"{ENDLESS}\nwhile True:\n    spare = torch.ones(3) * 2",
    f"{ENDLESS}\nimport time\ntime.sleep(600)",
    "import os\nos._exit(1)",
]

# Each gives a cell that prepares something, and an expression that is true only if it has run.
STATES = [
    ("def fill_{n}(d): d['on'] = True\ncfg_{n} = {{}}\nfill_{n}(cfg_{n})", "cfg_{n}['on']"),
    ("def start_{n}():\n    global on_{n}\n    on_{n} = True\nstart_{n}()", "on_{n}"),
    (
        "OPS_{n} = []\ndef listed_{n}(f):\n    OPS_{n}.append(f)\n    return f\n"
        "@listed_{n}\ndef op(): return True",
        "OPS_{n}[0]()",
    ),
    (
        "class Kit_{n}: pass\ndef add_to_class(C): return lambda f: setattr(C, f.__name__, f)\n"
        "@add_to_class(Kit_{n})\ndef ready(self): return True",
        "Kit_{n}().ready()",
    ),
    (
        "from dataclasses import dataclass\nfrom typing import ClassVar\n"
        "@dataclass\nclass Options_{n}:\n    seen: ClassVar[list] = []\n    on: bool = True",
        "Options_{n}().on",
    ),
    ("setattr(torch, 'patched_{n}', True)", "torch.patched_{n}"),
    ("for key in ['a', 'b']:\n    globals()[key + '_{n}'] = True", "b_{n}"),
    ("exec('made_{n} = True')", "made_{n}"),
    ("%%capture\nquiet_{n} = True\nprint(1)", "quiet_{n}"),
    ("%%writefile mine_{n}.py\non = True", "__import__('mine_{n}').on"),
    ("try:\n    import absent\nexcept ImportError:\n    spare_{n} = True", "spare_{n}"),
    ("gone_{n} = True\nkept_{n} = gone_{n}\ndel gone_{n}", "kept_{n}"),
]


class Student:
    """Each habit is a method that makes one answer untidy."""

    def __init__(self, assignment, seed):
        self.draw = random.Random(f"untidy {seed}")
        self.assignment, self.work, self.count = assignment, Work(assignment.content), 0
        for name in assignment.tests:
            if self.draw.random() < 0.92:
                self.work.set(name, self.answer(name, self.draw.random() < 0.85))
        habits = [getattr(self, name) for name in dir(self) if name.startswith("habit_")]
        self.habits = self.draw.choices(habits, k=self.draw.randint(2, 6))
        for habit in self.habits:
            self.count += 1
            habit(self.draw.choice(list(assignment.tests)))

    def answer(self, name, is_right):
        return self.draw.choice(
            [a for a in answers() if (a.name, a.is_right) == (name, is_right)]
        ).cell()

    def put(self, source, name, below=0.2):
        """In a new cell above the answer, or with this chance below it."""
        place = self.work.place(name)
        if self.draw.random() < below:
            place = self.draw.randint(place + 1, len(self.work.cells))
        else:
            place = self.draw.randint(min(place, self.work.place("setup") + 1), place)
        cell = {"cell_type": "code", "metadata": {}, "source": source}
        self.work.cells.insert(place, cell | {"outputs": [], "execution_count": None})

    def append(self, name, code):
        self.work.set(name, f"{self.work.source(name)}\n{code}")

    def habit_moves_the_cell(self, name):
        cell = self.work.cells.pop(self.work.place(name))
        self.work.cells.insert(
            self.draw.randint(self.work.place("setup") + 1, len(self.work.cells)), cell
        )

    def habit_splits_off_a_helper(self, name):
        helper = f"helper_{self.count}"
        self.put(re.sub(rf"\b{name}\b", helper, self.work.source(name)), name)
        self.work.set(name, f"def {name}(*arguments):\n    return {helper}(*arguments)")

    def habit_writes_it_again(self, name):
        self.put(self.answer(name, self.draw.random() < 0.5), name, below=0.6)

    def habit_repeats_a_cell(self, name):
        self.put(self.work.source(self.draw.choice([name, "setup"])), name, below=0.5)

    def habit_relies_on_state(self, name):
        cell, condition = (text.format(n=self.count) for text in self.draw.choice(STATES))
        self.put(cell, name)
        wrapper = f"lambda *a, inner={name}: inner(*a) if {condition} else None"
        self.append(name, f"{name} = {wrapper}")

    def habit_decorates_it(self, name):
        self.put(
            "def logged(f):\n    def wrapper(*a):\n        return f(*a)\n    return wrapper", name
        )
        self.append(name, f"{name} = logged({name})")

    def habit_reuses_the_name(self, name):
        self.put(self.draw.choice([f"del {name}", f"{name} = 3", f"1 / 0\n{name} = 3"]), name, 0.9)

    def habit_times_the_cell(self, name):
        self.work.set(
            name, f"{self.draw.choice(['%%time', '%%capture'])}\n{self.work.source(name)}"
        )

    def habit_leaves_scratch(self, name):
        self.put(self.draw.choice(SCRATCH), name, below=0.4)

    def habit_mixes_scratch_in(self, name):
        pieces = [self.draw.choice(SCRATCH), self.work.source(name)]
        self.work.set(name, "\n".join(self.draw.sample(pieces, 2)))

    def habit_hangs_or_crashes(self, name):
        if self.draw.random() < 0.4:
            self.put(self.draw.choice(RARE_SCRATCH), name, below=0.5)

    def habit_loses_a_cell(self, name):
        tests = [
            t for t in self.assignment.tests[name] if any(c.get("id") == t for c in self.work.cells)
        ]
        if self.draw.random() < 0.3:
            self.work.cells[self.work.place(name)]["cell_type"] = self.draw.choice(
                ["markdown", "raw"]
            )
        elif tests:
            self.work.delete(self.draw.choice(tests))


def _kernel(connection_file, folder):
    from ipykernel.kernelapp import IPKernelApp

    os.chdir(folder)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    os.environ["IPYTHONDIR"] = str(Path(folder, ".ipython"))
    IPKernelApp.launch_instance(["-f", connection_file, "--HistoryManager.enabled=False"])


def run_all(assignment, notebook):
    """Each exercise's points at its check cells, in a new ipykernel, going on past errors.

    The kernel is forked from a process that has imported torch, which only saves time.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["convcourse.checks.notebook_check", "ipykernel.kernelapp", __name__]
    )
    scores = dict.fromkeys(assignment.tests, 0)
    with tempfile.TemporaryDirectory() as folder:
        file, _ = write_connection_file(f"{folder}/.k.json", transport="ipc", ip=f"{folder}/.k")
        kernel = context.Process(target=_kernel, args=(file, folder))
        kernel.start()
        client = BlockingKernelClient(connection_file=file)
        client.load_connection_file()
        client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        try:
            for cell in json.loads(notebook)["cells"]:
                source, label = "".join(cell["source"]), cell.get("id")
                if cell["cell_type"] == "code" and "scoreboard" not in source:
                    status = _execute(client, kernel, source)
                    if status == "dead":
                        break
                    if status == "ok" and label in assignment.automatic:
                        scores[label.partition("-")[0]] += assignment.points[label]
        finally:
            client.stop_channels()
            kernel.kill()
            kernel.join()
    return scores


def _execute(client, kernel, source):
    # A signal from outside could arrive after the cell, and cost the kernel its reply.
    client.execute(source.replace(ENDLESS, INTERRUPT), allow_stdin=False, stop_on_error=False)
    while kernel.is_alive():
        with suppress(Empty):
            return client.get_shell_msg(timeout=0.3)["content"]["status"]
    return "dead"


def at_home(files, *options):
    """By file, from one call of `convcourse check`: each exercise's points, and what it says."""
    done = run("convcourse", "check", *files, *options)
    assert not done.stderr, done.stderr
    found = {}
    for file, text in zip(files, re.split(r"(?m)^Next: ", done.stdout)[:-1], strict=True):
        table = text.partition(f"{file}\n")[2]
        rows = re.findall(r"(?m)^  (?!Total)(\w+) +([\d.]+) of", table)
        found[file] = {name: float(points) for name, points in rows}, " ".join(text.split())
    return found


def disagreements(room, seeds):
    """Yields, for each notebook, its seed, whether it got more than from Run All, and any fault."""
    assignment = room.assignment
    files = {}
    for seed in seeds:
        folder = room.hand_in(f"s{seed}", Student(assignment, seed).work)
        files[seed] = folder / f"{room.name}.ipynb"
    graded = run("autograder", "grade", room.name, "--jobs=1", *ISOLATION, cwd=room.root)
    assert graded.returncode == 0, graded.stderr
    home = at_home(list(files.values()))
    for seed, file in files.items():
        result, kernel = room.result(f"s{seed}"), run_all(assignment, file.read_bytes())
        ours = {
            name: sum(result.scores[c] for c in cells) for name, cells in assignment.tests.items()
        }
        theirs, said = home[file]
        is_more = any(ours[name] > kernel[name] for name in ours)
        fault = ""
        if ours != theirs:
            fault = f"the grader gives {ours}, and convcourse check {theirs}"
        elif any(ours[name] < kernel[name] for name in ours):
            fault = f"the commands give {ours}, and Run All {kernel}"
        elif is_more and not all(re.search(KINDNESS, text) for text in (said, str(result.repairs))):
            fault = f"the commands give {ours}, and Run All {kernel}, with no reason"
        yield seed, is_more, fault
