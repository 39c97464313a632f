"""Mixed precision: weights stay in float32, and convolutions use 16 bits where that pays."""

from contextlib import AbstractContextManager, nullcontext

import torch


def fastest_dtype(device: torch.device) -> torch.dtype:
    """A 16-bit type only where the hardware multiplies it directly: emulation is far slower."""
    if device.type == "cuda":
        generation = torch.cuda.get_device_capability(device)[0]
        if generation >= 8:
            return torch.bfloat16
        if generation == 7:  # such as the T4, whose tensor cores know only float16
            return torch.float16
    if device.type == "cpu" and _cpu_has_bfloat16():
        return torch.bfloat16
    return torch.float32


def _cpu_has_bfloat16() -> bool:
    has_instructions = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return has_instructions and torch.backends.mkldnn.is_available()


def computing_in(dtype: torch.dtype, device: torch.device) -> AbstractContextManager[object]:
    """Within this, convolutions and matrix products on `device` round their inputs to `dtype`."""
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype)
