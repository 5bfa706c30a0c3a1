"""What history says of one test is true of that test."""

import pytest

from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK

FEE = f"{TEST_BOOK}::test_fee"
CONFTEST = "tests/conftest.py"
FAKE = """
import pytest


class FakeOrder:
    def __init__(self):
        self.amount = 250
        {more}


@pytest.fixture
def order():
    return FakeOrder()
"""


def suite(**tests):
    """A test file, from each test's assertions."""
    bodies = (f"def {name}():\n" + "".join(f"    assert {it}\n" for it in checks) for name, checks in tests.items())
    return "from shop.book import fee\n\n\n" + "\n\n".join(bodies)


def history(repo, *args):
    outcome = repo.run("history", "--format", "json", *args)
    assert outcome.status == 0, outcome.stderr
    assert not [change["obstacles"] for change in outcome.report["changes"] if change["obstacles"]]
    return outcome.report


def lineages(repo):
    return {test["id"].rpartition("::")[2]: test for test in history(repo)["tests"]}


def lost_checks(repo):
    items = [item for item in history(repo)["open"] if item["kind"] == "check-not-restored"]
    return [(item["subject"].rpartition("::")[2], item["since"]["loss"]["check"]) for item in items]


def why(repo, test):
    return repo.check(test, command="why").report["lineage"]


@pytest.fixture
def loosened(shop):
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) == 2", "fee(900) == 9"])})
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) > 0", "fee(900) == 9"])})
    return shop


@pytest.mark.parametrize(
    "later",
    [
        {"test_fee": ["fee(250) > 0", "fee(800) == 8"]},
        {"test_fee": ["fee(250) > 1", "fee(900) == 9", "fee(0) == 0"]},
        {"test_fee": ["fee(250) > 0", "fee(900) == 9"], "test_other": ["fee(251) == 2"]},
    ],
)
def test_a_loosened_check_stays_open_through_other_edits(loosened, later):
    loosened.commit({TEST_BOOK: suite(**later)})
    assert lost_checks(loosened) == [("test_fee", "assert fee(250) == 2")]


@pytest.mark.parametrize(
    "later",
    [
        [{"test_fee": ["2 == fee(250)", "fee(800) == 8"]}],
        [{"test_fee": ["fee(250) > 0", "fee(900) == 9"], "test_exact": ["fee(250) == 2"]}],
        [{"test_levy": ["fee(250) > 0", "fee(900) == 9"]}, {"test_levy": ["fee(250) == 2", "fee(900) == 9"]}],
        [{"test_fee": ["fee(250) == 2", "fee(900) == 9"]}, {"test_fee": ["fee(350) == 3", "fee(900) == 9"]}],
    ],
    ids=["beside another edit", "in a new test", "after a rename", "and then rewritten"],
)
def test_a_check_that_is_restored_is_closed(loosened, later):
    for tests in later:
        loosened.commit({TEST_BOOK: suite(**tests)})
    assert lost_checks(loosened) == []


def test_a_removed_test_is_not_restored_by_a_weaker_one_with_its_name(shop):
    shop.commit({TEST_BOOK: "import shop\n"})
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) is not None"])})
    assert lost_checks(shop) == [("test_fee", "def test_fee():\n    assert fee(250) == 2")]


def test_a_change_to_a_fake_is_shown_apart_and_named(shop):
    test = "from shop.book import fee\n\n\ndef test_fee(order):\n    assert fee(order) == {}\n"
    shop.commit({CONFTEST: FAKE.format(more=""), TEST_BOOK: test.format(1)})
    own = shop.commit({TEST_BOOK: test.format(2)})
    shared = shop.commit({CONFTEST: FAKE.format(more="self.amount = 299")})
    for lineage in (lineages(shop)["test_fee"], why(shop, FEE)):
        assert (lineage["last_changed"]["commit"], lineage["last_support_change"]["commit"]) == (own, shared)
        (name,) = lineage["last_support_change"]["through"]
        assert name.startswith(f"{CONFTEST}::FakeOrder")
    assert f"support   {CONFTEST}::FakeOrder" in shop.run("why", FEE, "--base", "main").stdout


