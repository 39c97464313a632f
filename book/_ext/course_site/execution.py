"""How the chapters are run, and when they are run again.

MyST-NB reuses a page's outputs for as long as its cells stay the same. The outputs also depend on
the code that the cells import and on the data that they load, so the cache is named after both.
"""

import hashlib
import os
import shutil
import sys
from importlib.metadata import version
from multiprocessing import parent_process
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import myst_nb.core.execute.cache
import traitlets.config
from jupyter_cache.executors.utils import single_nb_execution
from sphinx.application import Sphinx
from sphinx.config import Config

import convcourse
from convcourse import data
from convcourse.errors import CourseError
from convcourse.paths import resolved

_LIBRARIES = ("torch", "torchvision", "numpy", "matplotlib", "pillow")


def connect(app: Sphinx) -> None:
    app.connect("config-inited", key_the_cache)
    if sys.platform != "win32":
        # MyST-NB has no setting for the kernel's transport.
        myst_nb.core.execute.cache.single_nb_execution = execute_over_ipc


def key_the_cache(app: Sphinx, config: Config) -> None:
    """Choose the cache's folder. When that setting changes, Sphinx reads every page again."""
    dataset = _load_data()
    if dataset.name == data.GENERATED:
        # Not a Sphinx message: a quiet build would hide it, and a strict one fail on a warning.
        print(dataset.notice, flush=True)
        # The chapters must use the same data, and not each wait for the servers again.
        os.environ["CONVCOURSE_OFFLINE"] = "1"
    key = cache_key(Path(convcourse.__file__).parent, f"{dataset.name} {dataset.fingerprint}")
    cache = Path(app.outdir).parent / ".jupyter_cache" / key
    for old in cache.parent.glob("*/"):
        if old != cache:
            shutil.rmtree(old)
    cache.mkdir(parents=True, exist_ok=True)
    config.nb_execution_cache_path = str(cache)


def cache_key(package: Path, dataset: str) -> str:
    """A digest of what a chapter's outputs depend on, apart from its own cells."""
    facts = (folder_digest(package), dataset, [version(name) for name in _LIBRARIES])
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def folder_digest(folder: Path) -> str:
    """A digest of every file under `folder`, of any type, except bytecode and editors' files."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
            digest.update(ascii((parts, path.read_bytes())).encode())
    return digest.hexdigest()


def execute_over_ipc(*arguments: Any, **options: Any) -> Any:
    """Run a notebook over sockets in a private folder, rather than over unencrypted TCP."""
    with TemporaryDirectory() as folder:
        manager = {"transport": "ipc", "ip": str(Path(folder) / "kernel")}
        config = traitlets.config.Config({"KernelManager": manager})
        result = single_nb_execution(*arguments, **options, config=config)
    if result.err and parent_process():  # Sphinx discards the log of a helper process that fails
        print(result.exc_string, file=sys.stderr, flush=True)
    return result


def _load_data() -> data.Dataset:
    # A kernel starts in its page's folder, where a relative path would mean something else.
    for name in ("CONVCOURSE_DATA", "CONVCOURSE_CACHE"):
        if os.environ.get(name):
            os.environ[name] = str(resolved(os.environ[name]))
    try:
        return data.load_or_generate()
    except CourseError as error:
        sys.exit(str(error))  # Jupyter Book would bury an exception in its traceback
