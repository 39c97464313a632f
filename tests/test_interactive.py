"""The interactive figures in a browser. Every expected number is PyTorch's."""

import re

import pytest
import torch
import torch.nn.functional as F
from playwright.sync_api import expect

from convcourse.data import GENERATED
from tests.browser import open_tab
from tests.figure_reader import Reader, assert_shown, numbers
from tests.figure_samples import (
    COLOUR,
    DATASET,
    EXAMPLES,
    FEATURES,
    FIGURES,
    GREY,
    KERNELS,
    MATRICES,
    NETWORK,
    PHONE,
    STACK,
    STRIPES,
    TARGET,
    K,
    W,
    X,
    fragment,
)


@pytest.fixture(scope="module")
def tab(browser):
    with open_tab(browser, **PHONE) as opened:
        opened.page.set_default_timeout(10_000)
        yield opened


@pytest.fixture
def show(tab):
    def load(*names):
        tab.page.goto("about:blank")
        tab.page.set_content("".join(map(fragment, names)))
        return Reader(tab.page, "touch")

    yield load
    faults = tab.script_errors + tab.outside_requests
    tab.script_errors.clear()
    tab.outside_requests.clear()
    assert faults == []


@pytest.fixture(params=["keyboard", "touch"])
def read(request, show):
    """Opens a figure for a reader who has only a keyboard, or only a finger."""
    return lambda name: Reader(show(name).page, request.param)


def correlate(image, kernel):
    return F.conv2d(image[None], kernel[None, None])[0]


def test_the_sliding_window(read):
    reader = read("sliding")
    assert_shown(reader.grid("Output Y"), correlate(X, K))
    edited = K.clone()
    edited[1, 2] = reader.set_weight("K[1, 2]", -7)
    Y = correlate(X, edited)
    assert_shown(reader.grid("Output Y"), Y)

    reader.pick("Output", (1, 3), Y.shape)
    i, j, *terms, total = reader.line("Y[")
    assert (i, j, total) == (1, 3, Y[1, 3])
    assert terms == torch.stack([edited, X[1:3, 3:6]], dim=2).flatten().tolist()
    assert reader.frame("Image X", "input") == [1, 3, 2, 3]
    for button, position in [("Step", [2, 0]), ("Back", [1, 3])]:
        reader.press(button)
        assert reader.line("Y[")[:2] == position


def test_play_visits_the_positions_in_order_and_stops(browser):
    with open_tab(browser) as tab:
        tab.page.clock.install(time=0)
        tab.page.set_content(fragment("sliding"))
        tab.page.clock.pause_at(1000)
        reader = Reader(tab.page, "keyboard")
        reader.press("Play")
        tab.page.clock.run_for(5 * 900)
        assert_shown(reader.grid("Output Y"), correlate(X, K).flatten()[:6])
        tab.page.clock.run_for(20 * 900)
        assert reader.line("Y[")[:2] == [2, 3]
        expect(tab.page.get_by_role("button", name="Play")).to_be_visible()


def test_hovering_over_an_output_shows_its_window(show):
    reader = show("sliding")
    output = reader.area("Output")
    output.hover(position=reader.spot(output, 2.5 / 3, 1.5 / 4))
    assert reader.frame("Image X", "input") == [2, 1, 2, 3]


@pytest.mark.parametrize(("typed", "meant"), [("-0.25", -0.25), ("500", 9), ("-", K[0, 0])])
def test_a_weight_can_be_typed(show, typed, meant):
    reader = show("sliding")
    weight = reader.page.get_by_role("spinbutton", name="K[0, 0]")
    weight.focus()
    reader.page.keyboard.type(typed)
    reader.page.keyboard.press("Tab")
    edited = K.clone()
    edited[0, 0] = meant
    assert float(weight.input_value()) == meant
    assert_shown(reader.grid("Output Y"), correlate(X, edited))


def test_the_kernel_editor(read):
    reader = read("editor")
    assert_shown(reader.pixels("Output Y")[0], correlate(GREY, KERNELS["Blur"]))
    reader.press("Edge")
    edited = KERNELS["Edge"].clone()
    edited[0, 1] = reader.set_weight("K[0, 1]", 0.6)
    Y = correlate(GREY, edited)
    reader.pick("Output", (13, 9), Y.shape)
    assert_shown(reader.line("Y["), [13, 9, Y[13, 9]])
    assert_shown(reader.grid("Window"), GREY[13:16, 9:12])
    assert_shown(reader.line("The weights"), [edited.sum()])
    assert_shown(reader.signed_pixels("Output Y"), Y, within=0.02)
    reader.press("Grey")
    assert_shown(reader.pixels("Output Y")[0], Y.clamp(0, 1))


