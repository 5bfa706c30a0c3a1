"""Files as people save them, files past the limits, and a cache that can't be relied on."""

import os
import subprocess

import pytest
from support import AUDITOR

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK

CODE = "# café\n" + SAMPLE[TEST_BOOK]
SAVED = {
    "BOM": CODE.encode("utf-8-sig"),
    "CRLF": CODE.replace("\n", "\r\n").encode(),
    "declared encoding": ("# coding: latin-1\n" + CODE).encode("latin-1"),
    "no final newline": CODE.rstrip().encode(),
}
REFUSED = {
    "thousands of adjacent strings": ("x = (" + "'a' " * 5000 + ")\n", "adjacent string literals"),
    "undeclared encoding": ("x = 1\n\n\n# café\n".encode("latin-1"), "not valid text"),
    "deep brackets": ("x = " + "[" * 5000 + "]" * 5000, "nested more than"),
    "long chain": ("x = " + "1 + " * 60000 + "1", "nested more than"),
    "huge": ("x = 1\n" * 800_000, "larger than the limit"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_the_way_a_file_is_saved_changes_nothing(shop, content):
    shop.patch({**REFACTOR, TEST_BOOK: content})
    outcome = shop.check()
    assert (outcome.verdict, outcome.findings()) == ("guarded", [])


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_unreadable_module_voids_the_audit_and_says_why(shop, content, cause):
    shop.patch({BOOK: content})
    outcome = shop.spawn("check", "--base", "main", "--format", "json")
    assert (outcome.status, outcome.verdict) == (2, "void")
    assert cause in outcome.report["obstacles"][0]["problem"]


def test_adjacent_template_strings_are_read(shop):
    shop.patch({BOOK: REFACTOR[BOOK] + 'def query(a):\n    return (t"select " t"{a}")\n'})
    assert [each["evidence"] for each in shop.check().report["symbols"] if each["id"].endswith("query")] == ["untested"]


def test_test_under_an_unreadable_conftest_has_no_vote(shop):
    shop.commit({"tests/conftest.py": REFUSED["huge"][0]})
    shop.patch(REFACTOR)
    outcome = shop.check()
    assert (outcome.verdict, [row["votes"] for row in outcome.tests.values()]) == ("unproven", [False])


def check_with_cache(shop, folder):
    return shop.run("check", "--base", "main", "--format", "json", env={"AUDITOR_CACHE_DIR": str(folder)})


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 99, lambda data: data[: len(data) // 2], lambda data: data.replace(b"fee", b"foe")],
    ids=["overwritten", "truncated", "altered"],
)
def test_corrupt_cache_changes_no_answer(shop, tmp_path, damage):
    shop.patch(REFACTOR)
    first = check_with_cache(shop, tmp_path / "cache")
    files = list((tmp_path / "cache").iterdir())
    for path in files:
        path.write_bytes(damage(path.read_bytes()))
    assert files
    assert check_with_cache(shop, tmp_path / "cache").report == first.report


def test_cache_that_cannot_be_written_changes_no_answer(shop, tmp_path):
    shop.patch(REFACTOR)
    (tmp_path / "file").write_text("")
    assert check_with_cache(shop, tmp_path / "file" / "cache").verdict == "guarded"


def test_full_cache_changes_no_answer(shop, tmp_path):
    resource = pytest.importorskip("resource")
    shop.patch(REFACTOR)
    outcome = shop.spawn(
        *("check", "--base", "main", "--format", "json"),
        env=os.environ | {"AUDITOR_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert outcome.verdict == "guarded"


def test_runs_can_share_a_cache(shop, tmp_path):
    shop.patch(REFACTOR)
    environment = os.environ | {"AUDITOR_CACHE_DIR": str(tmp_path / "cache")}
    command = [AUDITOR, "check", "--base", "main", "--format", "json"]
    runs = [subprocess.Popen(command, cwd=shop.path, env=environment, stdout=subprocess.PIPE) for _ in range(3)]
    assert len({run.communicate()[0] for run in runs}) == 1
    assert [run.returncode for run in runs] == [0, 0, 0]


def test_cache_inside_the_audited_tree_is_refused(shop):
    shop.patch(REFACTOR)
    outcome = check_with_cache(shop, shop.path / ".cache")
    assert outcome.status == 2
    assert "inside the audited work tree" in outcome.stdout
