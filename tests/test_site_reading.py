"""What a reader does on the built site: answer, search, navigate and print."""

import re

import pytest

from tests.browser import open_tab
from tests.built_site import (
    CHAPTERS,
    PAPER,
    SCREENS,
    SITE,
    STICKS_OUT,
    faults,
    needs_the_site,
    values,
    visit,
)

pytestmark = needs_the_site


def test_a_question_answers_back_by_touch_and_by_keyboard(browser):
    with open_tab(browser, **SCREENS["phone"]) as tab:
        visit(tab, "primer")
        quiz = tab.page.get_by_role("group", name="Question 1")
        reply, buttons = quiz.get_by_role("status"), quiz.get_by_role("button")
        assert not re.search(r"Yes\.|No\.", quiz.inner_text())

        buttons.nth(1).tap()
        assert reply.inner_text().startswith("No. A slice excludes its end")
        assert not quiz.locator("summary").is_visible()

        tab.page.keyboard.press("Tab")
        tab.page.keyboard.press("Enter")
        assert reply.inner_text().startswith("Yes.")
        assert quiz.get_by_role("button", pressed=True).inner_text().startswith("C.")
        quiz.locator("summary").click()
        assert quiz.locator(".quiz-replies").inner_text().count("No.") == buttons.count() - 1
        assert faults(tab) == {}


def test_a_choice_that_is_a_formula_has_a_name_for_screen_readers(browser):
    with open_tab(browser) as tab:
        visit(tab, CHAPTERS[0])
        tree = tab.page.context.new_cdp_session(tab.page).send("Accessibility.getFullAXTree")
    names = [node.get("name", {}).get("value") for node in tree["nodes"]]
    assert "B. 24 × 30" in names


def test_a_question_can_be_used_with_no_script(browser):
    with open_tab(browser, java_script_enabled=False) as tab:
        tab.page.goto((SITE / "book/primer.html").as_uri())
        quiz = tab.page.locator(".quiz").first
        assert "(3, 3, 6)" in quiz.inner_text()
        assert "Yes." not in quiz.inner_text()
        quiz.locator("summary").press("Enter")
        assert "Yes." in quiz.inner_text()


def test_a_chapter_prints_light_and_whole_without_the_menus(browser):
    with open_tab(browser, viewport=PAPER, color_scheme="dark") as tab:
        visit(tab, CHAPTERS[0])
        tab.page.emulate_media(media="print")
        tab.page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert tab.page.get_attribute("html", "data-theme") == "light"
        assert tab.page.locator("h1:visible").count() == 1
        assert tab.page.locator("nav:visible, .copybtn:visible").count() == 0
        assert tab.page.locator(".quiz-right:visible").count() == len(values(tab, ".quiz", "1")) > 0
        assert not any(tab.page.eval_on_selector_all("article, pre", f"a => a.map({STICKS_OUT})"))
        tab.page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert tab.page.get_attribute("html", "data-theme") == "dark"
        assert tab.page.locator(".quiz details[open]").count() == 0


def test_the_formula_sheet_prints_on_one_page(browser):
    with open_tab(browser) as tab:
        visit(tab, "formulas")
        assert len(re.findall(rb"/Type /Page\b", tab.page.pdf(format="A4"))) == 1


def test_the_menus_and_the_switch_of_theme_work_on_a_phone(browser):
    with open_tab(browser, **SCREENS["phone"]) as tab:
        visit(tab, "setup")
        tab.page.set_default_timeout(10_000)
        tab.page.locator(".primary-toggle:visible").tap()
        tab.page.locator(".bd-sidebar-primary").get_by_role("link", name="Glossary").tap()
        tab.page.wait_for_url("**/glossary.html")
        tab.page.locator(".secondary-toggle:visible").tap()
        tab.page.locator(".bd-sidebar-secondary").get_by_role("link", name="D to F").tap()
        tab.page.wait_for_url("**#d-to-f")
        tab.page.locator(".theme-switch-button:visible").tap()
        assert tab.page.get_attribute("html", "data-theme") == "light"


@pytest.mark.parametrize(
    ("screen", "word", "page"),
    [("desktop", "sharpen", CHAPTERS[0]), ("phone", "感受野", "glossary")],
)
def test_search_finds_a_page_with_no_network(browser, screen, word, page):
    with open_tab(browser, **SCREENS[screen]) as tab:
        visit(tab, "setup")
        tab.page.locator("button.search-button__button:visible").last.click()
        tab.page.keyboard.type(word)
        tab.page.keyboard.press("Enter")
        tab.page.wait_for_url("**/search.html?*")
        tab.page.wait_for_selector(f"#search-results a[href*='{page}']")
        assert tab.outside_requests == []