@pytest.mark.parametrize("rate", [0.012, 0.037])
def test_gradient_descent(read, rate):
    reader = read("descent")
    rate = reader.slide("Learning rate η", rate)
    reader.steer("Starting kernel", keys=["ArrowRight", "ArrowDown"], spot=(0.3, 0.8))
    reader.press("Step")  # from the last step round to the start
    step, u, v, _ = reader.line("Step")
    assert (step, u > 1, v < 1) == (0, True, True)

    kernel = torch.tensor([[u, v]], dtype=torch.float64, requires_grad=True)
    optimiser, path = torch.optim.SGD([kernel], lr=rate), []
    for _ in range(31):
        loss = (correlate(STRIPES, kernel) - TARGET).square().sum()
        path.append((kernel[0].tolist(), loss.item()))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    for button, wanted in [("Step", 1), ("Back", 0), ("Back", 30)]:
        reader.press(button)
        step, *weights, loss = reader.line("Step")
        assert step == wanted
        assert weights == pytest.approx(path[wanted][0], abs=6e-4)
        assert loss == pytest.approx(path[wanted][1], rel=6e-3)
    assert ("diverges" in reader.text()) == (path[30][1] > path[0][1]) == (rate > 1 / 30)


def set_sizes(reader, sizes):
    labels = ["Image n", "Kernel k", "Padding p", "Stride s", "Dilation d"]
    assert [reader.slide(*setting) for setting in zip(labels, sizes, strict=True)] == list(sizes)


@pytest.mark.parametrize("sizes", [(12, 2, 1, 4, 1), (9, 3, 2, 2, 2)])
def test_the_output_size_and_the_unused_pixels(read, sizes):
    reader = read("size")
    set_sizes(reader, sizes)
    n, k, p, s, d = sizes
    image = torch.ones(1, n, n, requires_grad=True)
    Y = F.conv2d(image, torch.ones(1, 1, k, k), padding=p, stride=s, dilation=d)[0]
    assert reader.line("⌊")[-10:] == [n, 2, p, d, k, 1, 1, s, 1, len(Y)]
    (used,) = torch.autograd.grad(Y.sum(), image, retain_graph=True)
    assert reader.marked("Image", "unused") == ((used[0] == 0).nonzero() + p).tolist()
    assert reader.line("Never read") == (used[0].sum(dim=1) == 0).nonzero().flatten().tolist()

    reader.pick("Output", (1, 2), Y.shape)
    (seen,) = torch.autograd.grad(Y[1, 2], image)
    assert reader.marked("Image", "input") == (seen[0].nonzero() + p).tolist()


def test_a_window_that_does_not_fit_gives_no_output(show):
    reader = show("size")
    set_sizes(reader, (4, 3, 0, 1, 2))
    assert reader.line("No output") == [5, 4]
    assert reader.slide("Image n", 5) == 5
    assert reader.line("⌊")[-1] == 1


def test_dilation_is_left_out_unless_it_is_asked_for(show):
    reader = show("plain size")
    assert reader.page.get_by_role("slider").count() == 4
    assert "⌊(12 + 2·3 − 1) / 1⌋ + 1 = 18" in reader.text()


def test_channels(read):
    reader = read("channels")
    for inputs, outputs in [(3, 4), (1, 2)]:
        reader.slide("Channels in", inputs)
        reader.slide("Channels out", outputs)
        weight, o = W[:outputs, :inputs], outputs - 1
        Y = F.conv2d(STACK[:inputs], weight)
        assert_shown([reader.grid(f"Y[{n}]") for n in range(outputs)], Y)
        assert reader.line("W has") == [*weight.shape, weight.numel()]
        reader.pick(f"Output channel {o}", (1, 2), Y.shape[1:])
        shares = [reader.line(f"Channel {c}")[-1] for c in range(inputs)]
        assert_shown(shares, (STACK[:inputs, 1:3, 2:4] * weight[o]).sum(dim=(1, 2)))
        assert reader.line(f"Y[{o}, 1, 2]")[-1] == Y[o, 1, 2]


