"""Random inputs for checks, from a source that is independent of the student's."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor


class Draw:
    """Draws float32 tensors on the CPU, short enough to print exactly.

    With `whole`, `tensor` gives whole numbers, so that a student can redo a sum by hand.
    """

    def __init__(self, seed: str, whole: bool) -> None:
        self._random = random.Random(seed)
        self._generator = torch.Generator().manual_seed(self._random.getrandbits(63))
        self.whole = whole

    def size(self, low: int, high: int) -> int:
        """An integer from `low` to `high`, both included."""
        return self._random.randint(low, high)

    def sizes(self, count: int, low: int, high: int) -> tuple[int, ...]:
        """`count` different integers from `low` to `high`, both included."""
        return tuple(self._random.sample(range(low, high + 1), count))

    def unseen(self, visible: int, low: int, high: int) -> int:
        """`visible` in the public draw, and in any other a different integer from `low` to `high`.

        A case that holds no drawn tensor needs one, or its hidden twin could be the same.
        """
        return (
            visible
            if self.whole
            else self.choice([n for n in range(low, high + 1) if n != visible])
        )

    def choice[T](self, options: Sequence[T]) -> T:
        return self._random.choice(options)

    def tensor(self, *shape: int, sign: int = 0) -> Tensor:
        """Values of size 1 to 5, never zero. They have both signs unless `sign` is 1 or -1."""
        scale = 1 if self.whole else 100
        sizes = torch.randint(scale, 5 * scale + 1, shape, generator=self._generator)
        signs = sign or torch.randint(2, shape, generator=self._generator) * 2 - 1
        return (signs * sizes).float() / scale

    def normal(self, *shape: int) -> Tensor:
        """Standard normal values, to three decimals."""
        return torch.randn(shape, generator=self._generator, dtype=torch.float32).round(decimals=3)

    def labels(self, count: int, classes: int) -> Tensor:
        return torch.randint(classes, (count,), generator=self._generator)
