# %% [markdown]
# # Assignment 1: cross-correlation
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
# ## 1. The sliding window (3 points)
#
# As a warm-up, write `corr2d(X, K)` without looking at the chapter. `X` has shape $(n_h, n_w)$ and
# `K` has shape $(k_h, k_w)$. Neither need be square, and `K` is never larger than `X`. Return the
# tensor $Y$ of shape $(n_h - k_h + 1,\; n_w - k_w + 1)$ with
#
# $$Y[i, j] = \sum_{a} \sum_{b} K[a, b] \, X[i + a, j + b].$$
#
# ```
# X = [[1, 2, 0, 3],     K = [[ 2, 1],     corr2d(X, K) = [[ 3, 12, 6],
#      [4, 1, 3, 2],          [-1, 3]]                     [15, 18, 6]]
#      [0, 2, 5, 1]]
# ```
#
# **Banned**, here and in exercises 2, 3 and 5: every built-in convolution or correlation, such as
# `F.conv2d`, `nn.Conv2d`, `F.conv_transpose2d`, and those of NumPy and SciPy.


# %% nbgrader={"grade_id": "corr2d", "solution": true}
def corr2d(X: torch.Tensor, K: torch.Tensor) -> torch.Tensor:
    """Cross-correlate an (n_h, n_w) image with a (k_h, k_w) kernel."""
    ### BEGIN SOLUTION
    k_h, k_w = K.shape
    out_h, out_w = X.shape[0] - k_h + 1, X.shape[1] - k_w + 1
    Y = X.new_zeros(out_h, out_w)
    for i in range(out_h):
        for j in range(out_w):
            Y[i, j] = (X[i : i + k_h, j : j + k_w] * K).sum()
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 2. No loop over positions (5 points)
#
# Write `corr2d_fast(X, K)`, which returns the same as `corr2d` but has **no loop over the positions
# of the output**, nor over its rows or its columns. You may loop over the weights of the kernel.
#
# The check does not use a clock. It counts the steps that your code takes, and requires the count
# to stay the same when the image grows. Built-in convolutions are banned.


# %% nbgrader={"grade_id": "corr2d_fast", "solution": true}
def corr2d_fast(X: torch.Tensor, K: torch.Tensor) -> torch.Tensor:
    """The same as corr2d, in a number of steps that does not depend on the size of X."""
    ### BEGIN SOLUTION
    k_h, k_w = K.shape
    out_h, out_w = X.shape[0] - k_h + 1, X.shape[1] - k_w + 1
    Y = X.new_zeros(out_h, out_w)
    for a in range(k_h):
        for b in range(k_w):
            Y += K[a, b] * X[a : a + out_h, b : b + out_w]
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 3. Find the bugs (4 points)
#
# This function is meant to compute the *true* convolution, in which the kernel is first turned
# through half a circle. Its author tried it on a blur, saw the right picture, and stopped there.
#
# ```python
# def convolve2d(X, K):
#     K = K.T  # turn the kernel
#     k_h, k_w = K.shape
#     Y = torch.zeros(X.shape[0] - k_h + 1, X.shape[1] - k_w + 1)
#     for i in range(Y.shape[0]):
#         for j in range(Y.shape[1]):
#             Y[i, j] = (X[i:i + k_h, j:j + k_w] * K).sum()
#     return Y
# ```
#
# Two of its lines are wrong: one gives wrong numbers, and the other breaks the promise about dtype
# and device. Copy it into the cell below and mend both. The shapes are those of exercise 1, and
# built-in convolutions are banned.
#
# ```
# X = [[1, 2, 0, 3],     K = [[ 2, 1],     convolve2d(X, K) = [[ 7, 13, 4],
#      [4, 1, 3, 2],          [-1, 3]]                         [15, 12, 14]]
#      [0, 2, 5, 1]]
# ```


