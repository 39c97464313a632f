# %% [markdown]
# # Assignment 8: training on CIFAR-10
#
# Five exercises are worth 20 points, and a written question is worth 3. In each answer cell,
# replace `raise NotImplementedError()` with your code. Then run the `check` cells below it: they
# say what is wrong and why, and you can run them as often as you like. Grading repeats the same
# checks on other inputs.
#
# You will write every piece that is needed to train and test a classifier. The checks use a few
# generated images, so you need neither the download nor a GPU. Only exercises 4 and 5 ban anything.
# Run the next cell first.

# %% nbgrader={"grade_id": "setup", "locked": true}
import torch
import torch.nn.functional as F
from torch import nn

from convcourse import check

# %% [markdown]
# ## 1. The network (2 points)
#
# As a warm-up, write the class `LeNet` from this table, without looking at the chapter.
#
# | Layer | Followed by |
# |---|---|
# | Convolution, 3 to 6 channels, $5 \times 5$ | ReLU, then $2 \times 2$ max pooling |
# | Convolution, 6 to 16 channels, $5 \times 5$ | ReLU, then $2 \times 2$ max pooling, then flattening |
# | Dense, to 120 outputs | ReLU |
# | Dense, to 84 outputs | ReLU |
# | Dense, to 10 outputs | nothing |
#
# The convolutions have stride 1 and no padding, the pooling has stride 2, and all five layers have
# a bias. `LeNet()` takes no arguments. It maps images of shape $(N, 3, 32, 32)$ to scores of shape
# $(N, 10)$, for any $N$. You may use any of PyTorch's layers, and name them as you like.
#
# ```
# LeNet()(torch.zeros(7, 3, 32, 32)).shape         is (7, 10)
# sum(p.numel() for p in LeNet().parameters())     is 62006
# ```


# %% nbgrader={"grade_id": "LeNet", "solution": true}
class LeNet(nn.Module):
    """Scores of shape (N, 10) for images of shape (N, 3, 32, 32)."""

    def __init__(self) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.conv1 = nn.Conv2d(3, 6, 5)
        self.conv2 = nn.Conv2d(6, 16, 5)
        self.dense1 = nn.Linear(16 * 5 * 5, 120)
        self.dense2 = nn.Linear(120, 84)
        self.dense3 = nn.Linear(84, 10)
        ### END SOLUTION

    def forward(self, X: torch.Tensor) -> torch.Tensor:
        ### BEGIN SOLUTION
        X = F.max_pool2d(F.relu(self.conv1(X)), 2)
        X = F.max_pool2d(F.relu(self.conv2(X)), 2)
        X = F.relu(self.dense1(X.flatten(1)))
        return self.dense3(F.relu(self.dense2(X)))
        ### END SOLUTION


# %% [markdown]
# ## 2. One epoch (5 points)
#
# Write `train_epoch(model, batches, optimizer)`, which works for any classifier.
#
# - `batches` yields one or more pairs `(images, labels)`. The images are ready for the model as
#   they are, and on its device. Batches may **differ in size**, and `batches` may be a
#   **generator**, which has no length and can be gone through only once.
# - The model may arrive in either mode, and must learn in **training mode**.
# - For each batch in turn, have `optimizer` take **one step** on that batch's mean cross-entropy.
# - Return the **mean loss per image**, as a Python float. Each image counts once, with the loss
#   that it had before its batch's step.
#
# For example, if a batch of 3 images has a mean loss of 1.0, and then a batch of 1 image has a loss
# of 5.0, the result is 2.0.


# %% nbgrader={"grade_id": "train_epoch", "solution": true}
from collections.abc import Iterable


def train_epoch(model: nn.Module, batches: Iterable, optimizer: torch.optim.Optimizer) -> float:
    """Take one step for each batch, and return the mean loss per image."""
    ### BEGIN SOLUTION
    model.train()
    total, seen = 0.0, 0
    for images, labels in batches:
        loss = F.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item() * len(labels)
        seen += len(labels)
    return total / seen
    ### END SOLUTION


# %% [markdown]
# ## 3. Find the bugs (4 points)
#
# `evaluate(model, batches)` should return the **share of the images** whose highest score is at
# their label, as a Python float from 0 to 1. `batches` is as in exercise 2. The model may have
# dropout or batch normalisation, and may arrive in either mode; you may leave it in either. No two
# scores tie for highest.
#
# The author of this version tried it on LeNet, with batches of ten images, and it ran without an
# error.
#
# ```python
# def evaluate(model, batches):
#     shares = []
#     with torch.no_grad():
#         for images, labels in batches:
#             answers = model(images).argmax(dim=0)
#             shares.append((answers == labels).float().mean().item())
#     return sum(shares) / len(shares)
# ```
#
# It has three faults, one of which is a missing line. Copy it into the cell below and mend them all.
# For example, with 1 image right in a batch of 3, and then 1 right in a batch of 1, the result
# should be 0.5.


# %% nbgrader={"grade_id": "evaluate", "solution": true}
from collections.abc import Iterable


