"""The system's Chromium, driven by Playwright and kept off the network."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Browser, Page, Route, sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
)


@dataclass
class Tab:
    """A page, and everything that has gone wrong in it."""

    page: Page
    outside_requests: list[str] = field(default_factory=list)  # aborted before they were sent
    failed_requests: list[str] = field(default_factory=list)
    script_errors: list[str] = field(default_factory=list)


def is_local(url: str) -> bool:
    parts = urlsplit(url)
    if parts.scheme in {"data", "blob", "about"}:
        return True
    if parts.scheme == "file" and not parts.netloc:
        return True
    return parts.hostname in {"localhost", "127.0.0.1", "::1"}


@contextmanager
def chromium() -> Iterator[Browser]:
    """Start the browser, or fail if none is installed."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        pytest.fail(f"no browser on PATH: install one of {', '.join(PROGRAMS)}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=list(ARGUMENTS))
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_tab(browser: Browser, **options: Any) -> Iterator[Tab]:
    """A blank tab with no history. `options`, such as `viewport`, go to `Browser.new_context`."""
    # A service worker's requests would pass by the filter.
    with browser.new_context(service_workers="block", **options) as context:
        tab = Tab(context.new_page())

        def abort(route: Route) -> None:
            tab.outside_requests.append(route.request.url)
            route.abort()

        context.route(lambda url: not is_local(url), abort)
        # A socket that is routed, and not passed on, never connects.
        context.route_web_socket(
            lambda url: not is_local(url), lambda socket: tab.outside_requests.append(socket.url)
        )
        tab.page.on("requestfailed", lambda request: tab.failed_requests.append(request.url))
        tab.page.on("pageerror", lambda error: tab.script_errors.append(str(error)))
        yield tab