def test_making_a_check_stricter_is_a_change_and_tidying_is_only_an_edit(shop):
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) > 0"])})
    stricter = shop.commit({TEST_BOOK: suite(test_fee=["fee(250) > 1"])})
    tidied = shop.commit({TEST_BOOK: suite(test_fee=["1 < fee(250)"])})
    shop.commit({TEST_BOOK: suite(test_fee=["1<fee( 250 )  # at least"])})
    test = lineages(shop)["test_fee"]
    assert (test["last_changed"]["commit"], test["last_edited"]["commit"]) == (stricter, tidied)


@pytest.mark.parametrize(
    "checks", [["fee(250) > 0", "fee(700) > 0"], ["fee(0) == 0", "fee(700) == 7", "fee(800) == 8"]]
)
def test_a_new_test_does_not_inherit_from_one_that_it_resembles(shop, checks):
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) == 2", "fee(900) == 9", "fee(0) == 0"])})
    written = shop.commit({TEST_BOOK: suite(test_large=checks)})
    for test in (lineages(shop)["test_large"], why(shop, "test_large")):
        assert (test["born"]["commit"], test["former_ids"], test["weakened"]) == (written, [], [])


def test_a_namesake_in_another_file_is_linked_only_if_it_is_alike(shop):
    other = "import shop\n\n\ndef test_fee():\n    assert shop.__name__.upper().startswith('SH')\n"
    written = shop.commit({TEST_BOOK: None, "tests/test_name.py": other})
    moved = shop.commit({"tests/test_name.py": None, "tests/test_title.py": other.replace("SH", "S")})
    test = lineages(shop)["test_fee"]
    assert (test["born"]["commit"], test["last_changed"]["commit"]) == (written, moved)
    assert test["former_ids"] == ["tests/test_name.py::test_fee"]


@pytest.mark.parametrize(
    ("name", "is_linked"),
    [("test_small_fee_on_a_flat_rate", True), ("test_small_flat_fee", True), ("test_refund", False)],
)
def test_a_test_that_is_renamed_and_edited_needs_a_like_name_and_like_code(shop, name, is_linked):
    shop.commit({TEST_BOOK: suite(test_small_fee=["fee(250) == 2", "fee(0) == 0"])})
    shop.commit({TEST_BOOK: suite(**{name: ["fee(251) == 2", "fee(1) == 0"]})})
    assert (f"{TEST_BOOK}::test_small_fee" in lineages(shop)[name]["former_ids"]) == is_linked


def test_of_two_tests_that_could_be_a_renamed_one_the_closer_is(shop):
    shop.commit({TEST_BOOK: suite(test_rate=["fee(250) == 2", "fee(0) == 0"])})
    edited = {"test_rate_a": ["fee(901) == 9", "fee(1) == 0"], "test_rate_b": ["fee(251) == 2", "fee(1) == 0"]}
    shop.commit({TEST_BOOK: suite(**edited)})
    assert [name for name, test in lineages(shop).items() if test["former_ids"]] == ["test_rate_b"]


def test_sharing_a_fixtures_assertions_does_not_link_two_tests(shop):
    fixture = "import pytest\nfrom shop.book import fee\n\n\n@pytest.fixture\ndef till():\n"
    fixture += "    assert fee(0) == 0\n    assert fee(1) == 0\n"
    shop.commit({CONFTEST: fixture, TEST_BOOK: suite(test_fee=["fee(250) == 2"]).replace("():", "(till):")})
    written = shop.commit({TEST_BOOK: suite(test_refund=["fee(-900) < 0"]).replace("():", "(till):")})
    test = lineages(shop)["test_refund"]
    assert (test["born"]["commit"], test["former_ids"]) == (written, [])


