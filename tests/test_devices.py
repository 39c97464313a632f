"""Choosing a device. The GPUs here are stand-ins that fail as PyTorch's reports describe."""

import pytest
import torch

from convcourse import best_device, devices
from convcourse.errors import CourseError

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def gpu(monkeypatch):
    """One CUDA device, whose tensors are made on the CPU unless it is given an error."""
    state, ones = {"error": None}, torch.ones

    def make(*shape, device="cpu", **options):
        if device != "cpu" and state["error"]:
            raise torch.AcceleratorError(state["error"] + "\nFor debugging consider passing...")
        return ones(*shape, **options)

    monkeypatch.setattr(torch, "ones", make)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.delenv("CONVCOURSE_DEVICE", raising=False)
    devices._fault.cache_clear()
    yield state
    devices._fault.cache_clear()


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_a_gpu_that_works_is_chosen_in_silence(gpu, capsys, mode):
    with mode():
        assert best_device().type == "cuda"
    assert capsys.readouterr() == ("", "")


def test_a_gpu_that_torch_cannot_run_is_passed_over_with_the_reason(gpu, capsys):
    gpu["error"] = NO_KERNEL
    assert best_device().type == "cpu"
    printed = capsys.readouterr()
    assert NO_KERNEL in printed.out and "debugging" not in printed.out and not printed.err
    with pytest.raises(CourseError, match="no kernel image"):
        devices.named_device("CUDA")


def test_the_choice_can_be_overridden(gpu, monkeypatch):
    monkeypatch.setenv("CONVCOURSE_DEVICE", " CPU ")
    assert best_device().type == "cpu"
    monkeypatch.setenv("CONVCOURSE_DEVICE", "gpu")
    with pytest.raises(CourseError, match="choose from cpu, cuda, cuda:0"):
        best_device()


@pytest.mark.parametrize(
    ("device", "release", "layout"),
    [
        ("mps", "2.11.0", torch.contiguous_format),
        ("mps", "2.13.1", torch.contiguous_format),
        ("mps", "2.14.0", torch.channels_last),
        ("cuda", "2.11.0+cu128", torch.channels_last),
    ],
)
def test_channels_last_is_kept_off_mps_until_its_batch_norm_is_right(
    monkeypatch, device, release, layout
):
    monkeypatch.setattr(torch, "__version__", release)
    assert devices.fastest_layout(torch.device(device)) == layout
