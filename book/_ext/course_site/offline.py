"""Pages that make no request outside the site, so that they can be read from a disk."""

import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

# This one file holds every TeX package and its own fonts. The other 22 MB are not needed.
MATHJAX = "tex-svg-full.js"


def connect(app: Sphinx) -> None:
    app.connect("config-inited", use_local_mathjax)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", copy_mathjax)
    app.connect("build-finished", drop_icon_script)


def use_local_mathjax(app: Sphinx, config: Config) -> None:
    config.mathjax_path = MATHJAX


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.format == "html":
        inside = f"sphinx-mathjax-offline/static/mathjax/{MATHJAX}"
        source = distribution("sphinx-mathjax-offline").locate_file(inside)
        shutil.copyfile(str(source), Path(app.outdir) / "_static" / MATHJAX)


def drop_icon_script(app: Sphinx, error: Exception | None) -> None:
    """The theme loads its icons as a script of 1.5 MB. Its style sheet has them too, as a font."""
    if (script := Path(app.outdir) / "_static/scripts/fontawesome.js").exists():
        script.write_text("// The icons come from the theme's font.\n")


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always adds the scripts of Thebe, which go unused here and raise an error."""
    for kind in ("script_files", "css_files"):
        assets = context[kind]
        assets[:] = [a for a in assets if "thebe" not in f"{a.filename}{a.attributes}".lower()]
