# %% [markdown]
# # Assignment 7: receptive fields
#
# Five exercises are worth 20 points, and a written question is worth 3. In each answer cell,
# replace `raise NotImplementedError()` with your code. Then run the `check` cells below it: they
# say what is wrong and why, and you can run them as often as you like. Grading repeats the same
# checks on other inputs.
#
# In every exercise that takes tensors, the result has the **dtype and device of its inputs**, and
# the **inputs are left as they were**. Run the next cell first.

# %% nbgrader={"grade_id": "setup", "locked": true}
import torch
import torch.nn.functional as F
from torch import nn

from convcourse import check

# %% [markdown]
# ## 1. The side of the field (3 points)
#
# As a warm-up, write `receptive_field(layers)` without looking at the chapter. `layers` is a list
# of one or more `(kernel, stride)` pairs of positive ints, from the input to the output. Return the
# side of the receptive field of one output, as an int: the number of pixels from the first that it
# reads to the last, both included. Calculate it: built-in convolutions are banned.
#
# ```
# receptive_field([(2, 1), (2, 1)]) = 3
# receptive_field([(3, 2), (3, 2), (3, 1)]) = 15
# ```


# %% nbgrader={"grade_id": "receptive_field", "solution": true}
def receptive_field(layers: list[tuple[int, int]]) -> int:
    """The side of the field of a stack of (kernel, stride) layers."""
    ### BEGIN SOLUTION
    field, jump = 1, 1
    for kernel, stride in layers:
        field += (kernel - 1) * jump
        jump *= stride
    return field
    ### END SOLUTION


# %% [markdown]
# ## 2. Where the field lies (4 points)
#
# A network that finds an object must also say where it is. Write `field_span(layers, index)`, which
# returns the pair of ints `(first, last)`: the first and the last column of the image in the field
# of column `index` of the output. Both belong to the field, and all columns count from 0.
#
# Each layer is now a triple of ints, `(kernel, padding, stride)`, with `padding` per side. Do not
# cut the field off at the border: treat every map as if it went on for ever, so that a field that
# begins in the padding has a negative `first`.
#
# ```
# field_span([(3, 1, 1)], 0) = (-1, 1)
# field_span([(3, 1, 2), (3, 1, 1)], 2) = (1, 7)
# ```
#
# In the second example, output 2 reads the hidden entries 1 to 3. Entry 1 reads the pixels 1 to 3,
# and entry 3 reads the pixels 5 to 7.
#
# **Banned:** built-in convolutions, such as `F.conv1d` and `F.conv_transpose2d`. Calculate the
# answer, without running any layer.


# %% nbgrader={"grade_id": "field_span", "solution": true}
def field_span(layers: list[tuple[int, int, int]], index: int) -> tuple[int, int]:
    """The first and last pixel behind output `index` of (kernel, padding, stride) layers."""
    ### BEGIN SOLUTION
    first = last = index
    for kernel, padding, stride in reversed(layers):
        first = first * stride - padding
        last = last * stride - padding + kernel - 1
    return first, last
    ### END SOLUTION


# %% [markdown]
# ## 3. Find the bugs (4 points)
#
# `measure_field(network, input_size)` is meant to measure the receptive field of a network whose
# layers it cannot see, and to return its `(height, width)` as a pair of ints. As in exercise 1, each
# side runs from the first pixel that an output reads to the last.
#
# `network` is a function from a float32 tensor of shape `(1, 1, *input_size)` on the CPU to one of
# shape `(1, 1, H_out, W_out)`. It is a stack of convolutions with any strides, and with no padding,
# bias or ReLU. No weight is zero, but they may be small or negative. The output has at least one
# entry, and may have only one.
#
# The author of this version tried it on a kernel of ones as large as the image, and it worked.
#
# ```python
# def measure_field(network, input_size):
#     X = torch.zeros(1, 1, *input_size, requires_grad=True)
#     network(X).sum().backward()
#     seen = X.grad[0, 0] > 0
#     return int(seen.any(dim=1).sum()), int(seen.any(dim=0).sum())
# ```
#
# Three of its lines are wrong. Copy it into the cell below and mend them. Nothing is banned.
#
# ```python
# def network(X):
#     X = F.conv2d(X, torch.ones(1, 1, 2, 1), stride=(1, 3))
#     return F.conv2d(X, -torch.ones(1, 1, 2, 2))
#
# measure_field(network, (6, 10))  # (3, 4)
# ```


# %% nbgrader={"grade_id": "measure_field", "solution": true}
from collections.abc import Callable


