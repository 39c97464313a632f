# %% [markdown]
# # Assignment 11: dilated, grouped and transposed convolutions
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
# ## 1. Dilation, with padding and stride (4 points)
#
# Write `corr2d_dilated(X, K, dilation, padding, stride)` for an image of shape $(n_h, n_w)$ and a
# kernel of shape $(k_h, k_w)$. Throughout this assignment such settings are (height, width) pairs,
# and padding is per side. With $\tilde{X}$ for the image padded with zeros, return
#
# $$Y[i, j] = \sum_u \sum_v K[u, v] \, \tilde{X}[i \, s_h + u \, d_h,\; j \, s_w + v \, d_w]$$
#
# for every position at which the dilated kernel fits. There is always at least one.
#
# With `dilation=(2, 2)`, `padding=(0, 1)` and `stride=(1, 3)`:
#
# ```
# X = [[1, 2, 0, 3],     K = [[ 2, 1],     Y = [[8, -5]]
#      [4, 1, 3, 2],          [-1, 3]]
#      [0, 2, 5, 1]]
# ```
#
# Loops, `F.pad` and `unfold` are welcome. **Banned**, here and in exercises 2, 3 and 5: every
# built-in convolution, such as `F.conv2d`, `F.conv_transpose2d`, and those of NumPy and SciPy.


