"""Ways in which git's everyday commands mislead, and what the auditor must see instead."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Repo

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions

GUTTED = {TEST_BOOK: "def test_fee():\n    pass\n"}


def changed(repo, base="main", head=None, staged=False):
    revisions = find_revisions(Repository.open(repo.path), base, head, staged)
    return revisions.head.changes(revisions.base)


def test_a_target_that_moved_on_is_not_charged_to_the_patch(shop):
    shop.patch(REFACTOR)
    shop.git("switch", "-q", "main")
    tip = shop.commit({"tests/test_later.py": "def test_later(): ...\n"})
    revisions = find_revisions(Repository.open(shop.path), "main", "patch")
    assert (revisions.target.commit, revisions.base.commit) == (tip, shop.shas[0])
    assert revisions.head.changes(revisions.base) == {BOOK}


def test_an_edit_made_in_a_merge_commit_is_seen(shop):
    shop.git("branch", "patch")
    shop.commit({"notes.txt": "later"})
    shop.git("switch", "-q", "patch")
    shop.commit(REFACTOR)
    shop.git("merge", "-q", "--no-commit", "main")
    shop.commit(GUTTED)
    assert changed(shop) == {BOOK, TEST_BOOK}


def test_attributes_hide_nothing(shop):
    shop.patch({".gitattributes": "* -diff export-ignore\n", **REFACTOR, **GUTTED})
    assert shop.check().verdict == "blocked"


def test_a_submodule_that_is_told_to_be_ignored_is_still_seen(shop):
    shop.commit({".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = all\n'})
    for commit in shop.shas[:2]:
        shop.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
        shop.git("commit", "-q", "--allow-empty", "-m", "Move the submodule")
    revisions = find_revisions(Repository.open(shop.path), "HEAD^", "HEAD")
    assert revisions.head.submodule_changes(revisions.base) == {"lib"}
    assert "lib" not in revisions.head.files


@pytest.mark.parametrize(
    "name", ["t[1].py", 'quo"te.py', "naïve.py", "a b.py", "new\nline.py", "end\n", ":(glob)x", "-n"]
)
def test_any_file_name_arrives_as_it_is(shop, name):
    shop.patch({name: "x = 1\n", "t1.py": ""})
    assert changed(shop) == {name, "t1.py"}
    shop.write({name: "x = 2\n"})
    assert Repository.open(shop.path).work_tree().read(name) == b"x = 2\n"


def test_a_name_that_is_not_utf8_still_fits_in_a_report(shop):
    (shop.path / os.fsdecode(b"caf\xe9.txt")).write_text("x")
    assert shop.check().report["not_audited"] == ["caf\\xe9.txt"]


def test_paths_are_not_patterns(shop):
    shop.commit({"t1.py": ""})
    assert Repository.open(shop.path).commits("HEAD", "--", "t[1].py") == []


@pytest.mark.parametrize("tag", ["main", "refs/remotes/main", "refs/remotes/origin/main"])
def test_a_tag_that_looks_like_main_is_not_the_target(shop, tag):
    shop.patch(GUTTED)
    shop.git("tag", tag)
    assert changed(shop) == {TEST_BOOK}
    assert changed(shop, base=None) == {TEST_BOOK}


def test_tags_short_ids_and_ancestry_suffixes_name_commits(shop):
    shop.git("tag", "-a", "-m", "Release", "v1")
    shop.commit(REFACTOR)
    repo = Repository.open(shop.path)
    names = ("v1", "main~1", "main^", "@^", "HEAD^", "main@{1}", "refs/heads/main^", shop.shas[0][:8])
    assert {repo.resolve(name) for name in names} == {shop.shas[0]}


def test_replacement_objects_are_ignored(shop):
    shop.patch(GUTTED)
    shop.git("replace", shop.git("rev-parse", f"patch:{TEST_BOOK}"), shop.git("rev-parse", f"main:{TEST_BOOK}"))
    assert Repository.open(shop.path).tree("patch").read(TEST_BOOK) == GUTTED[TEST_BOOK].encode()


def test_a_subfolder_and_diff_relative_narrow_nothing(shop):
    shop.git("config", "diff.relative", "true")
    shop.patch(REFACTOR)
    shop.write({**GUTTED, "new.py": ""})
    revisions = find_revisions(Repository.open(shop.path / "src"), "main", None)
    assert revisions.head.changes(revisions.base) == {BOOK, TEST_BOOK, "new.py"}


def test_only_a_real_commit_id_is_a_sha(shop):
    repo = Repository.open(shop.path)
    shop.git("branch", "abcdef12")
    blob = shop.git("rev-parse", f"HEAD:{BOOK}")
    assert [repo.find_sha(name) for name in ("1" * 40, "HEAD", "main", "abcdef12", blob)] == [None] * 5
    assert repo.find_sha(shop.shas[0][:8].upper()) == shop.shas[0]
    assert not repo.is_ancestor("1" * 40, "main")


@pytest.mark.parametrize("version", ["2", "4"])
def test_the_index_is_read_in_any_version(shop, version):
    shop.git("update-index", "--index-version", version)
    shop.write({**REFACTOR, **GUTTED, "intended.py": "x = 1\n"})
    shop.git("add", BOOK)
    shop.git("add", "--intent-to-add", "intended.py")
    assert changed(shop, staged=True) == {BOOK}
    assert changed(shop) == {BOOK, TEST_BOOK, "intended.py"}


def test_a_hooks_temporary_index_is_the_one_that_is_read(shop, monkeypatch):
    monkeypatch.chdir(shop.path)
    shop.write(REFACTOR)
    with monkeypatch.context() as hook:
        hook.setenv("GIT_INDEX_FILE", ".git/next-index")
        shop.git("add", "-A")
        assert changed(shop, staged=True) == {BOOK}
    assert changed(shop, staged=True) == set()


def test_a_hooks_variables_do_not_follow_into_another_repository(shop, tmp_path, monkeypatch):
    other = Repo(tmp_path / "other")
    other.commit({"other.py": ""})
    monkeypatch.chdir(shop.path)
    monkeypatch.setenv("GIT_DIR", str(shop.path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(shop.path / ".git" / "index"))
    assert list(Repository.open(other.path).index_tree().files) == ["other.py"]
    assert "GIT_DIR" in os.environ


def test_in_a_merge_the_targets_changes_are_not_the_patchs(shop):
    shop.git("branch", "patch")
    shop.commit(GUTTED)
    shop.git("switch", "-q", "patch")
    shop.commit(REFACTOR)
    shop.git("merge", "-q", "--no-commit", "main")
    assert changed(shop, staged=True) == changed(shop) == {BOOK}


def test_sha256_repositories_work(tmp_path):
    repo = Repo(tmp_path / "repo", "--object-format=sha256")
    repo.commit(SAMPLE)
    repo.patch({"README.md": "shop"})
    repo.write(REFACTOR)
    outcome = repo.check()
    assert (outcome.verdict, len(outcome.report["base"])) == ("guarded", 64)


def test_bare_repositories_and_linked_worktrees_give_the_same_report(shop, tmp_path):
    shop.patch({**REFACTOR, **GUTTED})
    shop.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    shop.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    for folder in ("bare.git", "linked"):
        assert shop.check("--repo", str(tmp_path / folder)).report == shop.check().report


PATHS = st.sampled_from(["a", "a/b", "a/b/c", "a.py", "b/a", "a0"])


@settings(max_examples=8)
@given(st.lists(st.dictionaries(PATHS, st.sampled_from("xy"), max_size=4), min_size=2, max_size=4), st.randoms())
def test_a_derived_tree_equals_one_listed_afresh(tmp_path_factory, versions, random):
    repo = Repo(tmp_path_factory.mktemp("derived"))
    stream = "".join(
        "commit refs/heads/main\ncommitter D <d@example.com> 1 +0000\ndata 0\ndeleteall\n"
        + "".join(
            f"M {'100644' if text == 'x' else '120000'} inline {p}\ndata 1\n{text}\n" for p, text in files.items()
        )
        for files in versions
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, input=stream.encode(), check=True)
    commits = repo.git("rev-list", "main").split()
    random.shuffle(commits)
    walker = Repository.open(repo.path)
    for commit in commits:
        derived, fresh = walker.tree(commit), Repository.open(repo.path).tree(commit)
        assert list(derived.files.items()) == list(fresh.files.items())
        assert not derived.changes(fresh)
        assert derived.under("a") == [path for path in fresh.files if path.startswith("a/")]
