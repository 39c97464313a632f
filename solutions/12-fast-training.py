# %% [markdown]
# # Assignment 12: fast training
#
# Five exercises are worth 20 points, and a written question is worth 3. In each answer cell,
# replace `raise NotImplementedError()` with your code. Then run the `check` cells below it: they
# say what is wrong and why, and you can run them as often as you like. Grading repeats the same
# checks on other inputs.
#
# You will build four of the chapter's techniques, and then a network of your own. In exercises 1
# to 4, a result has the **dtype and device** of the inputs, which are **left as they were**. The
# checks need neither the download nor a GPU. Run the next cell first.

# %% nbgrader={"grade_id": "setup", "locked": true}
import torch
import torch.nn.functional as F
from torch import nn

from convcourse import check

# %% [markdown]
# ## 1. Label smoothing (3 points)
#
# As a warm-up, write `smoothed_loss(scores, labels, smoothing)`. `scores` has shape $(N, C)$,
# `labels` holds $N$ integers from 0 to $C - 1$, and `smoothing` is a number $s$ from 0 to 1.
#
# An image's target $t$ gives $s / C$ to **every** class, and a further $1 - s$ to its label. Its
# loss is $-\sum_c t_c \ln q_c$, where $q$ is the softmax of its scores. Return the **mean** over
# the images, as a tensor with no axes. It must stay right for **scores as large as 1,500**.
#
# ```
# scores = [[2, 0, -1]]    labels = [0]    smoothing = 0.3
# t = [0.8, 0.1, 0.1]      ln q = [-0.17, -2.17, -3.17]      the loss is 0.67
# ```
#
# **Banned:** `F.cross_entropy` and `nn.CrossEntropyLoss`.


# %% nbgrader={"grade_id": "smoothed_loss", "solution": true}
def smoothed_loss(scores: torch.Tensor, labels: torch.Tensor, smoothing: float) -> torch.Tensor:
    """The mean cross-entropy between (N, C) scores and their smoothed labels."""
    ### BEGIN SOLUTION
    surprise = -scores.log_softmax(dim=1)  # (N, C)
    at_label = surprise.gather(1, labels[:, None])
    return (1 - smoothing) * at_label.mean() + smoothing * surprise.mean()
    ### END SOLUTION


# %% [markdown]
# ## 2. Batch normalisation, in both modes (5 points)
#
# Write `batch_norm(X, gamma, beta, running_mean, running_var, training)`. `X` has shape
# $(N, C, H, W)$, and the four vectors have shape $(C,)$. Return three tensors: the output `Y`, the
# new running mean and the new running variance. In each channel,
#
# $$Y = \gamma \, \frac{X - \mu}{\sqrt{v + 10^{-5}}} + \beta.$$
#
# - If `training` is true, $\mu$ and $v$ are the mean and variance of that channel's
#   $m = N H W \ge 2$ entries, where the variance **divides by $m$**. Each new running statistic is
#   0.9 times the old one plus 0.1 times the batch's. As in PyTorch, the variance that goes into the
#   running variance **divides by $m - 1$**.
# - If `training` is false, $\mu$ and $v$ are the running statistics, and you return those
#   unchanged. Here $m$ may be 1.
#
# Unlike PyTorch, do not update the running statistics in place. For one channel that holds
# 1, 5, 5, 1, with `gamma` 3, `beta` 1, a running mean of 0 and a running variance of 1:
#
# ```
# training:      Y holds -2, 4, 4, -2      running mean 0.3    running variance 1.433
# evaluation:    Y holds 4, 16, 16, 4      running mean 0      running variance 1
# ```
#
# **Banned:** PyTorch's batch, instance, group and layer normalisation.


