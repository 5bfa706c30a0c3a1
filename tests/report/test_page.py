"""The history page, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from auditor.report.history import html

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
DESKTOP, PHONE = 1280, 390
TABS = ("Changes", "Still open", "On its own word", "Today's tests")
at_both_widths = pytest.mark.parametrize("width", [DESKTOP, PHONE])


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page with no network. Any script error, dialog, policy breach or request fails the test."""
    context, trouble = browser.new_context(offline=True), []

    def open_page(history, fragment="", width=DESKTOP):
        path = tmp_path / "history.html"
        path.write_text(history if isinstance(history, str) else html.render(history))
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.set_default_timeout(15_000)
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


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def focused(page):
    return page.evaluate("document.activeElement.innerText")


def status(page):
    return page.get_by_role("status").inner_text()


def test_ten_thousand_changes_put_one_page_of_rows_in_the_document(visit, make_history):
    page = visit(make_history(10_000))
    assert status(page) == "1 to 50 of 10,000"
    assert page.locator("*").count() < 2_000
    page.get_by_role("button", name="Last", exact=True).first.click()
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
    verdicts = [label.partition(": ")[2].partition(";")[0] for label in labels]
    assert sum(int(part.split()[0]) for each in verdicts for part in each.split(", ")) == 200


def test_sorting_goes_both_ways(visit, make_history):
    page = visit(make_history(20))
    for first in ("blocked", "no-change"):
        page.get_by_role("button", name="Verdict").click()
        assert page.locator("tbody .pill").first.inner_text() == first


def test_the_keyboard_reaches_a_finding_and_keeps_its_place(visit, make_history):
    page = visit(make_history(200))
    for key in (*["Tab"] * 4, "Enter"):  # past the theme switch and two links, to the first tile
        page.keyboard.press(key)
    assert status(page) == "1 to 40 of 40"
    for key in ("/", *["Tab"] * 8, "Enter"):  # past the filter and six headers, to the first row
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.ariaExpanded") == "true"
    assert page.locator(".before pre").inner_text() == "assert fee(1) == 5  # Plain"
    assert page.locator(".after pre").inner_text() == "assert fee(1)"
    assert page.locator(".symbol small").inner_text() == "test_fee → Plain → shop.fee"
    page.keyboard.press("Escape")
    assert (page.evaluate("document.activeElement.ariaExpanded"), status(page)) == ("false", "1 to 40 of 40")
    page.get_by_role("button", name="Remove the filter verdict").click()
    page.locator(".period").last.focus()
    for key in ("Home", "Enter"):
        page.keyboard.press(key)
    assert subjects(page)[-1] == "Plain number 199."


def test_a_test_links_to_the_change_that_wrote_it(visit, make_history):
    page = visit(make_history(20))
    page.get_by_role("tab", name="Today's tests").click()
    page.get_by_role("link", name="00001eee").first.click()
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
    for tab in TABS:
        page.get_by_role("tab", name=tab).click()
        assert r"</script><img src=x onerror=alert(1)> \x1b[2J\u202e" in page.locator("tbody").inner_text()
        assert page.locator("img").count() == 0


def test_an_empty_history_and_a_mangled_link_still_draw(visit, make_history):
    assert status(visit(make_history(0))) == "Nothing to show."
    assert status(visit(make_history(5), "#tab=constructor&page=-3&sort=nothing")) == "1 to 5 of 5"


@at_both_widths
def test_a_lead_learns_which_way_evidence_is_going(visit, make_history, width):
    page = visit(make_history(200), width=width)
    expect(page.locator("#direction")).to_be_in_viewport()
    expect(page.locator("#direction")).to_contain_text("no clear change: 50% (40 of 80) of the newer half")
    expect(page.locator("footer")).to_contain_text("UTC")
    expect(page.locator("#readout")).to_contain_text("UTC")
    totals = page.locator(".period .plot:not(.rate) .value").all_inner_texts()
    assert sum(map(int, totals)) == 200
    assert sum(int(text.partition("/")[2]) for text in page.locator(".rate .value").all_inner_texts()) == 160


def test_bars_show_their_counts_and_are_ranked_by_share(visit, make_history):
    page = visit(make_history(200))
    page.locator("#by-folder").get_by_role("button", name="Show all").click()
    bars = page.locator("#by-folder .value").all_inner_texts()
    counts = [tuple(map(int, re.fullmatch(r"\d+% \((\d+) of (\d+)\)", bar).groups())) for bar in bars]
    shares = [stopped / total for stopped, total in counts if total >= 5]
    assert shares == sorted(shares, reverse=True)
    assert len(set(shares)) > 3
    assert (80, 160) in counts  # The 40 changes to docs are in no share.


