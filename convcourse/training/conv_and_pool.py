"""A convolution and a 2x2 max-pooling, rearranged to suit a processor. The results are the same."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

LANES = 8  # a processor works on this many channels at once, and is slow with fewer


class ConvAndPool(nn.Conv2d):
    """Ignores any channels of its input beyond `in_channels`.

    A bias is the same throughout a window, so it can be added after the maximum is taken, to a
    quarter as many numbers.
    """

    bias: nn.Parameter

    def forward(self, images: Tensor) -> Tensor:
        W = F.pad(self.weight, (0, 0, 0, 0, 0, images.shape[1] - self.in_channels))
        return F.max_pool2d(F.conv2d(images, W), 2) + self.bias[:, None, None]


class NarrowConvAndPool(nn.Conv2d):
    """For fewer than `LANES` filters. Channels of zeros make its output up to that number.

    The four entries of a pooling window come from the same filters, moved by one pixel. So four
    moved copies of the filters, at a stride of 2, give them all, in four times as many channels.
    """

    bias: nn.Parameter

    def forward(self, images: Tensor) -> Tensor:
        spare = LANES - self.out_channels
        moves = [(j, 1 - j, i, 1 - i, 0, 0, 0, spare) for i in (0, 1) for j in (0, 1)]
        Y = F.conv2d(images, torch.cat([F.pad(self.weight, move) for move in moves]), stride=2)
        n, _, h, w = Y.shape  # (N, 4 * LANES, H, W)
        windows = Y.movedim(1, -1).reshape(n, h * w, 4, LANES).movedim(-1, 1)  # (N, LANES, H*W, 4)
        pooled = F.max_pool2d(windows, (1, 4)).view(n, LANES, h, w)
        return pooled + F.pad(self.bias, (0, spare))[:, None, None]
