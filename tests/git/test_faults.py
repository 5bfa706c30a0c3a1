"""A clone that can't answer gives one clear message with its remedy, and never a pass."""

import pytest

from auditor.engine.sample import BOOK, REFACTOR, TEST_BOOK
from auditor.git.failures import ShallowHistory
from auditor.git.repository import Repository


def refusal(outcome):
    assert (outcome.status, outcome.verdict) == (2, "void")
    assert "Traceback" not in outcome.stderr
    (obstacle,) = outcome.report["obstacles"]
    return f"{obstacle['problem']} {obstacle['remedy']}"


def clone(repo, *options):
    path = repo.path.parent / "clone"
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--no-single-branch", *options, repo.path.as_uri(), str(path))
    return str(path)


def test_a_folder_that_is_no_repository(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    assert "not a git repository" in refusal(repo.check("--repo", str(tmp_path / "plain")))
    assert "No such file" in refusal(repo.check("--repo", str(tmp_path / "absent")))


def test_another_owners_repository_gets_gits_own_advice(shop, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in refusal(shop.check())


def test_no_git_on_path(shop, tmp_path):
    assert "git was not found" in refusal(shop.spawn("check", "--format", "json", env={"PATH": str(tmp_path)}))


@pytest.mark.parametrize("name", ["nowhere", "1" * 40, "--all", "main\nmain", "main:pyproject.toml", "main@{99}"])
def test_a_missing_ref(shop, name):
    assert "is not a commit" in refusal(shop.check(f"--head={name}"))


def test_no_commits_yet(repo):
    assert "no commits" in refusal(repo.check())


def test_unrelated_histories(shop):
    shop.git("switch", "-q", "--orphan", "other")
    shop.commit({"a.py": ""})
    assert "shares no history" in refusal(shop.check())


def test_a_shallow_clone_without_the_merge_base(shop):
    shop.patch(REFACTOR)
    message = refusal(shop.check("--repo", clone(shop, "--depth=1")))
    assert "fetch-depth: 0" in message
    assert "GIT_DEPTH: 0" in message


def test_a_shallow_clone_answers_what_it_can(shop):
    shop.commit({"notes.txt": ""})
    shop.commit({"notes.txt": "more"})
    shop.patch(REFACTOR)
    path = clone(shop, "--depth=2")
    assert shop.check("--repo", path).verdict == "guarded"
    assert "wrote earlier" in refusal(shop.check("--repo", path, "--patch-process", "night-shift"))
    repo = Repository.open(shop.path.parent / "clone")
    assert not repo.is_ancestor("patch", "main")
    with pytest.raises(ShallowHistory):
        repo.is_ancestor(shop.shas[0], "main")


def test_a_partial_clone_is_void_only_where_a_blob_is_needed_and_fetches_nothing(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "empty-cache"))
    shop.commit({"big.bin": "a" * 5000, TEST_BOOK: (shop.path / TEST_BOOK).read_text() + "#" * 5000})
    shop.patch({"big.bin": "b" * 5000, **REFACTOR})
    shop.commit({TEST_BOOK: ""})
    path = clone(shop, "--bare", "--filter=blob:limit=1k")
    packs = set((tmp_path / "clone" / "objects" / "pack").iterdir())
    assert "--refetch" in refusal(shop.check("--repo", path))
    assert shop.check("--repo", path, "--head", "patch^").report["not_audited"] == ["big.bin"]
    assert set((tmp_path / "clone" / "objects" / "pack").iterdir()) == packs


def test_a_module_replaced_by_a_link_is_not_a_deletion(shop):
    (shop.path / BOOK).unlink()
    (shop.path / BOOK).symlink_to("other.py")
    assert "symbolic link" in refusal(shop.check())


@pytest.mark.parametrize(("link", "target"), [("rates.py", "../../docs/code/rates.py"), ("code", "../../docs/code")])
def test_an_edit_behind_a_link_is_not_taken_for_documentation(shop, link, target):
    (shop.path / "src/shop" / link).symlink_to(target)
    shop.commit({"docs/code/rates.py": "RATE = 1\n"})
    shop.patch({"docs/code/rates.py": "RATE = 2\n"})
    assert f"symbolic link src/shop/{link}" in refusal(shop.check())


def test_a_module_moved_into_lfs(shop):
    shop.patch({BOOK: f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5\n"})
    assert "LFS pointer" in refusal(shop.check())


@pytest.mark.parametrize(
    ("path", "verdict"), [("src/shop/vendor", "void"), ("tests/data", "void"), ("docs/theme", "no-change")]
)
def test_a_submodule_that_moves(shop, path, verdict):
    shop.git("switch", "-q", "-c", "patch")
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{shop.shas[0]},{path}")
    shop.git("commit", "-q", "-m", "Add a submodule")
    report = shop.check("--head", "patch").report
    assert (report["verdict"], report["not_audited"]) == (verdict, [path])
