"""Time limits hold, and nothing is left behind."""

import os
import signal
import subprocess
import sys

import pytest
from run.samples import ADD, ADD_ID, TEST_ADD, TIDIED, accused, verify
from support import AUDITOR

# The daemon holds the pipe open, so reading it to its end shows that the daemon has gone.
DAEMON = """
    import subprocess, time
    from app import add

    def test_add():
        pipe = open({pipe!r}, "w")
        subprocess.Popen(["sh", "-c", "echo up; exec sleep 600"], stdout=pipe, start_new_session=True)
        time.sleep(600)
        assert add(2, 2) == 4
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt daemons")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process_tree_or_ref(repo, tmp_path, sent):
    pipe, scratch = tmp_path / "pipe", tmp_path / "scratch"
    os.mkfifo(pipe)
    scratch.mkdir()
    repo.commit(ADD | {"tests/test_a.py": DAEMON.format(pipe=str(pipe))})
    repo.patch(TIDIED)
    before = repo.git("for-each-ref"), repo.git("worktree", "list"), repo.git("status", "--porcelain", "--ignored")
    environment = os.environ | {"TMPDIR": str(scratch)}
    command = [AUDITOR, "verify", "--base", "main"]
    with subprocess.Popen(command, cwd=repo.path, env=environment) as auditor, pipe.open() as daemon:
        assert daemon.readline() == "up\n"
        auditor.send_signal(sent)
        assert daemon.read() == ""
    if sent != signal.SIGKILL:
        assert (auditor.returncode, list(scratch.iterdir())) == (130, [])
    assert before == (
        repo.git("for-each-ref"),
        repo.git("worktree", "list"),
        repo.git("status", "--porcelain", "--ignored"),
    )


def test_a_test_that_hangs_on_the_patch_accuses_it_and_ends_the_run(repo):
    repo.commit(ADD | TEST_ADD | {"tests/test_b.py": TEST_ADD["tests/test_a.py"]})
    repo.patch({"app.py": "import time\n\ndef add(a, b):\n    time.sleep(600)\n"})
    outcome = verify(repo, "--timeout", "2", "--repeats", "0")
    assert accused(outcome) == [ADD_ID]
    assert outcome.report["run"]["outcomes"] == {"timed out": 1, "not run": 1}


def test_the_tests_after_one_that_ends_the_process_still_run(repo):
    crash = "import os\nfrom app import add\n\ndef test_crash():\n    os._exit(add(0, 0))\n"
    repo.commit(ADD | TEST_ADD | {"tests/test_0.py": crash})
    repo.patch(TIDIED)
    outcome = verify(repo, "--repeats", "0")
    assert (outcome.verdict, outcome.report["run"]["outcomes"]) == (
        "guarded",
        {"crashed on both trees": 1, "passed": 1},
    )
