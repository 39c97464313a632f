"""Shuffled and augmented batches, made for all their images at once."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from convcourse.data import Split
from convcourse.devices import fastest_layout


def batches(
    split: Split,
    size: int,
    *,
    padding: int = 0,
    mirror: bool | Tensor = False,
    fill: str = "constant",
    side: int | None = None,
) -> Iterator[tuple[Tensor, Tensor]]:
    """One epoch of (images, labels) in a random order, with pixels from 0 to 1.

    Each image moves by up to `padding` pixels along each axis, and the gap is black or, with
    fill="reflect", a reflection. With `mirror`, it is mirrored with probability 1/2; a tensor of
    booleans says instead which images of the split to mirror. With `side`, it is then scaled to
    that size. The draws are made on the CPU, so a seed gives the same batches on any device.
    """
    count, _, height, width = split.images.shape
    device = split.images.device
    order = torch.randperm(count)
    tops, lefts = torch.randint(2 * padding + 1, (2, count)).to(device)
    mirrored = mirror[order] if isinstance(mirror, Tensor) else (torch.rand(count) < 0.5) & mirror
    order, mirrored = order.to(device), mirrored.to(device, torch.int64)
    for start in range(0, count, size):
        part = slice(start, start + size)
        framed = F.pad(split.images.index_select(0, order[part]), (padding,) * 4, fill)
        both = torch.stack([framed, framed.flip(3)])
        # A view of every possible crop, which copies nothing: (mirrored, N, C, top, left, H, W).
        crops = both.unfold(3, height, 1).unfold(4, width, 1)
        # Seen in the mirror, a crop's left edge is measured from the other side.
        left = torch.where(mirrored[part] == 1, 2 * padding - lefts[part], lefts[part])
        each = torch.arange(len(framed), device=device)
        images = as_input(crops[mirrored[part], each, :, tops[part], left])
        if side not in (None, width):
            images = F.interpolate(images, side, mode="bilinear")
        yield images, split.labels[order[part]]


def as_input(images: Tensor) -> Tensor:
    """(N, C, H, W) bytes as floats from 0 to 1, in the memory layout that convolves fastest."""
    layout = fastest_layout(images.device)
    return images.to(torch.float32, memory_format=layout, copy=True).div_(255)
