import pytest

from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK

TEST = f"{TEST_BOOK}::test_fee"


@pytest.fixture
def patched(shop):
    shop.patch(
        {
            BOOK: "def fee(amount):\n    return _cents(amount)\n\n\ndef _cents(amount):\n    return amount // 100\n",
            "tests/test_new.py": SAMPLE[TEST_BOOK].replace("250) == 2", "0) == 0"),
        }
    )
    return shop


def test_a_symbol_lists_voters_first_with_their_chains(patched):
    text = patched.run("why", "_cents", "--base", "main").stdout
    assert f"1 voter:\n  {TEST} (B)\n    via shop.book.fee\n\nshop.book._cents is reached by 1 non-voter:\n" in text
    story = patched.check("shop.book._cents", command="why").report
    assert (story["kind"], story["change"], story["evidence"], story["line"]) == ("symbol", "added", "guarded", 5)


def test_a_test_has_its_bucket_birth_and_reach(patched):
    story = patched.check(f"{TEST}[1-2]", command="why").report
    assert (story["test"]["bucket"], story["route_count"]) == ("B", 2)
    assert (story["lineage"]["born"]["commit"], story["lineage"]["born_with_code"]) == (patched.shas[0], True)
    assert patched.shas[0][:8] in patched.run("why", TEST, "--base", "main").stdout


def test_it_works_with_no_patch(shop):
    assert "unchanged" in shop.run("why", f"{BOOK}::fee").stdout


@pytest.mark.parametrize(
    ("name", "says"),
    [("test_fee", "could mean 2 things"), ("shop.book.fea", "Did you mean shop.book.fee?"), ("tests", TEST)],
)
def test_a_name_that_is_unclear_gets_a_suggestion(patched, name, says):
    outcome = patched.run("why", name, "--base", "main")
    assert outcome.status == 2
    assert says in " ".join(outcome.stderr.split())


def test_a_changed_line_has_its_evidence_and_the_tests_that_reach_it(patched):
    story = patched.check(f"./{BOOK}:2", command="why").report
    assert (story["kind"], story["symbol"]["id"]) == ("line", "shop.book.fee")
    assert [(row["line"], row["evidence"], row["test"]) for row in story["statements"]] == [(2, "guarded", TEST)]
    assert "+   2 | return _cents(amount)" in patched.run("why", f"{BOOK}:2", "--base", "main").stdout


def test_an_unchanged_line_is_told_by_what_holds_it(shop):
    shop.commit({BOOK: SAMPLE[BOOK] + "\n\nclass Till:\n    @staticmethod\n    def open():\n        return 1\n"})
    stories = [shop.check(f"{BOOK}:{line}", command="why").report for line in (2, 3, 5, 6, 8)]
    holders = [story["symbol"]["id"].removeprefix("shop.book") for story in stories]
    assert holders == [".fee", "", ".Till", ".Till.open", ".Till.open"]
    assert not any(story["statements"] for story in stories)
    assert shop.check(f"{TEST_BOOK}:5", command="why").report["test"]["id"] == TEST


@pytest.mark.parametrize(
    ("place", "says"),
    [
        (f"{BOOK}:99", "from 1 to 6"),
        (f"{BOOK}:0", "has no line 0"),
        ("src/shop/boook.py:1", f"Did you mean {BOOK}?"),
        ("pyproject.toml:1", "is not code"),
        (f"{TEST_BOOK}:1", "outside any test"),
    ],
)
def test_a_line_that_cannot_be_explained_is_refused(patched, place, says):
    outcome = patched.run("why", place, "--base", "main")
    assert outcome.status == 2
    assert says in " ".join(outcome.stderr.split())
