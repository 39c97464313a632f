"""Measure what each technique of the quick recipe is worth, for chapter 12.

Trains on nine tenths of CIFAR-10's training images and validates on the rest. Time is the CPU time
of one thread, which depends less than wall time on what else the computer is doing.
"""

import argparse
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import Any

import recording
import torch

from convcourse.data import Dataset
from convcourse.training import Recipe, train
from convcourse.training.ablations import LENGTHS, OTHERS, WITHOUT
from convcourse.training.recipes import QUICK
from convcourse.training.scoring import percent_matching, scores

CPU = torch.device("cpu")
GROUPS = {"without": WITHOUT, "lengths": LENGTHS, "recipes": OTHERS}


def measure(recipe: Recipe, cifar: Dataset, seed: int) -> list[dict[str, Any]]:
    """The run as it stands after each test view, so the last is the recipe's own result."""
    learn, validation = cifar.train.hold_out()
    dtype = recipe.dtype_on(CPU)
    torch.manual_seed(seed)
    seconds, curve, spent, start = [], [], 0.0, process_time()
    for epoch in train(recipe, learn, len(cifar.classes)):
        spent += process_time() - start
        seconds.append(round(spent, 2))
        start = process_time()
        given = scores(epoch.model, validation.images, recipe.views[0], dtype)
        curve.append(percent_matching(given, validation.labels))
        looking, start = process_time() - start, process_time()

    run = {"seed": seed, "seconds": seconds, "validation": curve}
    stages = [run | {"accuracy": curve[-1], "total_seconds": round(spent + looking, 2)}]
    for view in recipe.views[1:]:
        given += scores(epoch.model, validation.images, view, dtype)
        total = round(spent + looking + process_time() - start, 2)
        accuracy = percent_matching(given, validation.labels)
        stages.append(run | {"accuracy": accuracy, "total_seconds": total})
    return stages


def table(record: dict[str, Any]) -> str:
    rows = {"`quick`": record["quick"]}
    rows |= {f"without {name}": runs for name, runs in record["without"].items()}
    rows |= {f"`quick` with `epochs={name}`": runs for name, runs in record["lengths"].items()}
    rows |= {f"`{name}`": runs for name, runs in record["recipes"].items()}
    whole = fmean(run["accuracy"] for run in record["quick"])
    lines = ["| Recipe | Seeds | Validation | Change | CPU seconds |", "|---|--:|--:|--:|--:|"]
    for name, runs in rows.items():
        accuracy, seconds = (fmean(run[k] for run in runs) for k in ("accuracy", "total_seconds"))
        change = "" if runs is record["quick"] else f"{accuracy - whole:+.1f}"
        lines.append(f"| {name} | {len(runs)} | {accuracy:.1f}% | {change} | {seconds:.0f} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="measure only these, with quick")
    parser.add_argument("--seeds", type=int, default=2, metavar="N")
    parser.add_argument("--resume", action="store_true", help="skip the runs already recorded")
    parser.add_argument("--data", type=Path, metavar="DIR", help="CIFAR-10 as an image folder")
    parser.add_argument("--out", type=Path, default=recording.in_package("ablation"))
    options = parser.parse_args()
    known = ["quick", *(name for recipes in GROUPS.values() for name in recipes)]
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no run {unknown[0]}; choose from {', '.join(known)}")

    torch.set_num_threads(1)
    cifar = recording.cifar10(options.data)
    learn, validation = cifar.train.hold_out()
    record = {
        **recording.heading(__file__, cifar),
        "hardware": recording.hardware(CPU),
        "precision": str(QUICK.dtype_on(CPU)).removeprefix("torch."),
        "trained_on": len(learn),
        "validated_on": len(validation),
        "quick": [],
        **{group: {} for group in GROUPS},
    }
    if options.resume:
        record |= recording.read(options.out)

    def keep(group: str, name: str, run: dict[str, Any]) -> None:
        record[group].setdefault(name, []).append(run)
        record[group] = {n: record[group][n] for n in GROUPS[group] if n in record[group]}
        recording.write(options.out, record)
        print(f"{group}, {name}: {run}", flush=True)

    for seed in range(options.seeds):
        if len(record["quick"]) <= seed:
            plain, whole = measure(QUICK, cifar, seed)
            record["quick"].append(whole)
            keep("without", "mirrored test", plain)  # the same training, so it is not repeated
        for group, recipes in GROUPS.items():
            for name, recipe in recipes.items():
                if name in (options.names or known) and len(record[group].get(name, [])) <= seed:
                    keep(group, name, measure(recipe, cifar, seed)[-1])
    print(table(record))


if __name__ == "__main__":
    main()
