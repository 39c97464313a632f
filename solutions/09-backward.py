# %% [markdown]
# # Assignment 9: the backward pass
#
# Five exercises are worth 20 points, and a written question is worth 3. In each answer cell,
# replace `raise NotImplementedError()` with your code. Then run the `check` cells below it: they
# say what is wrong and why, and you can run them as often as you like. Grading repeats the same
# checks on other inputs.
#
# In every exercise the result has the **dtype and device of its inputs**, and the **inputs are
# left as they were**. `input_size`, `kernel_size`, `padding` and `stride` are (height, width)
# pairs. `dY` is the gradient of the loss with respect to a layer's output, and has its shape.
#
# **Autograd is banned in every answer**: `.backward()`, `torch.autograd` and `torch.func`. You are
# welcome to use it in cells of your own, to test your work.
#
# Exercise 5 can reuse your answers to exercises 3 and 4 if they have no loop over the images or
# the channels, so it pays to write them that way: keep those two axes whole, as in
# `X[:, :, rows, columns]`, and let broadcasting do the rest. Run the next cell first.

# %% nbgrader={"grade_id": "setup", "locked": true}
import torch
import torch.nn.functional as F
from torch import nn

from convcourse import check

# %% [markdown]
# ## 1. Back through an average (3 points)
#
# An input of shape $(N, C, n_h, n_w)$ went through average pooling, with no padding. Write
# `avg_pool2d_backward(dY, input_size, kernel_size, stride)`, which returns `dX`, the gradient with
# respect to that input. You are told its size, $(n_h, n_w)$, and do not need its values.
#
# The windows may overlap or leave gaps, and the stride may leave rows and columns over. For one
# image with one channel, `input_size = (3, 3)`, `kernel_size = (2, 2)` and `stride = (2, 1)`:
#
# ```
# dY = [[4, 8]]     dX = [[1, 3, 2],
#                         [1, 3, 2],
#                         [0, 0, 0]]
# ```
#
# **Banned**: autograd, and every built-in pooling operator, forward or backward.


# %% nbgrader={"grade_id": "avg_pool2d_backward", "solution": true}
def avg_pool2d_backward(
    dY: torch.Tensor,
    input_size: tuple[int, int],
    kernel_size: tuple[int, int],
    stride: tuple[int, int],
) -> torch.Tensor:
    """From dY of shape (N, C, H_out, W_out) to dX of shape (N, C, n_h, n_w)."""
    ### BEGIN SOLUTION
    (k_h, k_w), (s_h, s_w) = kernel_size, stride
    dX = dY.new_zeros(*dY.shape[:2], *input_size)
    for i in range(dY.shape[2]):
        for j in range(dY.shape[3]):
            top, left = i * s_h, j * s_w
            dX[..., top : top + k_h, left : left + k_w] += dY[..., i, j, None, None] / (k_h * k_w)
    return dX
    ### END SOLUTION


# %% [markdown]
# ## 2. Find the bugs (3 points)
#
# Before the harder gradients, you need a checker that you can trust. `f` takes a tensor shaped
# like `X` and returns a tensor that holds one number. `X` may have any shape with at least one
# axis. Each entry of the result should be the central difference
#
# $$\frac{f(X + hE) - f(X - hE)}{2h},$$
#
# where $h$ is `step`, and $E$ is 1 at that entry and 0 elsewhere. This attempt has two faults.
#
# ```python
# def numerical_gradient(f, X, step):
#     entries = X.flatten().clone()
#     slopes = torch.zeros_like(entries)
#     for n in range(len(entries)):
#         entries[n] += step
#         above = f(entries.view(X.shape))
#         entries[n] -= 2 * step
#         below = f(entries.view(X.shape))
#         slopes[n] = (above - below) / step
#     return slopes.view(X.shape)
# ```
#
# Copy it into the cell below and mend both. Use the step that you are given, however large. With
# `f = torch.prod`, `X = [2, 5]` and `step = 0.5` the result is `[5, 2]`. Autograd is **banned**.


