"""Where a course keeps the secret from which its hidden inputs are drawn."""

from pathlib import Path

SEED_FILE = ".convcourse-seed"  # in the root of an instructor's course


def surrounding_seed() -> str:
    """nbgrader runs a notebook inside the course's folder. Anywhere else, this is ""."""
    files = (folder / SEED_FILE for folder in Path.cwd().parents)
    return next((file.read_text().strip() for file in files if file.is_file()), "")
