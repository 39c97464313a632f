"""A first layer that is computed from the training images, and never trained.

Neighbouring pixels are nearly equal, so a patch varies thousands of times more in brightness than
in fine detail, and gradient descent is slow to notice the detail. Whitening gives every direction
the same variance. Its use as a fixed convolution is David Page's ("How to Train Your ResNet",
2019), and the signed pairs follow Keller Jordan's airbench (arXiv 2404.00498).
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PATCH = 2
CHANNELS = 2 * 3 * PATCH**2  # each direction of a colour patch, with both signs
_SAMPLE = 1000  # images; a quarter of a million patches settle a 12x12 covariance
_FLOOR = 3e-5  # added to each variance, so that a direction with no signal is not blown up


def whitening(images: Tensor) -> nn.Conv2d:
    """A convolution whose outputs on these (N, 3, H, W) bytes have mean 0 and variance near 1.

    The channels of its first half are uncorrelated. The second half is their negative, so that the
    activation which follows loses nothing.
    """
    patches = F.unfold(images[:_SAMPLE].cpu() / 255, PATCH, stride=PATCH)
    patches = patches.transpose(0, 1).flatten(1)  # one column for each patch
    variances, directions = torch.linalg.eigh(patches.cov())
    filters = (directions / (variances.clamp(min=0) + _FLOOR).sqrt()).T
    filters = torch.cat([filters, -filters])

    layer = nn.Conv2d(3, CHANNELS, PATCH)
    bias = -filters @ patches.mean(1)
    layer.load_state_dict({"weight": filters.view_as(layer.weight), "bias": bias})
    return layer.requires_grad_(False)
