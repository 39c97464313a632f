"""Running several chapters at once. Most of a chapter's time is spent on one core."""

import os
import sys
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

MOST = 4  # each kernel holds torch, and two of them all of CIFAR-10
FEWEST_PAGES = 6  # Sphinx reads fewer than this in turn, whatever it is told


def connect(app: Sphinx) -> None:
    if sys.platform == "linux":  # Sphinx forks, which is not safe elsewhere once torch is imported
        app.connect("env-before-read-docs", share_out)


def share_out(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    if len(pages) < FEWEST_PAGES:
        return
    # It does not say that it is safe, but it only numbers the chapters, after all have been read.
    if numbering := app.extensions.get("sphinx_multitoc_numbering"):
        numbering.parallel_read_safe = True
    cores = len(os.sched_getaffinity(0))
    jobs = app.parallel = min(cores, MOST)
    # With more threads than cores in all, PyTorch's would spend their time waiting for each other.
    os.environ.setdefault("OMP_NUM_THREADS", str(cores // jobs))
    # Each process takes a run of neighbours, so deal the pages out, the longest first.
    longest = sorted(pages, key=lambda page: -Path(env.doc2path(page)).stat().st_size)
    pages[:] = [page for hand in range(jobs) for page in longest[hand::jobs]]
