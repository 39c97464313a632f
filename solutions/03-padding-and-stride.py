# %% [markdown]
# # Assignment 3: padding and stride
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
# ## 1. The shape of the output (3 points)
#
# Write `output_shape(input_size, kernel_size, padding, stride)`, which returns the height and width
# of a cross-correlation's output as a **pair of ints**.
#
# Throughout this assignment, these four arguments are (height, width) pairs of ints. `padding` is
# **per side** and may be 0. The sizes and the strides are at least 1. The kernel always fits into
# the padded image, though it may be larger than the image itself. Calculate the shape, and do not
# measure it: built-in convolutions are banned.
#
# ```
# output_shape((8, 8), (3, 5), (0, 1), (3, 4)) = (2, 2)
# output_shape((5, 9), (3, 2), (1, 0), (1, 2)) = (5, 4)
# ```


# %% nbgrader={"grade_id": "output_shape", "solution": true}
def output_shape(
    input_size: tuple[int, int],
    kernel_size: tuple[int, int],
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> tuple[int, int]:
    """The (height, width) of the output."""
    ### BEGIN SOLUTION
    (n_h, n_w), (k_h, k_w), (p_h, p_w), (s_h, s_w) = input_size, kernel_size, padding, stride
    return (n_h + 2 * p_h - k_h) // s_h + 1, (n_w + 2 * p_w - k_w) // s_w + 1
    ### END SOLUTION


# %% [markdown]
# ## 2. Find the bugs (3 points)
#
# This function is meant to take an image of shape $(n_h, n_w)$ and `padding` $= (p_h, p_w)$, and to
# add $p_h$ rows of zeros above and below, and $p_w$ columns of zeros on the left and the right. Its
# author tried it with a padding of `(1, 1)`, and it worked.
#
# ```python
# def zero_pad(X, padding):
#     n_h, n_w = X.shape
#     p_w, p_h = padding
#     padded = torch.zeros(n_h + 2 * p_h, n_w + 2 * p_w)
#     padded[p_h:-p_h, p_w:-p_w] = X
#     return padded
# ```
#
# Three of its lines are wrong. Copy it into the cell below and mend them. For each, try to name an
# input that exposes it before you run the checks.
#
# ```
# X = [[1, 2],     zero_pad(X, (0, 2)) = [[0, 0, 1, 2, 0, 0],
#      [3, 4]]                            [0, 0, 3, 4, 0, 0]]
# ```
#
# **Banned:** built-in padding, such as `F.pad`, `nn.ZeroPad2d` and `np.pad`, and built-in
# convolutions.


# %% nbgrader={"grade_id": "zero_pad", "solution": true}
def zero_pad(X: torch.Tensor, padding: tuple[int, int]) -> torch.Tensor:
    """An (n_h, n_w) image in the middle of an (n_h + 2 p_h, n_w + 2 p_w) array of zeros."""
    ### BEGIN SOLUTION
    n_h, n_w = X.shape
    p_h, p_w = padding
    padded = X.new_zeros(n_h + 2 * p_h, n_w + 2 * p_w)
    padded[p_h : p_h + n_h, p_w : p_w + n_w] = X
    return padded
    ### END SOLUTION


# %% [markdown]
# ## 3. Padding and stride together (6 points)
#
# Write `corr2d_strided(X, K, padding, stride)` for an image of shape $(n_h, n_w)$ and a kernel of
# shape $(k_h, k_w)$. Each axis has its own padding and its own stride. If $\tilde{X}$ is the image
# padded with zeros, return the tensor $Y$ with
#
# $$Y[i, j] = \sum_{a} \sum_{b} K[a, b] \, \tilde{X}[i \cdot s_h + a, \; j \cdot s_w + b]$$
#
# for every $(i, j)$ whose window lies wholly inside $\tilde{X}$.
#
# ```
# X = [[1, 2, 0, 3],     K = [[ 2, 1],
#      [4, 1, 3, 2],          [-1, 3]]
#      [0, 2, 5, 1]]
#
# corr2d_strided(X, K, (0, 1), (1, 2)) = [[13, 12, 4],
#                                         [ 4, 18, 3]]
# ```
#
# **Banned**, here and in exercises 4 and 5: every built-in convolution or correlation, such as
# `F.conv2d`, `nn.Conv2d`, `F.conv_transpose2d`, and those of NumPy and SciPy. From here on you may
# use `F.pad`, and call your earlier answers.


# %% nbgrader={"grade_id": "corr2d_strided", "solution": true}
def corr2d_strided(
    X: torch.Tensor, K: torch.Tensor, padding: tuple[int, int], stride: tuple[int, int]
) -> torch.Tensor:
    """Cross-correlate an (n_h, n_w) image with a (k_h, k_w) kernel, padded and strided."""
    ### BEGIN SOLUTION
    (k_h, k_w), (p_h, p_w), (s_h, s_w) = K.shape, padding, stride
    padded = F.pad(X, (p_w, p_w, p_h, p_h))
    n_h, n_w = padded.shape
    Y = X.new_zeros((n_h - k_h) // s_h + 1, (n_w - k_w) // s_w + 1)
    for i in range(Y.shape[0]):
        for j in range(Y.shape[1]):
            top, left = i * s_h, j * s_w
            Y[i, j] = (padded[top : top + k_h, left : left + k_w] * K).sum()
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 4. The same size, with any kernel (4 points)
#
# Write `corr2d_same(X, K)`, a cross-correlation at stride 1 whose output has the **shape of `X`**.
# You must work out the zero padding yourself. Each side of the kernel may be odd or even, and may
# be longer than the image. On each axis, share the zeros between the two sides as evenly as you
# can, and put a spare one at the **end** (below, or on the right), as PyTorch does. Built-in
# convolutions are banned.
#
# ```
# X = [[1, 2, 0, 3],     K = [[ 2, 1],     corr2d_same(X, K) = [[ 3, 12,  6, 4],
#      [4, 1, 3, 2],          [-1, 3]]                          [15, 18,  6, 3],
#      [0, 2, 5, 1]]                                            [ 2,  9, 11, 2]]
# ```


# %% nbgrader={"grade_id": "corr2d_same", "solution": true}
def corr2d_same(X: torch.Tensor, K: torch.Tensor) -> torch.Tensor:
    """Cross-correlate an (n_h, n_w) image with any kernel, giving an (n_h, n_w) result."""
    ### BEGIN SOLUTION
    k_h, k_w = K.shape
    top, left = (k_h - 1) // 2, (k_w - 1) // 2
    padded = F.pad(X, (left, k_w - 1 - left, top, k_h - 1 - top))
    Y = torch.zeros_like(X)
    for i in range(Y.shape[0]):
        for j in range(Y.shape[1]):
            Y[i, j] = (padded[i : i + k_h, j : j + k_w] * K).sum()
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 5. Which pixels are read? (4 points)
#
# Some pixels lie in many windows, and some in none. Write
# `window_counts(input_size, kernel_size, padding, stride)`, which returns a tensor of shape
# `input_size`. Its entry $(i, j)$ is the **number of windows that contain pixel $(i, j)$** of the
# image. The windows are those of exercise 3, and the padding is not part of the result. Integers
# and floats are both accepted.
#
# ```
# window_counts((4, 5), (3, 3), (0, 1), (2, 2)) = [[1, 2, 1, 2, 1],
#                                                  [1, 2, 1, 2, 1],
#                                                  [1, 2, 1, 2, 1],
#                                                  [0, 0, 0, 0, 0]]
# ```
#
# **Banned:** built-in convolutions, and autograd.


# %% nbgrader={"grade_id": "window_counts", "solution": true}
def window_counts(
    input_size: tuple[int, int],
    kernel_size: tuple[int, int],
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> torch.Tensor:
    """For each pixel of the image, the number of windows that contain it."""
    ### BEGIN SOLUTION
    (n_h, n_w), (k_h, k_w), (p_h, p_w), (s_h, s_w) = input_size, kernel_size, padding, stride
    counts = torch.zeros(n_h + 2 * p_h, n_w + 2 * p_w, dtype=torch.long)
    for top in range(0, counts.shape[0] - k_h + 1, s_h):
        for left in range(0, counts.shape[1] - k_w + 1, s_w):
            counts[top : top + k_h, left : left + k_w] += 1
    return counts[p_h : p_h + n_h, p_w : p_w + n_w]
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# A network inspects $64 \times 64$ photographs of tiles for chipped edges. Its first layer has a
# $5 \times 5$ kernel, a stride of 4 and no padding. It finds small chips along the top edge, but
# never along the bottom edge, however long it is trained.
#
# In four to six sentences: why is that, and which other edge has the same fault? A colleague
# suggests a padding of 2. Would every pixel then be read? Finally, give settings of your own under
# which every pixel is read, and the size of their output.

# %% [markdown] nbgrader={"grade_id": "unread-pixels", "solution": true, "grade": true, "points": 3}
# The window has $64 - 5 = 59$ pixels of room, which is 14 steps with 3 left over, so the last three
# rows lie in no window and no weights could make them count; the same holds for the last three
# columns, at the right edge (1 point). With a padding of 2 the room is 63, which again leaves 3
# over; two of those are padding, so the last real row and column are still unread (1 point). A
# padding of 3 leaves only 1 over, which is padding, and gives a $17 \times 17$ output. Any
# choice whose remainder is at most $p$ and whose stride is at most $k$ will do, such as an unpadded
# $4 \times 4$ kernel at stride 4, which gives $16 \times 16$ (1 point for any, with its size).
