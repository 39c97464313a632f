# %% [markdown]
# # Assignment 10: convolution as a matrix product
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
# ## 1. A budget of memory (2 points)
#
# A batch that is too large to unfold at once can be unfolded a few images at a time. Write
# `largest_batch(budget, image_shape, kernel_size, padding, stride)`, which returns the largest
# number of images whose `float32` column matrices together take **at most** `budget` bytes. Count
# nothing but the column matrices. Return an `int`, which is 0 if not even one image fits.
#
# `image_shape` is $(C, n_h, n_w)$. Throughout this assignment `kernel_size`, `padding` and `stride`
# are (height, width) pairs, the padding is zeros and is per side, and the kernel is never larger
# than the padded image. Built-in convolutions are banned.
#
# ```
# # Each image has 8 x 6 entries, which take 192 bytes.
# largest_batch(1000, (2, 3, 4), (2, 2), (0, 0), (1, 1)) = 5
# ```


# %% nbgrader={"grade_id": "largest_batch", "solution": true}
def largest_batch(
    budget: int,
    image_shape: tuple[int, int, int],
    kernel_size: tuple[int, int],
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> int:
    """How many images' float32 column matrices fit into `budget` bytes."""
    ### BEGIN SOLUTION
    C, n_h, n_w = image_shape
    (k_h, k_w), (p_h, p_w), (s_h, s_w) = kernel_size, padding, stride
    out_h = (n_h + 2 * p_h - k_h) // s_h + 1
    out_w = (n_w + 2 * p_w - k_w) // s_w + 1
    return budget // (4 * C * k_h * k_w * out_h * out_w)
    ### END SOLUTION


# %% [markdown]
# ## 2. im2col (5 points)
#
# Write `im2col(X, kernel_size, padding, stride)`. `X` has shape $(N, C, n_h, n_w)$. Return one
# column matrix for each image, as a tensor of shape
# $(N,\; C \, k_h \, k_w,\; H_\text{out} W_\text{out})$, laid out as `F.unfold` does it. With
# $\tilde{X}$ for the padded batch,
#
# $$U[m,\; (c \, k_h + u) \, k_w + v,\; i \, W_\text{out} + j] = \tilde{X}[m,\; c,\; i \, s_h + u,\; j \, s_w + v].$$
#
# For one image of one channel, with `kernel_size=(2, 2)`, `padding=(0, 1)` and `stride=(1, 2)`:
#
# ```
# X[0, 0] = [[1, 2, 3],     U[0] = [[0, 2],
#            [4, 5, 6]]             [1, 3],
#                                   [0, 5],
#                                   [4, 6]]
# ```
#
# Use **no loop over the positions** of the window, nor over their rows or columns. Other loops,
# `F.pad` and the method `Tensor.unfold` are welcome. **Banned:** `F.unfold`, `nn.Unfold` and every
# built-in convolution.


# %% nbgrader={"grade_id": "im2col", "solution": true}
def im2col(
    X: torch.Tensor, kernel_size: tuple[int, int], padding: tuple[int, int], stride: tuple[int, int]
) -> torch.Tensor:
    """(N, C, n_h, n_w) -> (N, C * k_h * k_w, H_out * W_out)."""
    ### BEGIN SOLUTION
    (k_h, k_w), (p_h, p_w), (s_h, s_w) = kernel_size, padding, stride
    X = F.pad(X, (p_w, p_w, p_h, p_h))
    N, C, n_h, n_w = X.shape
    out_h, out_w = (n_h - k_h) // s_h + 1, (n_w - k_w) // s_w + 1
    U = X.new_zeros(N, C, k_h, k_w, out_h, out_w)
    for u in range(k_h):
        for v in range(k_w):
            U[:, :, u, v] = X[:, :, u : u + out_h * s_h : s_h, v : v + out_w * s_w : s_w]
    return U.reshape(N, C * k_h * k_w, out_h * out_w)
    ### END SOLUTION


# %% [markdown]
# ## 3. The layer as one product (5 points)
#
# Write `conv2d_matmul(X, W, b, padding, stride)`, the whole convolutional layer. `X` has shape
# $(N, C_\text{in}, n_h, n_w)$, `W` has shape $(C_\text{out}, C_\text{in}, k_h, k_w)$, and the bias `b`
# has shape $(C_\text{out},)$. The result has shape $(N, C_\text{out}, H_\text{out}, W_\text{out})$.
#
# With the image, padding and stride of exercise 2, and two filters:
#
# ```
# W[0, 0] = [[1, 1],     W[1, 0] = [[0, 1],     b = [0, 10]     Y[0, 0] = [[ 5, 16]]
#            [1, 1]]                [0, 0]]                     Y[0, 1] = [[11, 13]]
# ```
#
# Here you may call `F.unfold`, so that this exercise does not depend on the last. Use **no loop over
# the images, the channels or the positions**. **Banned:** every built-in convolution.


# %% nbgrader={"grade_id": "conv2d_matmul", "solution": true}
def conv2d_matmul(
    X: torch.Tensor,
    W: torch.Tensor,
    b: torch.Tensor,
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> torch.Tensor:
    """(N, C_in, n_h, n_w) -> (N, C_out, H_out, W_out), by a matrix product."""
    ### BEGIN SOLUTION
    N, _, n_h, n_w = X.shape
    C_out, _, k_h, k_w = W.shape
    (p_h, p_w), (s_h, s_w) = padding, stride
    U = F.unfold(X, (k_h, k_w), padding=padding, stride=stride)
    Y = W.flatten(1) @ U + b[:, None]  # (N, C_out, H_out * W_out)
    return Y.reshape(N, C_out, (n_h + 2 * p_h - k_h) // s_h + 1, (n_w + 2 * p_w - k_w) // s_w + 1)
    ### END SOLUTION


# %% [markdown]
# ## 4. Find the bugs (4 points)
#
# This function takes images whose channels come **last**, with shape $(N, n_h, n_w, C_\text{in})$,
# and an ordinary weight of shape $(C_\text{out}, C_\text{in}, k_h, k_w)$. It should return their
# convolution with shape $(N, H_\text{out}, W_\text{out}, C_\text{out})$, with no bias, no padding and
# stride 1. Its author tested the values on a grey image with one filter, and the shapes on
# everything else.
#
# ```python
# def conv2d_nhwc(X, W):
#     C_out, C_in, k_h, k_w = W.shape
#     out_h, out_w = X.shape[1] - k_h + 1, X.shape[2] - k_w + 1
#     blocks = [X[:, u:u + out_h, v:v + out_w] for u in range(k_h) for v in range(k_w)]
#     rows = torch.cat(blocks, dim=3)  # one window in each row
#     weights = W.reshape(k_h * k_w * C_in, C_out)
#     return rows @ weights
# ```
#
# It has two faults. One shows when there are several filters, and the other when there are several
# channels and the kernel is larger than $1 \times 1$. Copy it into the cell below and mend both.
# **Banned:** every built-in convolution.
#
# For one row of two pixels with two channels each, and two filters of $1 \times 2$:
#
# ```
# X[0, 0] = [[1, 2],     W[0] = [[[1, 10]], [[100, 1000]]]     Y[0, 0] = [[4231, 3]]
#            [3, 4]]     W[1] = [[[0,  1]], [[  0,    0]]]
# ```


# %% nbgrader={"grade_id": "conv2d_nhwc", "solution": true}
def conv2d_nhwc(X: torch.Tensor, W: torch.Tensor) -> torch.Tensor:
    """(N, n_h, n_w, C_in) -> (N, H_out, W_out, C_out)."""
    ### BEGIN SOLUTION
    C_out, C_in, k_h, k_w = W.shape
    out_h, out_w = X.shape[1] - k_h + 1, X.shape[2] - k_w + 1
    blocks = [X[:, u : u + out_h, v : v + out_w] for u in range(k_h) for v in range(k_w)]
    rows = torch.cat(blocks, dim=3)
    weights = W.permute(2, 3, 1, 0).reshape(k_h * k_w * C_in, C_out)
    return rows @ weights
    ### END SOLUTION


# %% [markdown]
# ## 5. col2im (4 points)
#
# Write `col2im(U, input_size, kernel_size, padding, stride)`, the step that takes a gradient back
# through im2col. `U` has the shape that `im2col` gives for images of `input_size`, which is the pair
# $(n_h, n_w)$, but it may hold any numbers. Return a tensor of shape $(N, C, n_h, n_w)$ in which each
# pixel is the **sum** of the entries of `U` to which im2col would have copied it. Entries that
# belong to the padding are dropped, and a pixel that is in no window gets 0.
#
# With `input_size=(2, 3)`, `kernel_size=(2, 2)`, no padding and stride 1:
#
# ```
# U[0] = [[1, 10],     result[0, 0] = [[1, 12, 20],
#         [2, 20],                     [3, 34, 40]]
#         [3, 30],
#         [4, 40]]
# ```
#
# Use **no loop over the positions** of the window, nor over their rows or columns. Other loops
# are welcome. **Banned:** `F.fold`, `nn.Fold`, autograd and every built-in convolution,
# transposed ones included.


# %% nbgrader={"grade_id": "col2im", "solution": true}
def col2im(
    U: torch.Tensor,
    input_size: tuple[int, int],
    kernel_size: tuple[int, int],
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> torch.Tensor:
    """(N, C * k_h * k_w, H_out * W_out) -> (N, C, n_h, n_w), adding where windows overlap."""
    ### BEGIN SOLUTION
    (n_h, n_w), (k_h, k_w), (p_h, p_w), (s_h, s_w) = input_size, kernel_size, padding, stride
    out_h, out_w = (n_h + 2 * p_h - k_h) // s_h + 1, (n_w + 2 * p_w - k_w) // s_w + 1
    N, C = len(U), U.shape[1] // (k_h * k_w)
    blocks = U.reshape(N, C, k_h, k_w, out_h, out_w)
    X = U.new_zeros(N, C, n_h + 2 * p_h, n_w + 2 * p_w)
    for u in range(k_h):
        for v in range(k_w):
            X[:, :, u : u + out_h * s_h : s_h, v : v + out_w * s_w : s_w] += blocks[:, :, u, v]
    return X[:, :, p_h : p_h + n_h, p_w : p_w + n_w]
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# Two layers read the same batch of 64 channels, with $3 \times 3$ kernels, padding 1 and stride 1.
# Layer A has 256 filters, and layer B has one. Both are computed with im2col. A colleague says:
# "B has 256 times fewer multiplications, so it will need 256 times less time and 256 times less
# working memory."
#
# In four to six sentences: say what is right and what is wrong in this, for the memory and for the
# time. Then say how you would measure the two times fairly on a GPU.

# %% [markdown] nbgrader={"grade_id": "one-filter-claim", "solution": true, "grade": true, "points": 3}
# The count of multiplications is right, and B's output is 256 times smaller, but the column matrix
# does not depend on the filters: both layers build the same one, nine times the size of the batch
# (1 point). Both also spend the same time on that copying, and B uses each copied number once where
# A uses it 256 times, so B works at a lower rate and gains far less than a factor of 256 (1 point).
# To measure it, run each layer several times so that the first call's setting-up is left out, and
# wait for the GPU to finish, for example by reading a result, before stopping the clock (1 point).
