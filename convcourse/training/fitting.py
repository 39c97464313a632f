"""Train and test in one call, as `convcourse train` does."""

from dataclasses import dataclass, field, replace
from math import ceil
from pathlib import Path
from time import perf_counter

import torch

from convcourse.data import Dataset, load
from convcourse.devices import best_device, named_device
from convcourse.errors import CourseError
from convcourse.training.classifier import Classifier
from convcourse.training.curve import live_curve
from convcourse.training.loop import train
from convcourse.training.recipes import RECIPES, Recipe
from convcourse.training.scoring import percent_matching, view_scores


@dataclass(frozen=True)
class Result:
    accuracy: float  # percent of the test images, with the scores averaged over the recipe's views
    plain_accuracy: float  # with one look at each image
    seconds: float  # everything after the images are in memory, the test included
    recipe: str
    seed: int
    data: str
    device: str
    precision: str
    classifier: Classifier = field(repr=False)

    def figures(self) -> dict[str, object]:
        """All but the classifier, ready for JSON."""
        return {name: value for name, value in vars(self).items() if name != "classifier"}


def fit(
    recipe: str | Recipe,
    data: Dataset | Path | str | None = None,
    *,
    device: torch.device | str | None = None,
    seed: int = 0,
    float32: bool = False,
    mirror: bool = True,
    quiet: bool = False,
) -> Result:
    """Follow `recipe` on all the training images of `data`, and test the model that it makes.

    `data` is a data set or an image folder; without it, `convcourse.data.load` chooses. `float32`
    forbids mixed precision, and mirror=False forbids mirroring, in training and in the test. Every
    argument is checked first, so that a slip does not cost a download or a whole run.
    """
    recipe = _named(recipe) if isinstance(recipe, str) else recipe
    recipe = replace(recipe, mixed=recipe.mixed and not float32, mirror=recipe.mirror and mirror)
    if not 0 <= seed < 2**32:
        raise CourseError(f"The seed {seed} is out of range; choose one from 0 to {2**32 - 1}.")
    where = named_device(str(device)) if device else best_device()

    def say(line: str) -> None:
        if not quiet:
            print(line, flush=True)

    dataset = data if isinstance(data, Dataset) else load(data)
    epochs, dtype = recipe.epochs_for(len(dataset.train)), recipe.dtype_on(where)
    precision = str(dtype).removeprefix("torch.")
    say(dataset.notice)
    say(
        f"Training the {recipe.name} recipe on {where} in {precision} "
        f"for {epochs} epochs, seed {seed}."
    )
    draw = None if quiet else live_curve(epochs, recipe.steps_per_epoch(len(dataset.train)))

    start = perf_counter()
    torch.manual_seed(seed)
    losses: list[float] = []
    for epoch in train(recipe, dataset.train.to(where), len(dataset.classes)):
        losses += epoch.losses
        if draw:
            draw(losses)
        elif epoch.number % ceil(epochs / 20) == 0:
            say(f"epoch {epoch.number:3}  loss {epoch.loss:.3f}")
    test = dataset.test.to(where)
    given = view_scores(epoch.model, test.images, recipe.views, dtype)
    accuracy, plain = (percent_matching(s, test.labels) for s in (given.mean(0), given[0]))
    seconds = perf_counter() - start

    beside = f" with {len(given)} views of each ({plain:.2f}% with one)" if len(given) > 1 else ""
    say(
        f"Accuracy on {len(test):,} test images of {dataset.name}: "
        f"{accuracy:.2f}%{beside}, after {seconds:.1f} seconds."
    )
    classifier = Classifier(epoch.model, dataset.classes, recipe.name, recipe.views)
    return Result(
        accuracy, plain, seconds, recipe.name, seed, dataset.name, str(where), precision, classifier
    )


def _named(name: str) -> Recipe:
    if name not in RECIPES:
        raise CourseError(f'There is no recipe "{name}"; choose from {", ".join(RECIPES)}.')
    return RECIPES[name]
