"""The cells of a notebook file, whichever editor saved it."""

import json
import re
from dataclasses import dataclass
from typing import Any

from convcourse.errors import CourseError

MAX_SOURCE = 1_000_000  # characters in all the cells; outputs do not count
# Raster formats only: an SVG can hold a script.
_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True)
class Cell:
    kind: str  # "code", "markdown" or "raw"
    source: str
    grade_id: str = ""
    pictures: tuple[str, ...] = ()  # pasted into it, as data addresses


def read_cells(content: bytes) -> list[Cell]:
    """Raises CourseError with the end of a sentence that starts with the file's name."""
    if not content.strip():
        raise CourseError("is empty")
    if content.startswith(b"%PDF"):
        raise CourseError("is a PDF, not a notebook")
    try:
        notebook = json.loads(content, strict=False)
    except (ValueError, RecursionError):
        damaged = b'"cell' in content[:2000]
        raise CourseError("is cut short or damaged" if damaged else "is not a notebook") from None
    listed = _field(notebook, "cells")
    if not isinstance(listed, list):
        raise CourseError("is not a notebook of format 4")
    cells = [_cell(cell) for cell in listed]
    if sum(len(cell.source) + 100 for cell in cells) > MAX_SOURCE:
        raise CourseError(f"has more than {MAX_SOURCE:,} characters of code and text")
    return cells


def defines(cell: Cell, name: str) -> bool:
    """Whether the cell looks like a definition of `name`, even one with a syntax error."""
    pattern = rf"^[ \t]*(def|class)[ \t]+{name}\b|^{name}[ \t]*="
    return cell.kind == "code" and bool(re.search(pattern, cell.source, re.MULTILINE))


def _cell(stored: Any) -> Cell:
    """JupyterLab keeps a pasted picture beside the cell's text, and Colab inside it."""
    kind, source = _text(_field(stored, "cell_type")), _text(_field(stored, "source"))
    pictures = []
    if kind != "code":
        pictures = _PICTURE.findall(source)
        source = _PICTURE.sub("a pasted picture", source)
    for attachment in _values(_field(stored, "attachments")).values():
        for media_type, content in _values(attachment).items():
            address = f"data:{media_type};base64,{''.join(_text(content).split())}"
            if _PICTURE.fullmatch(address):
                pictures.append(address)
    label = _text(_field(stored, "metadata", "nbgrader", "grade_id"))
    return Cell(kind, source, label, tuple(pictures))


def _values(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return re.sub("[\ufeff\0\ud800-\udfff]", "", re.sub("\r\n?", "\n", text))
