"""Mutate the reference answers one token at a time, and see which mutants the checks let through.

    python benchmarks/mutants.py [ASSIGNMENT ...]

A survivor is listed, to be read. It is counted as an escape if it fails under any further seed,
which proves that it changed behaviour; the rest should be equivalent within the task's contract.
"""

import ast
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import torch

from autograder.authoring import instructor_notebook, solution_files
from convcourse.checks.assess import assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.probe import probe
from convcourse.checks.questions import Round
from tests.corpus import define

FURTHER_SEEDS = 20
OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult, ast.Div, ast.Mod],
    ast.MatMult: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Eq: [ast.NotEq],
}
METHODS = {"sum": "mean", "mean": "sum", "max": "min", "amax": "amin", "argmax": "argmin"}
METHODS |= {"new_zeros": "new_ones", "zeros": "ones", "train": "eval", "eval": "train"}
TWINS = [("i", "j"), ("a", "b"), ("_h", "_w"), ("_in", "_out"), ("top", "left"), ("down", "right")]


def replacements(node: ast.AST, names: set[str]) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, new(), right) for new in OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.AugAssign(target, op, value):
            yield from (ast.AugAssign(target, new(), value) for new in OPERATORS.get(type(op), []))
            yield ast.Assign([target], value, lineno=0)
        case ast.Compare(left, [test], rest):
            yield from (ast.Compare(left, [new()], rest) for new in OPERATORS.get(type(test), []))
        case ast.UnaryOp(ast.USub(), operand):
            yield operand
        case ast.Constant(bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Attribute(owner, method) if method in METHODS:
            yield ast.Attribute(owner, METHODS[method])
        case ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Name(name, ast.Load()):
            for one, other in [*TWINS, *(pair[::-1] for pair in TWINS)]:
                twin = name.removesuffix(one) + other
                if name.endswith(one) and twin in names:
                    yield ast.Name(twin)


class Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> Any:
        return self.new if node is self.old else self.generic_visit(node)


def mutants(source: str) -> list[str]:
    tree = ast.parse(source)
    for function in ast.walk(tree):  # annotations are not behaviour
        if isinstance(function, ast.FunctionDef):
            function.returns = None
            for parameter in function.args.args:
                parameter.annotation = None
    names = {getattr(node, "id", getattr(node, "arg", "")) for node in ast.walk(tree)}
    found = [ast.unparse(tree)]
    for position, node in enumerate(ast.walk(tree)):
        for new in replacements(node, names):
            copy = deepcopy(tree)
            found.append(ast.unparse(Replace(list(ast.walk(copy))[position], new).visit(copy)))
    return list(dict.fromkeys(found))


def passes(name: str, source: str, seed: int) -> bool:
    answer = define(name, source)
    exercise = exercises()[name]
    signal.setitimer(signal.ITIMER_VIRTUAL, 10)
    try:
        return assess(exercise, partial(probe, exercise, answer), Round(str(seed))).passed
    except KeyboardInterrupt:  # the timer: an endless loop
        return False
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main() -> None:
    torch.set_num_threads(1)
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    counts: Counter[str] = Counter()
    for solution in solution_files(Path(__file__).parents[1]):
        if sys.argv[1:] and solution.stem not in sys.argv[1:]:
            continue
        for cell in instructor_notebook(solution).cells:
            if cell.id not in exercises():
                continue
            original, *others = mutants(cell.source)
            assert passes(cell.id, original, 0), f"the reference for {cell.id} fails"
            for mutant in others:
                fate = "failed"
                if passes(cell.id, mutant, 0):
                    same = all(passes(cell.id, mutant, s + 1) for s in range(FURTHER_SEEDS))
                    fate = "survived" if same else "escaped"
                    pairs = zip(original.splitlines(), mutant.splitlines(), strict=True)
                    old, new = next(pair for pair in pairs if pair[0] != pair[1])
                    print(f"{fate} in {cell.id}:\n  - {old.strip()}\n  + {new.strip()}")
                counts[fate] += 1
    print(
        f"{counts.total()} mutants:",
        *(f"{counts[f]} {f}" for f in ("failed", "survived", "escaped")),
    )
    sys.exit(bool(counts["escaped"]))


if __name__ == "__main__":
    main()
