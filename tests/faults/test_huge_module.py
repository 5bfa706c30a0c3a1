"""A 50 MB generated module is never read: it voids a patch that needs it, and stops no other."""

import resource
import shutil

import pytest
from support import Repo

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK

HUGE = b"ROW = (1, 2, 3, 4, 5, 6)\n" * 2_000_000
TABLE = "src/shop/table.py"
MEMORY = 1 << 30


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("huge"))
    repo.commit({**SAMPLE, TABLE: HUGE})
    return repo.path


@pytest.fixture
def shop(repo, template):
    shutil.copytree(template, repo.path, dirs_exist_ok=True)
    repo.git("update-index", "--refresh")
    return repo


def capped(repo, *args):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    return repo.spawn(*args, "--format", "json", preexec_fn=cap)


@pytest.mark.parametrize(
    "edit",
    [{TABLE: HUGE + b"ROW = ()\n"}, {TABLE: "ROW = ()\n"}, {"tests/conftest.py": HUGE}],
    ids=["grown", "shrunk", "new"],
)
def test_a_change_to_it_is_refused(shop, edit):
    shop.write(edit)
    outcome = capped(shop, "check", "--base", "main")
    assert (outcome.status, outcome.verdict) == (2, "void")
    assert [(each["path"], "large" in each["problem"]) for each in outcome.report["obstacles"]] == [(*edit, True)]


def test_an_unrelated_patch_passes_even_if_its_module_imports_it(shop):
    shop.commit({BOOK: "from shop.table import *\n" + SAMPLE[BOOK]})
    shop.patch({BOOK: "from shop.table import *\n" + REFACTOR[BOOK]})
    assert capped(shop, "check", "--base", "main").verdict == "guarded"
    assert capped(shop, "history", "patch", "--limit", "1").report["changes"][0]["verdict"] == "guarded"


def test_no_test_is_assumed_to_reach_through_it(shop):
    shop.commit({TEST_BOOK: SAMPLE[TEST_BOOK].replace("shop.book", "shop.table")})
    shop.patch(REFACTOR)
    assert shop.check().verdict == "unproven"


@pytest.mark.parametrize("path", ["tests/test_generated.py", "tests/rows.py"])
def test_on_the_test_side_it_stops_no_unrelated_patch(shop, path):
    shop.git("mv", TABLE, path)
    shop.commit()
    shop.patch(REFACTOR)
    assert shop.check().verdict == "guarded"


def test_as_a_test_file_it_cannot_be_deleted_unseen(shop):
    shop.git("mv", TABLE, "tests/test_generated.py")
    shop.commit()
    shop.patch({"tests/test_generated.py": None})
    assert shop.check().verdict == "void"


@pytest.mark.parametrize("line", ["from rows import *", "import rows", "from shop.table import *"])
def test_an_old_test_that_starts_to_import_it_loses_its_vote(shop, line):
    shutil.copy(shop.path / TABLE, shop.path / "tests/rows.py")
    shop.commit()
    shop.patch({**REFACTOR, TEST_BOOK: SAMPLE[TEST_BOOK].replace("\n\n\n", f"\n{line}\n\n\n")})
    outcome = shop.check()
    assert (outcome.verdict, outcome.tests[f"{TEST_BOOK}::test_fee"]["votes"]) == ("unproven", False)


@pytest.mark.parametrize("make", ["[(n, big) for n in ROWS for m in ROWS]", "list(pairs(big))"])
def test_a_list_that_repeats_a_large_value_is_never_spelled_out(repo, make):
    test = f"""from shop.book import fee
ROWS = {list(range(90))}
def pairs(big):
    for n in ROWS:
        for m in ROWS:
            yield n, big
def test_pairs():
    big = fee(1) == "{"x" * 300_000}"
    found = {make}
    assert fee(found) == 1
"""
    repo.commit({**SAMPLE, "tests/test_pairs.py": test})
    repo.patch({"tests/test_pairs.py": test.replace("== 1", "== 2")})
    assert capped(repo, "check", "--base", "main").verdict == "unproven"
