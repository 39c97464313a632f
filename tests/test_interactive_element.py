"""What Python makes for an interactive figure: its static picture, its size, and its refusals."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch import nn

from autograder.bundle import write_bundle
from convcourse import interactive
from tests.browser import chromium, open_tab
from tests.figure_samples import (
    COLOUR,
    DATASET,
    EXAMPLES,
    FEATURES,
    FIGURES,
    GREY,
    KERNELS,
    STACK,
    STRIPES,
    TARGET,
    K,
    W,
    X,
    fragment,
)


@pytest.mark.parametrize(("scripts", "media"), [(False, "screen"), (True, "print")])
def test_a_static_picture_stands_in(scripts, media):
    with chromium() as browser, open_tab(browser, java_script_enabled=scripts) as tab:
        tab.page.set_content("".join(map(fragment, FIGURES)))
        assert tab.page.locator("img:visible").count() == (0 if scripts else len(FIGURES))
        tab.page.emulate_media(media=media)
        assert tab.page.locator(".live:visible").count() == 0
        pictures = tab.page.eval_on_selector_all(
            "img:visible", "all => all.map(e => [e.naturalWidth, e.alt])"
        )
        assert [width > 0 and len(alt) > 30 for width, alt in pictures] == [True] * len(FIGURES)


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_light(name):
    assert len(fragment(name).encode()) < 80_000


def test_a_figure_can_be_made_from_the_zipped_bundle(tmp_path):
    bundle = tmp_path / "bundle.zip"
    write_bundle(tmp_path, Path(__file__).parent.parent / "exercises", bundle)
    script = "import convcourse.interactive as i; print(i.__file__, i.output_size()._repr_html_())"
    environment = {**os.environ, "PYTHONPATH": str(bundle), "PYTHONUTF8": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, encoding="utf-8"
    )
    assert printed.startswith(str(bundle))
    assert printed.split("<script>")[1].strip() == fragment("size").split("<script>")[1]


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (interactive.sliding_window, (X[None], K), r"X must have shape \(n_h, n_w\)"),
        (interactive.sliding_window, (K, X), "does not fit"),
        (interactive.sliding_window, (X, K * torch.nan), "inf or nan"),
        (interactive.kernel_editor, (GREY * 255, KERNELS), "between 0 and 1"),
        (interactive.kernel_editor, (GREY, KERNELS | {"Odd": K}), r"Odd must have shape \(3, 3\)"),
        (interactive.colour_mixer, (COLOUR, {}), "at least one"),
        (interactive.channels, (STACK[:2], W), r"\(C_out, 2, k_h, k_w\)"),
        (interactive.pooling, (FEATURES, [3]), "must divide"),
        (interactive.pooling, (FEATURES + 1,), "columns of zeros"),
        (interactive.output_size, (40,), "n must lie between"),
        (interactive.output_size, (3, 5), "does not fit"),
        (interactive.receptive_field, ([(5, 3)] * 3,), "leave nothing"),
        (interactive.gradient_descent, (X * 0, X[:, 1:], K[:1, :2], 0.1), "cannot decide"),
        (interactive.gradient_descent, (STRIPES, TARGET, K[:1, :2], 5), "rate must lie"),
        (interactive.feature_maps, (nn.Sequential(nn.Flatten()), DATASET, EXAMPLES), "Flatten"),
    ],
)
def test_input_that_cannot_be_drawn_is_refused(make, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(*arguments)