def test_the_colour_mixer(read):
    reader = read("mixer")
    reader.press("Mixed")
    M = MATRICES["Mixed"].clone()
    M[2, 0] = reader.set_weight("blue from red", M[2, 0].item() + 0.3)
    Y = F.conv2d(COLOUR, M[:, :, None, None])
    assert_shown(reader.pixels("Output Y"), Y.clamp(0, 1))
    reader.pick("Output", (14, 19), Y.shape[1:])
    assert_shown(reader.grid("In"), COLOUR[:, 14, 19])
    assert_shown(reader.grid("Out"), Y[:, 14, 19])
    assert_shown([reader.line(colour)[-1] for colour in ("red", "green", "blue")], Y[:, 14, 19])


def test_pooling(read):
    reader = read("pooling")
    for name, pool, k, shift in [("Maximum", F.max_pool2d, 2, 1), ("Average", F.avg_pool2d, 4, 3)]:
        reader.press(name)
        reader.press(f"{k} × {k}")
        assert reader.slide("Shift to the right", shift) == shift
        before, after = pool(torch.stack([FEATURES, FEATURES.roll(shift, dims=1)]), k)
        assert_shown(reader.grid("Pooled, no shift"), before)
        assert_shown(reader.grid("Pooled, shifted"), after)
        assert reader.marked("Pooled, shifted", "changed") == (before != after).nonzero().tolist()
        assert reader.line("Outputs changed") == [(before != after).sum(), after.numel()]
        reader.pick("Pooled after the shift", (0, 1), after.shape)
        assert_shown(reader.line("Y[0, 1]")[-1], after[0, 1])
        assert reader.frame("Map X", "input") == [0, k, k, k]


@pytest.mark.parametrize("layers", [[(3, 2), (2, 2), (3, 1)], [(2, 3), (4, 1)]])
def test_the_receptive_field(read, layers):
    reader = read("field")
    reader.slide("Layers", len(layers))
    Y = row = torch.ones(1, 23, requires_grad=True)
    for number, (k, s) in enumerate(layers, start=1):
        reader.slide(f"Layer {number} kernel", k)
        reader.slide(f"Layer {number} stride", s)
        Y = F.conv1d(Y, torch.ones(1, 1, k), stride=s)
    reader.steer("Entry of a layer", keys=["ArrowRight"] * 5, spot=(0.05, 0.95))
    seen = torch.autograd.grad(Y[0, -1], row)[0][0].nonzero().flatten().tolist()
    field = seen[-1] - seen[0] + 1
    gaps = [len(seen)] if len(seen) < field else []
    assert reader.line("Entry") == [Y.shape[1] - 1, len(layers), seen[0], seen[-1], *gaps]
    assert reader.line(f"Layer {len(layers)}")[-2] == field


def test_the_feature_maps(read):
    reader = read("maps")
    reader.press("disc")
    image = (EXAMPLES.images[1] / 255 - 0.4) / 0.25
    for layer, field in [(0, [1, 2, 5, 5]), (2, [2, 4, 6, 6]), (3, [2, 6, 10, 10])]:
        assert reader.slide("Layer", layer) == layer
        Y = NETWORK[: layer + 1](image)
        channel = len(Y) - 1
        reader.pick("Channel", divmod(channel, 8), (channel // 8 + 1, 8))
        reader.pick("Entry of the map", (1, 2), Y.shape[1:])
        assert_shown(reader.line("After")[1:], [channel, 1, 2, Y[channel, 1, 2]])
        assert_shown(reader.signed_pixels("Map"), Y[channel], within=0.04)
        assert reader.frame("Image", "input") == field
    assert f"Data: {GENERATED}, not CIFAR-10" in reader.text()
    reader.press(DATASET.classes[1])
    assert DATASET.classes[1] in reader.text()


def test_all_the_figures_share_a_page_and_fit_a_phone(show):
    page = show(*FIGURES).page
    assert page.locator(".live").count() == len(FIGURES)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert not page.eval_on_selector_all(
        ".live", "all => all.some(e => e.scrollWidth > e.clientWidth)"
    )
    controls = re.findall(
        r"- (?:slider|button|spinbutton|application)\b(.*)", page.locator("body").aria_snapshot()
    )
    assert len(controls) > 5 * len(FIGURES)
    assert all(rest.startswith(' "') for rest in controls), "a control has no name"
    assert numbers(page.get_by_role("status").first.inner_text())[-1] == correlate(X, K)[0, 0]


def test_arrow_keys_do_not_reach_the_page(show):
    reader = show("sliding")
    reader.page.evaluate("keys = []; document.onkeydown = event => keys.push(event.key); 0")
    for key in ["ArrowRight", "Escape"]:
        reader.area("Output").press(key)
    assert reader.page.evaluate("keys") == ["Escape"]