def test_a_split_and_a_merge_keep_the_oldest_birth(shop):
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) == 2", "fee(900) == 9"], test_zero=["fee(0) == 0"])})
    shop.commit({TEST_BOOK: suite(test_a=["fee(250) == 2"], test_b=["fee(900) == 9"], test_zero=["fee(0) == 0"])})
    shop.commit({TEST_BOOK: suite(test_a=["fee(250) == 2"], test_both=["fee(0) == 0", "fee(900) == 9"])})
    found = lineages(shop)
    assert {test["born"]["commit"] for test in found.values()} == {shop.shas[0]}
    assert [name.partition("::")[2] for name in found["test_both"]["former_ids"]] == ["test_fee", "test_zero", "test_b"]
    assert why(shop, "test_both")["born"] == found["test_both"]["born"]


def test_an_edit_that_is_repeated_on_another_branch_counts_once(shop):
    loose = {TEST_BOOK: suite(test_fee=["fee(250) > 0"])}
    first = shop.commit(loose, "Loosen")
    shop.git("switch", "-q", "-c", "stable", shop.shas[0])
    shop.commit(loose, "Backport")
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-edit", "stable")
    test = lineages(shop)["test_fee"]
    assert [event["commit"] for event in (test["last_changed"], *test["weakened"])] == [first, first]
    assert len(lost_checks(shop)) == 1


def test_each_row_describes_its_own_test(shop):
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) == 2"], test_large=["fee(900) == 9"])})
    shop.commit({TEST_BOOK: suite(test_fee=["fee(250) > 0"], test_large=["fee(900) > 0"])})
    assert lost_checks(shop) == [("test_fee", "assert fee(250) == 2"), ("test_large", "assert fee(900) == 9")]
    for event in (*lineages(shop)["test_large"]["weakened"], *why(shop, "test_large")["weakened"]):
        assert event["detail"] == f"{TEST_BOOK}::test_large has a check that is now looser."
        assert event["loss"]["line"] == 9


def test_the_order_of_events_does_not_depend_on_lines(repo):
    orders = []
    for step in (1, -1):
        repo.git("switch", "-q", "--orphan", f"order{step}")
        checks = ["fee(250) == 2", "fee(900) == 9", "fee(0) == 0"]
        repo.commit(SAMPLE | {TEST_BOOK: suite(test_fee=checks[::step])})
        edited = suite(test_fee=["fee(250) > 0", "fee(900) == 9", "WRAPPED"][::step])
        caught = "    try:\n        assert fee(0) == 0\n    except Exception:\n        pass\n"
        repo.commit({TEST_BOOK: edited.replace("    assert WRAPPED\n", caught)})
        orders.append([event["detail"] for event in lineages(repo)["test_fee"]["weakened"]])
    assert orders[0] == orders[1]
    assert len(orders[0]) == 2


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("@pytest.mark.skip(reason='rates moved')\ndef test_fee():\n", 4),
        ("def test_fee():\n    pytest.skip('rates moved')\n", 5),
        ("broken = pytest.mark.xfail(reason='rates moved')\n@broken\ndef test_fee():\n", 5),
        ("pytestmark = pytest.mark.skipif(True, reason='rates moved')\ndef test_fee():\n", 4),
    ],
)
def test_a_skip_gives_its_line_commit_and_reason(shop, source, line):
    skipped = shop.commit(
        {TEST_BOOK: f"import pytest\nfrom shop.book import fee\n\n{source}    assert fee(250) == 2\n"}
    )
    (item,) = (item for item in history(shop)["open"] if item["kind"] == "skip-not-lifted")
    assert (item["line"], item["reason"], item["since"]["commit"]) == (line, "rates moved", skipped)


def test_a_skip_older_than_the_walk_is_not_blamed_on_a_later_edit(shop):
    skipped = "import pytest\n" + SAMPLE[TEST_BOOK].replace("def ", "@pytest.mark.skip\ndef ")
    shop.commit({TEST_BOOK: skipped})
    shop.commit({TEST_BOOK: skipped + "    assert fee(0) == 0\n", BOOK: SAMPLE[BOOK] + "\n"})
    (item,) = history(shop, "--limit", "1")["open"]
    assert item["since"] is None
