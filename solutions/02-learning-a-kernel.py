# %% [markdown]
# # Assignment 2: learning a kernel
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
# Throughout, `X` is an image of shape $(n_h, n_w)$, `K` is a kernel of shape $(k_h, k_w)$ that is
# no larger, and `Y` is a target with the shape of their cross-correlation $X \star K$. The loss is
# the **summed** squared error,
#
# $$L(K) = \sum_{i, j} \big( (X \star K)[i, j] - Y[i, j] \big)^2 .$$
#
# You may use `F.conv2d` in every exercise: `F.conv2d(X[None, None], K[None, None])[0, 0]` is
# $X \star K$.
#
# ## 1. Find the bugs (3 points)
#
# `take_steps(X, K, Y, rate, steps)` is meant to start from `K`, take `steps` steps of gradient
# descent on $L$ at the learning rate `rate`, and return the kernel at which it arrives. `steps`
# may be 0. Its author saw the loss fall for a while, and was satisfied.
#
# ```python
# def take_steps(X, K, Y, rate, steps):
#     K = K.detach().requires_grad_()
#     for _ in range(steps):
#         prediction = F.conv2d(X[None, None], K[None, None])[0, 0]
#         F.mse_loss(prediction, Y).backward()
#         with torch.no_grad():
#             K -= rate * K.grad
#     return K.detach()
# ```
#
# It has three faults: two give wrong numbers, and one breaks the promise about the inputs. Copy it
# into the cell below and mend all three. Only PyTorch's built-in Hessian is banned, here and in
# exercises 3 and 5.
#
# ```
# X = [[1, 2, 3]]     K = [[1, 0]]     Y = [[0, 1]]
#
# take_steps(X, K, Y, 0.05, 1) = [[0.7, -0.5]]
# take_steps(X, K, Y, 0.05, 2) = [[0.95, -0.11]]
# ```


# %% nbgrader={"grade_id": "take_steps", "solution": true}
def take_steps(
    X: torch.Tensor, K: torch.Tensor, Y: torch.Tensor, rate: float, steps: int
) -> torch.Tensor:
    """The kernel after `steps` steps of gradient descent from K."""
    ### BEGIN SOLUTION
    K = K.detach().clone().requires_grad_()
    for _ in range(steps):
        K.grad = None
        prediction = F.conv2d(X[None, None], K[None, None])[0, 0]
        F.mse_loss(prediction, Y, reduction="sum").backward()
        with torch.no_grad():
            K -= rate * K.grad
    return K.detach()
    ### END SOLUTION


# %% [markdown]
# ## 2. The gradient by hand (5 points)
#
# The chapter worked out the gradient for two weights. Write `kernel_gradient(X, K, Y)`, which
# returns the gradient of $L$ at `K` for a kernel of any shape. The result has the shape of `K`,
# and its entry $[a, b]$ is $\partial L / \partial K[a, b]$.
#
# ```
# X = [[1, 2, 0],     K = [[1, 0],     Y = [[1, 2]]
#      [0, 1, 3]]          [0, 1]]
#
# kernel_gradient(X, K, Y) = [[14,  4],
#                             [ 6, 20]]
# ```
#
# **Banned:** autograd in any form, such as `backward()`, `torch.autograd` and `torch.func`, and the
# ready-made gradients in `torch.nn.grad`. Loops are welcome.


# %% nbgrader={"grade_id": "kernel_gradient", "solution": true}
def kernel_gradient(X: torch.Tensor, K: torch.Tensor, Y: torch.Tensor) -> torch.Tensor:
    """The gradient of the summed squared error with respect to K, without autograd."""
    ### BEGIN SOLUTION
    errors = F.conv2d(X[None, None], K[None, None]) - Y
    # The formula for the gradient is itself a cross-correlation, with the errors as the kernel.
    return 2 * F.conv2d(X[None, None], errors)[0, 0]
    ### END SOLUTION


# %% [markdown]
# ## 3. Learn any kernel (5 points)
#
# Write `learn_kernel(X, Y, kernel_size)`. `Y` is exactly $X \star K$ for a kernel that you are not
# told, whose shape is the pair `kernel_size`. Return that kernel, with every weight right to
# within **0.01**.
#
# - The pixels of `X` are standard normal, as from `torch.randn`, and always determine the kernel.
# - `X` is between $5 \times 5$ and $16 \times 16$, and need not be square.
# - The kernel has at most 3 rows and 3 columns, and its weights lie between $-2$ and $2$.
#
# One function has to serve all these sizes, so think about the learning rate. A few hundred steps
# are plenty. Only the result is judged: any method will do, with or without `torch.optim`, but
# for the built-in Hessian.
#
# ```python
# X = torch.randn(8, 10)
# K = torch.tensor([[2.0, 0.0, -1.0], [0.5, 1.0, 1.0]])
# Y = F.conv2d(X[None, None], K[None, None])[0, 0]
# learn_kernel(X, Y, (2, 3))  # within 0.01 of K
# ```


