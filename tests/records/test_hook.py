import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT

from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import AMOUNTS, LEDGER, PROPERTY, TEST_PROPERTY, freeze, ledger, sealed_ledger

BIN = Path(sys.executable).parent


@pytest.fixture
def sealed(shop):
    """On a branch, with a sealed property on main."""
    shop.commit({**PROPERTY, AMOUNTS: "250\n", **sealed_ledger()})
    shop.git("switch", "-q", "-c", "patch")
    return shop


@pytest.fixture
def run(tmp_path):
    def in_folder(folder, *command):
        variables = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
        done = subprocess.run(
            command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout + done.stderr

    return in_folder


@pytest.fixture
def hooked(sealed, run):
    """With the published hook installed by pre-commit, using this environment rather than building its own."""
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    sealed.commit({".pre-commit-config.yaml": yaml.safe_dump(config)})
    assert run(sealed.path, "pre-commit", "install")[0] == 0
    return sealed


def staged(repo, files):
    repo.write(files)
    repo.git("add", "-A")
    return repo.run("check", "--staged", "--format", "json")


def test_pre_commit_accepts_the_manifest(run):
    assert run(ROOT, "pre-commit", "validate-manifest", ".pre-commit-hooks.yaml") == (0, "")


@pytest.mark.parametrize("how", [["-a"], [AMOUNTS]])
def test_a_commit_through_a_temporary_index_is_seen(hooked, run, how):
    hooked.write({AMOUNTS: "1\n"})
    status, output = run(hooked.path, "git", "commit", "-m", "x", *how)
    assert status == 1
    assert "fixture-drift" in output


def test_a_plain_commit_is_judged_by_the_index_alone(hooked, run):
    hooked.write({**REFACTOR, AMOUNTS: "1\n"})
    hooked.git("add", "src")
    assert run(hooked.path, "git", "commit", "-m", "x")[0] == 0
    hooked.git("add", AMOUNTS)
    assert "fixture-drift" in run(hooked.path, "git", "commit", "-m", "x")[1]


def test_a_commit_that_only_deletes_is_judged_with_the_branch_so_far(hooked, run):
    hooked.write(REFACTOR)
    hooked.git("commit", "-qam", "x", "--no-verify")
    hooked.git("rm", "-q", LEDGER)
    status, output = run(hooked.path, "git", "commit", "-m", "x")
    assert status == 1
    assert "ledger-edited" in output


def test_a_linked_worktree_has_its_own_index(hooked, run, tmp_path):
    linked = tmp_path / "linked"
    hooked.git("worktree", "add", "-q", "-b", "other", str(linked))
    (linked / AMOUNTS).write_text("1\n")
    assert "fixture-drift" in run(linked, "git", "commit", "-am", "x")[1]
    assert hooked.git("status", "--porcelain") == ""


def test_a_merge_is_not_charged_with_the_targets_changes(hooked, run):
    hooked.write(REFACTOR)
    hooked.git("commit", "-qam", "x", "--no-verify")
    hooked.git("switch", "-q", "main")
    hooked.write({AMOUNTS: "1\n", **sealed_ledger()})
    hooked.git("commit", "-qam", "Re-seal", "--no-verify")
    hooked.git("switch", "-q", "patch")
    hooked.git("merge", "-q", "--no-commit", "main")
    status, output = run(hooked.path, "git", "commit", "-m", "Merge")
    assert status == 0
    assert "Passed" in output


def test_all_files_validates_the_records_but_an_empty_commit_is_not_stopped(hooked, run):
    hooked.write({AMOUNTS: "1\n"})
    hooked.git("commit", "-qam", "x", "--no-verify")
    hooked.git("branch", "-f", "main")
    status, output = run(hooked.path, "pre-commit", "run", "--all-files")
    assert status == 1
    assert "fixture-drift" in output
    assert run(hooked.path, "git", "commit", "--allow-empty", "-m", "x")[0] == 0


def test_a_commit_that_bears_on_no_record_loads_nothing_heavy(sealed):
    staged(sealed, {**REFACTOR, TEST_BOOK: None})
    outcome = sealed.spawn("check", "--staged", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = [line.rpartition("|")[2].strip() for line in outcome.stderr.splitlines()]
    assert outcome.status == 0
    assert "auditor.engine.hook" in imported
    heavy = ("libcst", "tabulate", "jinja2", "auditor.syntax", "auditor.project", "auditor.collect")
    assert [name for name in imported if name.startswith(heavy)] == []


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({LEDGER: "{"}, 1),
        ({TEST_PROPERTY: None}, 1),
        (freeze(freeze_until=None), 1),
        ({"tests/test_new.py": "# ledgers/inv-fee.json\ndef test_new():\n    assert True\n"}, 1),
        ({AMOUNTS: "1\n", **sealed_ledger()}, 0),
        ({**REFACTOR, TEST_BOOK: "def broken(:", TEST_PROPERTY: PROPERTY[TEST_PROPERTY] + "# x\n"}, 0),
    ],
)
def test_it_fails_only_on_errors_about_records(sealed, files, status):
    assert staged(sealed, files).status == status


def test_the_first_commit_and_an_orphan_branch_are_not_stopped(repo):
    assert staged(repo, SAMPLE).status == 0
    repo.commit()
    repo.git("switch", "-q", "--orphan", "pages")
    repo.commit({"index.html": "x"})
    assert staged(repo, {"index.html": "y"}).status == 0
    assert staged(repo, ledger()).status == 1
