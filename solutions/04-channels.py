# %% [markdown]
# # Assignment 4: channels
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
# ## 1. One filter (2 points)
#
# As a warm-up, write `corr2d_multi_in(X, K)` without looking at the chapter. The image `X` has
# shape $(C, n_h, n_w)$. The filter `K` has shape $(C, k_h, k_w)$, and is never larger than `X`.
# Return the one map $Y$ of shape $(n_h - k_h + 1,\; n_w - k_w + 1)$ with
#
# $$Y[i, j] = \sum_{c} \sum_{a} \sum_{b} K[c, a, b] \, X[c, i + a, j + b].$$
#
# ```
# X[0] = [[1, 2, 0],     K[0] = [[2, 1]]      corr2d_multi_in(X, K) = [[ 3, 3],
#         [4, 1, 3]]                                                   [11, 4]]
# X[1] = [[0, 1, 2],     K[1] = [[1, -1]]
#         [2, 0, 1]]
# ```
#
# **Banned** in every exercise of this assignment: running a built-in convolution or correlation,
# such as `F.conv2d`, `nn.Conv2d`, `F.conv_transpose2d`, and those of NumPy and SciPy.


# %% nbgrader={"grade_id": "corr2d_multi_in", "solution": true}
def corr2d_multi_in(X: torch.Tensor, K: torch.Tensor) -> torch.Tensor:
    """Apply one (C, k_h, k_w) filter to a (C, n_h, n_w) image."""
    ### BEGIN SOLUTION
    (_, n_h, n_w), (_, k_h, k_w) = X.shape, K.shape
    Y = X.new_zeros(n_h - k_h + 1, n_w - k_w + 1)
    for i in range(Y.shape[0]):
        for j in range(Y.shape[1]):
            Y[i, j] = (X[:, i : i + k_h, j : j + k_w] * K).sum()
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 2. Many filters (3 points)
#
# Write `corr2d_multi_in_out(X, K)`. The image is as before, but `K` now has shape
# $(C_\text{out}, C, k_h, k_w)$. Return a tensor of shape
# $(C_\text{out},\; n_h - k_h + 1,\; n_w - k_w + 1)$, whose channel $o$ is the map that the filter
# `K[o]` makes. So `K` is now the whole weight, which the chapter calls $W$. Here and below you may
# call your earlier answers. Built-in convolutions are banned.
#
# With the `X` of exercise 1:
#
# ```
# K[0, 0] = [[2, 1]]     K[0, 1] = [[1, -1]]     Y[0] = [[ 3, 3],     Y[1] = [[1, 2],
# K[1, 0] = [[0, 0]]     K[1, 1] = [[0,  1]]             [11, 4]]             [0, 1]]
# ```


# %% nbgrader={"grade_id": "corr2d_multi_in_out", "solution": true}
def corr2d_multi_in_out(X: torch.Tensor, K: torch.Tensor) -> torch.Tensor:
    """Apply each filter of a (C_out, C, k_h, k_w) weight to a (C, n_h, n_w) image."""
    ### BEGIN SOLUTION
    (_, n_h, n_w), (C_out, _, k_h, k_w) = X.shape, K.shape
    Y = X.new_zeros(C_out, n_h - k_h + 1, n_w - k_w + 1)
    for i in range(Y.shape[1]):
        for j in range(Y.shape[2]):
            Y[:, i, j] = (X[:, i : i + k_h, j : j + k_w] * K).sum(dim=(1, 2, 3))
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 3. The whole layer (7 points)
#
# Write `conv2d(X, W, b, padding, stride)`, which does all that `nn.Conv2d` did in the chapter.
#
# | Argument | Is |
# |---|---|
# | `X` | a batch of shape $(N, C_\text{in}, n_h, n_w)$ |
# | `W` | a weight of shape $(C_\text{out}, C_\text{in}, k_h, k_w)$, whose kernels fit the padded images |
# | `b` | a bias of shape $(C_\text{out},)$ |
# | `padding` | $(p_h, p_w)$, the zeros on **each side** of the height and the width; either may be 0 |
# | `stride` | $(s_h, s_w)$, each at least 1 |
#
# If $\tilde{X}$ is the padded batch, return the tensor $Y$ with
#
# $$Y[m, o, i, j] = b[o] + \sum_{c} \sum_{u} \sum_{v}
# W[o, c, u, v] \, \tilde{X}[m, c, i \cdot s_h + u, \; j \cdot s_w + v].$$
#
# Its shape is $(N, C_\text{out}, H_\text{out}, W_\text{out})$, where each of the last two is
# $\lfloor (n + 2p - k) / s \rfloor + 1$ for its own axis. Loops and `F.pad` are welcome, and
# built-in convolutions are banned.
#
# With the `X` and `K` of exercise 2, and `b = [10, 20]`:
#
# ```
# Y = conv2d(X[None], K, b, (0, 1), (1, 2))
#
# Y[0, 0] = [[11, 13],     Y[0, 1] = [[20, 22],
#            [12, 14]]                [22, 21]]
# ```


