"""The parts of the site's extension that can be tried with no build."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
import yaml
from docutils import nodes
from docutils.core import publish_doctree
from myst_parser.docutils_ import Parser
from sphinx.errors import SphinxError

from autograder.plain_notebook import plain_markdown, plain_notebook

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "book/_ext"))

from course_site.downloads import refuse_solutions  # noqa: E402
from course_site.execution import cache_key, key_the_cache  # noqa: E402
from course_site.launch import colab_folder  # noqa: E402
from course_site.parallel import share_out  # noqa: E402
from course_site.quiz import arrange_quizzes  # noqa: E402

SITE = "https://example.org/course/"
BOOK = {path: path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("book/*.md"))}
NOTEBOOKS = [path for path, text in BOOK.items() if "{code-cell}" in text and path.stem != "index"]
QUIZ = """\
:::{admonition} Question 1
:class: quiz
Which is $2 - 1$?

- $0$
  - No. That is
    one too few.
- `1`
  - Yes. It *is*.
:::"""
PAGE = """\
---
kernelspec: {display_name: Python 3, language: python, name: python3}
---

# Title

```{code-cell} ipython3
shown = "[a](b.md)"
```

```{code-cell} ipython3
---
mystnb:
  image:
    alt: A figure.
tags: [remove-input]
---
draw()
```
"""


@pytest.fixture
def package(tmp_path):
    for name in ("figures/grids.py", "results.json", "checks/judge.py", "__pycache__/a.pyc"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("old")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("figures/grids.py", True),
        ("figures/new.py", True),
        ("results.json", True),
        ("figures/interactive/window.js", True),
        ("figures/interactive/window.css", True),
        ("checks/judge.py", True),
        ("__pycache__/a.pyc", False),
        ("figures/.grids.py.swp", False),
    ],
)
def test_the_key_follows_every_file_of_the_package(package, name, matters):
    before = cache_key(package, "data")
    (package / name).parent.mkdir(exist_ok=True)
    (package / name).write_text("new")
    assert (cache_key(package, "data") != before) == matters


def test_the_key_follows_the_data(package):
    assert cache_key(package, "one") != cache_key(package, "another")


def test_generated_data_is_announced(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("CONVCOURSE_DATA", raising=False)
    monkeypatch.setenv("CONVCOURSE_OFFLINE", "0")
    monkeypatch.setenv("CONVCOURSE_MIRROR", "not-an-address")
    monkeypatch.setenv("CONVCOURSE_CACHE", str(tmp_path / "empty"))
    key_the_cache(SimpleNamespace(outdir=tmp_path / "html"), SimpleNamespace())
    assert "Using generated shapes, because CIFAR-10" in capsys.readouterr().out
    assert os.environ["CONVCOURSE_OFFLINE"] == "1", "the chapters would each try again"


def test_a_mistyped_image_folder_stops_the_build(tmp_path, monkeypatch):
    monkeypatch.setenv("CONVCOURSE_DATA", str(tmp_path / "missing"))
    with pytest.raises(SystemExit, match="does not exist"):
        key_the_cache(SimpleNamespace(outdir=tmp_path / "html"), SimpleNamespace())


@pytest.mark.skipif(sys.platform != "linux", reason="only there are chapters run side by side")
@pytest.mark.parametrize(("safe", "order", "jobs"), [(True, "fdbeca", 2), (None, "abcdef", 1)])
def test_pages_are_dealt_out_evenly_unless_an_extension_may_mind(
    tmp_path, monkeypatch, safe, order, jobs
):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: {0, 1})
    for size, page in enumerate(pages := list("abcdef")):
        (tmp_path / page).write_text("x" * size)
    extension = SimpleNamespace(parallel_read_safe=safe, parallel_write_safe=True)
    config = SimpleNamespace(nb_execution_cache_path=tmp_path / "cache")
    app = SimpleNamespace(parallel=1, extensions={"theirs": extension}, config=config)
    share_out(app, SimpleNamespace(doc2path=tmp_path.joinpath), pages)
    assert ("".join(pages), app.parallel) == (order, jobs)


def test_a_page_may_not_publish_a_solution(tmp_path):
    app = SimpleNamespace(srcdir=tmp_path)
    refuse_solutions(app, SimpleNamespace(dependencies={"book/a": {"exercises/a/a.ipynb"}}))
    with pytest.raises(SphinxError, match="book/a would publish"):
        refuse_solutions(app, SimpleNamespace(dependencies={"book/a": {"book/../solutions/a.py"}}))


@pytest.mark.parametrize(
    ("myst", "without_a_site", "with_a_site"),
    [
        ("[Two\nlines](b.md)", "*Two\nlines*", f"[Two\nlines]({SITE}book/b.html)"),
        ("[Size](b.md#the-size)", "*Size*", f"[Size]({SITE}book/b.html#the-size)"),
        ("[Above](#above)", "*Above*", f"[Above]({SITE}book/a.html#above)"),
        (
            "{download}`Get it\n<../exercises/a/a.ipynb>`",
            "Get it (`a.ipynb`, in `convcourse-bundle.zip`)",
            f"[Get it]({SITE}convcourse-bundle.zip) (`a.ipynb`, in `convcourse-bundle.zip`)",
        ),
    ],
)
def test_a_link_points_to_the_site_or_becomes_text(myst, without_a_site, with_a_site):
    assert plain_markdown(myst, "book/a", "") == without_a_site
    assert plain_markdown(myst, "book/a", SITE) == with_a_site


@pytest.mark.parametrize("text", ["[A](https://example.org/a.md)", "$K[a](x)$", "`layers[0]()`"])
def test_outside_links_formulas_and_code_are_left_alone(text):
    assert plain_markdown(text, "book/a", "") == text


def test_answers_stay_folded_and_notes_stand_apart():
    myst = (
        ":::{admonition} Answer\n:class: dropdown\nIt is $3$.\n:::\n\nBetween.\n\n"
        ":::{admonition} Take care\n:class: warning\nOne.\n\nTwo.\n:::"
    )
    assert plain_markdown(myst, "book/a", "") == (
        "<details>\n<summary>Answer</summary>\n\nIt is $3$.\n\n</details><br>\n\nBetween.\n\n"
        "<blockquote>\n\n**Take care**\n\nOne.\n\nTwo.\n\n</blockquote>"
    )


def test_a_notebook_starts_with_the_bundle_and_keeps_all_its_code():
    notebook = plain_notebook(PAGE, "book/a", "")
    title, set_up, shown, hidden = notebook.cells
    assert title.source == "# Title"
    assert "convcourse-bundle*.zip" in set_up.source
    assert (shown.source, shown.metadata) == ('shown = "[a](b.md)"', {})
    assert (hidden.source, hidden.metadata) == ("draw()", {"jupyter": {"source_hidden": True}})
    assert notebook == plain_notebook(PAGE, "book/a", "")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_chapter_uses_only_the_myst_that_can_be_made_plain(path):
    notebook = plain_notebook(path.read_text(encoding="utf-8"), f"book/{path.stem}", "")
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    directive, role, label = r"^\s*(?::::|```\{|:class:).*", r"\{[\w:-]+\}`", r"^\(.+\)=$"
    dead_link = r"\]\((?!https?:)[^)\s]*(?:\.\w+|#[\w-]+)\)"
    assert re.findall("|".join((directive, role, label, dead_link)), prose, re.MULTILINE) == []
    # A directive that a cell prints as Markdown would be shown raw, too.
    assert not any(":::{" in cell.source for cell in notebook.cells)


def arrange(text):
    settings = {"myst_enable_extensions": ["colon_fence"]}
    tree = publish_doctree(text, parser=Parser(), settings_overrides=settings)
    arrange_quizzes(SimpleNamespace(env=SimpleNamespace(docname="book/a")), tree)
    return tree


def test_a_quiz_keeps_its_replies_apart_from_its_choices():
    choices, replies = arrange(QUIZ).findall(nodes.enumerated_list)
    assert [choice.astext() for choice in choices] == ["$0$", "1"]
    assert [reply["classes"] for reply in replies] == [["quiz-wrong"], ["quiz-right"]]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Yes.", "No.", "exactly one .* has 0"),
        ("No.", "Yes.", "exactly one .* has 2"),
        ("No.", "Not quite.", "must start its reply"),
        ("  - Yes.", "- Yes.", "one reply in a list under it"),
        ("  - Yes.", "  - No.\n  - Yes.", "one reply in a list under it"),
        ("*is*.\n", "*is*.\n\nThink first.\n", "must end in a list"),
    ],
)
def test_a_faulty_quiz_stops_the_build(old, new, complaint):
    with pytest.raises(SphinxError, match=f"book/a: “Question 1” .*{complaint}"):
        arrange(QUIZ.replace(old, new))


def test_a_downloaded_quiz_shows_its_choices_and_folds_its_replies():
    assert plain_markdown(QUIZ, "book/a", "") == (
        "**Question 1**\n\nWhich is $2 - 1$?\n\n- **A.** $0$\n- **B.** `1`\n\n"
        "<details>\n<summary>Every answer, explained</summary>\n\n"
        "- **A.** No. That is one too few.\n- **B.** Yes. It *is*.\n\n</details><br>"
    )


@pytest.mark.parametrize("ending", ["", "/", ".git"])
def test_colab_needs_both_a_site_and_a_repository(ending):
    repository = f"https://github.com/a-school/course.site{ending}"
    assert colab_folder(SITE, repository, "pages") == (
        "https://colab.research.google.com/github/a-school/course.site/blob/pages"
    )
    assert colab_folder("", repository, "pages") == colab_folder(SITE, "", "pages") == ""


@pytest.mark.parametrize(
    ("site", "repository"), [("example.org", ""), (SITE, "https://example.org/a/b"), (SITE, "a/b")]
)
def test_an_address_that_would_make_dead_links_stops_the_build(site, repository):
    with pytest.raises(SystemExit, match="https://"):
        colab_folder(site, repository, "pages")


def test_the_workflow_publishes_the_branch_that_colab_is_sent_to():
    workflow = yaml.safe_load((ROOT / ".github/workflows/publish.yml").read_text())
    config = yaml.safe_load((ROOT / "_config.yml").read_text())
    assert workflow["env"]["BRANCH"] == config["repository"]["branch"]


def test_the_workflow_stops_before_the_build_if_it_cannot_get_the_real_data(tmp_path):
    workflow = yaml.safe_load((ROOT / ".github/workflows/publish.yml").read_text())
    [build] = [
        step["run"] for step in workflow["jobs"]["build"]["steps"] if "make" in step.get("run", "")
    ]
    # Nothing is to be installed, and the cache is empty.
    command = [*build.split(), "--old-file=.venv/installed", f"BIN={Path(sys.executable).parent}"]
    offline = {"CONVCOURSE_OFFLINE": "1", "CONVCOURSE_CACHE": str(tmp_path)}
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | offline, capture_output=True, text=True
    )
    assert done.returncode and "CIFAR-10 is not in the cache" in done.stderr
    assert "jupyter-book" not in done.stdout


@pytest.mark.parametrize("page", ["index", "instructors", "glossary"])
def test_an_overview_leads_to_every_chapter(page):
    text = BOOK[ROOT / "book" / f"{page}.md"]
    assert [p.name for p in BOOK if p.name[0].isdigit() and f"({p.name}" not in text] == []


def test_every_source_that_a_chapter_links_to_is_in_the_references():
    chapters = "".join(text for path, text in BOOK.items() if path.name[0].isdigit())
    references = BOOK[ROOT / "book/references.md"]
    cited = re.findall(r"\]\((https://[^)#\s]+)", chapters)
    assert cited
    assert [address for address in cited if address not in references] == []


def test_every_term_of_the_glossary_has_its_chinese_and_its_place_in_the_alphabet():
    terms = re.findall(r"^(.+)\n: ", BOOK[ROOT / "book/glossary.md"], re.MULTILINE)
    assert terms
    assert [t for t in terms if not re.search(r'<span lang="zh-Hans">.*[一-鿿]', t)] == []
    names = [re.split(r"[,<]", term)[0].strip().lower() for term in terms]
    assert names == sorted(set(names))
