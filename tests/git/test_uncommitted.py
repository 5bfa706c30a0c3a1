"""Uncommitted work is read as git would stage it, and reading it changes and runs nothing."""

import hashlib
import os

import pytest

from auditor.engine.sample import BOOK, REFACTOR, TEST_BOOK
from auditor.errors import AuditError
from auditor.git.repository import Repository


def edits(repo):
    opened = Repository.open(repo.path)
    return opened.work_tree().changes(opened.tree("HEAD"))


def test_the_work_tree_is_what_git_would_commit(shop):
    shop.commit({".gitignore": "ignored.py\n", "gone.py": "", "run.sh": "", "file": ""})
    shop.write({**REFACTOR, "gone.py": None, "file": None, "new/new.py": "x = 1\n", "ignored.py": ""})
    shop.write({"file/now_a_folder.py": ""})
    (shop.path / "run.sh").chmod(0o755)
    (shop.path / "link").symlink_to("/nowhere")
    os.utime(shop.path / TEST_BOOK, (1, 1))
    repo = Repository.open(shop.path)
    seen = repo.work_tree()
    assert seen.read("link") == b"/nowhere"
    assert not seen.changes(repo.tree(shop.commit()))


def test_it_is_included_unless_a_head_is_named(shop):
    shop.write(REFACTOR)
    whole, committed = shop.check().report, shop.check("--head", "HEAD").report
    assert (whole["verdict"], whole["uncommitted"]) == ("guarded", True)
    assert (committed["verdict"], committed["uncommitted"]) == ("no-change", False)


def test_nothing_under_dot_git_changes(shop):
    def snapshot():
        return {path: path.read_bytes() for path in (shop.path / ".git").rglob("*") if path.is_file()}

    shop.write({**REFACTOR, "new.py": "x = 1\n"})
    os.utime(shop.path / TEST_BOOK, (1, 1))
    before = snapshot()
    shop.check()
    assert snapshot() == before


def test_no_filter_monitor_or_hook_is_run(shop, tmp_path):
    shop.commit({".gitattributes": "* filter=a=b diff=spy text\n"})
    marker, spy = tmp_path / "ran", tmp_path / "post-index-change"
    spy.write_text(f"#!/bin/sh\ntouch {marker}\ncat\n")
    spy.chmod(0o755)
    for key in ("filter.a=b.clean", "filter.a=b.smudge", "diff.spy.textconv", "core.fsmonitor"):
        shop.git("config", key, str(spy))
    shop.git("config", "filter.a=b.required", "true")
    shop.git("config", "core.hooksPath", str(tmp_path))
    shop.write({BOOK: REFACTOR[BOOK].replace("\n", "\r\n").encode()})
    os.utime(shop.path / ".git" / "index", (1, 1))  # git now distrusts every entry, and compares content
    assert edits(shop) == {BOOK}
    assert shop.check().verdict == "guarded"
    assert not marker.exists()
    shop.git("hash-object", BOOK)
    assert marker.exists()


def test_line_ends_that_git_would_convert_are_no_edit(shop):
    shop.git("config", "core.autocrlf", "true")
    shop.write({TEST_BOOK: (shop.path / TEST_BOOK).read_bytes().replace(b"\n", b"\r\n"), "new.txt": b"a\r\nb\r\n"})
    assert edits(shop) == {"new.txt"}
    assert Repository.open(shop.path).work_tree().read("new.txt") == b"a\nb\n"


def test_a_file_checked_out_from_lfs_is_no_edit(shop):
    digest = hashlib.sha256(b"large").hexdigest()
    shop.commit({"data.bin": f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 5\n"})
    shop.write({"data.bin": "large"})
    assert edits(shop) == set()
    shop.write({"data.bin": "other"})
    assert edits(shop) == {"data.bin"}


def test_bytecode_environments_and_nested_repositories_are_left_out(shop):
    shop.write({"src/shop/__pycache__/book.pyc": "", "env/pyvenv.cfg": "", "env/lib/site.py": "", "nested/a.py": ""})
    shop.git("init", "-q", "nested")
    assert edits(shop) == set()


def test_a_file_that_changes_during_the_audit_is_refused(shop):
    shop.write(REFACTOR)
    tree = Repository.open(shop.path).work_tree()
    shop.write({BOOK: ""})
    with pytest.raises(AuditError, match="changed during the audit"):
        tree.read(BOOK)


def test_a_pipe_in_place_of_a_file_is_refused_without_waiting(shop):
    (shop.path / BOOK).unlink()
    os.mkfifo(shop.path / BOOK)
    with pytest.raises(AuditError, match="not a regular file"):
        edits(shop)


def test_an_unresolved_conflict_is_named(shop):
    shop.git("branch", "patch")
    shop.commit({BOOK: "x = 1\n"})
    shop.git("switch", "-q", "patch")
    shop.commit({BOOK: "x = 2\n"})
    with pytest.raises(AssertionError):
        shop.git("merge", "main")
    with pytest.raises(AuditError, match=f"{BOOK} has an unresolved conflict"):
        Repository.open(shop.path).index_tree()
    assert shop.check().verdict == "void"
