"""A book of one page, built several times with the real configuration and extension."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
import yaml
from PIL import Image

from autograder.set_up import BUNDLE

ROOT = Path(__file__).parent.parent
HTML = "_build/html/book/one.html"
SITE = "https://example.org/course/"
COLAB = "https://colab.research.google.com/github/school/site/blob/gh-pages/"
PAGE = """\
---
file_format: mystnb
kernelspec: {display_name: Python 3, language: python, name: python3}
---

# One

```{code-cell} ipython3
import os, pathlib, uuid

assert pathlib.Path(os.environ["CONVCOURSE_DATA"]).is_dir()
print(f"run-{uuid.uuid4().hex}")
```

{download}`The assignment <../exercises/01-cross-correlation/01-cross-correlation.ipynb>`
"""


def build(top, **variables):
    """Build, and return the mark that the page's cell printed when it last ran."""
    settings = {
        "CONVCOURSE_DATA": "pictures",
        "CONVCOURSE_CACHE": "cache",
        "CONVCOURSE_SITE": "",
        "CONVCOURSE_SITE_REPOSITORY": "",
    }
    done = subprocess.run(
        [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."],
        cwd=top,
        env={**os.environ, **settings, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    # The kernel writes its own warnings to the terminal, where Sphinx does not count them.
    assert sys.platform == "win32" or "WARNING" not in done.stdout, done.stdout
    return last_run(top)


def last_run(top):
    (mark,) = re.findall(r"run-[0-9a-f]{32}", (top / HTML).read_text(encoding="utf-8"))
    return mark


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """A build imports the copy of the package that lies here, since it starts in this folder."""
    top = tmp_path_factory.mktemp("book")
    config = yaml.safe_load((ROOT / "_config.yml").read_text())
    config["html"]["baseurl"] = config["repository"]["url"] = ""
    (top / "_config.yml").write_text(yaml.safe_dump(config))
    for folder in ("book/_ext", "book/_static", "exercises", "convcourse"):
        shutil.copytree(ROOT / folder, top / folder)
    (top / "_toc.yml").write_text("format: jb-book\nroot: book/index\nchapters: [file: book/one]\n")
    (top / "book/index.md").write_text("# Start\n")
    (top / "book/one.md").write_text(PAGE)
    for label, name in enumerate(("dark", "light")):
        (top / "pictures" / name).mkdir(parents=True)
        for n in range(10):
            Image.new("L", (32, 32), 200 * label + n).save(top / "pictures" / name / f"{n}.png")
    build(top)
    return top


def test_a_page_runs_again_when_the_data_or_the_package_changes_and_not_its_prose(book):
    marks = [last_run(book)]
    (book / "book/one.md").write_text(f"{PAGE}\nOne more sentence.\n")
    assert build(book) == marks[0]

    Image.new("L", (32, 32), 50).save(book / "pictures/dark/new.png")
    marks.append(build(book))
    (book / "convcourse/figures/new.js").write_text("// A script that a figure could hold.\n")
    marks.append(build(book))
    assert len(set(marks)) == 3
    assert len(list((book / "_build/.jupyter_cache").iterdir())) == 1


def test_a_published_page_gains_links_to_the_notebooks_in_the_site(book):
    assert "colab.research" not in (book / HTML).read_text(encoding="utf-8")
    build(book, CONVCOURSE_SITE=SITE, CONVCOURSE_SITE_REPOSITORY="https://github.com/school/site")
    paths = re.findall(f'href="{COLAB}([^"]+)"', (book / HTML).read_text(encoding="utf-8"))
    assert [Path(path).name for path in paths] == [
        "one-chapter.ipynb",
        "01-cross-correlation.ipynb",
    ]
    site = book / "_build/html"
    # Without .nojekyll, GitHub Pages leaves out every folder whose name starts with an underscore.
    assert all((site / path).is_file() for path in [*paths, ".nojekyll"])
    assert all(f"{SITE}{BUNDLE}" in (site / path).read_text("utf-8") for path in paths)
    with ZipFile(site / BUNDLE) as bundle:
        assert bundle.read("convcourse/site.txt").decode().strip() == SITE


def test_a_cell_that_fails_among_many_pages_is_shown(book, tmp_path):
    top = shutil.copytree(book, tmp_path / "many", ignore=shutil.ignore_patterns("_build"))
    pages = [f"book/p{n}" for n in range(6)]
    for page in pages:
        (top / f"{page}.md").write_text("# Page\n")
    (top / "book/p0.md").write_text(PAGE.replace("uuid4", "misspelt"))
    toc = {"format": "jb-book", "root": "book/index", "chapters": [{"file": p} for p in pages]}
    (top / "_toc.yml").write_text(yaml.safe_dump(toc))
    with pytest.raises(AssertionError, match="has no attribute 'misspelt'"):
        build(top)