def measure_field(
    network: Callable[[torch.Tensor], torch.Tensor], input_size: tuple[int, int]
) -> tuple[int, int]:
    """The height and width of the field of one output of `network`."""
    ### BEGIN SOLUTION
    X = torch.zeros(1, 1, *input_size, requires_grad=True)
    network(X)[0, 0, 0, 0].backward()
    rows, columns = (X.grad[0, 0] != 0).nonzero().T
    return int(rows.max() - rows.min()) + 1, int(columns.max() - columns.min()) + 1
    ### END SOLUTION


# %% [markdown]
# ## 4. Design a stack (4 points)
#
# Write `shortest_stack(side)`, which returns a list of `(kernel, stride)` pairs, from the input to
# the output, whose receptive field is **exactly** `side`. Every kernel must be 2 or 3, every stride
# must be 1 or 2, and the list must be **as short as possible**.
#
# `side` is an int from 2 to 500. Where several stacks are equally short, any of them will do.
# Nothing is banned.
#
# ```
# shortest_stack(3)  may be [(3, 1)]
# shortest_stack(10) may be [(2, 2), (3, 2), (2, 1)], as two layers see at most 7
# ```


# %% nbgrader={"grade_id": "shortest_stack", "solution": true}
def shortest_stack(side: int) -> list[tuple[int, int]]:
    """The fewest layers, with kernels of 2 or 3 and strides of 1 or 2, whose field is `side`."""
    ### BEGIN SOLUTION
    layers = []
    while side > 1:
        # In front of a stack with the field r, (2, 2) gives 2r and (3, 2) gives 2r + 1.
        layers.append((2 + side % 2, 2))
        side //= 2
    return layers
    ### END SOLUTION


# %% [markdown]
# ## 5. Two layers in one (5 points)
#
# The chapter merged two layers of stride 1 into a single kernel. Now let the first layer have a
# stride. Write `merge_strided(A, B, stride)`, which returns the one kernel `C` such that, on every
# image that is large enough, these two give the same output:
#
# - the kernel `A` with `stride`, followed by the kernel `B` with a stride of 1;
# - the kernel `C` with `stride`.
#
# `A` and `B` are matrices of any shapes, `stride` is a (height, width) pair, and there is no
# padding. `C` has the height and width of the receptive field of the two layers, and a 0 for each
# pixel that they do not read.
#
# ```
# A = [[1, 2, 3]]     B = [[1, 10]]
#
# merge_strided(A, B, (1, 2)) = [[1, 2, 13, 20, 30]]
# ```
#
# **Banned:** every built-in convolution or correlation, such as `F.conv2d`, `F.conv_transpose2d`,
# and those of NumPy and SciPy. Loops are welcome.


# %% nbgrader={"grade_id": "merge_strided", "solution": true}
def merge_strided(A: torch.Tensor, B: torch.Tensor, stride: tuple[int, int]) -> torch.Tensor:
    """The one kernel that, with `stride`, does the work of A with `stride` followed by B."""
    ### BEGIN SOLUTION
    (a_h, a_w), (b_h, b_w), (s_h, s_w) = A.shape, B.shape, stride
    C = A.new_zeros(a_h + (b_h - 1) * s_h, a_w + (b_w - 1) * s_w)
    for i in range(b_h):
        for j in range(b_w):
            top, left = i * s_h, j * s_w
            C[top : top + a_h, left : left + a_w] += B[i, j] * A
    return C
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# A network of twenty $3 \times 3$ layers at stride 1 has to recognise road signs that are 40 pixels
# wide, from a single entry of its last map. Its designer says: "The field is 41 pixels, so each
# entry sees a whole sign."
#
# In four to six sentences: in what sense is that true, and why might the network still make little
# use of a sign's rim? Propose one change that adds no weights, and say what it would cost.

# %% [markdown] nbgrader={"grade_id": "road-signs", "solution": true, "grade": true, "points": 3}
# The field is $1 + 20 \cdot 2 = 41$ pixels, so every pixel of a centred sign *can* affect the entry
# (1 point). But far more paths lead from the middle of the field than from its edge. With equal
# weights the effective field is about $4\sqrt{2 \cdot 20 / 3} \approx 15$ pixels wide, so the rim
# has almost no influence unless training builds it up (1 point). Giving one or two early layers a
# stride of 2, or adding pooling there, multiplies the reach of all the later layers with no new
# weights. The cost is a coarser map, which keeps less fine detail and locates a sign less precisely
# (1 point for any such change, with its cost).