def evaluate(model: nn.Module, batches: Iterable) -> float:
    """The share of the images that the model classifies rightly, from 0 to 1."""
    ### BEGIN SOLUTION
    model.eval()
    right, seen = 0, 0
    with torch.no_grad():
        for images, labels in batches:
            answers = model(images).argmax(dim=1)
            right += (answers == labels).sum().item()
            seen += len(labels)
    return right / seen
    ### END SOLUTION


# %% [markdown]
# ## 4. The confusion matrix, with no loop (4 points)
#
# Write `confusion_matrix(scores, labels)`. `scores` has shape $(N, C)$, for $N \ge 1$ images and
# $C$ classes, with no tie for highest in any row. `labels` holds $N$ integers from 0 to $C - 1$.
# Return the $(C, C)$ tensor whose entry $[i, j]$ counts the images that have **label** $i$ and
# their **highest score** at $j$. A class that never occurs still has its row and its column.
#
# The result may have any dtype. It is on the device of the inputs, which are left as they were.
#
# ```
# scores = [[0, 5, 1],     labels = [0, 1, 0, 0]     confusion_matrix(scores, labels) =
#           [2, 7, 3],                                   [[1, 2, 0],
#           [4, 1, 0],                                    [0, 1, 0],
#           [1, 3, 2]]                                    [0, 0, 0]]
# ```
#
# **Banned:** a loop over the images, such as the chapter's. The check counts the steps that your
# code takes, and requires the count to stay the same when $N$ grows. You may loop over the classes.


# %% nbgrader={"grade_id": "confusion_matrix", "solution": true}
def confusion_matrix(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """The (C, C) counts, with a row for each label and a column for each answer."""
    ### BEGIN SOLUTION
    classes = scores.shape[1]
    cells = labels * classes + scores.argmax(dim=1)
    return cells.bincount(minlength=classes * classes).view(classes, classes)
    ### END SOLUTION


# %% [markdown]
# ## 5. Augment a batch (5 points)
#
# Write `random_crop_flip(images, padding)`. `images` has shape $(N, C, H, W)$, of any sizes, and
# `padding` is an int $p \ge 0$. For **each image separately**:
#
# 1. Add a border of $p$ zeros on all four sides.
# 2. Cut out an $H \times W$ window. Draw the offsets of its top and of its left from 0 to $2p$,
#    both included, with every value equally likely.
# 3. Mirror it from left to right, with probability one half.
#
# The three draws are independent, apply to all of the image's channels, and are new on every call.
# The result has the shape, **dtype and device** of `images`, which is **left as it was**. With
# $p = 1$, here are three of the 18 things that can happen to an image:
#
# ```
# [[1, 2, 3],     top 1, left 1:     top 0, left 2:     top 0, left 2, mirrored:
#  [4, 5, 6]]     [[1, 2, 3],        [[0, 0, 0],        [[0, 0, 0],
#                  [4, 5, 6]]         [2, 3, 0]]         [0, 3, 2]]
# ```
#
# The check works out which draws each image got, and tests them over a few hundred images.
# **Banned:** the book's own `convcourse.training`. A loop over the images earns all the points. For
# a challenge, do without one: indexing with four tensors that broadcast to $(N, C, H, W)$ cuts
# every window at once.


# %% nbgrader={"grade_id": "random_crop_flip", "solution": true}
def random_crop_flip(images: torch.Tensor, padding: int) -> torch.Tensor:
    """Shift and mirror each image of an (N, C, H, W) batch by its own random draw."""
    ### BEGIN SOLUTION
    N, C, H, W = images.shape
    device = images.device
    padded = F.pad(images, (padding, padding, padding, padding))
    top, left = torch.randint(2 * padding + 1, (2, N, 1), device=device)
    mirrored = torch.rand(N, 1, device=device) < 0.5
    rows = top + torch.arange(H, device=device)  # (N, H)
    columns = left + torch.arange(W, device=device)  # (N, W)
    columns = torch.where(mirrored, columns.flip(1), columns)
    return padded[
        torch.arange(N, device=device)[:, None, None, None],
        torch.arange(C, device=device)[None, :, None, None],
        rows[:, None, :, None],
        columns[:, None, None, :],
    ]
    ### END SOLUTION


# %% [markdown]
# ## 6. In your own words (3 points, marked by your instructor)
#
# Two students train a network on ten equally common classes, and each ends at about 40% on the
# validation images. Ada's network has 41% on its training images, and its loss stayed near 2.30 for
# the first two epochs. Ben's has 99% on its training images.
#
# In five to seven sentences: name what is wrong in each case, and give each student one change to
# try first, with your reason. Ben plans to try twenty changes and to report the best accuracy that
# any of them reaches on the test set. What is wrong with that, and what should he do instead?

# %% [markdown] nbgrader={"grade_id": "reading-the-curves", "solution": true, "grade": true, "points": 3}
# Ada's network underfits: it is poor even on its training images, and a loss of ln 10 = 2.30 means
# that it learned nothing for two epochs. Her steps are probably too small, so she should raise the
# learning rate, or start from larger weights (1 point). Ben's network overfits: it has memorised
# its training images, so he should add augmentation or data, which makes memorising harder
# (1 point). The best of twenty test scores owes something to luck on those very images, so it
# overstates the accuracy on new ones. He should choose on the validation set, and test only the
# winner, once (1 point).
