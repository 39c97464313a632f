"""Links that open a notebook in Colab, once the site has been published.

Colab opens notebooks from GitHub, and not from a web server. So the links lead to the branch that
holds the built site, where the students' notebooks are and the solutions are not.
"""

import os
import re
import sys
from html import escape
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config

_GITHUB = re.compile(r"https://github\.com/(?P<name>[\w-]+/[\w.-]+?)(?:\.git)?/?")


def connect(app: Sphinx) -> None:
    app.add_config_value("course_colab", "", "html")
    app.connect("config-inited", read_addresses)
    app.connect("doctree-resolved", link_assignment)
    # After the theme has made its own buttons, at priority 501.
    app.connect("html-page-context", link_chapter, priority=600)


def read_addresses(app: Sphinx, config: Config) -> None:
    """The environment overrides _config.yml, so that a workflow need not edit it."""
    theme = config.html_theme_options
    config.html_baseurl = os.environ.get("CONVCOURSE_SITE") or config.html_baseurl
    repository = os.environ.get("CONVCOURSE_SITE_REPOSITORY") or theme["repository_url"]
    config.course_colab = colab_folder(config.html_baseurl, repository, theme["repository_branch"])


def colab_folder(site: str, repository: str, branch: str) -> str:
    """The address under which Colab finds the site's files, or "" if it is not published."""
    if site and not re.match(r"https?://[^/\s]+", site):
        sys.exit(f"The site's address is {site!r}; start it with https://, or leave it empty.")
    if not (site and repository):
        return ""
    if not (found := _GITHUB.fullmatch(repository)):
        sys.exit(
            f"Colab cannot open notebooks from {repository!r}; "
            "give the repository as https://github.com/OWNER/NAME, or leave it empty."
        )
    return f"https://colab.research.google.com/github/{found['name']}/blob/{quote(branch)}"


def link_chapter(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if app.config.course_colab and context.get("ipynb_source"):
        button = {
            "type": "link",
            "url": f"{app.config.course_colab}/_sources/{quote(context['ipynb_source'])}",
            "tooltip": "Open this page in Colab",
            "icon": "fas fa-rocket",
            "label": "colab-button",
        }
        context["header_buttons"].insert(0, button)


def link_assignment(app: Sphinx, tree: nodes.document, page: str) -> None:
    if not app.config.course_colab:
        return
    for link in list(tree.findall(addnodes.download_reference)):
        if link.get("filename", "").endswith(".ipynb") and isinstance(link.parent, nodes.paragraph):
            address = f"{app.config.course_colab}/_downloads/{quote(link['filename'])}"
            sentence = (
                f'<p>You can also <a class="colab" href="{escape(address)}">open the assignment in '
                "Colab</a>, where its first cell fetches all that it needs.</p>"
            )
            section = link.parent.parent
            section.insert(section.index(link.parent) + 1, nodes.raw("", sentence, format="html"))
