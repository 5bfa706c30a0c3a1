"""The questions that a lead asks of a history: which way evidence is going, and where it is missing."""

from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE
from auditor.engine.sample_records import PROPERTY, freeze, ledger
from auditor.history.result import Change, History
from auditor.history.trends import find_trends
from auditor.report.history import summary

AGENT = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)
TAX = "src/shop/tax/rates.py"
RATES = "def tax(amount):\n    rate = amount // 5\n    return rate + 1\n"
TEST_TAX = "from shop.tax.rates import tax\n\n\ndef test_tax():\n    assert tax(10) == 3\n"


def history(repo, *args):
    return repo.run("history", "--format", "json", *args).report


def changes(stopped, total, **details):
    """Made-up changes to production code, of which the first few were stopped."""
    one = Change(base="b", head="h", date=NOON, author="Dev", subject="", folders=("src",), verdict="guarded")
    return [replace(one, verdict="unproven" if number < stopped else "guarded", **details) for number in range(total)]


def made_of(newest_first):
    found = tuple(newest_first)
    return History(repository="shop", range="HEAD", tip="h", unit="pr", changes=found, trends=find_trends(found))


@pytest.mark.parametrize(
    ("newer", "older", "says"),
    [
        ((5, 30), (20, 30), "getting better: 17% (5 of 30) of the newer half were stopped, against 67% (20 of 30)"),
        ((20, 30), (5, 30), "getting worse: 67% (20 of 30)"),
        ((14, 30), (12, 30), "no clear change: 47% (14 of 30)"),
        ((0, 30), (0, 30), "no clear change: 0% (0 of 30)"),
        ((0, 9), (9, 9), "too few changes"),
    ],
)
def test_the_direction_is_given_in_a_sentence_with_its_counts(newer, older, says):
    assert says in summary.direction(made_of([*changes(*newer), *changes(*older)]))


def test_docs_and_void_changes_do_not_make_a_flat_share_fall():
    docs = [replace(change, folders=(), verdict="no-change") for change in changes(0, 60)]
    void = [replace(change, verdict="void") for change in changes(0, 20)]
    made = made_of([*docs, *void, *changes(11, 25), *changes(11, 25)])
    assert "22 of 50 changes to production code or tests (44%)" in summary.headline(made)
    assert made.trends.direction.answer == "level"


def test_groups_are_ranked_by_share_and_tiny_ones_come_last():
    sizes = {"busy": (20, 80), "worst": (6, 8), "tiny": (1, 1)}
    made = made_of(it for name, size in sizes.items() for it in changes(*size, production_folders=(name,)))
    ranked = dict(summary.trends(made))["production folder"]
    assert [(it.name, summary.tally_row(it)[-1]) for it in ranked] == [
        ("worst", "75% (6 of 8)"),
        ("busy", "25% (20 of 80)"),
        ("tiny", "100% (1 of 1)"),
    ]


def test_shares_of_a_real_history_leave_out_docs_and_rank_no_test_folder(shop):
    shop.commit({"README.md": "Shop.\n"})
    shop.commit(REFACTOR, "Refactor" + AGENT)
    trends = history(shop)["trends"]
    assert [(it["name"], it["changes"], it["code_changes"], it["stopped"]) for it in trends["by_agent"]] == [
        ("unknown", 2, 1, 1),
        ("Claude", 1, 1, 0),
    ]
    assert [it["name"] for it in trends["by_production_folder"]] == ["src/shop"]


def weak(repo, *args):
    files = (file for folder in history(repo, *args)["own_word"] for file in folder["files"])
    return [(file["path"], it["line"], it["evidence"], it["commit"]) for file in files for it in file["weak"]]


def test_weak_statements_are_listed_where_they_stand_today(shop):
    added = shop.commit({TAX: RATES, "tests/test_tax.py": TEST_TAX})
    unused = shop.commit({TAX: "def unused():\n    return 7\n\n\n" + RATES})
    shop.commit({TAX: "def unused():\n    return 7\n\n\n" + RATES.replace("rate + 1", "max(rate, -rate) + 1")})
    assert weak(shop, "-n", "3") == [(TAX, 2, "untested", unused), (TAX, 6, "self-graded", added)]
    (folder,) = history(shop, "-n", "3")["own_word"]
    assert [folder[key] for key in ("name", "statements", "self_graded", "untested")] == ["src/shop/tax", 3, 1, 1]
    for form in ("text", "markdown"):
        assert "67% (2 of 3)" in shop.run("history", "-n", "3", "--format", form).stdout


def test_they_follow_a_move_and_go_with_their_code(shop):
    added = shop.commit({TAX: RATES + "\n\ndef unused():\n    return 7\n"})
    shop.commit({TAX: None, "src/shop/levy.py": RATES})
    assert weak(shop, "-n", "2") == [("src/shop/levy.py", line, "untested", added) for line in (2, 3)]


def test_a_reviewed_property_takes_its_code_off_the_list(shop):
    assert weak(shop) == [(BOOK, 2, "self-graded", shop.shas[0])]
    shop.commit({**PROPERTY, **ledger()})
    assert weak(shop) == []


def test_an_overdue_freeze_gives_its_line_commit_and_reason(shop):
    frozen = shop.commit(freeze(freeze_until="2020-02-01", reason="slow disk"))
    shop.commit({BOOK: SAMPLE[BOOK] + "\n"})
    (item,) = (item for item in history(shop)["open"] if item["kind"] == "freeze-overdue")
    assert (item["since"]["commit"], item["reason"]) == (frozen, "slow disk")
    assert item["subject"] in (shop.path / item["path"]).read_text().split("\n")[item["line"] - 1]
