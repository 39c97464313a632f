"""A student's and an instructor's day, in a real JupyterLab and formgrader, in Chromium."""

import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from nbformat import v4
from playwright.sync_api import expect

from autograder.authoring import KERNEL
from autograder.set_up import BUNDLE
from convcourse.notebooks.cells import read_cells
from tests.browser import chromium, open_tab
from tests.classroom import FIRST
from tests.test_regrading import exported

PATIENCE = 120_000  # milliseconds
expect.set_options(timeout=PATIENCE)

FLIPPED = """def corr2d(X, K):
    windows = X.unfold(0, K.shape[0], 1).unfold(1, K.shape[1], 1)
    return (windows * K.flip(0, 1)).sum((2, 3))"""


@contextmanager
def jupyter(folder, home):
    """Yields a browser page that is signed in to a server of our own, and that server's address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token, address = secrets.token_hex(), f"http://127.0.0.1:{port}"
    options = {
        "ip": "127.0.0.1",
        "port": port,
        "ServerApp.port_retries": 0,
        "ServerApp.allow_root": True,
        "IdentityProvider.token": token,
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser"]
    command += [f"--{name}={value}" for name, value in options.items()]
    environment = os.environ | {"HOME": str(home), "CONVCOURSE_SITE": "https://course.example"}
    with chromium() as browser, open_tab(browser, viewport={"width": 1280, "height": 1100}) as tab:
        server = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        try:
            while not listening(port):
                assert server.poll() is None
                time.sleep(0.2)
            tab.page.set_default_timeout(PATIENCE)
            tab.page.goto(f"{address}/login?token={token}&next=/api/status")
            yield tab.page, address
        finally:
            server.terminate()
            server.wait()


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def picture(target, name):
    """Set PICTURES to a folder to keep screenshots, such as the README's."""
    if folder := os.environ.get("PICTURES"):
        target.screenshot(path=Path(folder, f"{name}.png"))


def test_a_student_answers_wrongly_mends_it_and_passes(released, tmp_path):
    subprocess.run([sys.executable, released.root / BUNDLE, tmp_path / "work"], check=True)
    with jupyter(tmp_path / "work", tmp_path) as (page, address):
        page.goto(f"{address}/lab/tree/{FIRST}.ipynb")
        setup, answer, test = (page.locator(".jp-CodeCell").nth(n) for n in range(3))
        expect(page.locator(".jp-StatusBar-Widget").get_by_text("Idle")).to_be_visible()

        def run(cell, source=None):
            cell.locator(".cm-content").click()
            if source:
                page.keyboard.press("ControlOrMeta+a")
                page.keyboard.insert_text(source)
            page.keyboard.press("ControlOrMeta+Enter")
            expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\[\d+\]"))

        feedback = test.locator(".convcourse-feedback")
        for cell in (setup, answer, test):
            run(cell)
        expect(feedback).to_contain_text("not written yet")

        run(answer, FLIPPED)
        run(test)
        expect(feedback).to_contain_text("kernel flipped")
        expect(feedback.get_by_role("link")).to_have_attribute("href", re.compile("#true-conv"))
        assert "Traceback" not in test.inner_text()
        expect(feedback.get_by_text("Hint 2")).to_be_hidden()
        feedback.get_by_text("Hint 1").click()
        expect(feedback.get_by_text("Hint 2")).to_be_visible()
        picture(test, "feedback")
        for item in ("Settings", "Theme", "JupyterLab Dark"):
            page.get_by_text(item, exact=True).first.click()
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        expect(page.locator("#jupyterlab-splash")).to_be_hidden()
        picture(test, "feedback-dark")

        run(answer, FLIPPED.replace(".flip(0, 1)", ""))
        run(test)
        expect(feedback).to_contain_text("corr2d passes")


def run_all(page):
    expect(page.locator(".jp-StatusBar-Widget").get_by_text("Idle")).to_be_visible()
    for item in ("Run", "Run All Cells"):
        page.get_by_text(item, exact=True).first.click()


