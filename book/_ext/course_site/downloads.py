"""What a reader can take away from the site, and what must never be in it."""

import json
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from autograder.bundle import write_bundle
from autograder.plain_notebook import plain_notebook
from autograder.set_up import BUNDLE, with_site
from convcourse.errors import CourseError


def connect(app: Sphinx) -> None:
    # The theme draws its download button at priority 501, from what it then finds in the context.
    app.connect("html-page-context", offer_notebook, priority=400)
    app.connect("env-updated", refuse_solutions)
    app.connect("build-finished", offer_bundle)
    app.connect("build-finished", give_assignments_the_address)
    app.connect("build-finished", wrap_notebooks)


def offer_notebook(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if page == app.config.root_doc or "kernelspec" not in app.env.metadata.get(page, {}):
        return
    text = Path(app.env.doc2path(page)).read_text(encoding="utf-8")
    # Under the page's own name, it would be saved over the reader's assignment.
    context["ipynb_source"] = f"{page}-chapter.ipynb"
    target = Path(app.outdir) / "_sources" / context["ipynb_source"]
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(plain_notebook(text, page, app.config.html_baseurl), target)


def offer_bundle(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        try:
            sources, target = Path(app.srcdir), app.outdir / BUNDLE
            write_bundle(sources, sources / "exercises", target, app.config.html_baseurl)
        except CourseError as problem:
            raise SphinxError(str(problem)) from None


def give_assignments_the_address(app: Sphinx, error: Exception | None) -> None:
    """On Colab, an assignment from a published site then fetches the bundle itself."""
    if error is None and app.builder.format == "html":
        for source, (_, name) in app.env.dlfiles.items():
            if name.endswith(".ipynb"):
                notebook = (app.srcdir / source).read_bytes()
                target = app.outdir / "_downloads" / name
                target.write_bytes(with_site(notebook, app.config.html_baseurl))


def wrap_notebooks(app: Sphinx, error: Exception | None) -> None:
    """Put beside each notebook the script by which course.js saves it when there is no server."""
    if error is None and app.builder.format == "html":
        for path in sorted(Path(app.outdir).rglob("*.ipynb")):
            name, text = json.dumps(path.name), json.dumps(path.read_text(encoding="utf-8"))
            path.with_suffix(".ipynb.js").write_text(f"saveNotebook({name}, {text});\n")


def refuse_solutions(app: Sphinx, env: BuildEnvironment) -> None:
    """Stop before anything is written if a page includes, or links to, a file of solutions/."""
    top = Path(app.srcdir).resolve()
    for page, names in env.dependencies.items():
        for name in names:
            if (top / name).resolve().is_relative_to(top / "solutions"):
                raise SphinxError(f"{page} would publish {name}; use its notebook in exercises/.")
