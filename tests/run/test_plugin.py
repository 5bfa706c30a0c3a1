"""The opt-in pytest plugin, under a real pytest."""

import json
import os
import re
import subprocess
import sys

import pytest
from run.samples import ADD, TIDIED
from support import ROOT

TESTS = """
    import pytest
    from app import add

    def test_old():
        assert add(2, 2) == 4

    @pytest.mark.parametrize("a", [1, 2])
    def test_flaky(a):
        assert add(a, 1) == 0

    def test_flaky_neighbour():
        assert add(1, 1) == 2
"""


@pytest.fixture
def project(repo):
    """It has an `auditor/` of its own, which the plugin must not trip over."""
    repo.commit(ADD | {"tests/test_a.py": TESTS, "auditor/__init__.py": "raise SystemExit('the wrong auditor')\n"})
    freeze = {"reason": "timing", "first_seen_sha": "<sha:0>", "freeze_until": "2999-01-01"}
    repo.commit({"flake_ledger.json": json.dumps({"tests/test_a.py::test_flaky": freeze})})
    repo.patch(TIDIED | {"tests/test_new.py": "from app import add\n\ndef test_new():\n    assert add(0, 0) == 0\n"})
    return repo


def run_pytest(repo, *args):
    command = [sys.executable, "-m", "pytest", "-p", "pytest_auditor", "-p", "no:cacheprovider", "-rA", *args]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "auditor/run/plugin"), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(command, cwd=repo.path, env=environment, capture_output=True, text=True, check=False)


def outcomes(done):
    return {name: outcome for outcome, name in re.findall(r"^([A-Z]+) \S+::(\w+)", done.stdout, re.MULTILINE)}


@pytest.mark.parametrize("args", [(), ("-p", "xdist.plugin", "-n", "1")], ids=["plain", "xdist"])
def test_only_the_voters_run_and_a_freeze_is_honoured_by_exact_id(project, args):
    done = run_pytest(project, "--bucket", "a,B", *args)
    assert done.returncode == 0
    assert outcomes(done) == {"test_old": "PASSED", "test_flaky": "XFAIL", "test_flaky_neighbour": "PASSED"}


def test_a_saved_report_can_be_used(project, tmp_path):
    (tmp_path / "report.json").write_text(project.check().stdout)
    done = run_pytest(project, "--bucket", "C", f"--auditor-report={tmp_path}/report.json")
    assert outcomes(done) == {"test_new": "PASSED"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--bucket", "E"), "takes letters"),
        (("--auditor-args=--base nowhere",), "is void"),
        (("--auditor-report=missing.json",), "No report could be read"),
    ],
)
def test_it_refuses_to_guess(project, args, message):
    done = run_pytest(project, *args)
    assert done.returncode == pytest.ExitCode.USAGE_ERROR
    assert message in done.stderr


def test_a_grouped_voter_and_a_test_that_the_audit_did_not_see_still_run(repo):
    tests = """
        import pytest
        from app import add

        @pytest.mark.xdist_group("sums")
        def test_grouped():
            assert add(2, 2) == 5

        globals()["test_made"] = lambda: None
    """
    repo.commit(ADD | {"tests/test_a.py": tests})
    repo.patch(TIDIED | {"tests/test_new.py": tests.replace("grouped", "new").replace("globals", "dict")})
    done = run_pytest(repo, "--bucket", "B", "-p", "xdist.plugin", "-n", "1", "--dist", "loadgroup")
    assert outcomes(done) == {"test_grouped": "FAILED", "test_made": "PASSED"}