# %% nbgrader={"grade_id": "batch_norm", "solution": true}
def batch_norm(
    X: torch.Tensor,
    gamma: torch.Tensor,
    beta: torch.Tensor,
    running_mean: torch.Tensor,
    running_var: torch.Tensor,
    training: bool,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The (N, C, H, W) output, and the running mean and variance after this batch."""
    ### BEGIN SOLUTION
    mean, var = running_mean, running_var
    if training:
        axes = (0, 2, 3)
        mean, var = X.mean(axes), X.var(axes, correction=0)
        running_mean = 0.9 * running_mean + 0.1 * mean
        running_var = 0.9 * running_var + 0.1 * X.var(axes, correction=1)
    scale = gamma / (var + 1e-5).sqrt()
    Y = (X - mean[:, None, None]) * scale[:, None, None] + beta[:, None, None]
    return Y, running_mean, running_var
    ### END SOLUTION


# %% [markdown]
# ## 3. A whitening layer (4 points)
#
# The chapter whitens a table of patches. Write `whitening_layer(images, kernel_size, eps)`, which
# returns the pair `(W, b)` that makes `F.conv2d(images, W, b)` do it. `images` has shape
# $(N, C, n_h, n_w)$ and `kernel_size` is $(k_h, k_w)$, so a patch holds $D = C k_h k_w$ numbers,
# and $D$ may be 1. `W` has shape $(D, C, k_h, k_w)$, and `b` has shape $(D,)$.
#
# Let $\Sigma$ be the covariance of the patches at **every position of every image**, with stride 1
# and no padding. You may divide by their number, or by one less. Let $A$ be `W.flatten(1)`.
#
# - Every output channel has **mean 0** over those patches.
# - $A \, (\Sigma + \epsilon I) \, A^\top = I$. With $\epsilon = 0$, this says that the output
#   channels have variance 1 and are uncorrelated. Where some direction does not vary at all, as
#   when the images are grey, `eps` will be above 0.
#
# Many layers meet these conditions, and any that does so to within 0.01 passes. Nothing is banned.
# For example, take one image with a row of four pixels, a $1 \times 1$ kernel and `eps = 0`:
#
# ```
# channel 0: [5, 1, 5, 1]     mean patch [3, 2]
# channel 1: [3, 3, 1, 1]     variances 4 and 1
#
# one answer:  A = [[0.5, 0],    b = [-1.5, -2]
#                   [0,   1]]
# ```


# %% nbgrader={"grade_id": "whitening_layer", "solution": true}
def whitening_layer(
    images: torch.Tensor, kernel_size: tuple[int, int], eps: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """The weights (D, C, k_h, k_w) and bias (D,) of a convolution that whitens these images."""
    ### BEGIN SOLUTION
    patches = F.unfold(images, kernel_size).transpose(1, 2).flatten(0, 1)  # (patches, D)
    mean = patches.mean(dim=0)
    centred = patches - mean
    variances, directions = torch.linalg.eigh(centred.T @ centred / len(patches))
    A = (directions / (variances + eps).sqrt()).T
    return A.reshape(len(A), images.shape[1], *kernel_size), -A @ mean
    ### END SOLUTION


# %% [markdown]
# ## 4. Find the bugs (4 points)
#
# `orthogonalise(G)` is given the update for a dense layer, of shape $(C_{out}, C_{in})$, or for a
# convolution, of shape $(C_{out}, C_{in}, k_h, k_w)$. Seen as a matrix with **one row for each
# output channel**, that is $U S V^\top$. The result should be $U V^\top$, in the shape of `G`, with
# every entry right to within 0.01.
#
# The matrix has at most 10 rows, and its largest singular value is **anywhere from 0.01 to
# 1,000**. The smallest is at least **a hundredth** of the largest. The one exception is a `G` of
# **zeros**, which gives zeros.
#
# The author of this version tried it on `[[0, -2], [1, 0]]`, and rightly got `[[0, -1], [1, 0]]`.
#
# ```python
# def orthogonalise(G):
#     X = G.reshape(-1, G.shape[-1])
#     X = X / X.abs().max()
#     for _ in range(5):
#         X = 1.5 * X - 0.5 * X @ X.T @ X
#     return X.reshape(G.shape)
# ```
#
# It has four faults, two of them on one line. Copy it into the cell below and mend them all.
#
# **Banned:** PyTorch's, NumPy's and SciPy's routines for singular values and eigenvalues, and
# whatever calls them, such as the spectral norm `torch.linalg.matrix_norm(X, 2)`.


# %% nbgrader={"grade_id": "orthogonalise", "solution": true}
def orthogonalise(G: torch.Tensor) -> torch.Tensor:
    """G with every singular value set to 1, when it has a row for each output channel."""
    ### BEGIN SOLUTION
    X = G.flatten(1)
    X = X / X.norm().clamp(min=1e-20)
    for _ in range(20):
        X = 1.5 * X - 0.5 * X @ X.T @ X
    return X.reshape(G.shape)
    ### END SOLUTION


# %% [markdown]
# ## 5. The best network within a budget (4 points)
#
# Design `BudgetNet`, the best CIFAR-10 classifier that you can fit into
#
# - **100,000 parameters**, and
# - **5,000,000 multiplications** for one image.
#
# The budget is not in seconds, so a fast computer gives no advantage. `BudgetNet()` takes no
# arguments. It maps images of shape $(N, 3, 32, 32)$, with pixels from 0 to 1, to scores of shape
# $(N, 10)$, with no softmax or ReLU at the end. In evaluation mode $N$ may be 1, and an image's
# scores must depend neither on chance nor on the rest of its batch.
#
# **What counts.** The check watches the PyTorch operations that your network runs, so it does not
# matter how you spell them. Do all the arithmetic in PyTorch.
#
# | | Counts | Is free |
# |---|---|---|
# | Parameters | Every parameter, frozen or not, and any other stored tensor of floats that is used | The running statistics of batch normalisation |
# | Multiplications | Convolutions, dense layers, matrix products and attention; one for each entry of a `*` or `/`, which dropout uses too | Additions, and the built-in activation, pooling and normalisation layers |
#
# If the two modes differ, the dearer one counts. Operations that cannot be counted, such as
# recurrent layers and Fourier transforms, are refused. For example, `nn.Conv2d(3, 16, 3, padding=1)`
# on the image takes $16 \cdot 27 + 16 = 448$ parameters and $16 \cdot 27 \cdot 32 \cdot 32 = 442{,}368$
# multiplications. To see what you have spent:
#
# ```python
# from convcourse.checks.assignments.fast_training import cost
# cost(BudgetNet)
# ```
#
# **What is graded.** One point is for keeping to these rules. The other three also need the network
# to learn: the check trains two of its scores to tell level stripes from upright ones, for at most
# 120 small steps, and it must then get 32 of 40 new images right. A network that trains well on
# CIFAR-10 finds that easy. How good it really is, you measure yourself in section 6.


# %% nbgrader={"grade_id": "BudgetNet", "solution": true}
class BudgetNet(nn.Module):
    """Scores of shape (N, 10) for images of shape (N, 3, 32, 32), within the budget."""

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        layers: list[nn.Module] = []
        plan = [(3, 16, True), (16, 32, True), (32, 48, False), (48, 48, True), (48, 80, False)]
        for c_in, c_out, shrink in plan:
            layers.append(nn.Conv2d(c_in, c_out, 3, padding=1, bias=False))
            layers += [nn.MaxPool2d(2)] if shrink else []
            layers += [nn.BatchNorm2d(c_out), nn.ReLU()]
        self.features = nn.Sequential(*layers)
        self.head = nn.Linear(80, 10)
        ### END SOLUTION

    def forward(self, X: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        return self.head(self.features(X - 0.5).mean(dim=(2, 3)))
        ### END SOLUTION


# %% [markdown]
# ## 6. Measure it, and explain (3 points, marked by your instructor)
#
# Copy this into a cell of your own and run it. It trains your network for five epochs, which takes
# a few minutes on a laptop, and prints its validation accuracy. Keep the recipe as it is, so that
# you can compare networks with your classmates. If CIFAR-10 cannot be downloaded it uses generated
# shapes, and says so; those will do for the question. **Delete the cell before you hand in.**
#
# ```python
# from convcourse import best_device, data, training
#
# dataset, device, epochs = data.load_or_generate(), best_device(), 5
# train, validation = dataset.train.to(device).hold_out()
# torch.manual_seed(0)
# model = BudgetNet().to(device)
# optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
# steps = epochs * len(range(0, len(train), 128))
# schedule = torch.optim.lr_scheduler.OneCycleLR(
#     optimiser, 0.01, total_steps=steps, pct_start=0.2, anneal_strategy="linear"
# )
# for epoch in range(epochs):
#     model.train()
#     for images, labels in training.batches(train, 128, padding=1, mirror=True):
#         scores = model(images.contiguous())
#         loss = F.cross_entropy(scores, labels, label_smoothing=0.1)
#         optimiser.zero_grad()
#         loss.backward()
#         optimiser.step()
#         schedule.step()
#     model.eval()
#     with torch.no_grad():
#         parts = validation.images.split(250)
#         answers = torch.cat([model(part / 255).argmax(1) for part in parts])
#     print(f"{dataset.name}: {(answers == validation.labels).float().mean():.1%}")
# ```
#
# For comparison, our own answer, five plain convolutions with batch normalisation, reached 78.5% on
# CIFAR-10 in one run. It was not tuned, and it uses neither whitening nor all of the budget.
#
# Then make **one** change to your network that stays within the budget, and measure again.
#
# In five to seven sentences: say where your network spends its parameters and where its
# multiplications, and why those are different layers. Give the change, the name of the data, and
# both accuracies. Does the difference show that one design is better? What would you run to find out?

# %% [markdown] nbgrader={"grade_id": "spending-the-budget", "solution": true, "grade": true, "points": 3}
# Answers differ with the design. Most parameters are in the late, wide layers, while the early
# layers take a far larger share of the multiplications than of the parameters, since a weight is
# used once at every position and their maps are large (1 point). One change is named, with the data
# and both validation accuracies, and the recipe is the same for both; the accuracies themselves
# earn nothing (1 point). One run of each cannot establish a small difference, because the seed
# alone moves the result, and 5,000 validation images give a standard error of about 0.6 points. Run
# several seeds of each design, and compare the gap between the means with their spread (1 point).
