"""A chapter as a notebook for JupyterLab or Colab, which would show MyST's own syntax raw."""

import posixpath
import re
from html import escape
from string import ascii_uppercase

import jupytext
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode, v4

from autograder.set_up import BUNDLE, set_up_cell

REPLIES = "Every answer, explained"

_HIDING_TAGS = {"remove-input", "remove-cell", "hide-input", "hide-cell"}
_ADMONITION = re.compile(
    r"^:::\{admonition\} (?P<title>[^\n]+)\n(?::class: (?P<kinds>[^\n]+)\n)?(?P<body>.*?)^:::$",
    re.MULTILINE | re.DOTALL,
)
_DOWNLOAD = re.compile(r"\{download\}`(?P<text>[^`<]+?)\s*<(?P<path>[^`>]+)>`")
_PAGE_LINK = re.compile(
    r"\[(?P<text>[^\[\]]+)\]\((?=[^)])(?:(?P<page>[\w./-]+)\.md)?(?P<anchor>#[\w-]+)?\)"
)


def plain_notebook(text: str, page: str, site: str) -> NotebookNode:
    """The MyST notebook `text`, with no outputs and a set-up cell before its first code.

    `page` is its name in the book, and `site` the book's address, or "" if it has none.
    """
    source = jupytext.reads(text, fmt="md:myst")
    cells = []
    for cell in source.cells:
        if cell.cell_type == "markdown":
            cells.append(v4.new_markdown_cell(plain_markdown(cell.source, page, site)))
            continue
        if not any(earlier.cell_type == "code" for earlier in cells):
            cells.append(v4.new_code_cell(set_up_cell("import convcourse", site)))
        cells.append(v4.new_code_cell(cell.source))
        tags = set(cell.metadata.get("tags", []))
        if tags & _HIDING_TAGS:
            cells[-1].metadata["jupyter"] = {"source_hidden": True}
        if "raises-exception" in tags:
            cells[-1].metadata["tags"] = ["raises-exception"]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return v4.new_notebook(cells=cells, metadata={"kernelspec": source.metadata.kernelspec})


def plain_markdown(text: str, page: str, site: str) -> str:
    """Rewrite admonitions, downloads and links. With no `site` to point to, a link becomes text."""
    site = site.rstrip("/")

    def download(match: re.Match[str]) -> str:
        label = f"[{match['text']}]({site}/{BUNDLE})" if site else match["text"]
        return f"{label} (`{posixpath.basename(match['path'])}`, in `{BUNDLE}`)"

    def link(match: re.Match[str]) -> str:
        if not site:
            return f"*{match['text']}*"
        other = match["page"] and posixpath.join(posixpath.dirname(page), match["page"])
        address = f"{site}/{posixpath.normpath(other or page)}.html{match['anchor'] or ''}"
        return f"[{match['text']}]({address})"

    return _ADMONITION.sub(_admonition, _PAGE_LINK.sub(link, _DOWNLOAD.sub(download, text)))


def _admonition(match: re.Match[str]) -> str:
    title, body, kinds = match["title"].strip(), match["body"].strip(), match["kinds"] or ""
    if "dropdown" in kinds:
        return _folded(title, body)
    if "quiz" in kinds:
        return _quiz(title, body)
    # A "> " before each line would end up inside any formula that spans several lines.
    return f"<blockquote>\n\n**{title}**\n\n{body}\n\n</blockquote>"


def _folded(title: str, body: str) -> str:
    return f"<details>\n<summary>{escape(title)}</summary>\n\n{body}\n\n</details><br>"


def _quiz(title: str, body: str) -> str:
    """The question and its lettered choices, with all the replies folded under them."""
    listed = SyntaxTreeNode(MarkdownIt().parse(body)).children[-1]
    assert listed.map is not None
    question = "\n".join(body.splitlines()[: listed.map[0]]).strip()
    choices: list[str] = []
    replies: list[str] = []
    for letter, item in zip(ascii_uppercase, listed.children, strict=False):
        for found, part in zip((choices, replies), item.children, strict=True):
            text = " ".join(node.content for node in part.walk() if node.type == "inline")
            found.append(f"- **{letter}.** {' '.join(text.split())}")
    parts = (f"**{title}**", question, "\n".join(choices), _folded(REPLIES, "\n".join(replies)))
    return "\n\n".join(parts)
