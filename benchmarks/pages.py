"""Weigh every page of a built site: the files that Chromium loads to show it.

    python benchmarks/pages.py [_build/html]

Compressed sizes are those of gzip, which web servers apply. Shared files are cached after a visit.
"""

import gzip
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from tests.browser import chromium, open_tab


def kilobytes(files: set[Path]) -> str:
    contents = [file.read_bytes() for file in files]
    plain, packed = sum(map(len, contents)), sum(len(gzip.compress(c, 6)) for c in contents)
    return f"{plain / 1000:,.0f} | {packed / 1000:,.0f}"


def main() -> None:
    site = Path(sys.argv[1] if sys.argv[1:] else ROOT / "_build/html").resolve()
    if not (pages := sorted(site.glob("book/*.html"))):
        sys.exit(f"{site} holds no page; build the site first.")
    print("| Page | First visit, kB | Compressed | Its own files, kB | Compressed |")
    with chromium() as browser:
        for page in pages:
            with open_tab(browser) as tab:
                addresses: list[str] = []
                tab.page.on("request", lambda request, seen=addresses: seen.append(request.url))
                tab.page.goto(page.as_uri(), wait_until="networkidle")
            found = (urlsplit(address) for address in addresses)
            files = {Path(url2pathname(url.path)) for url in found if url.scheme == "file"}
            own = {file for file in files if not file.is_relative_to(site / "_static")}
            print(f"| {page.stem} | {kilobytes(files)} | {kilobytes(own)} |", flush=True)


if __name__ == "__main__":
    main()
