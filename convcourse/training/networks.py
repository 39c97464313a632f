"""The networks that the recipes train."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from convcourse.training import whitening
from convcourse.training.conv_and_pool import LANES, ConvAndPool, NarrowConvAndPool


class Halves(nn.Module):
    """Map [0, 1] to [-1, 1]. As a layer, it cannot be forgotten when the model is used."""

    def forward(self, images: Tensor) -> Tensor:
        return (images - 0.5).div_(0.5)


def halves(images: Tensor) -> nn.Module:
    """A first layer that is the same whatever the images are."""
    return Halves()


def small_network(
    classes: int, *, channels: tuple[int, int] = (6, 16), he: bool = False
) -> nn.Sequential:
    """Two stages of convolution and pooling, then three dense layers, for 32x32 images."""
    first = (NarrowConvAndPool if channels[0] < LANES else ConvAndPool)(3, channels[0], 5)
    # ReLU and the maximum commute, and pooling first leaves ReLU a quarter of the work.
    layers: list[nn.Module] = [first, nn.ReLU(), ConvAndPool(*channels, 5), nn.ReLU(), nn.Flatten()]
    for n_in, n_out in pairwise((channels[-1] * 5 * 5, 120, 84, classes)):
        layers += [nn.Linear(n_in, n_out), nn.ReLU()]
    if he:
        for layer in layers:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(*layers[:-1])  # the scores pass through no ReLU


def fast_network(
    classes: int,
    *,
    widths: Sequence[int],
    norm: bool = True,
    identity: bool = True,
) -> nn.Sequential:
    """Three blocks that each halve the image, for the output of `whitening`, at any size from 9 up.

    The shape is that of Keller Jordan's airbench (arXiv 2404.00498). `norm` and `identity` can be
    switched off, to measure what they are worth.
    """

    def convolution(c_in: int, c_out: int) -> nn.Conv2d:
        layer = nn.Conv2d(c_in, c_out, 3, padding=1, bias=not norm)
        if identity:  # the first filters copy their input, so the deep network starts out shallow
            nn.init.dirac_(layer.weight[:c_in])
        return layer

    def finish(channels: int) -> list[nn.Module]:
        return [*([batch_norm(channels)] if norm else []), nn.SiLU()]

    layers: list[nn.Module] = [nn.SiLU(inplace=True)]  # x * sigmoid(x), a smooth ReLU
    for c_in, c in pairwise((whitening.CHANNELS, *widths)):
        # Pooling comes straight after the convolution, which leaves the rest a quarter of the work.
        first = [convolution(c_in, c), nn.MaxPool2d(2), *finish(c)]
        layers.append(nn.Sequential(*first, convolution(c, c), *finish(c)))
    head = nn.Linear(widths[-1], classes, bias=False)
    nn.init.normal_(head.weight, std=1 / widths[-1])  # so that all classes start equally likely
    return nn.Sequential(*layers, nn.AdaptiveMaxPool2d(1), nn.Flatten(), head)


def batch_norm(channels: int) -> nn.BatchNorm2d:
    """Batch norm that learns a shift but no scale, which the next layer's weights can supply."""
    layer = nn.BatchNorm2d(channels, momentum=0.2)  # a short run needs a short memory
    layer.weight.requires_grad_(False)
    return layer
