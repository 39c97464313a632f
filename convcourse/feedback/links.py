"""Links from feedback to the section of the book that explains the matter."""

import os
import re
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

SITE_FILE = "site.txt"  # a published bundle holds the site's address in this file of the package


def published_site() -> str:
    """The address of the course's site, or "" if it has none."""
    recorded = files("convcourse") / SITE_FILE
    fallback = recorded.read_text(encoding="utf-8") if recorded.is_file() else ""
    return os.environ.get("CONVCOURSE_SITE", fallback).strip()


def nearest_site() -> str:
    """The published site, or else the way to a copy built in a folder above this one."""
    if address := published_site():
        return address
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_build/html/book/setup.html").exists():
            return quote(Path(os.path.relpath(folder / "_build/html")).as_posix())
    return ""


def anchor(section: str) -> str:
    return re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9]+", "-", section.lower())).strip("-")


def located(chapter: str, section: str) -> tuple[str, str]:
    """A section of another chapter is written "chapter#heading"."""
    other, _, heading = section.rpartition("#")
    return other or chapter, heading


def section_link(site: str, chapter: str, section: str) -> str:
    chapter, section = located(chapter, section)
    return f"{site.rstrip('/')}/book/{chapter}.html#{anchor(section)}" if site else ""


def section_title(chapter: str, section: str) -> str:
    chapter, section = located(chapter, section)
    return f"“{section}” in chapter {int(chapter.partition('-')[0])}"
