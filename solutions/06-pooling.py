# %% [markdown]
# # Assignment 6: pooling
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
# ## 1. Find the bugs (3 points)
#
# This function is meant to take a batch of shape $(N, C, n_h, n_w)$ and return the largest value of
# each channel of each image, as a tensor of shape $(N, C)$. Its author tried it on the portrait, got
# the right answer, and stopped there.
#
# ```python
# def global_max_pool(X):
#     n, c, n_h, n_w = X.shape
#     best = X.new_zeros(n, c)
#     for i in range(n_h):
#         for j in range(n_h):
#             best = torch.maximum(best, X[:, :, i, j])
#     return best
# ```
#
# Two of its lines are wrong. Copy it into the cell below and mend both. In this assignment `X` may
# hold any finite values, and any of its sizes may be 1.
#
# ```
# X[0, 0] = [[1, 2, 7],     X[0, 1] = [[-4, -2, -6],     global_max_pool(X) = [[7, -2]]
#            [4, 1, 3]]                [-3, -5, -8]]
# ```
#
# **Banned**, here and in exercises 2, 3 and 5: every built-in pooling, such as `F.max_pool2d`,
# `nn.AvgPool2d` and their adaptive versions. `max`, `amax`, `sum` and `mean` are all welcome.


# %% nbgrader={"grade_id": "global_max_pool", "solution": true}
def global_max_pool(X: torch.Tensor) -> torch.Tensor:
    """The (N, C) maxima of an (N, C, n_h, n_w) batch."""
    ### BEGIN SOLUTION
    n, c, n_h, n_w = X.shape
    best = X.new_full((n, c), -torch.inf)
    for i in range(n_h):
        for j in range(n_w):
            best = torch.maximum(best, X[:, :, i, j])
    return best
    ### END SOLUTION


# %% [markdown]
# ## 2. Max pooling (5 points)
#
# Write `max_pool2d(X, kernel_size, padding, stride)`. `X` has shape $(N, C, n_h, n_w)$, and the
# other three arguments are (height, width) pairs. Each channel of each image is pooled separately.
#
# `padding` is per side and is at most half the window. A window's maximum is always one of its real
# entries, never the padding. The window always fits into the padded map, and the stride may be
# smaller or larger than the window. Return a tensor of shape
# $(N, C, H_\text{out}, W_\text{out})$, where
#
# $$H_\text{out} = \left\lfloor \frac{n_h + 2 p_h - k_h}{s_h} \right\rfloor + 1,$$
#
# and likewise for the width. With `kernel_size=(2, 2)`, `padding=(0, 1)` and `stride=(1, 2)`:
#
# ```
# X[0, 0] = [[-4,  2,  6,  8],     result[0, 0] = [[-4, 6,  8],
#            [-8,  1,  3, -4],                     [ 0, 5, -4]]
#            [ 0,  5, -1, -8]]
# ```
#
# Loops and `F.pad` are welcome, and so is `unfold` if you know it. **Banned**, here and in
# exercises 3 and 5: built-in convolutions, as well as built-in pooling.


# %% nbgrader={"grade_id": "max_pool2d", "solution": true}
def max_pool2d(
    X: torch.Tensor, kernel_size: tuple[int, int], padding: tuple[int, int], stride: tuple[int, int]
) -> torch.Tensor:
    """The maximum of each window, in each channel of an (N, C, n_h, n_w) batch."""
    ### BEGIN SOLUTION
    (k_h, k_w), (p_h, p_w), (s_h, s_w) = kernel_size, padding, stride
    X = F.pad(X, (p_w, p_w, p_h, p_h), value=-torch.inf)
    n, c, n_h, n_w = X.shape
    out_h, out_w = (n_h - k_h) // s_h + 1, (n_w - k_w) // s_w + 1
    Y = X.new_empty(n, c, out_h, out_w)
    for i in range(out_h):
        for j in range(out_w):
            top, left = i * s_h, j * s_w
            Y[:, :, i, j] = X[:, :, top : top + k_h, left : left + k_w].amax(dim=(2, 3))
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 3. Average pooling (4 points)
#
# Write `avg_pool2d(X, kernel_size, padding, stride)`, with the same arguments and the same windows
# as in exercise 2. Follow PyTorch's default: the padding holds zeros and **is counted**, so every
# sum is divided by $k_h k_w$. Built-in pooling and convolutions are banned.
#
# For the example of exercise 2:
#
# ```
# result[0, 0] = [[-3, 3,  1],
#                 [-2, 2, -3]]
# ```


# %% nbgrader={"grade_id": "avg_pool2d", "solution": true}
def avg_pool2d(
    X: torch.Tensor, kernel_size: tuple[int, int], padding: tuple[int, int], stride: tuple[int, int]
) -> torch.Tensor:
    """The mean of each window, padding included, in each channel of an (N, C, n_h, n_w) batch."""
    ### BEGIN SOLUTION
    (k_h, k_w), (p_h, p_w), (s_h, s_w) = kernel_size, padding, stride
    X = F.pad(X, (p_w, p_w, p_h, p_h))
    windows = X.unfold(2, k_h, s_h).unfold(3, k_w, s_w)  # (N, C, H_out, W_out, k_h, k_w)
    return windows.mean(dim=(4, 5))
    ### END SOLUTION


