"""The techniques of the fast recipes, each against its definition."""

from dataclasses import replace
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torchvision.transforms import functional as transforms

from convcourse.data import Split
from convcourse.data.shapes import generate_shapes
from convcourse.training import RECIPES, batches, precision, recipes, scores, train
from convcourse.training.ablations import WITHOUT, unwhitened
from convcourse.training.networks import fast_network
from convcourse.training.optimisers import Muon, orthogonalise
from convcourse.training.whitening import whitening

CPU = torch.device("cpu")
QUICK = replace(RECIPES["quick"], min_steps=0)
TINY = replace(QUICK, network=partial(fast_network, widths=(8, 8, 8)), mixed=False)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def shapes():
    return generate_shapes(200, 10).train


def shown(recipe, split):
    """The images that the network is given, in one batch for each epoch."""
    given = []

    def first_layer(images):
        layer = whitening(images)
        layer.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0]))
        return layer

    list(train(replace(recipe, first_layer=first_layer), split, 10))
    return given


def test_whitening_leaves_uncorrelated_channels_in_signed_pairs(shapes):
    def covariance(layer):
        outputs = layer(shapes.images / 255).transpose(0, 1).flatten(1)
        assert outputs.mean(1).abs().max() < 0.05
        torch.testing.assert_close(outputs[:12], -outputs[12:])
        return outputs[:12].cov()

    white = covariance(whitening(shapes.images))
    torch.testing.assert_close(white, torch.eye(12), atol=0.1, rtol=0)
    assert covariance(unwhitened(shapes.images))[0, 1] > 0.7


@pytest.mark.parametrize("channels", [0, 1], ids=["blank", "grey"])
def test_whitening_survives_directions_with_no_variance(shapes, channels):
    images = (shapes.images[:, :1] * channels).expand(-1, 3, -1, -1)
    assert whitening(images)(images / 255).abs().max() < 50


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_orthogonalising_evens_out_singular_values_and_keeps_the_vectors(shape):
    U, _, V = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    values = torch.tensor([100.0, 50, 20, 10, 5, 3])
    after = U.T @ orthogonalise(U * values @ V) @ V.T
    torch.testing.assert_close(after, after.diag().diag(), atol=1e-4, rtol=0)
    assert after.diag().min() > 0.65 and after.diag().max() < 1.25
    assert not orthogonalise(torch.zeros(shape)).any()


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_muon_steps_along_orthogonalised_nesterov_momentum(layout):
    W = nn.Parameter(torch.randn(4, 5, 3, 2).contiguous(memory_format=layout))
    muon = Muon([W], lr=0.1, momentum=0.6)
    # PyTorch's SGD at a rate of 1 moves its parameter by exactly the Nesterov momentum.
    twin = nn.Parameter(torch.zeros(4, 30))
    sgd = torch.optim.SGD([twin], lr=1, momentum=0.6, nesterov=True)
    for _ in range(3):
        W.grad = torch.randn_like(W)
        twin.grad, start, before = W.grad.flatten(1).clone(), twin.clone(), W.flatten(1).clone()
        muon.step()
        sgd.step()
        expected = 2 * before / before.norm() - 0.1 * orthogonalise(start - twin)
        torch.testing.assert_close(W.flatten(1), expected, atol=1e-4, rtol=0)


def test_identity_initialisation_copies_the_input():
    X = torch.randn(2, 24, 5, 5)
    for identity in (True, False):
        first = fast_network(3, widths=(32, 8, 8), identity=identity)[1][0]
        assert torch.allclose(first(X)[:, :24], X, atol=1e-6) == identity


def test_reflected_crops_are_torchvisions_and_chosen_images_are_mirrored():
    images = torch.randint(256, (40, 3, 5, 7), dtype=torch.uint8)
    chosen = torch.arange(40) % 3 == 0
    split = Split(images, torch.arange(40))
    crops, labels = next(batches(split, 40, padding=2, fill="reflect", mirror=chosen))
    for crop, n in zip((crops * 255).round(), labels, strict=True):
        framed = transforms.pad(images[n], [2], padding_mode="reflect")
        framed = transforms.hflip(framed) if chosen[n] else framed
        assert any(
            torch.equal(crop, transforms.crop(framed, top, left, 5, 7))
            for top in range(5)
            for left in range(5)
        )


def test_two_alternating_epochs_show_both_versions_of_every_image(shapes):
    def versions(**changes):
        recipe = replace(TINY, epochs=2, padding=0, sides=(32,), batch_size=40, **changes)
        return len(torch.cat(shown(recipe, shapes[:40])).flatten(1).unique(dim=0))

    assert versions() == 80
    assert 45 < versions(alternate=False) < 75
    assert versions(mirror=False) == 40


