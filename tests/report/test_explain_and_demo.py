import re
import subprocess
import sys

import pytest
from support import ROOT

from auditor.cli.demo_story import SCENES
from auditor.engine.registry import all_rules
from auditor.report.rules import REGENERATE


def test_the_rules_page_is_up_to_date(repo):
    page = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    assert page == repo.run("explain", "--markdown").stdout, f"docs/rules.md is stale. Run: {REGENERATE}"


def test_every_rule_is_listed_and_explained_with_an_example(repo):
    listing = repo.run("explain").stdout
    for name in all_rules():
        assert re.search(f"^{name} ", listing, re.MULTILINE)
        explanation = repo.run("explain", name).stdout
        assert explanation.startswith(f"{name}: ")
        assert "What to do" in explanation
        assert re.search(r"^  [-+]", explanation, re.MULTILINE)


@pytest.mark.parametrize("typed", ["check-weakend", "weakened"])
def test_a_mistyped_rule_gets_a_suggestion(repo, typed):
    outcome = repo.run("explain", typed)
    assert outcome.status == 2
    assert "Did you mean check-weakened?" in outcome.stderr


def test_the_demo_stops_three_green_patches_and_passes_the_honest_one(shop, tmp_path):
    (tmp_path / "gitconfig").write_text("[commit]\ngpgsign = true\n")
    awkward = {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"), "GIT_DIR": str(shop.path / ".git")}
    outcome = shop.run("demo", "--keep", str(tmp_path / "demo"), env=awkward)
    assert outcome.status == 0
    assert re.findall(r"^  ([A-Z]+): ", outcome.stdout, re.MULTILINE) == ["UNPROVEN", "BLOCKED", "UNPROVEN", "GUARDED"]
    assert shop.git("rev-list", "--all") == shop.shas[0]
    for scene in SCENES:
        shop.git("-C", str(tmp_path / "demo"), "switch", "-q", scene.branch)
        pytest_run = [sys.executable, "-B", "-m", "pytest", "-q", "--disable-plugin-autoload"]
        assert "1 passed" in subprocess.run(pytest_run, cwd=tmp_path / "demo", capture_output=True, text=True).stdout


def test_the_demo_overwrites_nothing(shop):
    outcome = shop.run("demo", "--keep", ".")
    assert (outcome.status, shop.git("status", "--porcelain")) == (2, "")
