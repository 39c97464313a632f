# %% [markdown]
# # Assignment 5: the 1×1 convolution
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
# ## 1. Design a layer (3 points)
#
# Images are often *standardised* before they enter a network: from each channel we subtract its
# mean, and we divide the result by its standard deviation. A 1×1 convolution can do this.
#
# Write `standardising_layer(mean, std)`. Both arguments have shape $(C,)$, and `std` is positive.
# Return the pair `(W, b)`, of shapes $(C, C, 1, 1)$ and $(C,)$, for which channel `c` of
# `F.conv2d(X, W, b)` is `(X[:, c] - mean[c]) / std[c]`. Built-in normalisations are banned.
#
# With `mean = [1, 6]` and `std = [2, 4]`, for example, your layer should turn the channel vector
# $(5, 2)$ into $(2, -1)$.


# %% nbgrader={"grade_id": "standardising_layer", "solution": true}
def standardising_layer(mean: torch.Tensor, std: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The weight and bias of the 1x1 convolution that standardises each channel."""
    ### BEGIN SOLUTION
    return torch.diag(1 / std)[:, :, None, None], -mean / std
    ### END SOLUTION


# %% [markdown]
# ## 2. A whole batch, with no loop over pixels (6 points)
#
# Write `conv1x1(X, W, b)`. `X` has shape $(N, C_\text{in}, n_h, n_w)$, `W` has shape
# $(C_\text{out}, C_\text{in}, 1, 1)$ and `b` has shape $(C_\text{out},)$. Any of these sizes may be
# 1. Return the tensor $Y$ of shape $(N, C_\text{out}, n_h, n_w)$ with
#
# $$Y[m, o, i, j] = b[o] + \sum_{c} W[o, c, 0, 0] \, X[m, c, i, j].$$
#
# Here is one image of one row, with two input channels and one output channel:
#
# ```
# X = [[[[1, 2, 0]],     W = [[[[ 2]],      b = [10]
#       [[4, 1, 3]]]]          [[-1]]]]
#
# conv1x1(X, W, b) = [[[[8, 13, 7]]]]
# ```
#
# Use **no loop over the pixels**, nor over their rows or columns. The check counts the steps that
# your code takes, and requires the count to stay the same when the images grow taller or wider. You
# may loop over the images or the channels, although you do not need to.
#
# **Banned**, here and in exercises 3 and 5: every built-in convolution, such as `F.conv2d` and
# `nn.Conv2d`. Matrix products, `F.linear` and `torch.einsum` are all welcome.


# %% nbgrader={"grade_id": "conv1x1", "solution": true}
def conv1x1(X: torch.Tensor, W: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Apply a (C_out, C_in, 1, 1) weight and a bias to an (N, C_in, n_h, n_w) batch."""
    ### BEGIN SOLUTION
    n, c_in, n_h, n_w = X.shape
    columns = X.reshape(n, c_in, n_h * n_w)
    mixed = W[:, :, 0, 0] @ columns + b[:, None]  # (N, C_out, pixels)
    return mixed.reshape(n, len(W), n_h, n_w)
    ### END SOLUTION


# %% [markdown]
# ## 3. Two layers in one (4 points)
#
# Write `merge_1x1(W1, b1, W2, b2)`, which returns the pair `(W, b)` of the single 1×1 layer that
# does the work of two: for every batch `X`,
#
# ```
# F.conv2d(X, W, b) == F.conv2d(F.conv2d(X, W1, b1), W2, b2)
# ```
#
# | Layer | Weight | Bias |
# |---|---|---|
# | first | $(C_\text{mid}, C_\text{in}, 1, 1)$ | $(C_\text{mid},)$ |
# | second | $(C_\text{out}, C_\text{mid}, 1, 1)$ | $(C_\text{out},)$ |
# | merged | $(C_\text{out}, C_\text{in}, 1, 1)$ | $(C_\text{out},)$ |
#
# Any channel count may be 1, and built-in convolutions are banned. In this example the weights are
# written without their last two axes:
#
# ```
# W1 = [[1,  2, 1],     b1 = [0, 2]     W2 = [[2, -1]]     b2 = [1]
#       [0, -1, 1]]
#
# W = [[2, 5, 1]]       b = [-1]
# ```


# %% nbgrader={"grade_id": "merge_1x1", "solution": true}
def merge_1x1(
    W1: torch.Tensor, b1: torch.Tensor, W2: torch.Tensor, b2: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The weight and bias of one 1x1 layer that has the effect of (W1, b1), then (W2, b2)."""
    ### BEGIN SOLUTION
    M1, M2 = W1[:, :, 0, 0], W2[:, :, 0, 0]
    return (M2 @ M1)[:, :, None, None], M2 @ b1 + b2
    ### END SOLUTION


# %% [markdown]
# ## 4. Find the bug (3 points)
#
# Some libraries keep the channels on the *last* axis. A dense layer trained in one of them expects
# maps that were flattened by row, then column, then channel. In PyTorch, its scores are
#
# ```python
# F.linear(X.permute(0, 2, 3, 1).flatten(1), D)
# ```
#
# where `X` has shape $(N, C, k_h, k_w)$ and `D` has shape $(C_\text{out},\; k_h k_w C)$. The
# function below is meant to return the weight `W`, of shape $(C_\text{out}, C, k_h, k_w)$, for which
# `F.conv2d(X, W)` gives the same scores. Its author tried it on square maps, saw the right shape,
# and stopped there.
#
# ```python
# def dense_to_conv(D, channels, kernel_size):
#     k_h, k_w = kernel_size
#     W = D.reshape(len(D), k_h, k_w, channels)
#     return W.transpose(1, 3)  # bring the channels to the front
# ```
#
# Copy it into the cell below and mend it. `channels` is $C$, and `kernel_size` is the pair
# $(k_h, k_w)$. Nothing is banned. For `D = [[1, 2, 3, 4, 5, 6, 7, 8]]`, with 2 channels and maps
# of $2 \times 2$, the result should be
#
# ```
# W[0, 0] = [[1, 3],     W[0, 1] = [[2, 4],
#            [5, 7]]                [6, 8]]
# ```


# %% nbgrader={"grade_id": "dense_to_conv", "solution": true}
def dense_to_conv(D: torch.Tensor, channels: int, kernel_size: tuple[int, int]) -> torch.Tensor:
    """The convolution weight for a dense layer that expects its channels last."""
    ### BEGIN SOLUTION
    k_h, k_w = kernel_size
    W = D.reshape(len(D), k_h, k_w, channels)
    return W.permute(0, 3, 1, 2)
    ### END SOLUTION


# %% [markdown]
# ## 5. Fold a layer into a larger kernel (4 points)
#
# A network begins with a 1×1 layer, such as yours from exercise 1, and goes straight on to an
# ordinary convolution. The first layer can be folded into the second, and then costs nothing.
#
# Write `fold_1x1(W1, b1, W2, b2)`. Everything is as in exercise 3, except that `W2` now has shape
# $(C_\text{out}, C_\text{mid}, k_h, k_w)$, and the `W` that you return has shape
# $(C_\text{out}, C_\text{in}, k_h, k_w)$. There is no padding, and the stride is 1. Loops are
# welcome, and built-in convolutions are banned.
#
# With one channel throughout, and the weights written without their first two axes:
#
# ```
#       W1 = [[2]]       b1 = [1]     W2 = [[3, 4]]     b2 = [5]
# give  W = [[6, 8]]     b = [12]
# ```


# %% nbgrader={"grade_id": "fold_1x1", "solution": true}
def fold_1x1(
    W1: torch.Tensor, b1: torch.Tensor, W2: torch.Tensor, b2: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """One layer that has the effect of the 1x1 layer (W1, b1), then any layer (W2, b2)."""
    ### BEGIN SOLUTION
    W = torch.einsum("omuv,mc->ocuv", W2, W1[:, :, 0, 0])
    # The first bias is in every pixel of the window, so it meets every cell of the kernel.
    return W, W2.sum(dim=(2, 3)) @ b1 + b2
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# A colleague replaces a $3 \times 3$ layer from 128 channels to 128 by a bottleneck: a 1×1 layer
# down to 8 channels, a $3 \times 3$ layer on those, and a 1×1 layer back up to 128. There are no
# biases and no ReLUs. "The three layers merge into one $3 \times 3$ layer from 128 channels to
# 128," they say, "so I have saved weights and lost nothing."
#
# In four to six sentences: how many weights does each design have? Which part of the claim is
# right, and which is wrong? Give a task that the original layer can do and the bottleneck cannot.

# %% [markdown] nbgrader={"grade_id": "bottleneck-claim", "solution": true, "grade": true, "points": 3}
# The original has $128 \cdot 128 \cdot 9 = 147{,}456$ weights, and the bottleneck has
# $1024 + 576 + 1024 = 2624$ (1 point). The three layers are linear, so they do merge into one
# $3 \times 3$ layer, but it does not follow that every such layer can be split into three: all 128
# outputs are combinations of the same 8 channels, and the first layer has already reduced each pixel
# to 8 numbers (1 point). The original can copy its 128 channels unchanged, with an identity at the
# centre of its kernel. The bottleneck cannot, because many different inputs give the same 8 numbers
# (1 point for any task that needs more than 8 independent channels, with its reason).
