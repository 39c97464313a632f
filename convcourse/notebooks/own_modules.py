"""Choosing the student's own modules that a notebook is run with."""

import re
from collections.abc import Callable, Iterable, Sequence

from convcourse.notebooks.cells import Cell

MAX_BYTES = 1 << 20
MAX_COUNT = 300


def own_modules(
    cells: Sequence[Cell],
    beside: Iterable[str],
    read: Callable[[str], Iterable[tuple[str, bytes]]],
) -> dict[str, bytes]:
    """The .py files, by their paths, of each file or folder `beside` it that its code names.

    `read` gives those of one file or folder. A student's folder may hold far more than their work.
    """
    waiting = {entry for entry in beside if entry != "convcourse" and not entry.startswith(".")}
    chosen: dict[str, bytes] = {}
    room, texts = MAX_BYTES, [cell.source for cell in cells if cell.kind == "code"]
    for text in texts:
        for entry in sorted(waiting):
            stem = entry.removesuffix(".py")
            if stem not in text or not re.search(rf"(?<!\w){re.escape(stem)}(?!\w)", text):
                continue
            waiting.remove(entry)
            for path, content in read(entry):
                if len(content) > room or len(chosen) == MAX_COUNT:
                    break
                chosen[path], room = content, room - len(content)
                texts.append(content.decode(errors="replace"))
    return chosen
