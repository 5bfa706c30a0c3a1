"""A test's author is the process of the commit that last changed its meaning."""

import json

import pytest

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import PROPERTY, ledger

OURS = "Change\n\nCo-Authored-By: Claude <noreply@anthropic.com>\nClaude-Session: https://claude.ai/code/session_01A"
THEIRS = OURS.replace("01A", "01B")
NEW = "tests/test_new.py"


def new_test(name="test_new", amount=0):
    return f"from shop.book import fee\n\n\ndef {name}():\n    assert fee({amount}) == 0\n"


def buckets(shop, message=OURS, **details):
    shop.patch(REFACTOR, message=message, **details)
    return {test.partition("::")[2]: row["bucket"] for test, row in shop.check().tests.items()}


def test_only_the_tests_that_the_session_wrote_collide(shop):
    shop.commit({TEST_BOOK: SAMPLE[TEST_BOOK] + "\n\ndef test_new():\n    assert fee(0) == 0\n"}, OURS)
    assert buckets(shop) == {"test_fee": "B", "test_new": "C"}
    (finding,) = shop.check().findings("process-collision")
    assert (finding["severity"], finding["tests"]) == ("note", [f"{TEST_BOOK}::test_new"])
    assert shop.shas[1][:8] in finding["evidence"][0]


def test_another_hand_renaming_moving_and_reformatting_it_launders_nothing(shop):
    shop.commit({NEW: new_test()}, OURS)
    shop.commit({NEW: None, "tests/unit/test_moved.py": new_test("test_moved").replace(" == ", "==")})
    assert buckets(shop)["test_moved"] == "C"


def test_the_patch_renaming_it_launders_nothing(shop):
    shop.commit({NEW: new_test()}, OURS)
    shop.write({NEW: new_test("test_renamed")})
    assert buckets(shop)["test_renamed"] == "C"


def test_whoever_last_changed_its_meaning_is_its_author(shop):
    shop.commit({NEW: new_test()}, OURS)
    shop.commit({NEW: new_test(amount=99)})
    shop.commit({TEST_BOOK: SAMPLE[TEST_BOOK].replace("250", "299")}, OURS)
    assert buckets(shop) == {"test_fee": "C", "test_new": "B"}


def test_tidying_a_test_does_not_make_it_ones_own(shop):
    shop.commit({TEST_BOOK: SAMPLE[TEST_BOOK].replace("fee(250) == 2", "2 == fee(250)")}, OURS)
    assert buckets(shop) == {"test_fee": "B"}


def test_merging_other_peoples_tests_does_not_either(shop):
    shop.git("switch", "-q", "-c", "side")
    shop.commit({NEW: new_test()})
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "side", "-m", OURS)
    assert buckets(shop)["test_new"] == "B"


def test_a_session_in_a_git_ai_note_collides(shop):
    def note(path):
        metadata = {"prompts": {"aa": {"agent_id": {"tool": "cursor", "id": "run-1"}}}}
        shop.git("notes", "--ref=ai", "add", "-m", f"{path}\n  aa 1-5\n---\n{json.dumps(metadata)}")

    shop.commit({NEW: new_test(), "tests/test_by_hand.py": new_test("test_by_hand", 5)})
    note(NEW)
    shop.patch(REFACTOR)
    note(BOOK)
    assert [test for test, row in shop.check().tests.items() if row["bucket"] == "C"] == [f"{NEW}::test_new"]


@pytest.mark.parametrize(("independence", "wanted"), [("session", "BB"), ("agent", "BC"), ("author", "CC")])
def test_the_policy_sets_how_independent_a_test_must_be(shop, independence, wanted):
    shop.commit({"auditor.toml": f'independence = "{independence}"\n'})
    shop.commit({NEW: new_test()}, THEIRS, author="Other <other@example.com>")
    found = buckets(shop)
    assert found["test_fee"] + found["test_new"] == wanted


def test_a_reviewers_empty_commit_does_not_make_them_the_patchs_author(shop):
    shop.commit({"auditor.toml": 'independence = "author"\n'})
    shop.patch(REFACTOR, author="Other <other@example.com>")
    shop.commit(message="Approve")
    assert shop.check().verdict == "guarded"


def test_git_exposes_a_ledger_that_claims_another_author(shop):
    shop.commit({**PROPERTY, **ledger()}, OURS)
    shop.patch(REFACTOR, message=OURS)
    outcome = shop.check()
    assert [finding["severity"] for finding in outcome.findings("process-collision")] == ["error"]
    assert not outcome.report["properties"][0]["votes"]


def test_a_collision_that_does_not_reach_the_change_is_no_finding(shop):
    shop.commit({**PROPERTY, **ledger()})
    shop.patch({"README.md": "shop"})
    outcome = shop.check("--patch-process", "review-desk")
    assert (outcome.verdict, outcome.findings()) == ("no-change", [])


FAKE = "import pytest\n\n\nclass Order:\n    def __init__(self):\n        self.amount = 5\n{}"
FIXTURE = "\n\n@pytest.fixture\ndef order():\n    return Order()\n"
USES_FAKE = "from shop.book import fee\n\n\ndef test_new(order):\n    assert fee(order) == 0\n"


@pytest.mark.parametrize(("writer", "editor", "wanted"), [(THEIRS, OURS, "B"), (OURS, THEIRS, "C")])
@pytest.mark.parametrize("edit", ["        self.note = ''\n", "        self.amount = 6\n"])
def test_editing_a_shared_fake_neither_takes_nor_launders_its_tests(shop, writer, editor, wanted, edit):
    shop.commit({"tests/conftest.py": FAKE.format("") + FIXTURE, NEW: USES_FAKE}, writer)
    shop.commit({"tests/conftest.py": FAKE.format(edit) + FIXTURE}, editor)
    assert buckets(shop)["test_new"] == wanted


def test_changing_what_a_test_expects_through_a_helper_makes_it_ones_own(shop):
    test = "from shop.book import fee\n\nWANTED = {}\n\n\ndef test_new():\n    assert fee(5) == WANTED\n"
    shop.commit({NEW: test.format(1)}, THEIRS)
    shop.commit({NEW: test.format(0)}, OURS)
    assert buckets(shop)["test_new"] == "C"
