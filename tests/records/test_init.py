import os
import pty
import re
import subprocess

import pytest
from support import AUDITOR

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import LEDGER

COMMIT = "a1" * 20
SOURCE = ("--source", f"git+https://example.com/auditor.git@{COMMIT}", "--offline")
TEST_TIP = "from shop.tip import tip\n\n\ndef test_tip():\n    assert tip() == 1\n"


def test_it_shows_the_layout_and_what_each_level_would_have_stopped(shop):
    for change in (
        REFACTOR,
        {BOOK: SAMPLE[BOOK] + "\n\ndef tax():\n    return 1\n"},
        {"src/shop/tip.py": "def tip():\n    return 1\n", "tests/test_tip.py": TEST_TIP},
        {"src/shop/tip.py": "import logging\n\n\ndef tip():\n    logging.info('tip')\n    return 1\n"},
        {TEST_BOOK: None},
        {"README.md": ""},
    ):
        shop.commit(change)
    output = shop.run("init", "--limit", "6").stdout
    assert "src/shop (3 modules)" in output
    stopped = {level: int(number) for level, number in re.findall(r"^(\w+) +(\d+) ", output, re.MULTILINE)}
    assert stopped == {"nothing": 1, "tested": 2, "guarded": 3, "proven": 4, "witnessed": 4}
    for level, number in stopped.items():
        checks = [("--base", f"{commit}^", "--head", commit, "--require", level) for commit in shop.shas[1:]]
        assert sum(shop.run("check", *arguments).status for arguments in checks) == number
    assert shop.git("status", "--porcelain") == "?? auditor.toml"
    assert shop.run("ledger", "validate").status == 0


def test_it_overwrites_nothing(shop):
    theirs = {
        "pyproject.toml": '[tool.auditor]\nrequire = "proven"\n',
        ".git/hooks/pre-commit": "theirs",
        ".github/workflows/provenance.yml": "theirs",
    }
    shop.write(theirs)
    outcome = shop.run("init", "--limit", "0", "--require", "nothing", "--hook", "--ci", "github", *SOURCE)
    assert (outcome.status, outcome.stdout.count("Kept ")) == (0, 3)
    assert {name: (shop.path / name).read_text() for name in theirs} == theirs
    assert not (shop.path / "auditor.toml").exists()


def test_its_hook_stops_a_real_commit_and_runs_nothing_from_the_tree(shop):
    shop.run("init", "--limit", "0", "--hook")
    shop.write({LEDGER: "{", "auditor.py": "open('ran', 'w')", "click.py": "open('ran', 'w')"})
    shop.git("add", "-A")
    done = subprocess.run(["git", "commit", "-m", "x"], cwd=shop.path, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "ledger-invalid" in done.stderr
    assert not (shop.path / "ran").exists()


def test_the_entry_that_it_prints_for_pre_commit_stops_a_real_commit(shop, tmp_path):
    config = ".pre-commit-config.yaml"
    shop.commit({config: "repos:\n"})
    entry = re.search(r"^  - repo: .*?\n\n", shop.run("init", "--limit", "0", "--hook").stdout, re.M | re.S)[0]
    shop.commit({config: f"repos:\n{entry}"})
    assert "already has the hook" in shop.run("init", "--hook").stdout
    shop.write({LEDGER: "{"})
    shop.git("add", "-A")
    variables = {"PATH": f"{os.path.dirname(AUDITOR)}:{os.environ['PATH']}", "PRE_COMMIT_HOME": str(tmp_path / "home")}
    done = subprocess.run(["pre-commit", "run"], cwd=shop.path, env=os.environ | variables, capture_output=True)
    assert (done.returncode, b"ledger-invalid" in done.stdout) == (1, True)


def test_a_second_run_skips_the_survey_and_says_what_to_add_to_the_policy(shop, new_key):
    assert "stops, of the last" in shop.run("init").stdout
    output = shop.run("init", "--require", "proven", "--approver", f"{new_key('reviewer')}.pub").stdout
    assert "stops, of the last" not in output
    assert "Commit" not in output
    assert 'its `approvers`: "reviewer ssh-ed25519 AAAA' in output
    assert 'require = "proven"' in output


def test_it_leaves_a_shared_hooks_folder_alone(shop, tmp_path):
    shop.git("config", "core.hooksPath", str(tmp_path / "shared"))
    assert "core.hooksPath" in shop.run("init", "--limit", "0", "--hook").stdout
    assert not (tmp_path / "shared").exists()


FRONT_END = {"web/src/cart.ts": "limit = 1\n", "src/shop/static/cart.js": "limit = 1\n", "docs/theme.js": ""}


def test_it_suggests_leaving_other_languages_out_and_does_not_do_so_unasked(shop):
    shop.commit(FRONT_END)
    assert 'exclude = ["src/shop/static/*.js", "web/*.ts"]' in shop.run("init", "--limit", "0").stdout
    assert "exclude = []" in (shop.path / "auditor.toml").read_text()


def test_the_exclude_that_it_offers_on_a_terminal_covers_the_other_languages(shop):
    shop.commit(FRONT_END)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"guarded\ny\nn\ngitlab\n")
    shop.spawn("init", "--limit", "0", *SOURCE, stdin=terminal, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    shop.commit()
    shop.patch(dict.fromkeys(FRONT_END, "limit = 2\n"))
    assert shop.check().verdict == "no-change"


def test_on_a_terminal_it_asks(shop):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"nothing\nn\ngitlab\n")
    outcome = shop.spawn("init", "--limit", "0", *SOURCE, stdin=terminal, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert outcome.status == 0
    assert 'require = "nothing"' in (shop.path / "auditor.toml").read_text()
    assert SOURCE[1] in (shop.path / ".gitlab/provenance.yml").read_text()
    assert not (shop.path / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize("name", ["reviewer", "missing.pub"])
def test_only_a_public_key_goes_into_the_policy(shop, new_key, name):
    outcome = shop.run("init", "--limit", "0", "--approver", str(new_key("reviewer").with_name(name)))
    assert "is not an SSH public key" in outcome.stderr
    assert shop.git("status", "--porcelain") == ""
