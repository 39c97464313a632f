"""A trained model with the names of its classes: save it, load it, and show it a picture."""

from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError

import torch
from torch import nn

from convcourse.data.dataset import SIDE
from convcourse.data.pictures import read_picture
from convcourse.errors import CourseError
from convcourse.paths import expanded
from convcourse.training.recipes import RECIPES, Recipe
from convcourse.training.scoring import View, view_scores


@dataclass(frozen=True)
class Classifier:
    model: nn.Module  # takes (N, 3, 32, 32) pixels from 0 to 1
    classes: tuple[str, ...]
    recipe: str
    views: tuple[View, ...]

    def classify(self, picture: Path | str) -> dict[str, float]:
        """The probability of each class for a picture file of any size, the likeliest first."""
        image = torch.tensor(read_picture(expanded(picture)))
        device = next(self.model.parameters()).device
        given = view_scores(self.model, image[None].to(device), self.views)
        beliefs = zip(self.classes, given.mean(0)[0].softmax(0).tolist(), strict=True)
        return dict(sorted(beliefs, key=lambda pair: -pair[1]))

    def save(self, file: Path | str) -> None:
        """Write only tensors, names and numbers, so that loading the file runs no code from it."""
        contents = {
            "weights": {name: value.cpu() for name, value in self.model.state_dict().items()},
            "classes": self.classes,
            "recipe": self.recipe,
            "views": self.views,
        }
        with expanded(file).open("wb") as stream:
            torch.save(contents, stream)

    @classmethod
    def load(cls, file: Path | str, recipe: Recipe | None = None) -> "Classifier":
        """A saved classifier, on the CPU. Give its `recipe` if the network is one of your own."""
        unknown = CourseError(
            f"{file} is not a saved model, or is damaged; make one with convcourse train --save."
        )
        try:
            with expanded(file).open("rb") as stream:
                try:
                    saved = torch.load(stream, map_location="cpu", weights_only=True)
                except (UnpicklingError, OSError, EOFError, RuntimeError, LookupError) as error:
                    raise unknown from error
        except OSError as error:
            raise CourseError(
                f"{file} cannot be read ({error.strerror}); correct its path."
            ) from error
        if not isinstance(saved, dict) or saved.keys() != {"weights", "classes", "recipe", "views"}:
            raise unknown

        name, classes = saved["recipe"], saved["classes"]
        blank = torch.zeros(1, 3, SIDE, SIDE, dtype=torch.uint8)  # the first layer is loaded too
        try:
            with torch.random.fork_rng(devices=[]):
                model = (recipe or RECIPES[name]).model(blank, len(classes))
            model.load_state_dict(saved["weights"])
        except (KeyError, RuntimeError) as error:
            raise CourseError(
                f'{file} does not fit the network of a recipe "{name}"; train it again, '
                "or call Classifier.load(file, recipe) with the recipe that made it."
            ) from error
        return cls(model.eval(), classes, name, saved["views"])
