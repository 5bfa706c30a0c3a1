"""The command line's manners: failures, pipes, terminals and help."""

import os
import pty
import subprocess
import sys

import pytest
from support import AUDITOR

from auditor import __version__
from auditor.cli.main import COMMANDS, main
from auditor.engine.sample import BOOK


def test_version(repo):
    done = subprocess.run([sys.executable, "-m", "auditor", "--version"], cwd=repo.path, capture_output=True, text=True)
    assert done.stdout == f"auditor {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example_in_its_help(repo, command):
    assert f" auditor {command}" in repo.run(command, "--help").stdout.partition("Example")[2]


def test_a_mistyped_command_gets_a_suggestion(repo):
    outcome = repo.run("chekc")
    assert outcome.status == 2
    assert "'check'" in outcome.stderr


@pytest.mark.parametrize(
    ("typed", "offered"), [("ch", "check"), ("check --format sa", "sarif"), ("explain policy", "policy-edited")]
)
def test_shell_completion(repo, typed, offered):
    words = {"COMP_WORDS": f"auditor {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert repo.run(env={"_AUDITOR_COMPLETE": "bash_complete"} | words).stdout == f"plain,{offered}\n"


def test_starting_check_loads_no_heavy_library():
    script = "import sys, auditor.cli.check, auditor.report.text; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"libcst", "tabulate", "jinja2", "yaml", "auditor.engine.patch"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("arguments", "remedy"), [(["--base", "nowhere"], "git branch --all"), (["--repo", "../"], "`--repo`")]
)
def test_bad_input_is_one_message_and_still_a_report(shop, arguments, remedy):
    text = shop.run("check", *arguments)
    assert (text.status, text.stderr) == (2, "")
    assert text.stdout.startswith("VOID")
    assert text.stdout.count("error:") == 1
    as_json = shop.run("check", *arguments, "--format", "json")
    assert (as_json.status, as_json.verdict, as_json.report["findings"]) == (2, "void", [])
    assert remedy in as_json.report["obstacles"][0]["remedy"]
    assert remedy in as_json.stderr


def fail_with(monkeypatch, error):
    def audit(*_arguments):
        raise error

    monkeypatch.setattr("auditor.engine.result_cache.cached_report", audit)


def test_ctrl_c_is_not_mistaken_for_a_verdict(shop, monkeypatch):
    fail_with(monkeypatch, KeyboardInterrupt)
    outcome = shop.check()
    assert (outcome.status, outcome.stdout, outcome.stderr.strip()) == (130, "", "Interrupted.")


def test_a_crash_exits_2_and_replaces_an_old_report(shop, monkeypatch, capsys, tmp_path):
    fail_with(monkeypatch, KeyError("surprise"))
    old = tmp_path / "audit.json"
    old.write_text('{"verdict": "guarded"}')
    monkeypatch.setattr("sys.argv", ["auditor", "check", "--repo", str(shop.path), "--output", str(old)])
    for tuning in ("gc.freeze", "gc.disable"):
        monkeypatch.setattr(tuning, lambda *_: None)
    with pytest.raises(SystemExit, match="2"):
        main()
    assert '"verdict": "void"' in old.read_text()
    assert "KeyError: 'surprise'" in capsys.readouterr().err


def check_into(repo, descriptor, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | variables
    done = subprocess.run([AUDITOR, "check"], cwd=repo.path, env=environment, stdout=descriptor, stderr=subprocess.PIPE)
    os.close(descriptor)
    return done.returncode, done.stderr


def test_a_closed_pipe_keeps_the_verdicts_status(shop):
    reader, writer = os.pipe()
    os.close(reader)
    assert check_into(shop, writer) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_no_pass(shop):
    status, complaint = check_into(shop, os.open("/dev/full", os.O_WRONLY))
    assert status == 2
    assert b"No space left" in complaint
    assert b"Traceback" not in complaint


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(shop, variables, coloured):
    screen, terminal = pty.openpty()
    check_into(shop, terminal, TERM="xterm", **variables)
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured
    os.close(screen)


def test_names_that_the_terminal_cannot_encode(shop):
    files = {BOOK: "def fee(amount):\n    return amount // 100\n\n\ndef 料金():\n    return 1\n"}
    shop.patch(files | {os.fsdecode(b"caf\xe9.txt"): ""})
    outcome = shop.spawn("check", "--base", "main", env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert (outcome.status, outcome.stderr) == (1, "")
    assert r"shop.book.\u6599\u91d1" in outcome.stdout
    assert r"caf\xe9.txt" in outcome.stdout