# %% nbgrader={"grade_id": "learn_kernel", "solution": true}
def learn_kernel(X: torch.Tensor, Y: torch.Tensor, kernel_size: tuple[int, int]) -> torch.Tensor:
    """The kernel of this size whose cross-correlation with X is Y."""
    ### BEGIN SOLUTION
    K = X.new_zeros(kernel_size).requires_grad_()
    for _ in range(150):
        K.grad = None
        prediction = F.conv2d(X[None, None], K[None, None])[0, 0]
        F.mse_loss(prediction, Y).backward()  # the mean, so that one rate suits every size
        with torch.no_grad():
            K -= 0.2 * K.grad
    return K.detach()
    ### END SOLUTION


# %% [markdown]
# ## 4. The limit on the rate (3 points)
#
# Write `rate_limit(X, kernel_size)`, which returns the learning rate above which gradient descent
# on $L$ diverges, for this image and a kernel whose shape is the pair `kernel_size`. Return a
# float that is right to within **1%**. `X` is never all zeros.
#
# ```
# X = [[1, 1, 0, 0, 0, 0, 1, 1]]     rate_limit(X, (1, 2)) = 0.2
# ```
#
# Six such rows make the chapter's stripes, whose limit is a sixth of that, $1/30$.
#
# **Banned:** autograd in any form. You may use `torch.linalg`.


# %% nbgrader={"grade_id": "rate_limit", "solution": true}
def rate_limit(X: torch.Tensor, kernel_size: tuple[int, int]) -> float:
    """The learning rate above which descent on the summed squared error diverges."""
    ### BEGIN SOLUTION
    k_h, k_w = kernel_size
    A = X.unfold(0, k_h, 1).unfold(1, k_w, 1).reshape(-1, k_h * k_w)  # (windows, weights)
    return 1 / float(torch.linalg.eigvalsh(A.T @ A).max())
    ### END SOLUTION


# %% [markdown]
# ## 5. Design a twin (4 points)
#
# In this exercise `X` never determines the kernel. It may have fewer windows than `K` has weights,
# or it may follow some pattern, which you are not told. Prove it: write `twin_kernel(X, K)`, which
# returns a *different* kernel of the same shape that has the *same* output on `X`.
#
# At least one weight must differ from that of `K` by **0.1** or more, and every entry of the two
# outputs must agree to within **0.01**. There are many right answers. The built-in Hessian is banned.
#
# ```
# X = [[1, 2, 4],     K = [[1, 1]]     One answer is [[3, 0]], since both give [[3,  6],
#      [3, 6, 12]]                                                              [9, 18]]
# ```


# %% nbgrader={"grade_id": "twin_kernel", "solution": true}
def twin_kernel(X: torch.Tensor, K: torch.Tensor) -> torch.Tensor:
    """A kernel other than K that has the same output on X."""
    ### BEGIN SOLUTION
    k_h, k_w = K.shape
    A = X.unfold(0, k_h, 1).unfold(1, k_w, 1).reshape(-1, k_h * k_w)  # (windows, weights)
    flat = torch.linalg.eigh(A.T @ A).eigenvectors[:, 0]  # its eigenvalue is 0, and its length 1
    return K + flat.reshape(k_h, k_w)
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# A friend learns a $3 \times 3$ kernel from one small picture of a plain grey wall, using the
# summed loss. The loss falls to 0, yet the kernel is useless on other pictures. Your friend then
# tries a large, detailed photograph with the same learning rate, and the loss becomes `nan`.
#
# In four to six sentences, explain both failures, and say what your friend should do.

# %% [markdown] nbgrader={"grade_id": "two-failures", "solution": true, "grade": true, "points": 3}
# Every window of the wall is the same, so the picture fixes only the sum of the nine weights. The
# surface is flat in the other eight directions, where the kernel keeps whatever it started with,
# and a loss of 0 shows only that it fits this one example (1 point). The summed loss has a term for
# each window, so the large photograph makes the bowl far steeper. The old rate is now above the
# limit, and each step overshoots by more than the last until the numbers overflow (1 point). The
# friend should keep the detailed photograph, whose varied windows determine the kernel, and lower
# the rate, for instance by taking the mean loss with a rate that is safe for it (1 point).
