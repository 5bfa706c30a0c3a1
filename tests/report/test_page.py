"""The history page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from auditor.report.history import html

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page with no network. Any script error, dialog, policy breach or request fails the test."""
    context, trouble = browser.new_context(offline=True), []

    def open_page(history, fragment=""):
        path = tmp_path / "history.html"
        path.write_text(history if isinstance(history, str) else html.render(history))
        page = context.new_page()
        for event in ("pageerror", "dialog", "console"):
            page.on(event, trouble.append)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    context.close()
    assert [str(item) for item in trouble] == []


def subjects(page):
    return page.locator(".opener").all_inner_texts()


def status(page):
    return page.get_by_role("status").inner_text()


def test_ten_thousand_changes_put_one_page_of_rows_in_the_document(visit, make_history):
    page = visit(make_history(10_000))
    assert status(page) == "1 to 50 of 10,000"
    assert page.locator("*").count() < 2_000
    page.get_by_role("button", name="Last", exact=True).click()
    assert subjects(page)[-1] == "Plain number 9999."
    page.get_by_role("searchbox").fill("number 4321.")
    assert subjects(page) == ["Plain number 4321."]


def test_filters_combine_and_survive_as_a_link(visit, make_history):
    history = make_history(200)
    page = visit(history)
    page.locator(".tile", has_text="blocked").click()
    page.locator(".bar", has_text="Claude").click()
    wanted = [it.subject for it in history.changes if it.verdict == "blocked" and it.agents == ("Claude",)]
    assert subjects(page) == wanted != []
    assert subjects(visit(history, "#" + page.url.partition("#")[2])) == wanted


def test_the_timeline_accounts_for_every_change(visit, make_history):
    page = visit(make_history(200))
    labels = page.locator(".period").evaluate_all("bars => bars.map(bar => bar.ariaLabel)")
    assert sum(int(part.split()[0]) for label in labels for part in label.partition(": ")[2].split(", ")) == 200


def test_sorting_goes_both_ways(visit, make_history):
    page = visit(make_history(20))
    for first in ("blocked", "no-change"):
        page.get_by_role("button", name="Verdict").click()
        assert page.locator("tbody .pill").first.inner_text() == first


def test_the_keyboard_reaches_a_finding_and_keeps_its_place(visit, make_history):
    page = visit(make_history(200))
    for key in ("Tab", "Tab", "Enter"):  # past the theme switch, to the first tile
        page.keyboard.press(key)
    assert status(page) == "1 to 40 of 40"
    for key in ("/", *["Tab"] * 8, "Enter"):  # past the filter and six headers, to the first row
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.ariaExpanded") == "true"
    assert page.locator(".before pre").inner_text() == "assert fee(1) == 5  # Plain"
    assert page.locator(".after pre").inner_text() == "assert fee(1)"
    assert page.locator(".symbol small").inner_text() == "test_fee → Plain → shop.fee"
    page.keyboard.press("Escape")
    assert status(page) == "1 to 50 of 200"
    page.locator(".period").last.focus()
    for key in ("Home", "Enter"):
        page.keyboard.press(key)
    assert subjects(page)[-1] == "Plain number 199."


def test_a_test_links_to_the_change_that_wrote_it(visit, make_history):
    page = visit(make_history(20))
    page.get_by_role("tab", name="Today's tests").click()
    page.get_by_role("button", name="2026-01-01").first.click()
    assert subjects(page) == ["Plain number 1."]


def test_it_follows_the_system_theme_until_switched(visit, make_history):
    page = visit(make_history(5))

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.get_by_role("button", name="Switch theme").click()
    assert background() == light


def test_text_from_the_repository_stays_text(visit, make_history, hostile):
    page = visit(make_history(5, hostile))
    page.locator(".opener").first.click()
    for tab in ("Changes", "Still open", "Today's tests"):
        page.get_by_role("tab", name=tab).click()
        assert r"</script><img src=x onerror=alert(1)> \x1b[2J\u202e" in page.locator("tbody").inner_text()
        assert page.locator("img").count() == 0


def test_an_empty_history_and_a_mangled_link_still_draw(visit, make_history):
    assert status(visit(make_history(0))) == "Nothing to show."
    assert status(visit(make_history(5), "#tab=constructor&page=-3&sort=nothing")) == "1 to 5 of 5"


def test_the_real_command_writes_a_working_page(visit, stopped, tmp_path):
    assert stopped.run("history", "--output", str(tmp_path / "real.html")).status == 0
    page = visit((tmp_path / "real.html").read_text(), "#verdict=blocked")
    assert "test-disabled" in page.locator(".finding").first.inner_text()
