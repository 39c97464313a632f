"""A report as a fragment of HTML, for a notebook or a feedback page.

Styles are inline, and colours are translucent over the page's own, so the fragment needs no style
sheet and suits light and dark themes.
"""

import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.resources import files

from jinja2 import Environment, Template
from markupsafe import Markup, escape

from convcourse.feedback.links import section_link, section_title
from convcourse.feedback.report import NOT_ATTEMPTED, Report


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def template(package: str, name: str) -> Template:
    """A package's template. It escapes every value, and its filter `prose` sets `code` as code."""
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["prose"] = _prose
    return environment.from_string((files(package) / name).read_text(encoding="utf-8"))


def show(html: Callable[[], str], text: str) -> None:
    """Display the HTML in a notebook, and print the text anywhere else."""
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        from IPython.display import display

        display({"text/html": html(), "text/plain": text}, raw=True)
    else:
        print(text)


def as_html(report: Report, site: str = "") -> str:
    return template("convcourse.feedback", "report.html").render(
        report=report,
        not_attempted=NOT_ATTEMPTED,
        link=lambda section: section_link(site, report.chapter, section),
        title=lambda section: section_title(report.chapter, section),
    )