@at_both_widths
def test_a_team_finds_the_code_that_needs_a_property(visit, real_page, width):
    page = visit(real_page, width=width)
    page.locator("#by-area .bar", has_text="src/shop/tax").click()
    assert subjects(page) == ["src/shop/tax/levy.py"]
    for text in ("untested", "return amount // 5", "src/shop/tax/levy.py:2", "What to do"):
        expect(page.locator(".details")).to_contain_text(text)


@at_both_widths
def test_an_open_item_says_where_when_what_and_what_to_do(visit, real_page, width):
    page = visit(real_page, width=width)
    page.get_by_role("link", name="See what to do").click()
    page.get_by_role("searchbox").fill("rate_14 looser")
    expect(page.locator(".details")).to_contain_text(re.compile(r"tests/test_rates.py:56.*UTC in \w{8}.*What to do"))
    assert page.locator(".details pre").all_inner_texts() == ["assert fee(1400) == 14", "assert fee(1400) >= 14"]
    page.get_by_role("searchbox").fill("moved")
    expect(page.locator(".details")).to_contain_text("Reason: rates moved")


@at_both_widths
def test_and_11_more_opens_and_search_finds_what_it_hides(visit, real_page, width):
    page = visit(real_page, "#rule=check-weakened", width)
    assert page.locator(".loss").count() == 3
    page.get_by_role("button", name="and 11 more").click()
    assert page.locator(".loss").count() == 14
    page = visit(real_page, width=width)
    page.get_by_role("searchbox").fill("test_rate_13")
    page.get_by_role("button", name="Loosen the rates").click()
    expect(page.locator(".loss").first).to_contain_text("test_rate_13")


@at_both_widths
def test_nothing_is_cut_off_or_off_the_screen(visit, real_page, width):
    page = visit(real_page, width=width)
    spilling = """[...document.querySelectorAll("body *")]
        .filter((it) => it.getBoundingClientRect().right > innerWidth || it.scrollWidth > it.clientWidth + 1)
        .filter((it) => it.checkVisibility() && getComputedStyle(it).display !== "inline").map((it) => it.outerHTML)"""
    for tab in TABS:
        open_tab(page, tab)
        page.evaluate("for (let n = 0; n < 5; n++) document.querySelector('.opener[aria-expanded=false]')?.click()")
        assert page.locator(".details").count() > 0
        assert page.evaluate(spilling) == []
    assert min(bar.bounding_box()["width"] for bar in page.locator(".bar").all()) > 300


@at_both_widths
def test_a_linked_change_arrives_open_and_back_returns(visit, real_page, width):
    page = visit(real_page, "#tab=open&search=rate_02+looser", width)
    page.locator(".details a").click()
    assert (subjects(page), focused(page)) == (["Loosen the rates"], "Loosen the rates")
    expect(page.locator(".finding")).to_be_in_viewport()
    link = "#" + page.url.partition("#")[2]
    page.locator(".opener").click()
    page.go_back()
    expect(page.get_by_role("tab", selected=True)).to_contain_text("Still open")
    expect(page.get_by_role("searchbox")).to_have_value("rate_02 looser")
    page.locator(".details a").click()
    expect(page.locator(".finding")).to_be_in_viewport()
    expect(visit(real_page, link, width).locator(".finding")).to_be_in_viewport()


def test_escape_clears_only_the_search_and_tabs_keep_it(visit, make_history):
    page = visit(make_history(200), "#verdict=blocked")
    page.get_by_role("searchbox").fill("number 195.")
    open_tab(page, "Still open")
    open_tab(page, "Changes")
    assert subjects(page) == ["Plain number 195."]
    page.get_by_role("searchbox").press("Escape")
    assert status(page) == "1 to 40 of 40"


@at_both_widths
def test_paging_keeps_the_focus_in_view_even_on_the_last_page(visit, make_history, width):
    page = visit(make_history(120), width=width)
    page.get_by_role("button", name="Next").last.click()
    for _ in range(2):
        page.keyboard.press("Enter")
    assert (status(page), focused(page)) == ("101 to 120 of 120", "Next")
    expect(page.locator(":focus")).to_be_in_viewport()
