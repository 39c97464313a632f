"""Sphinx extension: a cache that cannot go stale, downloads, quizzes, and no need of a network."""

from pathlib import Path

from sphinx.application import Sphinx

from course_site import downloads, execution, launch, offline, parallel, quiz


def setup(app: Sphinx) -> dict[str, bool | int]:
    for part in (execution, downloads, launch, offline, parallel, quiz):
        part.connect(app)
    # Sphinx reads every page again when this number changes, as it does with any edit here.
    edition = int(execution.folder_digest(Path(__file__).parent)[:8], 16)
    return {"parallel_read_safe": True, "parallel_write_safe": True, "env_version": edition}