# %% nbgrader={"grade_id": "conv2d", "solution": true}
def conv2d(
    X: torch.Tensor,
    W: torch.Tensor,
    b: torch.Tensor,
    padding: tuple[int, int],
    stride: tuple[int, int],
) -> torch.Tensor:
    """A convolutional layer: (N, C_in, n_h, n_w) -> (N, C_out, H_out, W_out)."""
    ### BEGIN SOLUTION
    (C_out, _, k_h, k_w), (p_h, p_w), (s_h, s_w) = W.shape, padding, stride
    padded = F.pad(X, (p_w, p_w, p_h, p_h))
    N, _, n_h, n_w = padded.shape
    Y = X.new_zeros(N, C_out, (n_h - k_h) // s_h + 1, (n_w - k_w) // s_w + 1)
    for i in range(Y.shape[2]):
        for j in range(Y.shape[3]):
            top, left = i * s_h, j * s_w
            # The new axis lets every image meet every filter.
            windows = padded[:, None, :, top : top + k_h, left : left + k_w]
            Y[:, :, i, j] = (windows * W).sum(dim=(2, 3, 4)) + b
    return Y
    ### END SOLUTION


# %% [markdown]
# ## 4. Design a weight (4 points)
#
# A layer normally mixes all its input channels. Sometimes we want each output to read just one of
# them: to blur the three colours separately, say, or to swap red with blue.
#
# Write `routed_weight(kernels, sources, in_channels)`. `kernels` is a tensor of shape
# $(C_\text{out}, k_h, k_w)$, and `sources` is a list of $C_\text{out}$ ints from 0 to
# `in_channels - 1`. A channel may be listed several times, or not at all. Return the weight of an
# ordinary layer which, for every image `X` with `in_channels` channels, makes
#
# ```
# output channel o  =  X[sources[o]] cross-correlated with kernels[o]
# ```
#
# Part of the task is to decide the weight's shape. Built-in convolutions are banned.
#
# For example, with `kernels = [[[1]], [[10]]]`, the weight `routed_weight(kernels, [2, 0], 3)`
# turns a pixel whose channels are `4, 5, 6` into one whose channels are `6, 40`.


# %% nbgrader={"grade_id": "routed_weight", "solution": true}
def routed_weight(kernels: torch.Tensor, sources: list[int], in_channels: int) -> torch.Tensor:
    """The weight whose output channel o applies kernels[o] to input channel sources[o] alone."""
    ### BEGIN SOLUTION
    C_out, k_h, k_w = kernels.shape
    W = kernels.new_zeros(C_out, in_channels, k_h, k_w)
    for o, c in enumerate(sources):
        W[o, c] = kernels[o]
    return W
    ### END SOLUTION


# %% [markdown]
# ## 5. The cost of a network (4 points)
#
# Write `network_cost(input_shape, layers)`, which returns the **pair of ints**
# `(parameters, multiplications)` for a stack of convolutional layers and one image.
#
# `input_shape` is $(C, n_h, n_w)$. `layers` lists one or more layers from first to last, each as
# `(out_channels, kernel_size, padding, stride)`, where the last three are (height, width) pairs.
# Each layer reads the output of the one before it, and its kernel always fits. Every layer has a
# bias. A product with a zero of the padding counts as a multiplication, and adding the bias does
# not. Built-in convolutions are banned, so the sizes must be calculated.
#
# ```
# layers = [(4, (3, 3), (1, 1), (2, 2)),     # 112 parameters, 1728 multiplications
#           (2, (1, 3), (0, 0), (1, 1))]     #  26 parameters,  192 multiplications
# network_cost((3, 8, 8), layers) = (138, 1920)
# ```


# %% nbgrader={"grade_id": "network_cost", "solution": true}
def network_cost(input_shape: tuple[int, int, int], layers: list[tuple]) -> tuple[int, int]:
    """The parameters of a stack of layers, and its multiplications for one image."""
    ### BEGIN SOLUTION
    C_in, n_h, n_w = input_shape
    parameters = multiplications = 0
    for C_out, (k_h, k_w), (p_h, p_w), (s_h, s_w) in layers:
        n_h, n_w = (n_h + 2 * p_h - k_h) // s_h + 1, (n_w + 2 * p_w - k_w) // s_w + 1
        weights = C_out * C_in * k_h * k_w
        parameters += weights + C_out
        multiplications += weights * n_h * n_w
        C_in = C_out
    return parameters, multiplications
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# You have trained `nn.Conv2d(3, 16, 3, padding=1)` on batches of 64 colour images of size
# $32 \times 32$. Three colleagues would like to use it. The first has a single such image. The
# second has colour images of size $64 \times 64$. The third has $32 \times 32$ images with a fourth
# channel, for infrared light.
#
# In four to six sentences: who can use the layer as it is, and why? For each colleague, say what
# becomes of the number of parameters, and of the multiplications for one image.

# %% [markdown] nbgrader={"grade_id": "reusing-a-layer", "solution": true, "grade": true, "points": 3}
# The first can: the weight has no axis for the batch, since all images share it, so there are still
# 448 parameters and the same multiplications for each image (1 point). The second can too: the
# weights are shared between positions, so the parameters stay the same, but there are four times as
# many positions and so four times the multiplications (1 point). The third cannot: each filter has
# one kernel for each input channel, and none for infrared. A layer for those images needs 16 more
# kernels, which makes 592 parameters and a third more multiplications (1 point).
