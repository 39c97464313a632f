"""`convcourse train` and `convcourse classify`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from convcourse.errors import CourseError
from convcourse.paths import resolved
from convcourse.training.classifier import Classifier
from convcourse.training.fitting import fit


def run(
    recipe: str,
    data: Path | None,
    device: str | None,
    seed: int,
    json_file: Path | None,
    model_file: Path | None = None,
    **options: Any,
) -> None:
    """Train and test, and write the figures and the model. `options` go to `fit`."""
    if json_file and model_file and resolved(json_file) == resolved(model_file):
        raise CourseError(f"--json and --save both name {json_file}; give each its own file.")
    for file, option in [(json_file, "--json"), (model_file, "--save")]:
        if file:
            _check_writable(file, option)
    result = fit(recipe, data, device=device, seed=seed, **options)
    if json_file:
        json_file.write_text(json.dumps(result.figures(), indent=2) + "\n", encoding="utf-8")
    if model_file:
        result.classifier.save(model_file)
        print(f"Saved the model. Try it with: convcourse classify {model_file} PICTURE")


def classify(model_file: Path, pictures: Sequence[Path]) -> None:
    """Print the three likeliest classes of each picture."""
    classifier = Classifier.load(model_file)
    for picture in pictures:
        likeliest = list(classifier.classify(picture).items())[:3]
        print(f"{picture}: " + ", ".join(f"{name} {belief:.0%}" for name, belief in likeliest))


def _check_writable(file: Path, option: str) -> None:
    """Find out before a long run, and leave the file as it was."""
    try:
        if file.exists():
            file.open("a").close()
        else:
            file.open("x").close()
            file.unlink()
    except OSError as error:
        raise CourseError(
            f"{file} cannot be written ({error.strerror}); "
            f"give {option} the name of a file in a folder that you can write to."
        ) from error
