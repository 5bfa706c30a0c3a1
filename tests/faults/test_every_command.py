"""Faults in commands other than `check`: no git, a reader that leaves, and a SHA-256 repository."""

import os
import subprocess
import sys

import pytest
from support import AUDITOR, Repo

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK

COMMANDS = ("verify", "history", "why fee", "init", "ledger list")


@pytest.fixture
def honest(shop, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    shop.patch(REFACTOR)
    return shop


@pytest.mark.parametrize("command", [*COMMANDS, "demo"])
def test_with_no_git_on_path_it_says_so(honest, tmp_path, command):
    outcome = honest.spawn(*command.split(), env=os.environ | {"PATH": str(tmp_path)})
    assert outcome.status == 2
    assert "git was not found on PATH" in outcome.stdout + outcome.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe_changes_no_exit_status(honest, command):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdin": subprocess.DEVNULL, "stdout": writer, "stderr": writer}
    done = subprocess.run([AUDITOR, *command.split()], cwd=honest.path, **streams)
    os.close(writer)
    assert done.returncode == 0


@pytest.mark.parametrize("command", ["verify", "history", "init"])
def test_it_needs_no_standard_stream(honest, command):
    assert honest.spawn(command, preexec_fn=lambda: os.closerange(0, 3)).status == 0


def test_every_record_can_be_kept_in_a_sha256_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo, key = Repo(tmp_path / "repo", "--object-format=sha256"), tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (tmp_path / "junit.xml").write_text(
        '<testsuite><testcase classname="tests.test_book" name="test_fee"/></testsuite>'
    )

    def succeed(*commands):
        for command in commands:
            outcome = repo.run(*command.split())
            assert outcome.status == 0, (command, outcome)

    assert len(repo.commit(SAMPLE | {"amounts/a.txt": "1"})) == 64
    succeed("init --approver ../key.pub", f"ledger new {TEST_BOOK}::test_fee --fixtures amounts", "ledger promote fee")
    repo.commit()
    repo.patch(REFACTOR)
    succeed(
        "flake record ../junit.xml --commit main", "flake list", "history", "why test_fee", "check --require proven"
    )
    succeed(f"verify --python {sys.executable} --record ../run.json", f"replay --python {sys.executable} ../run.json")
    repo.commit({BOOK: REFACTOR[BOOK] + "\n\ndef tax():\n    return 1\n"})
    succeed("approve --all --key ../key")
    assert repo.check().verdict == "approved"