# %% [markdown]
# ## 4. Design a weight (3 points)
#
# On one channel, average pooling is a convolution. On several there is a difficulty: a convolution
# adds up its input channels, and pooling keeps them apart.
#
# Write `avg_pool_weight(channels, kernel_size)`, where `channels` is an int $C$ and `kernel_size` is
# the pair $(k_h, k_w)$. Return the floating-point weight `W`, of shape $(C, C, k_h, k_w)$, such that
# for every batch `X` with $C$ channels,
#
# ```
# F.conv2d(X, W, stride=kernel_size) == F.avg_pool2d(X, kernel_size)
# ```
#
# Nothing is banned. With `W = avg_pool_weight(2, (1, 2))`, for example, the convolution turns the
# channels `[[1, 3, 4, 8]]` and `[[10, 0, 2, 4]]` into `[[2, 6]]` and `[[5, 3]]`.


# %% nbgrader={"grade_id": "avg_pool_weight", "solution": true}
def avg_pool_weight(channels: int, kernel_size: tuple[int, int]) -> torch.Tensor:
    """The (C, C, k_h, k_w) weight of a convolution that averages each channel separately."""
    ### BEGIN SOLUTION
    k_h, k_w = kernel_size
    W = torch.zeros(channels, channels, k_h, k_w)
    for c in range(channels):
        W[c, c] = 1 / (k_h * k_w)
    return W
    ### END SOLUTION


# %% [markdown]
# ## 5. Adaptive pooling (5 points)
#
# Write `adaptive_avg_pool(X, output_size)`. `X` has shape $(N, C, n_h, n_w)$, and `output_size` is a
# pair $(m_h, m_w)$ with $1 \le m_h \le n_h$ and $1 \le m_w \le n_w$. Return the tensor of shape
# $(N, C, m_h, m_w)$ that holds the mean of each window, for each channel separately.
#
# The windows are chosen as PyTorch chooses them. Think of an axis as a ruler of length $n$, on which
# entry $t$ reaches from $t$ to $t + 1$. Cut the ruler into $m$ equal stretches. Window $i$ holds
# **every entry that overlaps stretch $i$**, wholly or in part, and all of them count equally. Merely
# touching at an end is not overlapping. So windows can differ in size, and can share an entry.
#
# With $n = 5$ and $m = 3$, the cuts are at $1\frac{2}{3}$ and $3\frac{1}{3}$, and the windows hold
# the entries 0 to 1, 1 to 3, and 3 to 4:
#
# ```
# X[0, 0] = [[2, 4, 9, 5, 3]]     adaptive_avg_pool(X, (1, 3))[0, 0] = [[3, 6, 4]]
# ```
#
# Rows and columns are cut in the same way, each by their own $n$ and $m$. Find the ends of a window
# exactly: a fraction that has been rounded can put a cut on the wrong side of a whole number. Loops
# are welcome, and built-in pooling and convolutions are banned.


# %% nbgrader={"grade_id": "adaptive_avg_pool", "solution": true}
def adaptive_avg_pool(X: torch.Tensor, output_size: tuple[int, int]) -> torch.Tensor:
    """Average an (N, C, n_h, n_w) batch down to (N, C, m_h, m_w)."""

    ### BEGIN SOLUTION
    def window(index: int, n: int, m: int) -> slice:
        # Adding m - 1 before a floor division makes it round up.
        return slice(index * n // m, ((index + 1) * n + m - 1) // m)

    (n_h, n_w), (m_h, m_w) = X.shape[2:], output_size
    Y = X.new_empty(*X.shape[:2], m_h, m_w)
    for i in range(m_h):
        for j in range(m_w):
            Y[:, :, i, j] = X[:, :, window(i, n_h, m_h), window(j, n_w, m_w)].mean(dim=(2, 3))
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# A network has three $2 \times 2$ max poolings, each at stride 2, among convolutions at stride 1.
# It then flattens its maps and applies a dense layer. Its author writes: "Together the poolings
# cover 8 pixels, so moving the image by fewer than 8 pixels cannot change the scores."
#
# In four to six sentences: give a small example that shows the claim to be false. Say what happens
# to the last maps when the image moves by exactly 8 pixels, ignoring the borders. Then propose a
# change to the network that makes its scores the same after *that* shift, and say what it gives up.

# %% [markdown] nbgrader={"grade_id": "shift-claim", "solution": true, "grade": true, "points": 3}
# Let the convolutions copy their input, and let one bright pixel move from column 7 to column 8. It
# passes from the first window of 8 into the second, so a different weight of the dense layer meets
# it, after a shift of only one pixel (1 point for any example that crosses a boundary). A shift of
# exactly 8 is a whole stride at every pooling, so the last maps keep their values and move by one
# entry, which still changes the flattened vector (1 point). Global pooling in place of flattening
# gives the same scores after that shift, but the dense layer can then no longer tell where any
# feature was (1 point).
