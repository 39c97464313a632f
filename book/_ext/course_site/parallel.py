"""Running several chapters at once. Most of a chapter's time is spent on one core."""

import os
import sys
from pathlib import Path

from jupyter_cache import get_cache
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

MOST = 4  # each kernel holds torch, and two of them all of CIFAR-10
FEWEST_PAGES = 6  # Sphinx reads fewer than this in turn, whatever it is told
# They do not say that they are safe, but one acts after the reading and the other only for LaTeX.
_SAFE = {"sphinx_multitoc_numbering", "sphinx_jupyterbook_latex"}


def connect(app: Sphinx) -> None:
    if sys.platform == "linux":  # Sphinx forks, which is not safe elsewhere once torch is imported
        app.connect("env-before-read-docs", share_out)


def share_out(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    for name in app.extensions.keys() & _SAFE:
        app.extensions[name].parallel_read_safe = True
    safe = all(e.parallel_read_safe and e.parallel_write_safe for e in app.extensions.values())
    if len(pages) < FEWEST_PAGES or not safe:
        return
    cores = len(os.sched_getaffinity(0))
    jobs = app.parallel = min(cores, MOST)
    # This creates the cache's tables and settings, which the processes would otherwise race to do.
    get_cache(app.config.nb_execution_cache_path).get_cache_limit()
    # With more threads than cores in all, PyTorch's would spend their time waiting for each other.
    os.environ.setdefault("OMP_NUM_THREADS", str(cores // jobs))
    # Each process takes a run of neighbours, so deal the pages out, the longest first.
    longest = sorted(pages, key=lambda page: -Path(env.doc2path(page)).stat().st_size)
    pages[:] = [page for hand in range(jobs) for page in longest[hand::jobs]]
