"""The process that imports torch once, and forks a judge for each line to the grader."""

import gc
import json
import os
import pickle
import sys
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

import torch

from autograder.isolation import warden
from autograder.isolation.confine import confinement
from autograder.isolation.limits import Limits
from autograder.isolation.task import isolated
from autograder.isolation.wire import decode_outcomes, encode_outcomes
from autograder.marking import mark
from convcourse.checks.assess import assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.outcome import Outcome
from convcourse.checks.probe import probe
from convcourse.checks.questions import Round
from convcourse.errors import CourseError
from convcourse.notebooks import shell
from convcourse.notebooks.orders import pickled


def warm_up() -> None:
    """Do once here what every task would otherwise do for the first time."""
    shell.warm_shell()
    exercise = next(iter(exercises().values()))
    prober = partial(probe, exercise, lambda X, K: (X[:1, :1] * K).sum() + X.new_zeros(2))
    assess(exercise, lambda requests: prober(pickle.loads(pickled(requests))), Round("warm-up"))
    decode_outcomes(encode_outcomes([Outcome(torch.zeros(1))]))
    gc.collect()
    gc.freeze()  # a collection in a fork would otherwise copy every page that holds an object


def judge(line: int, others: list[int], root: Path, limits: Limits) -> None:
    for other in others:
        os.close(other)
    grader = Connection(line)
    try:
        confine = confinement() if limits.confined else lambda scratch: None
    except CourseError as error:
        grader.send(error)
        return
    ours, theirs = Pipe()

    def become_warden() -> None:
        grader.close()
        ours.close()
        warden.serve(theirs, root, limits, confine)

    pid = warden.fork(become_warden)
    theirs.close()
    try:
        grader.send(None)
        while True:
            grader.send(mark(grader.recv(), partial(isolated, ours), limits.cpu_seconds))
    finally:
        ours.close()
        os.waitpid(pid, 0)


def main() -> None:
    root, settings, *numbers = sys.argv[1:]
    limits, lines = Limits(**json.loads(settings)), list(map(int, numbers))
    warm_up()
    judges = [
        warden.fork(partial(judge, line, [n for n in lines if n != line], Path(root), limits))
        for line in lines
    ]
    for line in lines:
        os.close(line)
    for pid in judges:
        os.waitpid(pid, 0)
    warden.remove_folder(Path(root))
    os._exit(0)


if __name__ == "__main__":
    main()
