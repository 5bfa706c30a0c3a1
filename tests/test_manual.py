"""Every link between the pages of the manual leads somewhere."""

import re

import pytest
from markdown_it import MarkdownIt
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    parsed = tokens(page)
    titles = [parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = filter(None, (child.attrGet("href") or child.attrGet("src") for child in inline))
    return [target for target in targets if "://" not in target]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert linked >= {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}
