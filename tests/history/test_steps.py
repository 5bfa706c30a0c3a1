"""Cutting history into changes, and walking on past those that can't be judged."""

import pytest

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.history import audit_change


def changes(repo, *args):
    return repo.run("history", "--format", "json", *args).report["changes"]


def subjects(repo, *args):
    return [change["subject"] for change in changes(repo, *args)]


def branch(repo, name, *titles):
    repo.git("switch", "-q", "-c", name)
    for title in titles:
        repo.commit({f"{name}.txt": title}, title, author="Other <other@example.com>")
    repo.git("switch", "-q", "-")


@pytest.mark.parametrize(
    "message",
    [
        "Merge pull request #12 from other/side\n\nAdd notes",
        "Merge branch 'side' into 'main'\n\nAdd notes\n\nSee merge request shop/shop!12",
        "Add notes (#3) (#12)",
    ],
)
def test_a_pull_request_is_one_change_unless_commits_are_asked_for(shop, message):
    branch(shop, "side", "one", "two")
    shop.git("merge", "-q", "--no-ff", "side", "-m", message)
    merged, _ = changes(shop)
    assert (merged["pull_request"], merged["author"], merged["subject"][:9]) == (12, "Other", "Add notes")
    assert subjects(shop, "--unit", "commit") == ["two", "one", "Change"]


def test_pull_requests_behind_another_merge_are_found_once_each(shop):
    branch(shop, "stable", "fix (#1)")
    shop.commit({"main.txt": ""}, "feature (#2)")
    shop.git("switch", "-q", "stable")
    shop.git("merge", "-q", "--no-ff", "main", "-m", "Merge main")
    shop.commit({"stable.txt": "more"}, "fix (#3)")
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "stable", "-m", "Merge stable")
    assert subjects(shop) == ["fix (#3)", "fix (#1)", "feature (#2)", "Change"]
    assert subjects(shop, "--limit", "2") == ["fix (#3)", "fix (#1)"]


def test_an_edit_hidden_in_a_merge_is_a_change(shop):
    branch(shop, "side", "one")
    shop.git("merge", "-q", "--no-ff", "--no-commit", "side")
    shop.commit({TEST_BOOK: None}, "Merge side")
    merge, *others = changes(shop)
    assert (merge["verdict"], [change["subject"] for change in others]) == ("blocked", ["one", "Change"])
    assert "edits of its own" in merge["remarks"][0]


def test_octopus_merges_and_root_commits_are_remarked_on(shop):
    branch(shop, "a", "one")
    branch(shop, "b", "two")
    shop.git("merge", "-q", "--no-ff", "a", "b", "-m", "Merge both")
    octopus, *middle, root = changes(shop)
    assert "octopus" in octopus["remarks"][0]
    assert {change["subject"] for change in middle} == {"one", "two"}
    assert (root["base"], "root commit" in root["remarks"][0]) == (None, True)


def test_the_edge_of_a_shallow_clone_is_void_until_it_is_deepened(shop, tmp_path):
    shop.commit(REFACTOR)
    shop.commit({BOOK: SAMPLE[BOOK]})
    clone = str(tmp_path / "clone")
    shop.git("clone", "-q", "--depth=2", shop.path.as_uri(), clone)
    assert [change["verdict"] for change in changes(shop, "--repo", clone)] == ["guarded", "void"]
    shop.git("-C", clone, "fetch", "-q", "--unshallow")
    assert [change["verdict"] for change in changes(shop, "--repo", clone, "-n", "2")] == ["guarded", "guarded"]


def test_a_missing_blob_voids_only_its_changes_and_is_not_remembered(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))
    shop.commit(REFACTOR)
    shop.commit({BOOK: SAMPLE[BOOK]})
    shop.commit({"README.md": "shop"})
    blob = shop.git("rev-parse", f"{shop.shas[1]}:{BOOK}")
    loose, aside = shop.path / ".git" / "objects" / blob[:2] / blob[2:], tmp_path / "aside"
    loose.rename(aside)
    assert [change["verdict"] for change in changes(shop, "-n", "3")] == ["no-change", "void", "void"]
    aside.rename(loose)
    assert [change["verdict"] for change in changes(shop, "-n", "3")] == ["no-change", "guarded", "guarded"]


def test_a_crash_voids_one_change(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))
    doomed = shop.commit({"README.md": "shop"})
    shop.commit(REFACTOR)
    report_on = audit_change.report_on
    monkeypatch.setattr(
        audit_change,
        "report_on",
        lambda audit, **kw: 1 / 0 if audit.patch.revisions.head_commit == doomed else report_on(audit, **kw),
    )
    after, crashed, _ = changes(shop)
    assert (after["verdict"], crashed["verdict"]) == ("guarded", "void")
    assert "ZeroDivisionError" in crashed["obstacles"][0]["problem"]