# %% nbgrader={"grade_id": "numerical_gradient", "solution": true}
from collections.abc import Callable


def numerical_gradient(f: Callable, X: torch.Tensor, step: float) -> torch.Tensor:
    """The central difference of the function f for each entry of X, in the shape of X."""
    ### BEGIN SOLUTION
    entries = X.flatten().clone()
    slopes = torch.zeros_like(entries)
    for n in range(len(entries)):
        original = entries[n].item()
        entries[n] = original + step
        above = f(entries.view(X.shape))
        entries[n] = original - step
        below = f(entries.view(X.shape))
        entries[n] = original
        slopes[n] = (above - below) / (2 * step)
    return slopes.view(X.shape)
    ### END SOLUTION


# %% [markdown]
# ## 3. Back through a maximum (4 points)
#
# `X` has shape $(N, C, n_h, n_w)$ and went through max pooling, with no padding. Write
# `max_pool2d_backward(dY, X, kernel_size, stride)`, which returns `dX`, in the shape of `X`. The
# windows may overlap or leave gaps, and the stride may leave rows and columns over.
#
# When several pixels **tie** for a window's maximum, you may give its gradient to any one of them
# or share it among them, as long as the shares add up to that window's entry of `dY`.
#
# For one image with one channel, `kernel_size = (2, 2)` and `stride = (1, 1)`:
#
# ```
# X = [[1, 7, 0, 3],     dY = [[2, 4, -1]]     dX = [[0, 6, 0,  0],
#      [4, 1, 3, 5]]                                 [0, 0, 0, -1]]
# ```
#
# **Banned**: autograd, and every built-in pooling or unpooling operator, forward or backward.
# `max`, `amax` and `argmax` are allowed.


# %% nbgrader={"grade_id": "max_pool2d_backward", "solution": true}
def max_pool2d_backward(
    dY: torch.Tensor, X: torch.Tensor, kernel_size: tuple[int, int], stride: tuple[int, int]
) -> torch.Tensor:
    """From dY of shape (N, C, H_out, W_out) to dX, which has the shape of X."""
    ### BEGIN SOLUTION
    (k_h, k_w), (s_h, s_w) = kernel_size, stride
    dX = torch.zeros_like(X)
    for i in range(dY.shape[2]):
        for j in range(dY.shape[3]):
            rows, columns = slice(i * s_h, i * s_h + k_h), slice(j * s_w, j * s_w + k_w)
            window = X[..., rows, columns]
            winners = window == window.amax((2, 3), keepdim=True)
            share = dY[..., i, j] / winners.sum((2, 3))  # (N, C)
            dX[..., rows, columns] += winners * share[..., None, None]
    return dX
    ### END SOLUTION


# %% [markdown]
# ## 4. Back through a convolution (5 points)
#
# A layer computed `Y = F.conv2d(X, W, b, stride, padding)`. Write
# `conv2d_backward(dY, X, W, padding, stride)`, which returns the tuple `(dX, dW, db)`.
#
# | Tensor | Shape |
# |---|---|
# | `X`, `dX` | $(N, C_{in}, n_h, n_w)$ |
# | `W`, `dW` | $(C_{out}, C_{in}, k_h, k_w)$ |
# | `db` | $(C_{out},)$ |
# | `dY` | $(N, C_{out}, H_{out}, W_{out})$ |
#
# The padding is of zeros and is per side. It may be 0 on either axis, or wider than the kernel
# needs. The stride may leave rows and columns over. For one image with one channel in and out,
# `padding = (0, 1)` and `stride = (1, 2)`:
#
# ```
# X = [[1, 2, 3, 4]]     W = [[2, 1, -1]]     dY = [[1, 10]]
#
# dX = [[1, 19, 10, -10]]     dW = [[20, 31, 42]]     db = [11]
# ```
#
# **Banned**: autograd, and every built-in convolution, forward, transposed or backward, such as
# `F.conv2d`, `F.conv_transpose2d` and `torch.nn.grad`. Loops, `F.pad` and `torch.einsum` are allowed.


