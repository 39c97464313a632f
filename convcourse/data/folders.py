"""An image folder as a data set."""

import hashlib
import os
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import PIL
import torch

from convcourse.data import cache
from convcourse.data.dataset import CIFAR10, Dataset, Split, arrange
from convcourse.data.layout import Layout, survey
from convcourse.data.pictures import read_picture
from convcourse.data.progress import with_progress
from convcourse.errors import CourseError
from convcourse.paths import resolved

OWN = "your own pictures"
# `Dataset.checksum` of the 50,000 training and 10,000 test images, with their labels.
CIFAR10_CHECKSUM = "353663ab5291a87c34e56dee502de5c23251e96411700a0b792aa718d7c6b577"


def load_folder(folder: Path) -> Dataset:
    try:
        folder = resolved(folder)
        layout = survey(folder)
        arrays = _arrays(folder, layout)
    except OSError as error:
        raise CourseError(
            f"{error.filename} cannot be read ({error.strerror}); mend it or remove it."
        ) from error

    def split(part: str) -> Split:
        return Split(*(torch.from_numpy(arrays[f"{part}_{kind}"]) for kind in ("images", "labels")))

    if layout.test:
        train, test = split("train"), split("test")
    else:
        train, test = _set_aside_a_fifth(split("train"), layout.classes, folder)

    notice = (
        f"Using {OWN} from {folder}, which are not {CIFAR10}: {len(layout.classes)} classes, "
        f"{len(train):,} images to train on and {len(test):,} "
        + ("to test on" if layout.test else "set aside to test on")
    )
    if layout.unused:
        example = Path(layout.unused[0]).relative_to(folder)
        more = len(layout.unused) - 1
        notice += f", leaving out {example}" + (f" and {more:,} more" if more else "")
    data = Dataset(OWN, notice + ".", layout.classes, train, test)
    if data.checksum == CIFAR10_CHECKSUM:
        return replace(data, name=CIFAR10, notice=f"Using {CIFAR10} from the folder {folder}.")
    return data


def _arrays(folder: Path, layout: Layout) -> cache.Arrays:
    """The images and labels of each split in their order, from the cache if nothing has changed."""
    name = "folder-" + hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    key = _state(layout)
    if stored := cache.read(name, key):
        return stored
    arrays: cache.Arrays = {}
    for part, pictures in {"train": layout.train, "test": layout.test}.items():
        if pictures:
            shown = with_progress(pictures, len(pictures), f"Reading the pictures to {part} on")
            pixels = np.ascontiguousarray(np.stack([read_picture(file.path) for file, _ in shown]))
            split = arrange(pixels, [label for _, label in pictures])
            arrays |= {
                f"{part}_images": split.images.numpy(),
                f"{part}_labels": split.labels.numpy(),
            }
    try:
        cache.write(name, key, arrays)
    except OSError as error:
        print(
            f"The pictures cannot be cached in {cache.location()} ({error.strerror}); "
            "set CONVCOURSE_CACHE to another folder to start faster next time."
        )
    return arrays


def _state(layout: Layout) -> str:
    """A digest of all that the arrays depend on: the files, and the code that reads them."""
    digest = hashlib.sha256(f"{PIL.__version__} {len(layout.train)}".encode())
    for module in ("pictures.py", "dataset.py"):
        digest.update(files("convcourse.data").joinpath(module).read_bytes())
    for picture, label in layout.train + layout.test:
        # Copying tools can restore the time of modification, but not the time of change.
        stat = picture.stat()
        state = (picture.path, label, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        digest.update(ascii(state).encode())
    return digest.hexdigest()


def _set_aside_a_fifth(whole: Split, classes: tuple[str, ...], folder: Path) -> tuple[Split, Split]:
    """Split every class, so that each has at least one image on either side."""
    for_test = torch.zeros(len(whole), dtype=torch.bool)
    for label, name in enumerate(classes):
        members = (whole.labels == label).nonzero().flatten()
        if len(members) < 2:
            raise CourseError(
                f'The class "{name}" in {folder} has only one picture; '
                "add more, so that there are some to train on and some to test on."
            )
        # Spread through the order, so that any slice of either part stays a fair sample.
        for_test[members[1::5]] = True
    return whole[~for_test], whole[for_test]
