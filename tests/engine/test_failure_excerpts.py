"""A failure's excerpt starts with what failed, whatever style of traceback the project asks pytest for."""

import subprocess
import sys

import pytest

from auditor.engine.run_findings import failure_excerpt
from auditor.engine.run_results import OwnFailure

TEST = "def test_long():\n" + "    found = list(range(300))\n" * 50 + "    assert found == list(range(1, 301))\n"


@pytest.mark.parametrize("style", ["long", "short"])
def test_the_assertion_and_its_error_lead(tmp_path, style):
    (tmp_path / "test_long.py").write_text(TEST)
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-vv", "-rN", f"--tb={style}"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    statement, error, *rest = failure_excerpt(OwnFailure(test="test_long", outcome="failed", output=output))
    assert statement.endswith("assert found == list(range(1, 301))")
    assert error.startswith("E ")
    assert "assert [0, 1, 2" in error
    assert len(rest) < 15


def test_an_output_that_lost_its_start_still_gives_the_cause():
    failure = OwnFailure(test="test_long", outcome="failed", cause="assert 1 == 2", output="E     300,\nE   ]")
    assert failure_excerpt(failure)[0] == "assert 1 == 2"
