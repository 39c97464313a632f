"""The recorded ablation, `training.recorded("ablation")`, as figures, a table and sentences."""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from convcourse.data import CIFAR10
from convcourse.figures.style import BLUE, GREY, INK, ORANGE, panels

Record = Mapping[str, Any]
Runs = Sequence[Mapping[str, Any]]

_TIME = "processor time (seconds on one core)"
TIMING_NOISE = 0.2  # the same arithmetic can take this much more or less time on a busy computer


def accuracy(runs: Runs) -> float:
    """The mean, rounded as it is shown, so that a reader's subtraction agrees with ours."""
    return round(fmean(run["accuracy"] for run in runs), 1)


def seconds(runs: Runs) -> float:
    return fmean(run["total_seconds"] for run in runs)


def standard_error(record: Record) -> float:
    """How far, in points, the choice of validation images moves an accuracy like the recipe's."""
    percent = accuracy(record["quick"])
    return sqrt(percent * (100 - percent) / record["validated_on"])


def is_clear(record: Record, points: float) -> bool:
    return abs(points) >= 2 * standard_error(record)


def _line(record: Record) -> tuple[list[float], list[float]]:
    """The times and accuracies of the whole recipe at several lengths, and of the standard one."""
    whole = [*record["lengths"].values(), record["quick"], record["recipes"]["standard"]]
    whole.sort(key=seconds)
    return [seconds(runs) for runs in whole], [accuracy(runs) for runs in whole]


def _extra_time(record: Record, runs: Runs) -> float:
    """How much longer the runs take than the whole recipe, as a share. 0 if that may be noise."""
    extra = seconds(runs) / seconds(record["quick"]) - 1
    return extra if abs(extra) > TIMING_NOISE else 0.0


def worth_in_equal_time(record: Record, technique: str) -> float:
    """The points by which the whole recipe leads, given as long as the runs without `technique`."""
    runs, (times, accuracies) = record["without"][technique], _line(record)
    allowed = seconds(record["quick"]) * (1 + _extra_time(record, runs))
    return float(np.interp(np.log(allowed), np.log(times), accuracies)) - accuracy(runs)


def worth(record: Record, *techniques: str) -> str:
    """A Markdown paragraph on what happens to the recipe without each of these techniques."""
    return " ".join([f"**Recorded on {CIFAR10}.**", *(_sentence(record, t) for t in techniques)])


def _sentence(record: Record, technique: str) -> str:
    if technique not in record["without"]:
        return f"The record has no run without *{technique}*."
    runs, whole = record["without"][technique], record["quick"]
    change, extra = accuracy(runs) - accuracy(whole), _extra_time(record, runs)
    moves = f"goes from {accuracy(whole):.1f}% to" if change else "stays at"
    text = f"Without *{technique}*, the accuracy {moves} {accuracy(runs):.1f}%"
    if change and not is_clear(record, change):
        text += ", too small a change to be sure of"
    if extra:
        text += f", and the run takes {abs(extra):.0%} {'more' if extra > 0 else 'less'} time"
    return text + "."


def ranked(record: Record) -> list[str]:
    """The techniques, from the most valuable in equal time to the least."""
    return sorted(record["without"], key=lambda name: -worth_in_equal_time(record, name))


def table(record: Record) -> str:
    """A Markdown table of the techniques, with any worth that may be luck in brackets."""
    whole = record["quick"]
    rows = [
        "| Without | Accuracy | Seconds | Worth in equal epochs | Worth in equal time |",
        "|:--|--:|--:|--:|--:|",
        f"| (whole recipe) | {accuracy(whole):.1f}% | {seconds(whole):.0f} | | |",
    ]
    for name in ranked(record):
        runs = record["without"][name]
        gains = accuracy(whole) - accuracy(runs), worth_in_equal_time(record, name)
        cells = [f"{g:z.1f}" if is_clear(record, g) else f"({g:z.1f})" for g in gains]
        rows.append(
            f"| {name} | {accuracy(runs):.1f}% | {seconds(runs):.0f} | {cells[0]} | {cells[1]} |"
        )
    return "\n".join(rows)


def _label(ax: Axes) -> None:
    ax.set(xscale="log", xlabel=_TIME, ylabel="validation accuracy (%)")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter("")
    ax.figure.suptitle(f"Recorded on {CIFAR10}", x=0.995, ha="right", fontsize=9, color=INK)


def show_recipes(record: Record) -> None:
    """The validation accuracy of each recipe after every epoch, against the time spent so far."""
    recipes = sorted(
        {**record["recipes"], "quick": record["quick"]}.items(), key=lambda r: accuracy(r[1])
    )
    with panels(height=3.4) as (ax,):
        for (name, runs), marker in zip(recipes, "osD^v", strict=False):
            times, curve = (np.mean([r[key] for r in runs], 0) for key in ("seconds", "validation"))
            ax.plot(times, curve, marker=marker, markersize=4, label=name)
        ax.set_ylim(0, 100)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
        _label(ax)


def _spaced(heights: Sequence[float], gap: float) -> list[float]:
    """Rising heights, pushed apart to at least `gap`, with their mean unchanged."""
    steps = gap * np.arange(len(heights))
    pushed = np.maximum.accumulate(heights - steps) + steps
    return (pushed - pushed.mean() + fmean(heights)).tolist()


def show_ablation(record: Record) -> None:
    """A point for the recipe without each technique, and the line that time alone gives."""
    whole = record["quick"]
    names = sorted(record["without"], key=lambda name: accuracy(record["without"][name]))
    points = [(seconds(record["without"][n]), accuracy(record["without"][n])) for n in names]
    with panels(height=5) as (ax,):
        ax.plot(*_line(record), "s-", color=INK, markersize=4, label="what time alone buys")
        ax.plot(seconds(whole), accuracy(whole), "*", color=ORANGE, ms=20, label="whole recipe")
        ax.plot(*zip(*points, strict=True), "o", ms=5, color=BLUE, label="without one technique")
        heights = _spaced([height for _, height in points], gap=np.ptp(ax.get_ylim()) / 26)
        leader = {"arrowstyle": "-", "color": GREY, "ls": ":", "lw": 0.8, "relpos": (0, 0.5)}
        for name, point, height in zip(names, points, heights, strict=True):
            ax.annotate(
                name,
                point,
                (1.01, height),
                textcoords=("axes fraction", "data"),
                arrowprops=leader,
                color=BLUE,
                va="center",
                zorder=1,
            )
        ax.legend(loc="upper left")
        _label(ax)