def test_the_images_grow_in_equal_shares_however_many_epochs_there_are(shapes):
    given = shown(replace(TINY, epochs=1, min_steps=6, sides=(16, 24, 32)), shapes[:4])
    assert [batch.shape[2:] for batch in given] == [(n, n) for n in (16, 16, 24, 24, 32, 32)]
    assert all(recipe.sides[-1] == 32 for recipe in RECIPES.values())


def test_a_view_is_the_image_moved_and_mirrored():
    image = torch.randint(256, (1, 3, 6, 6), dtype=torch.uint8)

    def seen(view):
        return (255 * scores(nn.Identity(), image, view)).round().to(torch.uint8)

    assert torch.equal(seen((1, False))[..., 1:, 1:], image[..., :-1, :-1])
    assert torch.equal(seen((-1, True)).flip(3)[..., :-1, :-1], image[..., 1:, 1:])
    assert [len(RECIPES[name].views) for name in ("classic", "quick", "best")] == [1, 2, 6]
    assert replace(QUICK, mirror=False).views == ((0, False),)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_every_precision_takes_nearly_the_same_steps_and_keeps_float32_weights(
    monkeypatch, shapes, dtype
):
    monkeypatch.setattr(recipes, "fastest_dtype", lambda device: dtype)
    used = set()

    def first_layer(images):
        layer = whitening(images)
        layer.register_forward_hook(lambda _, inputs, output: used.add(output.dtype))
        return layer

    def last(mixed):
        torch.manual_seed(1)
        used.clear()
        recipe = replace(TINY, first_layer=first_layer, mixed=mixed, epochs=4, sides=(12,))
        return list(train(recipe, shapes[:8], 10))[-1]

    exact = last(mixed=False)
    assert used == {torch.float32}
    rounded = last(mixed=True)
    assert used == {dtype}
    assert rounded.loss == pytest.approx(exact.loss, abs=0.03) and exact.loss < 2.2
    assert {p.dtype for p in rounded.model.parameters()} == {torch.float32}


def test_sixteen_bits_are_chosen_only_where_the_hardware_has_them(monkeypatch):
    for capability, dtype in [(6, torch.float32), (7, torch.float16), (9, torch.bfloat16)]:
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _, c=capability: (c, 0))
        assert precision.fastest_dtype(torch.device("cuda")) == dtype
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    for native, dtype in [(True, torch.bfloat16), (False, torch.float32)]:
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda n=native: {"avx512_bf16": n})
        assert QUICK.dtype_on(CPU) == dtype
        assert RECIPES["classic"].dtype_on(CPU) == torch.float32


def test_label_smoothing_reaches_the_loss(shapes):
    still = replace(TINY, epochs=1, padding=0, mirror=False, sides=(32,), schedule=lambda _: 0)
    network = partial(nn.Sequential, nn.Flatten(), nn.Linear(24 * 31 * 31, 10))
    still = replace(still, network=lambda _: network(), optimisers=RECIPES["classic"].optimisers)
    (epoch,) = train(still, shapes[:20], 10)
    target = F.one_hot(shapes.labels[:20], 10) * (1 - still.smoothing) + still.smoothing / 10
    given = scores(epoch.model, shapes.images[:20])
    assert epoch.loss == pytest.approx(float(F.cross_entropy(given, target)), abs=1e-4)
    assert abs(epoch.loss - F.cross_entropy(given, shapes.labels[:20])) > 1e-3


@pytest.mark.parametrize("name", ["standard", "best"])
def test_every_weight_but_the_fixed_ones_has_exactly_one_optimiser(shapes, name):
    model = RECIPES[name].model(shapes.images[:2], 3)
    groups = [g for each in RECIPES[name].optimisers(model, 0.1) for g in each.param_groups]
    moved = sorted(id(p) for group in groups for p in group["params"])
    assert moved == sorted(id(p) for p in model.parameters() if p.requires_grad)
    assert not any(p.requires_grad for p in model[0].parameters())


def test_each_ablation_changes_the_outcome(shapes):
    def outcome(recipe):
        torch.manual_seed(0)
        *_, last = train(replace(recipe, min_steps=0), shapes[:4], 10)
        return last.loss, recipe.views

    whole = outcome(QUICK)
    same = [name for name, recipe in WITHOUT.items() if outcome(recipe) == whole]
    assert same == ([] if QUICK.dtype_on(CPU) != torch.float32 else ["mixed precision"])
