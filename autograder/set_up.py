"""The first cell of every notebook that students get: it finds the bundle, and checks its age."""

import json

from convcourse import VERSION

BUNDLE = "convcourse-bundle.zip"

_FIND = """\
import glob
import os
import sys

# On Colab, the course's package comes from the newest bundle that you have uploaded.
sys.path += sorted(glob.glob("convcourse-bundle*.zip"), key=os.path.getmtime, reverse=True)
"""

_FETCH = """
try:
    import convcourse
except ModuleNotFoundError:  # you have uploaded none, so fetch it from the course's site
    from pathlib import Path
    from urllib.request import urlopen

    with urlopen({address}, timeout=30) as reply:
        Path("convcourse-bundle.zip").write_bytes(reply.read())
    sys.path.append("convcourse-bundle.zip")
"""

# The notebook makes this test itself, because an old bundle may know nothing of it.
_REFUSE_OLDER = f"""\
if getattr(sys.modules["convcourse"], "VERSION", ()) < {VERSION}:
    raise RuntimeError(
        "Your bundle is older than this notebook. Update it, as the book's page "
        "'Setting up' says, and then restart the kernel."
    )"""


def set_up_cell(imports: str, site: str = "") -> str:
    """The cell around `imports`, which must import from convcourse."""
    return _fetching(f"{_FIND}\n{imports.strip()}\n\n{_REFUSE_OLDER}", site)


def with_site(notebook: bytes, site: str) -> bytes:
    """A student's notebook, changed so that it fetches the bundle from `site` when it has none."""
    contents = json.loads(notebook)
    for cell in contents["cells"]:
        source = "".join(cell["source"])
        if (fetching := _fetching(source, site)) != source:
            cell["source"] = fetching.splitlines(keepends=True)
            # `nbgrader validate` would take the new text for the student's own edit.
            cell["metadata"].get("nbgrader", {}).pop("checksum", None)
    return (json.dumps(contents, indent=1, ensure_ascii=False) + "\n").encode()


def _fetching(source: str, site: str) -> str:
    if not site.lower().startswith(("http://", "https://")) or "urlopen" in source:
        return source
    address = json.dumps(f"{site.rstrip('/')}/{BUNDLE}")
    return source.replace(_FIND, _FIND + _FETCH.format(address=address))
