"""Check every answer in the corpus under many seeds, and count the wrong verdicts.

python benchmarks/seeds.py [--seeds 200] [--jobs N] [ASSIGNMENT ...]

The public round is the same under every seed, so each answer is called on it only once.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch

sys.path.insert(0, str(Path(__file__).parents[1]))

from convcourse.checks.assess import assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.exercise import Exercise
from convcourse.checks.outcome import Outcome, Prober, Request
from convcourse.checks.probe import probe
from convcourse.checks.questions import PUBLIC, Round, questions
from tests.corpus import answers


@cache
def corpus(chapters: tuple[str, ...]) -> list[tuple[Any, Any]]:
    chosen = [a for a in answers() if not chapters or exercises()[a.name].chapter in chapters]
    return [(answer, remembering(exercises()[answer.name], answer.load())) for answer in chosen]


def remembering(exercise: Exercise, function: Any) -> Prober:
    public = {q.request.seed for part in exercise.parts for q in questions(exercise, part, PUBLIC)}
    known: dict[tuple[int, ...], list[Outcome]] = {}

    def prober(requests: Sequence[Request]) -> list[Outcome]:
        if not all(r.seed in public or r.mode == "counted" for r in requests):
            return probe(exercise, function, requests)
        key = tuple(request.seed for request in requests)
        if key not in known:
            known[key] = probe(exercise, function, requests)
        return known[key]

    return prober


def faults(chapters: tuple[str, ...], seed: int) -> tuple[list[str], list[float]]:
    torch.set_num_threads(1)
    found, scores = [], []
    for answer, prober in corpus(chapters):
        exercise = exercises()[answer.name]
        report = assess(exercise, prober, Round(f"seed {seed}"))
        scores.append(report.score)
        if (report.passed, report.mistake) != (answer.is_right, answer.mistake):
            found.append(f"seed {seed}, {answer.label}: {report.headline}")
    return found, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    chapters = tuple(options.assignments)
    with ProcessPoolExecutor(options.jobs) as pool:
        runs = list(pool.map(partial(faults, chapters), range(options.seeds)))
    found = [fault for faulty, _ in runs for fault in faulty]
    chosen = [answer for answer, _ in corpus(chapters)]
    right, named = sum(a.is_right for a in chosen), sum(bool(a.mistake) for a in chosen)
    by_answer = zip(chosen, *(scores for _, scores in runs), strict=True)
    lucky = [
        f"{a.label} scores {Counter(scores)}" for a, *scores in by_answer if len(set(scores)) > 1
    ]
    print(*found, *lucky, sep="\n")
    print(
        f"{right} right and {len(chosen) - right} wrong answers ({named} named), "
        f"{options.seeds} seeds: {len(found)} wrong verdicts or names; "
        f"{len(lucky)} answers whose partial credit depends on the seed"
    )
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
