"""Test accuracy and wall time of each recipe on CIFAR-10, beside the usual classic recipe.

Every run is written to the record as it ends. Naming rows measures only those, and keeps the rest.
"""

import argparse
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import baseline
import recording
import torch

from convcourse.data import Dataset
from convcourse.devices import best_device
from convcourse.training import fit

# Each row, with its number of seeds. The rows with one are there for their time.
ROWS = {
    "baseline": 3,
    "classic": 3,
    "quick": 3,
    "standard": 3,
    "baseline-workers": 1,
    "quick-float32": 1,
    "standard-float32": 1,
    "best": 3,
}
# The least accuracy, and the most time as a multiple of the baseline's.
TARGETS = {"classic": (0, 1 / 3), "quick": (87, 1 / 2), "standard": (90, 1.5), "best": (94, None)}


def measure(row: str, cifar: Dataset, device: torch.device, seed: int) -> dict[str, Any]:
    name, _, variant = row.partition("-")
    if name == "baseline":
        accuracy, seconds = baseline.run(cifar, device, seed, workers=2 if variant else 0)
        plain, precision = accuracy, "float32"
    else:
        result = fit(name, cifar, device=device, seed=seed, float32=bool(variant), quiet=True)
        accuracy, plain = result.accuracy, result.plain_accuracy
        seconds, precision = result.seconds, result.precision
    return {
        "seed": seed,
        "accuracy": accuracy,
        "plain_accuracy": plain,
        "seconds": round(seconds, 2),
        "precision": precision,
    }


def table(rows: dict[str, Any]) -> str:
    """Means over the seeds, in Markdown. A time is compared only with one on the same hardware."""

    def mean(row: str, figure: str) -> float:
        return fmean(run[figure] for run in rows[row]["runs"])

    lines = [
        "| Recipe | Precision | Seeds | Accuracy | Range | One view | Seconds | ÷ baseline "
        "| Target |",
        "|---|---|--:|--:|--:|--:|--:|--:|---|",
    ]
    for row in (row for row in ROWS if row in rows):
        each = [run["accuracy"] for run in rows[row]["runs"]]
        timed = all(run["seconds"] is not None for run in rows[row]["runs"])
        beside = timed and rows[row]["hardware"] == rows.get("baseline", {}).get("hardware")
        ratio = mean(row, "seconds") / mean("baseline", "seconds") if beside else None
        least, most = TARGETS.get(row.removesuffix("-float32"), (0, None))
        verdicts = [f"{least}% {'met' if fmean(each) >= least else 'MISSED'}"] if least else []
        if most and ratio:
            verdicts.append(f"{most:.2f} {'met' if ratio <= most else 'MISSED'}")
        cells = [
            f"`{row}`",
            rows[row]["precision"],
            str(len(each)),
            f"{fmean(each):.2f}%",
            f"{min(each):.1f} to {max(each):.1f}" if len(each) > 1 else "",
            f"{mean(row, 'plain_accuracy'):.2f}%",
            f"{mean(row, 'seconds'):.1f}" if timed else "",
            f"{ratio:.2f}" if ratio else "",
            ", ".join(verdicts),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)} (default: all but best)"
    )
    parser.add_argument("--resume", action="store_true", help="skip the runs already recorded")
    parser.add_argument("--seeds", type=int, metavar="N", help="for every row")
    parser.add_argument(
        "--threads", type=int, default=2, metavar="N", help="the targets are for 2, the default"
    )
    parser.add_argument("--untimed", action="store_true", help="on a busy machine, record no time")
    parser.add_argument("--data", type=Path, metavar="DIR", help="CIFAR-10 as an image folder")
    parser.add_argument("--out", type=Path, default=recording.in_package("results"))
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")

    torch.set_num_threads(options.threads)
    cifar, device = recording.cifar10(options.data), best_device()
    hardware = recording.hardware(device)
    rows = recording.read(options.out).get("runs", {})
    chosen = options.rows or [row for row in ROWS if row != "best"]
    resumed = [r for r in chosen if options.resume and rows.get(r, {}).get("hardware") == hardware]
    runs: dict[str, Any] = {row: rows[row]["runs"] if row in resumed else [] for row in chosen}
    # The rows take turns, so that a machine whose speed drifts favours none of them.
    for seed, row in product(range(options.seeds or max(ROWS.values())), chosen):
        if len(runs[row]) == seed < (options.seeds or ROWS[row]):
            run = measure(row, cifar, device, seed)
            print(f"{row}: {run}", flush=True)
            precision = run.pop("precision")
            runs[row].append(run | {"seconds": None} if options.untimed else run)
            rows = recording.read(options.out).get("runs", {})  # another process may have added
            rows[row] = {"hardware": hardware, "precision": precision, "runs": runs[row]}
            recording.write(options.out, {**recording.heading(__file__, cifar), "runs": rows})
    print(f"\n{table(rows)}\n")
    for each in sorted({row["hardware"] for row in rows.values()}):
        print(f"{each}: {', '.join(row for row in rows if rows[row]['hardware'] == each)}")


if __name__ == "__main__":
    main()