def test_run_all_reaches_the_scoreboard_with_half_of_the_work_done(room, tmp_path):
    work = room.right().replace("convolve2d", "X.new_zeros", "torch.zeros")
    work.first("print('row 0')\nwhile True: pass", "corr2d")
    work.delete("corr2d-shapes", "corr2d-contract")
    for name in ("shift_kernel", "compose_kernels"):
        work.set(name, room.blank().source(name))
    work.add(room.right().source("corr2d"), after="corr2d-square")
    (tmp_path / "work.ipynb").write_bytes(bytes(work))
    with jupyter(tmp_path, tmp_path) as (page, address):
        page.goto(f"{address}/lab/tree/work.ipynb")
        run_all(page)
        answer, test = (page.locator(".jp-CodeCell").nth(n) for n in (1, 2))
        expect(answer.locator(".jp-InputPrompt")).to_have_text("[2]:")
        page.wait_for_timeout(1500)
        page.locator("[data-command='notebook:interrupt-kernel']").click()
        expect(test).to_contain_text("It had printed")
        test.scroll_into_view_if_needed()
        expect(test.get_by_text("It had printed")).to_be_visible()
        said = test.locator(".jp-OutputArea").inner_text()
        assert "while True: pass" in said and "row 0" in said and len(said.splitlines()) <= 6
        picture(test, "interrupted")

        board = page.locator(".convcourse-scoreboard")
        page.locator(".jp-WindowedPanel-outer").hover()
        while not board.is_visible():
            page.mouse.wheel(0, 2000)
            page.wait_for_timeout(200)
        for words in ("11 of 20", "wrong dtype", "not written yet", f"convcourse check {FIRST}"):
            expect(board).to_contain_text(words)
        picture(board, "scoreboard")


def test_every_worked_example_fits_its_cell_on_a_laptop(released, tmp_path):
    cells = [
        c for path in released.root.glob("release/*/*.ipynb") for c in read_cells(path.read_bytes())
    ]
    examples = [cell.source for cell in cells if cell.kind == "markdown" and "```" in cell.source]
    notebook = v4.new_notebook(cells=[v4.new_markdown_cell("\n\n".join(examples))])
    notebook.metadata = {"kernelspec": KERNEL}
    (tmp_path / "examples.ipynb").write_text(v4.writes(notebook), encoding="utf-8")
    with jupyter(tmp_path, tmp_path) as (page, address):
        page.goto(f"{address}/lab/tree/examples.ipynb")
        blocks = page.locator(".jp-RenderedMarkdown pre")
        expect(blocks.last).to_be_attached()
        expect(page.locator(".jp-FileBrowser")).to_be_visible()
        lines = blocks.evaluate_all(WRAPPED_OR_CUT)
        picture(page, "examples")
    assert len(examples) > 50 and lines == []


# The longest line of each block that takes more rows than it has lines, or that scrolls sideways.
WRAPPED_OR_CUT = """blocks => blocks.filter((block) => {
    const height = block.offsetHeight;
    for (const part of [block, ...block.children]) part.style.whiteSpace = "pre";
    return block.offsetHeight < height || block.scrollWidth > block.clientWidth + 1;
}).map((block) => block.textContent.split("\\n").sort((a, b) => b.length - a.length)[0])"""

TRAINING = """from convcourse import training
from convcourse.data.shapes import generate_shapes
result = training.fit("quick", generate_shapes(20, 10))"""


def test_a_student_watches_one_curve_grow(tmp_path):
    notebook = v4.new_notebook(cells=[v4.new_code_cell(TRAINING)], metadata={"kernelspec": KERNEL})
    (tmp_path / "train.ipynb").write_text(v4.writes(notebook))
    with jupyter(tmp_path, tmp_path) as (page, address):
        page.goto(f"{address}/lab/tree/train.ipynb")
        expect(page.locator(".jp-StatusBar-Widget").get_by_text("Idle")).to_be_visible()
        cell = page.locator(".jp-CodeCell")
        cell.locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+Enter")
        curve = cell.locator(".jp-OutputArea img")
        early = curve.get_attribute("src")
        expect(cell).to_contain_text("Accuracy on 10 test images")
        assert curve.count() == 1 and curve.get_attribute("src") != early
        assert not cell.locator("[data-mime-type$='stderr']").count()
        picture(cell, "curve")


@pytest.mark.skipif(sys.platform != "linux", reason="formgrader's button insists on isolation")
def test_an_instructor_marks_in_formgrader_and_regrades(room, tmp_path):
    markup = "<img src=x onerror='document.title=1'> It is shared."
    work = room.right().replace("corr2d", "* K)", "* K.T)").set("weight-sharing", markup)
    room.hand_in("s1", {"renamed.ipynb": work})
    with jupyter(room.root, tmp_path) as (page, address):

        def press_autograde():
            page.goto(f"{address}/formgrader/manage_submissions/{FIRST}")
            page.locator("td.autograde a").click()
            expect(page.locator(".modal")).to_contain_text("1 of 1 submissions graded")

        press_autograde()
        with room.gradebook() as book:
            notebook = book.find_submission_notebook(FIRST, FIRST, "s1").id
        page.goto(f"{address}/formgrader/submissions/{notebook}/?index=0")
        expect(page.get_by_text("kernel transposed")).to_be_visible()
        expect(page.get_by_text(markup)).to_be_visible()
        expect(page.locator("input#corr2d-square")).to_have_attribute("placeholder", "0")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("input#weight-sharing").fill("2.5")
            page.keyboard.press("Tab")
        picture(page, "formgrader")
        press_autograde()
    assert exported(room)["s1"]["total"] == "19.5"
    assert "2.5 of 3" in room.output("feedback", "s1")
