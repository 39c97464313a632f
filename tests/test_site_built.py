"""Every page and download of the built site."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup

from autograder.set_up import BUNDLE
from tests.browser import is_local, open_tab
from tests.built_site import (
    CHAPTERS,
    PAGES,
    ROOT,
    SCREENS,
    SITE,
    faults,
    local_file,
    needs_the_site,
    values,
    visit,
)

pytestmark = needs_the_site


@pytest.fixture(scope="module", params=SCREENS)
def reader(browser, request):
    """One tab for all the pages, since a new one takes as long to start as a page does to load."""
    with open_tab(browser, **SCREENS[request.param]) as tab:
        yield tab, SCREENS[request.param]["color_scheme"]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_no_fault(reader, name):
    tab, theme = reader
    for earlier in (tab.outside_requests, tab.failed_requests, tab.script_errors):
        earlier.clear()
    visit(tab, name)
    assert tab.page.get_attribute("html", "data-theme") == theme
    assert faults(tab) == {}


def test_faults_that_are_planted_in_a_page_are_found(browser):
    planted = """
        <p style="color: #eee; width: 3000px">Pale and wide, with $x^2$.</p> <img alt="">
        <a href="#nowhere">Lost</a> <span class="math">y</span>
    """
    with open_tab(browser) as tab:
        visit(tab, "references")
        tab.page.eval_on_selector("article", "(e, html) => e.innerHTML += html", planted)
        kinds = {"axe", "broken links", "LaTeX errors", "LaTeX shown raw", "text cut off"}
        assert set(faults(tab)) >= {*kinds, "images with no alt text"}


def test_the_top_of_the_site_leads_to_the_start_page(browser):
    with open_tab(browser) as tab:
        tab.page.goto((SITE / "index.html").as_uri(), wait_until="commit")
        tab.page.wait_for_url("**/book/index.html")
        assert tab.page.inner_text("article h1").startswith("Convolutional Networks")


def test_the_browser_aborts_and_records_a_request_that_is_not_local(browser, monkeypatch, tmp_path):
    assert not is_local("https://example.org/script.js")
    script = tmp_path / "script.js"
    script.write_text("window.loaded = true")
    (tmp_path / "page.html").write_text('<script src="script.js"></script>')
    monkeypatch.setattr("tests.browser.is_local", lambda url: url != script.as_uri())
    with open_tab(browser) as tab:
        tab.page.goto((tmp_path / "page.html").as_uri())
        assert tab.outside_requests == [script.as_uri()]
        assert tab.page.evaluate("window.loaded") is None


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_offers_questions_its_notebook_and_its_assignment(name):
    path = SITE / "book" / f"{name}.html"
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    assert len(page.select("#test-yourself .quiz")) >= 4
    links = page.select("a.btn-download-notebook-button, #assignment a.download")
    chapter, assignment = (urljoin(path.as_uri(), link["href"]) for link in links)
    exercise = ROOT / "exercises" / name / f"{name}.ipynb"
    assert local_file(assignment).read_bytes() == exercise.read_bytes()
    assert local_file(chapter).name != exercise.name
    code = [c for c in nbformat.read(local_file(chapter), 4).cells if c.cell_type == "code"]
    assert code
    assert not any(cell.outputs for cell in code)


@pytest.mark.parametrize("selector", ["a.btn-download-notebook-button", "#assignment a.download"])
def test_a_click_saves_a_notebook_when_the_site_is_read_from_a_disk(browser, selector):
    with open_tab(browser) as tab:
        visit(tab, CHAPTERS[0])
        (source,) = map(local_file, values(tab, selector, "e.href"))
        with tab.page.expect_download() as saved:
            tab.page.locator(selector).dispatch_event("click")
        assert saved.value.suggested_filename == source.name
        assert Path(saved.value.path()).read_text("utf-8") == source.read_text("utf-8")


def test_the_set_up_page_offers_the_bundle_with_every_assignment(browser):
    with open_tab(browser) as tab:
        visit(tab, "setup")
        with tab.page.expect_download() as saved:
            tab.page.click("a.bundle")
        with ZipFile(saved.value.path()) as bundle:
            notebooks = [name for name in bundle.namelist() if name.endswith(".ipynb")]
    assert notebooks == [
        *(f"blank/{name}.ipynb" for name in CHAPTERS),
        *(f"blank/chapters/{name}-chapter.ipynb" for name in [*CHAPTERS, "formulas", "primer"]),
    ]


def test_a_downloaded_chapter_runs_on_the_bundle_alone(tmp_path):
    """The build has run every chapter's cells. This tries the set-up cell that a download adds."""
    (tmp_path / BUNDLE).write_bytes((SITE / BUNDLE).read_bytes())
    notebook = nbformat.read(SITE / f"_sources/book/{CHAPTERS[0]}-chapter.ipynb", 4)
    set_up, *rest = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    # Here convcourse is installed too, and would be found before the zip.
    hide_the_checkout = f"import sys; sys.path = [p for p in sys.path if p != {str(ROOT)!r}]"
    script = "\n".join(
        [hide_the_checkout, set_up, *rest, "print(sys.modules['convcourse'].__file__)"]
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={**os.environ, "MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert BUNDLE in done.stdout.splitlines()[-1]


def test_nothing_in_the_site_holds_a_solution_or_a_hidden_test():
    contents = {str(p): p.read_bytes() for p in SITE.rglob("*") if p.is_file() and p.name != BUNDLE}
    with ZipFile(SITE / BUNDLE) as bundle:
        contents |= {name: bundle.read(name) for name in bundle.namelist()}
    for name, content in contents.items():
        assert b"BEGIN SOLUTION" not in content, name
        assert b"BEGIN HIDDEN TESTS" not in content, name
        # The package documents this argument of `check`.
        assert name.startswith("convcourse/") or b"hidden=True" not in content, name
