"""Labelled 32x32 colour images: CIFAR-10, a folder of pictures, or generated shapes."""

import os
from dataclasses import replace
from pathlib import Path

from convcourse.data.dataset import CIFAR10, GENERATED, Dataset, Split
from convcourse.data.download import load_cifar10
from convcourse.data.folders import load_folder
from convcourse.data.shapes import generate_shapes
from convcourse.errors import CourseError
from convcourse.paths import resolved

__all__ = ["CIFAR10", "GENERATED", "Dataset", "Split", "load", "load_or_generate"]


def load(folder: Path | str | None = None) -> Dataset:
    """The pictures in `folder`, or else in CONVCOURSE_DATA, or else CIFAR-10, downloaded once.

    Either may name CIFAR-10's archive in place of a folder. Raises CourseError if that data cannot
    be had. Other data is never put in its place.
    """
    folder = folder or os.environ.get("CONVCOURSE_DATA")
    if not folder:
        return load_cifar10()
    if resolved(folder).is_file() and str(folder).lower().endswith((".gz", ".tgz")):
        return load_cifar10(str(folder))
    return load_folder(Path(folder))


def load_or_generate() -> Dataset:
    """As `load`, but with generated shapes in place of a CIFAR-10 that is out of reach.

    A folder that was named and cannot be read is still an error.
    """
    if os.environ.get("CONVCOURSE_DATA"):
        return load()
    try:
        return load_cifar10()
    except CourseError as error:
        return replace(generate_shapes(), notice=f"Using {GENERATED}, because {error}")
