"""The one place where the course chooses a device."""

import os
import warnings
from functools import cache

import torch
import torch.nn.functional as F
from torch.torch_version import TorchVersion

from convcourse.errors import CourseError


def best_device() -> torch.device:
    """The device in CONVCOURSE_DEVICE, or else the first that works of CUDA, MPS and the CPU."""
    if chosen := os.environ.get("CONVCOURSE_DEVICE", "").strip():
        return named_device(chosen)
    for name in ("cuda", "mps"):
        if name not in _present():
            continue
        if not (fault := _fault(name)):
            return torch.device(name)
        # On stdout, because notebooks show stderr as a fault.
        print(f"The GPU ({name}) is passed over: {fault}")
    return torch.device("cpu")


def named_device(name: str) -> torch.device:
    """Raises CourseError unless the device is there and works."""
    present = _present()
    if name.lower() not in present:
        raise CourseError(
            f'PyTorch finds no device "{name}" on this computer; '
            f"leave the device out, or choose from {', '.join(present)}."
        )
    if fault := _fault(name.lower()):
        raise CourseError(f'The device "{name}" cannot be used: {fault}')
    return torch.device(name.lower())


def fastest_layout(device: torch.device) -> torch.memory_format:
    """Channels last, except where batch norm's gradient is wrong in it (pytorch/pytorch#175189)."""
    if device.type == "mps" and TorchVersion(torch.__version__) < "2.14":
        return torch.contiguous_format
    return torch.channels_last


def _present() -> list[str]:
    names = ["cpu"]
    with warnings.catch_warnings(action="ignore"):  # such as one about an old driver
        if torch.cuda.is_available():
            names += ["cuda", *(f"cuda:{n}" for n in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        names.append("mps")
    return names


@cache
def _fault(name: str) -> str:
    """Why the device cannot run a layer forwards and backwards, or "" if it can.

    PyTorch calls a GPU available even when it was built with no code for that model.
    """
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            torch.inference_mode(False),
        ):  # with gradients
            weight = torch.ones(2, 2, 3, 3, device=name, requires_grad=True)
            output = F.conv2d(torch.ones(1, 2, 4, 4, device=name), weight).flatten(1)
            (output @ output.T).sum().backward()
            output.sum().item()  # a GPU reports its errors only when a result is read
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        return (
            f"PyTorch {torch.__version__} cannot run on it ({cause}). Install a build for it from "
            "https://pytorch.org/get-started/locally/, or set CONVCOURSE_DEVICE=cpu."
        )
    return ""