# %% nbgrader={"grade_id": "conv2d_backward", "solution": true}
def conv2d_backward(
    dY: torch.Tensor,
    X: torch.Tensor,
    W: torch.Tensor,
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The gradients (dX, dW, db) of a convolutional layer."""
    ### BEGIN SOLUTION
    (n_h, n_w), (k_h, k_w) = X.shape[2:], W.shape[2:]
    (p_h, p_w), (s_h, s_w) = padding, stride
    padded = F.pad(X, (p_w, p_w, p_h, p_h))
    d_padded, dW = torch.zeros_like(padded), torch.zeros_like(W)
    for i in range(dY.shape[2]):
        for j in range(dY.shape[3]):
            rows, columns = slice(i * s_h, i * s_h + k_h), slice(j * s_w, j * s_w + k_w)
            dW += torch.einsum("no,ncab->ocab", dY[..., i, j], padded[..., rows, columns])
            d_padded[..., rows, columns] += torch.einsum("no,ocab->ncab", dY[..., i, j], W)
    return d_padded[..., p_h : p_h + n_h, p_w : p_w + n_w], dW, dY.sum((0, 2, 3))
    ### END SOLUTION


# %% [markdown]
# ## 5. Train a network by hand (5 points)
#
# Now let your own forward and backward passes teach a network to tell the direction of the stripes
# in a noisy image. Its parameters are `(W1, b1, W2, b2)`, and it has these layers:
#
# 1. a convolution with `W1` and `b1`, with no padding and stride 1;
# 2. a ReLU;
# 3. max pooling with a $2 \times 2$ window and stride 2, on maps whose height and width are even;
# 4. a convolution with `W2` and `b2`, with no padding and stride 1, and one channel for each class;
# 5. the average of each channel over all positions, which gives the scores `S`, of shape
#    $(N, \text{classes})$.
#
# The loss is the *mean* cross-entropy. Its gradient `dS` is the softmax of each row of `S`, less 1
# at that image's label, all divided by $N$. The gradient stops at a ReLU whose input is 0 or
# less. Positive values do not tie in the pooling here, so any rule for ties will do.
#
# Write `train_by_hand(X, labels, parameters, rate, steps)`. `X` is $(N, C, n_h, n_w)$, and `labels`
# holds $N$ class numbers. Starting from `parameters`, take `steps` steps of plain gradient descent
# with this `rate`, each on all of `X`, and return the trained `(W1, b1, W2, b2)`. Read every size
# from the tensors. Here is one step at rate 0.1, with $1 \times 1$ kernels and two classes:
#
# ```
# X = [[1,  2],     labels = [0]
#      [0, -1]]
#
# before: W1 = 1    b1 = 0    W2 = [1, -1]      b2 = [-2, 2]
# after:  W1 = 1.2  b1 = 0.1  W2 = [1.1, -1.1]  b2 = [-1.95, 1.95]
#
# On the way, S = [0, 0] and dS = [-0.5, 0.5].
# ```
#
# Three points are for what you achieve. Each of the four tensors must step in the direction that its
# gradient gives, and after 30 steps on 30 images, the network must classify at least **90% of new
# images** rightly. To try it, run this in a cell of your own.
#
# ```python
# from convcourse.checks.assignments.backward.stripes import accuracy, puzzle
# from convcourse.figures import show_images
#
# X, labels, parameters = puzzle(0)
# show_images({f"class {n}": 0.5 + X[n, 0] / 4 for n in range(3)})
# print("before:", accuracy(parameters))
# print("after: ", accuracy(train_by_hand(X, labels, parameters, 0.3, 30)))
# ```
#
# **Banned**: autograd, every built-in convolution and pooling operator, and **loops over the
# images or the channels**, which would be too slow. You may loop over positions, or over the rows
# and columns of a kernel. You may write helpers, call your functions from exercises 1, 3 and 4, and
# use `relu`, `softmax` and `F.one_hot`.


# %% nbgrader={"grade_id": "train_by_hand", "solution": true}
def train_by_hand(
    X: torch.Tensor,
    labels: torch.Tensor,
    parameters: tuple[torch.Tensor, ...],
    rate: float,
    steps: int,
) -> tuple[torch.Tensor, ...]:
    """The parameters (W1, b1, W2, b2) after `steps` steps of gradient descent."""

    ### BEGIN SOLUTION
    def windows(X: torch.Tensor, W: torch.Tensor) -> torch.Tensor:
        return X.unfold(2, W.shape[2], 1).unfold(3, W.shape[3], 1)  # (N, C, H, W, k_h, k_w)

    def forward(X: torch.Tensor, W: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        return torch.einsum("ncijab,ocab->noij", windows(X, W), W) + b[:, None, None]

    def backward(dY: torch.Tensor, X: torch.Tensor, W: torch.Tensor) -> tuple[torch.Tensor, ...]:
        out_h, out_w = dY.shape[2:]
        dX = torch.zeros_like(X)
        for a in range(W.shape[2]):
            for b in range(W.shape[3]):
                sent = torch.einsum("noij,oc->ncij", dY, W[..., a, b])
                dX[..., a : a + out_h, b : b + out_w] += sent
        return dX, torch.einsum("noij,ncijab->ocab", dY, windows(X, W)), dY.sum((0, 2, 3))

    W1, b1, W2, b2 = parameters
    for _ in range(steps):
        Z = forward(X, W1, b1)
        blocks = Z.relu().unflatten(3, (-1, 2)).unflatten(2, (-1, 2))  # (N, C, H/2, 2, W/2, 2)
        P = blocks.amax((3, 5))
        Y = forward(P, W2, b2)
        S = Y.mean((2, 3))

        dS = (S.softmax(1) - F.one_hot(labels, len(b2))) / len(X)
        dY = dS[..., None, None].expand(Y.shape) / (Y.shape[2] * Y.shape[3])
        dP, dW2, db2 = backward(dY, P, W2)
        winners = blocks == P[:, :, :, None, :, None]
        dA = winners * (dP / winners.sum((3, 5)))[:, :, :, None, :, None]
        _, dW1, db1 = backward(dA.reshape(Z.shape) * (Z > 0), X, W1)

        W1, b1, W2, b2 = W1 - rate * dW1, b1 - rate * db1, W2 - rate * dW2, b2 - rate * db2
    return W1, b1, W2, b2
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# A colleague's `conv2d_backward` has a bug: it stores each window's contribution to `dX` with `=`,
# where it should use `+=`. They offer two pieces of evidence that the function is right. It passes
# a gradient check with a $2 \times 2$ kernel at stride 2. And a network whose *only* convolution is
# its first layer, $3 \times 3$ at stride 1, trains with it exactly as it does with autograd.
#
# In four to six sentences, explain why neither test could have found the bug. Then describe a test
# that would, and say which entries of `dX` it would show to be wrong.

# %% [markdown] nbgrader={"grade_id": "two-blind-tests", "solution": true, "grade": true, "points": 3}
# With a $2 \times 2$ kernel at stride 2 the windows do not overlap, so every pixel gets at most one
# contribution, and storing it is the same as adding it to zero (1 point). In the network the
# windows do overlap, but the first layer's `dX` is the gradient of the image, which nothing uses:
# its `dW` and `db` need only `dY` and `X` (1 point). A gradient check of `dX` with a stride smaller
# than the kernel, on random inputs and a random `dY`, would find it. The wrong entries are the
# pixels that lie in more than one window, which for a $3 \times 3$ kernel at stride 1 with no
# padding is all but the four corners (1 point for overlapping windows and these pixels).
