"""What a task sends to its judge.

The judge is trusted, and sends pickles. The task is not: its replies are MessagePack of a declared
shape, and are cut down to size again on arrival.
"""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import torch
from msgspec.msgpack import Ext

from convcourse.checks.outcome import DTYPES, Opaque, Outcome, clip, plain

_TENSOR, _OPAQUE = 1, 2
_MOST_CALLS = 1000
_NUMPY = [torch.empty(0, dtype=dtype).numpy().dtype for dtype in DTYPES]


def _pack(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        fields = (DTYPES.index(value.dtype), tuple(value.shape), value.numpy().tobytes())
        return Ext(_TENSOR, msgspec.msgpack.encode(fields))
    if isinstance(value, Opaque):
        return Ext(_OPAQUE, value.description.encode())
    if isinstance(value, dict):
        return {key: _pack(item) for key, item in value.items()}
    return list(map(_pack, value)) if isinstance(value, list) else value


def _unpack(code: int, content: memoryview) -> Any:
    if code != _TENSOR:
        return Opaque(clip(bytes(content).decode(), 200))
    dtype, shape, data = _tensor_fields.decode(content)
    return torch.from_numpy(np.frombuffer(data, _NUMPY[dtype]).reshape(shape))


_tensor_fields = msgspec.msgpack.Decoder(tuple[int, list[int], bytearray])
_outcomes = msgspec.msgpack.Decoder(list[Outcome], ext_hook=_unpack)


def encode_outcomes(outcomes: list[Outcome]) -> bytes:
    return msgspec.msgpack.encode([replace(each, value=_pack(each.value)) for each in outcomes])


def decode_outcomes(content: bytes | bytearray) -> list[Outcome]:
    return [_cut_down(sent) for sent in _outcomes.decode(content)[:_MOST_CALLS]]


def _cut_down(sent: Outcome) -> Outcome:
    return Outcome(
        plain(sent.value),
        clip(sent.error),
        clip(sent.trace),
        clip(sent.printed),
        sent.changed[:20],
        clip(sent.banned),
        clip(sent.borrowed, 200),
        sent.steps,
        clip(sent.off_device),
        [clip(name, 60) for name in sent.globals_read[:20]],
        [clip(name, 60) for name in sent.unused[:20]],
    )