# %% nbgrader={"grade_id": "convolve2d", "solution": true}
def convolve2d(X: torch.Tensor, K: torch.Tensor) -> torch.Tensor:
    """The true convolution of an (n_h, n_w) image with a (k_h, k_w) kernel."""
    ### BEGIN SOLUTION
    K = K.flip(0, 1)
    k_h, k_w = K.shape
    Y = X.new_zeros(X.shape[0] - k_h + 1, X.shape[1] - k_w + 1)
    for i in range(Y.shape[0]):
        for j in range(Y.shape[1]):
            Y[i, j] = (X[i : i + k_h, j : j + k_w] * K).sum()
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 4. Design a kernel (3 points)
#
# The identity kernel has a 1 at its centre and gives the picture back, less its border. Write
# `shift_kernel(size, down, right)`, which returns the `size` by `size` kernel whose
# cross-correlation gives that same picture **moved** by `down` rows and `right` columns.
#
# `size` is odd. `down` and `right` are ints from `-(size // 2)` to `size // 2`, and negative ones
# mean up and left. Return a tensor, of integers or of floats. Nothing is banned.
#
# With `K = shift_kernel(3, 1, 0)`, for example, the bright pixel comes out one row lower:
#
# ```
# X = [[0, 0, 0, 0, 0],     with the identity kernel:     with K:
#      [0, 0, 0, 0, 0],         [[0, 0, 0],                [[0, 0, 0],
#      [0, 0, 9, 0, 0],          [0, 9, 0],                 [0, 0, 0],
#      [0, 0, 0, 0, 0],          [0, 0, 0]]                 [0, 9, 0]]
#      [0, 0, 0, 0, 0]]
# ```


# %% nbgrader={"grade_id": "shift_kernel", "solution": true}
def shift_kernel(size: int, down: int, right: int) -> torch.Tensor:
    """The (size, size) kernel that moves a picture down and to the right."""
    ### BEGIN SOLUTION
    K = torch.zeros(size, size)
    K[size // 2 - down, size // 2 - right] = 1
    return K
    ### END SOLUTION


# %% [markdown]
# ## 5. Two kernels in one (5 points)
#
# Write `compose_kernels(A, B)`, which returns the single kernel `C` that does the work of `A`
# followed by `B`: for every image `X` that is large enough,
#
# ```
# corr2d(X, C) == corr2d(corr2d(X, A), B)
# ```
#
# `A` has shape $(a_h, a_w)$ and `B` has shape $(b_h, b_w)$, and either may be the larger. The
# result has shape $(a_h + b_h - 1,\; a_w + b_w - 1)$. Loops are welcome, and you may call your
# earlier answers. Built-in convolutions are banned.
#
# ```
# A = [[1, 2]]     B = [[3, 4],     compose_kernels(A, B) = [[3, 10, 8],
#                       [0, 1]]                              [0,  1, 2]]
# ```


# %% nbgrader={"grade_id": "compose_kernels", "solution": true}
def compose_kernels(A: torch.Tensor, B: torch.Tensor) -> torch.Tensor:
    """The one kernel that has the effect of A followed by B."""
    ### BEGIN SOLUTION
    (a_h, a_w), (b_h, b_w) = A.shape, B.shape
    C = A.new_zeros(a_h + b_h - 1, a_w + b_w - 1)
    for i in range(b_h):
        for j in range(b_w):
            C[i : i + a_h, j : j + a_w] += B[i, j] * A
    return C
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# Two networks learn to spot cracks in photographs of walls. One begins with a dense layer, and the
# other with a $3 \times 3$ kernel. By chance, every crack in the training photographs is in the
# left half of the picture.
#
# In four to six sentences: which first layer will respond to a crack in the *right* half, and why?
# Then describe data of your own choosing for which the same property would be a drawback.

# %% [markdown] nbgrader={"grade_id": "weight-sharing", "solution": true, "grade": true, "points": 3}
# The kernel will. It applies the same nine weights at every position, so what it learned on the
# left is also its test on the right, and a moved crack gives a moved response (1 point). The dense
# layer has separate weights for each pixel, and those on the right never met a crack, so nothing
# has taught them to respond to one (1 point). Sharing is a drawback where position changes the
# meaning, as in a table whose columns are different quantities, or a form in which the same digits
# are a date in one box and a price in another (1 point for any such example, with its reason).
