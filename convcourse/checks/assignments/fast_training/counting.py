"""What a network costs, counted on the low-level operators that its forward pass runs.

A layer, a function, `@` and `einsum` all end in the same few operators, so they count alike.
"""

import re
from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from convcourse.checks.guards import OperationWatcher
from convcourse.checks.outcome import tensors
from convcourse.errors import CourseError

_BATCH = 2  # batch normalisation cannot train on one image

# Operators that multiply in bulk. One that has no rule below is refused, and not taken as free.
_HEAVY = re.compile(
    r"conv(?!ert)|(^|_|add|b)mm($|_)|matmul|(^|_|tri)linear|attention|transformer|rnn|lstm|gru|fft"
    r"|dist($|_)|linalg_(?!vector_norm)|sparse|embedding_bag|foreach"
)


class Cost(NamedTuple):
    parameters: int
    multiplications: int  # for one image


class Uncountable(CourseError):
    """The network runs an operator whose multiplications cannot be counted."""


def _multiplications(name: str, args: Any, result: Any) -> int:
    match name:
        case "convolution" | "_convolution":
            images, weight, transposed = args[0], args[1], args[6]
            return (images if transposed else result).numel() * weight[0].numel()
        case "mm" | "bmm" | "mv" | "dot" | "vdot":
            return result.numel() * args[0].shape[-1]
        case "addmm" | "baddbmm" | "addmv":
            return result.numel() * args[1].shape[-1]
        case "addbmm":
            return args[1].numel() * args[2].shape[-1]
        case "mul" | "div" | "addcmul" | "addcdiv" | "addr" | "lerp":
            return result.numel()
        case "_scaled_dot_product_flash_attention_for_cpu":
            queries, keys = args[:2]
            return (queries.numel() + result[0].numel()) * keys.shape[-2]
    if _HEAVY.search(name):
        raise Uncountable(
            f"The multiplications of `{name}` cannot be counted; "
            "build the network from convolutions and matrix products."
        )
    return 0


def _address(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


class _Meter(OperationWatcher):
    """Counts multiplications, and finds the tensors that are read without having been computed."""

    def __init__(self, free: list[Tensor]) -> None:
        super().__init__()
        self.multiplications = 0
        self.stored: dict[int, int] = {}  # sizes, by address
        self._known = {_address(t): t for t in free}  # kept, so that no address is used twice

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = func.__name__.partition(".")[0].removesuffix("_")
        self.multiplications += _multiplications(name, args, result)
        for tensor in tensors((args, kwargs)):
            if _address(tensor) not in self._known and tensor.is_floating_point():
                size = tensor.untyped_storage().nbytes() // tensor.element_size()
                self.stored[_address(tensor)] = size
            self._known[_address(tensor)] = tensor
        self._known |= {_address(tensor): tensor for tensor in tensors(result)}
        return result


def measure(model: nn.Module) -> Cost:
    """The cost in whichever mode is the dearer. This moves the model's running statistics."""
    images = torch.rand(_BATCH, 3, 32, 32)
    model.train()(images.clone())  # lazy layers make their weights on the first call
    statistics = [
        buffer
        for name, buffer in model.named_buffers()
        if name.endswith(("running_mean", "running_var"))
    ]
    registered = sum(parameter.numel() for parameter in model.parameters())
    costs = []
    for training in (True, False):
        model.train(training)
        with _Meter([images, *statistics, *model.parameters()]) as meter:
            model(images)
        costs.append((sum(meter.stored.values()), ceil(meter.multiplications / _BATCH)))
    stored, multiplications = map(max, zip(*costs, strict=True))
    return Cost(registered + stored, multiplications)


def cost(network: Callable[[], nn.Module]) -> Cost:
    """The parameters of a new `network()`, and its multiplications for one 32x32 colour image."""
    if isinstance(network, nn.Module):
        raise CourseError("Give cost the class itself, uncalled, as in cost(BudgetNet).")
    with torch.inference_mode(False), torch.enable_grad():  # PyTorch fuses some layers otherwise
        return measure(network())