# %% nbgrader={"grade_id": "corr2d_dilated", "solution": true}
def corr2d_dilated(
    X: torch.Tensor,
    K: torch.Tensor,
    dilation: tuple[int, int],
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> torch.Tensor:
    """Cross-correlate an (n_h, n_w) image with a dilated (k_h, k_w) kernel."""
    ### BEGIN SOLUTION
    (k_h, k_w), (d_h, d_w), (p_h, p_w), (s_h, s_w) = K.shape, dilation, padding, stride
    X = F.pad(X, (p_w, p_w, p_h, p_h))
    span_h, span_w = d_h * (k_h - 1) + 1, d_w * (k_w - 1) + 1
    Y = X.new_zeros((X.shape[0] - span_h) // s_h + 1, (X.shape[1] - span_w) // s_w + 1)
    for i in range(Y.shape[0]):
        for j in range(Y.shape[1]):
            top, left = i * s_h, j * s_w
            Y[i, j] = (X[top : top + span_h : d_h, left : left + span_w : d_w] * K).sum()
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 2. Find the bugs (4 points)
#
# This function is meant to compute a grouped convolution, with no bias, no padding and stride 1. `X`
# has shape $(N, C_\text{in}, n_h, n_w)$, `W` has shape $(C_\text{out}, C_\text{in} / g, k_h, k_w)$,
# and the int `groups`, $g$, divides both numbers of channels. The result has shape
# $(N, C_\text{out}, H_\text{out}, W_\text{out})$. Its author tested it with one group, and on a
# depthwise layer with one filter for each channel. Both tests passed.
#
# ```python
# def conv2d_grouped(X, W, groups):
#     C_out, width, k_h, k_w = W.shape
#     # The windows have shape (N, C_in, H_out, W_out, k_h, k_w).
#     windows = X.unfold(2, k_h, 1).unfold(3, k_w, 1)
#     maps = []
#     for o in range(C_out):
#         g = o % groups
#         part = windows[:, g:g + width]
#         maps.append((part * W[o, :, None, None]).sum(dim=(1, 4, 5)))
#     return torch.stack(maps, dim=1)
# ```
#
# Two of its lines are wrong. Copy it into the cell below and mend both. Built-in convolutions are
# banned. For one pixel, four $1 \times 1$ filters and two groups:
#
# ```
# channels of X: [1, 2, 3, 4]     filters: [1, 0], [0, 1], [1, 1], [10, 1]
# channels of Y: [1, 2, 7, 34]
# ```


# %% nbgrader={"grade_id": "conv2d_grouped", "solution": true}
def conv2d_grouped(X: torch.Tensor, W: torch.Tensor, groups: int) -> torch.Tensor:
    """(N, C_in, n_h, n_w) -> (N, C_out, H_out, W_out), each filter reading its own group."""
    ### BEGIN SOLUTION
    C_out, width, k_h, k_w = W.shape
    windows = X.unfold(2, k_h, 1).unfold(3, k_w, 1)
    maps = []
    for o in range(C_out):
        g = o // (C_out // groups)
        part = windows[:, g * width : (g + 1) * width]
        maps.append((part * W[o, :, None, None]).sum(dim=(1, 4, 5)))
    return torch.stack(maps, dim=1)
    ### END SOLUTION


# %% [markdown]
# ## 3. A separable pair as one layer (4 points)
#
# A depthwise layer with depth multiplier $m$ has a weight `D` of shape $(C_\text{in} m, 1, k_h, k_w)$.
# The pointwise layer after it has a weight `P` of shape $(C_\text{out}, C_\text{in} m, 1, 1)$. Write
# `merge_separable(D, P, multiplier)`, which returns the ordinary weight `W`, of shape
# $(C_\text{out}, C_\text{in}, k_h, k_w)$, that does the work of both. For every batch `X`,
#
# ```
# F.conv2d(X, W) == F.conv2d(F.conv2d(X, D, groups=C_in), P)
# ```
#
# Built-in convolutions are banned. For two input channels, a multiplier of 2 and one output channel:
#
# ```
# kernels of D: [[1, 0]], [[0, 1]], [[1, 1]], [[1, -1]]     P[0] holds 2, 3, 10, 1
# kernels of W[0]: [[2, 3]], [[11, 9]]
# ```


# %% nbgrader={"grade_id": "merge_separable", "solution": true}
def merge_separable(D: torch.Tensor, P: torch.Tensor, multiplier: int) -> torch.Tensor:
    """The (C_out, C_in, k_h, k_w) weight with the effect of depthwise D and then pointwise P."""
    ### BEGIN SOLUTION
    routes = P * D[:, 0]  # (C_out, C_in * m, k_h, k_w)
    return routes.unflatten(1, (len(D) // multiplier, multiplier)).sum(dim=2)
    ### END SOLUTION


# %% [markdown]
# ## 4. Design a kernel (3 points)
#
# Write `bilinear_kernel(stride)`, which returns the kernel `K` of shape $(2 s_h - 1,\; 2 s_w - 1)$
# with which a transposed convolution interpolates. When it is used with this stride and a padding of
# $(s_h - 1, s_w - 1)$, pixel $(i, j)$ of any image must appear unchanged at $(i \, s_h, j \, s_w)$, and
# between such pixels the output must change in equal steps along every row and every column.
#
# With `K = bilinear_kernel((2, 3))`, for example:
#
# ```
# X = [[3,  6],
#      [9, 18]]
#
# F.conv_transpose2d(X[None], K[None, None], stride=(2, 3), padding=(1, 2))[0]
#     = [[3,  4,  5,  6],
#        [6,  8, 10, 12],
#        [9, 12, 15, 18]]
# ```
#
# Each stride is 1 or more. Return a floating-point tensor. **Banned:** built-in interpolation, such
# as `F.interpolate`, `nn.Upsample` and `F.grid_sample`.


# %% nbgrader={"grade_id": "bilinear_kernel", "solution": true}
def bilinear_kernel(stride: tuple[int, int]) -> torch.Tensor:
    """The (2 s_h - 1, 2 s_w - 1) kernel with which a transposed convolution interpolates."""
    ### BEGIN SOLUTION
    rows, columns = (1 - torch.arange(1 - s, s).abs() / s for s in stride)
    return torch.outer(rows, columns)
    ### END SOLUTION


# %% [markdown]
# ## 5. The transposed layer (5 points)
#
# Write `conv_transpose2d(X, W, padding, stride, output_padding)`, with no bias. `X` has shape
# $(N, C_\text{in}, n_h, n_w)$ and `W` has shape $(C_\text{in}, C_\text{out}, k_h, k_w)$. The result has
# shape $(N, C_\text{out}, H_\text{out}, W_\text{out})$, where each axis has the size
# $(n - 1)s + k - 2p + q$ for an output padding of $q$. That size is at least 1, and $0 \le q < s$.
#
# The result starts as zeros. Every product $X[m, c, i, j] \cdot W[c, o, u, v]$ is added to
#
# $$Y[m,\; o,\; i \, s_h + u - p_h,\; j \, s_w + v - p_w]$$
#
# if that entry exists, and is dropped if it does not. For one channel and `stride=(1, 2)`:
#
# ```
# X[0, 0] = [[1, 10]]     padding   output_padding   Y[0, 0]
# W[0, 0] = [[1, 2, 3]]   (0, 0)    (0, 0)           [[1, 2, 13, 20, 30]]
#                         (0, 0)    (0, 1)           [[1, 2, 13, 20, 30, 0]]
#                         (0, 1)    (0, 0)           [[2, 13, 20]]
#                         (0, 1)    (0, 1)           [[2, 13, 20, 30]]
# ```
#
# Loops and `F.fold` are welcome. Built-in convolutions and autograd are banned.


# %% nbgrader={"grade_id": "conv_transpose2d", "solution": true}
def conv_transpose2d(
    X: torch.Tensor,
    W: torch.Tensor,
    padding: tuple[int, int],
    stride: tuple[int, int],
    output_padding: tuple[int, int],
) -> torch.Tensor:
    """(N, C_in, n_h, n_w) -> (N, C_out, H_out, W_out), with W of shape (C_in, C_out, k_h, k_w)."""
    ### BEGIN SOLUTION
    N, _, n_h, n_w = X.shape
    _, C_out, k_h, k_w = W.shape
    (p_h, p_w), (s_h, s_w), (q_h, q_w) = padding, stride, output_padding
    height, width = (n_h - 1) * s_h + k_h + q_h, (n_w - 1) * s_w + k_w + q_w
    Y = X.new_zeros(N, C_out, height, width)
    for i in range(n_h):
        for j in range(n_w):
            stamp = torch.einsum("nc,couv->nouv", X[:, :, i, j], W)
            Y[:, :, i * s_h : i * s_h + k_h, j * s_w : j * s_w + k_w] += stamp
    return Y[:, :, p_h : height - p_h, p_w : width - p_w]
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# A network that labels every pixel first halves the size of its maps. It then applies six
# $3 \times 3$ layers, all with dilation 2 and 4 groups, and finally doubles the size with a
# $3 \times 3$ transposed convolution of stride 2.
#
# Each of the three choices, the dilations, the groups and the last layer, has a weakness that this
# chapter described. In about six sentences, explain how each weakness arises, and propose a change
# that mends it.

# %% [markdown] nbgrader={"grade_id": "three-weaknesses", "solution": true, "grade": true, "points": 3}
# With dilation 2 throughout, every offset is even, so within the six layers an entry never meets its
# direct neighbours; dilations such as 1, 2, 4, 1, 2, 4 fill the gaps (1 point). With the same four
# groups throughout, the six layers are four separate networks that cannot combine their features; a
# pointwise layer between them, or a shuffle of the channels, lets them (1 point). In the last layer
# the stride does not divide the kernel size, so outputs are covered by 1, 2 or 4 stamps and a
# checkerboard is likely; resizing and then convolving avoids it, and a kernel of 4 at least makes
# the cover even (1 point). Each point needs both the cause and a cure.
