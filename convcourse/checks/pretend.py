"""A pretend second device, to catch on any computer the code that would fail on a GPU.

The inputs stay in ordinary memory, but report another device. Whatever is made from them, or sent
to their device, is marked as being there too. Unlike PyTorch's "meta" device, this keeps the
values, so `.item()`, NumPy and a tensor that is moved after it is made all still work.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from convcourse.checks.outcome import map_tensors, tensors

ELSEWHERE = torch.device("cpu", 7)

# These accept tensors from two devices, and their result is where their first argument is.
_CROSSING = {"__getitem__", "__setitem__", "__set__", "copy_", "index_put_", "index_put"}
_CROSSING |= {
    "view_as",
    "reshape_as",
    "expand_as",
    "new_tensor",
    "_has_compatible_shallow_copy_type",
}


class PretendDevice(TorchFunctionMode):
    def __init__(self, inputs: Iterable[Tensor]) -> None:
        super().__init__()
        self.problem = ""
        self._there: dict[int, Any] = {}  # storages by address, kept so that none is reused
        self._mark(inputs)

    def _mark(self, found: Iterable[Tensor]) -> None:
        for tensor in found:
            if address := _address(tensor):
                self._there[address] = _unwrapped(tensor).untyped_storage()

    def holds(self, tensor: Tensor) -> bool:
        """A tensor with no memory of its own counts as being wherever it is needed."""
        address = _address(tensor)
        return not address or address in self._there

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        if func == Tensor.device.__get__:
            return ELSEWHERE if self.holds(args[0]) else func(*args)
        result = func(*args, **kwargs)
        if name == "_parse_to" and any(map(self.holds, tensors(args))):  # as in `layer.to(X)`
            return (ELSEWHERE, *result[1:])

        target = self._destination(name, args, kwargs)
        if target is not None:
            if isinstance(result, Tensor) and self.holds(result) != target:
                result = map_tensors(Tensor.clone, result)
        else:
            given = [args[0]] if name in _CROSSING else list(tensors((args, kwargs)))
            given = [tensor for tensor in given if _address(tensor)]
            target = any(map(self.holds, given))
            if target and any(tensor.ndim and not self.holds(tensor) for tensor in given):
                self.problem = self.problem or (
                    f"With the inputs on a GPU, `{name.strip('_')}` would be given one tensor "
                    "on the GPU and another on the CPU, which is an error."
                )
        if target:
            self._mark(tensors(result))
        return result

    def _destination(self, name: str, args: Any, kwargs: Any) -> bool | None:
        """Whether the call asks for the pretend device or for the CPU; None if for neither."""
        named = [kwargs.get("device"), *(args[1:2] if name in ("to", "type_as") else ())]
        for place in named:
            if isinstance(place, Tensor):
                return self.holds(place)
            if isinstance(place, torch.device | str):
                return torch.device(place) == ELSEWHERE
        if name == "cpu" or (
            name in ("tensor", "as_tensor") and args and not isinstance(args[0], Tensor)
        ):
            return False
        return None


def _unwrapped(tensor: Tensor) -> Tensor:
    """Inside `torch.vmap` and its kin, a tensor is a wrapper with no memory of its own."""
    return torch.func.debug_unwrap(tensor)


def _address(tensor: Tensor) -> int:
    try:
        return _unwrapped(tensor).untyped_storage().data_ptr()
    except (RuntimeError, NotImplementedError):  # sparse
        return 0
