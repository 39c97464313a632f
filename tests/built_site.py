"""The built site's pages, and the faults that one can have. `make test` builds it first."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
import yaml
from axe_playwright_python.base import AXE_FILE_PATH

ROOT = Path(__file__).parent.parent
SITE = ROOT / "_build/html"
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text())
FILES = [CONTENTS["root"], *(c["file"] for part in CONTENTS["parts"] for c in part["chapters"])]
PAGES = [Path(file).name for file in FILES]
CHAPTERS = [name for name in PAGES if name[0].isdigit()]
# Each width is tried in one theme, so that two visits to a page cover both.
SCREENS = {
    "desktop": {"viewport": {"width": 1400, "height": 900}, "color_scheme": "light"},
    "phone": {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "has_touch": True},
}
PAPER = {"width": 658, "height": 986}  # A4 inside its margins
STICKS_OUT = "e => e.scrollWidth > e.clientWidth + 1"
PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("pre, code, script, style, .math").forEach((e) => e.remove());
    return copy.textContent;
}"""
# The serious findings in the article. The bars around it are the theme's. axe takes seconds over
# the thousands of elements in code and formulas, so this keeps one word of each look, and no glyph.
AXE = """async () => {
    const looks = new Set();
    for (const word of document.querySelectorAll("article pre span")) {
        const { color, backgroundColor } = getComputedStyle(word);
        const places = [".cell_input", ".admonition"].map((place) => !!word.closest(place));
        const look = `${[color, backgroundColor, word.className, places]}`;
        if (looks.has(look) || !word.textContent.trim()) word.replaceWith(word.textContent);
        else looks.add(look);
    }
    document.querySelectorAll("article pre").forEach((block) => block.normalize());
    document.querySelectorAll("mjx-container > svg").forEach((glyphs) => glyphs.replaceChildren());
    const options = { resultTypes: ["violations"], preload: false };
    const { violations } = await axe.run("article", options);
    return violations.flatMap((rule) => rule.nodes
        .filter((node) => ["serious", "critical"].includes(node.impact))
        .map((node) => `${rule.id}: ${node.html.slice(0, 120)}`));
}"""

needs_the_site = pytest.mark.usefixtures("site")


def visit(tab, name):
    tab.page.goto((SITE / "book" / f"{name}.html").as_uri())
    tab.page.evaluate("async () => { await window.MathJax?.startup?.promise; }")


def values(tab, selector, expression):
    return tab.page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")


def local_file(url):
    return Path(url2pathname(urlsplit(url).path))


def is_broken(url):
    path, anchor = local_file(url), unquote(urlsplit(url).fragment)
    if not path.is_file() or not path.is_relative_to(SITE):
        return True
    return bool(anchor) and f'id="{anchor}"' not in path.read_text(encoding="utf-8")


def faults(tab):
    tab.page.add_script_tag(path=AXE_FILE_PATH)
    links = {url for url in values(tab, "a[href]", "e.href") if url.startswith("file:")}
    # MathJax marks bad syntax as an error, but only paints an unknown command red.
    bad_maths = "[data-mjx-error], mjx-container [fill=red], .math:not(:has(mjx-container))"
    # With no alt text of its own, an image is given its file's name.
    alts = values(tab, "article img", "e.alt")
    found = {
        "outside requests": tab.outside_requests,
        "failed requests": tab.failed_requests,
        "script errors": tab.script_errors,
        "broken links": sorted(filter(is_broken, links)),
        "LaTeX errors": values(tab, bad_maths, "e.closest('.math').textContent"),
        "LaTeX shown raw": re.findall(r"\$\S[^$\n]*\$|\\[a-z]{3,}", tab.page.evaluate(PROSE)),
        "images with no alt text": [a for a in alts if not a.strip() or "_images/" in a],
        "too wide": tab.page.evaluate("document.body.scrollWidth")
        > tab.page.viewport_size["width"],
        # The theme clips what sticks out of the page, so that a reader could not scroll to it.
        "text cut off": tab.page.eval_on_selector("article", STICKS_OUT),
        "axe": tab.page.evaluate(AXE),  # last, because it changes the page
    }
    return {kind: fault for kind, fault in found.items() if fault}
