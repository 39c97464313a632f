"""Nothing in the students' bundle earns points, whether it is called or pasted."""

import inspect
import pkgutil
from functools import cache, partial
from importlib import import_module
from types import CodeType, FunctionType

import jupytext
import pytest

import convcourse
from autograder import review
from convcourse.checks.assess import assess
from convcourse.checks.catalogue import exercises
from convcourse.checks.probe import probe
from convcourse.checks.questions import PUBLIC, Round, questions
from convcourse.notebooks.cells import Cell
from convcourse.notebooks.plan import Plan
from tests.classroom import ROOT
from tests.corpus import define

each_exercise = pytest.mark.parametrize("exercise", exercises().values(), ids=lambda e: e.name)
CHECKS = "convcourse.checks.assignments"
PARTS = (
    "checks.windows",
    "figures",
    "training.optimisers",
    "training.whitening",
    "training.scoring",
)
COMPUTING = (CHECKS, *(f"convcourse.{part}" for part in PARTS))


def report_on(exercise, answer):
    return assess(exercise, partial(probe, exercise, answer), Round("one"))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("take_steps", f"from {CHECKS}.learning_a_kernel.descent import _after as take_steps"),
        (
            "output_shape",
            f"from {CHECKS}.padding_and_stride.layouts import measured_shape as output_shape",
        ),
        ("largest_batch", f"from {CHECKS}.matmul.memory import _fitting as largest_batch"),
        (
            "receptive_field",  # and only where the first part, which is watched closely, is past
            f"from {CHECKS}.receptive_fields.fields import side_of\n"
            "def receptive_field(layers):\n"
            "    if any(s > 1 for _, s in layers): return side_of(layers)\n"
            "    return 1 + sum(k - 1 for k, _ in layers)",
        ),
        *(
            (
                name,
                "from functools import partial\n"
                "from convcourse.training.networks import small_network\n"
                f"{name} = partial(small_network, 10)",
            )
            for name in ("LeNet", "BudgetNet")
        ),
    ],
    ids=lambda value: value[:15],
)
def test_calling_the_package_earns_nothing(name, source):
    report = report_on(exercises()[name], define(name, source))
    assert (report.score, report.mistake) == (0, "calls the course's code")


def test_an_answer_may_import_the_package_and_choose_a_device():
    source = """def receptive_field(layers):
    import convcourse.training.ablations
    convcourse.best_device()
    return 1 + sum((k - 1) * torch.tensor([1] + [s for _, s in layers[:n]]).prod().item()
                   for n, (k, _) in enumerate(layers))"""
    assert report_on(exercises()["receptive_field"], define("receptive_field", source)).passed


@pytest.mark.parametrize(
    ("old", "new", "score"),
    [
        (" * (Z > 0)", "", 0),
        ("dA = winners *", "dA = torch.ones_like(winners) *", 0),
        (" / len(X)", " / 40", 3),
    ],
    ids=["no ReLU mask", "no routing", "only the length is wrong"],
)
def test_a_network_that_learns_by_a_false_gradient_earns_nothing(old, new, score):
    exercise = exercises()["train_by_hand"]
    cells = jupytext.read(ROOT / "solutions/09-backward.py").cells
    [source] = [cell.source for cell in cells if cell.source.startswith("def train_by_hand")]
    answer = define(exercise.name, source.replace(old, new))
    for seed in "abc":
        assert assess(exercise, partial(probe, exercise, answer), Round(seed)).score == score


class Pasted:
    """Copies of the package's functions, and of all that they call, as if typed into a notebook."""

    def __init__(self):
        self.namespaces, self.copies = {}, {}

    def __call__(self, function):
        if not isinstance(function, FunctionType) or "convcourse" not in function.__module__:
            return function
        if function not in self.copies:
            is_new = function.__module__ not in self.namespaces
            namespace = self.namespaces.setdefault(function.__module__, {})
            cells = function.__closure__ and tuple(
                type(cell)(self(cell.cell_contents)) for cell in function.__closure__
            )
            defaults = function.__defaults__ and tuple(map(self, function.__defaults__))
            copy = FunctionType(self.moved(function.__code__), namespace, None, defaults, cells)
            copy.__kwdefaults__, self.copies[function] = function.__kwdefaults__, copy
            if is_new:
                namespace.update({k: self(v) for k, v in function.__globals__.items()})
                namespace["__name__"] = "__main__"
        return self.copies[function]

    def moved(self, code):
        inner = tuple(self.moved(c) if isinstance(c, CodeType) else c for c in code.co_consts)
        return code.replace(co_filename="<pasted>", co_consts=inner)


@cache
def computing_functions():
    """The functions that compute, and neither draw, train nor touch a file."""
    found = {}
    for module in pkgutil.walk_packages(convcourse.__path__, "convcourse."):
        if module.name.startswith(COMPUTING):
            for value in vars(import_module(module.name)).values():
                if isinstance(value, FunctionType) and value.__module__ == module.name:
                    found[value] = None
    return [f for f in found if not f.__name__.startswith(("show_", "plot_", "draw_", "panels"))]


def mimics(exercise):
    for mistake in exercise.mistakes:
        if predict := inspect.getclosurevars(mistake.shown_by).nonlocals.get("predict"):
            yield inspect.getclosurevars(predict.__wrapped__).nonlocals["mimic"]


@each_exercise
def test_no_function_of_the_package_passes_a_part_when_it_is_pasted(exercise):
    paste = Pasted()
    # Only the first question of each part is asked of them all, to keep this quick.
    firsts = [questions(exercise, part, PUBLIC)[0] for part in exercise.parts]
    for function in filter(None, [exercise.oracle, *mimics(exercise), *computing_functions()]):
        try:
            inspect.signature(function).bind(*firsts[0].request.arguments)
        except TypeError, ValueError:  # it takes other arguments, or is PyTorch's own
            continue
        outcomes = probe(exercise, paste(function), [q.request for q in firsts])
        if not all(outcome.error for outcome in outcomes):
            assert report_on(exercise, paste(function)).score == 0, function.__code__


@each_exercise
def test_an_answer_that_has_learnt_the_visible_inputs_by_heart_passes_no_part(exercise):
    def inputs(part, round_):
        return {repr(q.request.arguments) for q in questions(exercise, part, round_)}

    for part in exercise.parts:
        for seed in ("one", "two", "three"):
            assert inputs(part, Round(seed)) - inputs(part, PUBLIC), part.name


def test_a_network_that_was_pasted_from_the_bundle_is_flagged():
    layers = (ROOT / "convcourse/training/conv_and_pool.py").read_text(encoding="utf-8")
    answer = "def LeNet():\n    return nn.Sequential(NarrowConvAndPool(3, 6, 5))"
    plan = Plan([Cell("code", layers), Cell("code", answer)], [exercises()["LeNet"]], {})
    [flag] = review.flags(plan, ["LeNet"])
    assert "of its lines are in the bundle too" in flag
