"""No static command executes anything from the audited tree. Every piece of code here leaves a mark if it runs."""

import json
import subprocess
import sys

import pytest
from support import AUDITOR, Repo

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import PROPERTY, ledger

LIBRARIES = "click git gitdb iniconfig jinja2 libcst msgspec platformdirs pytest rules tabulate tqdm yaml"
STANDARD = "argparse hashlib json multiprocessing shlex sqlite3 subprocess tomllib typing sitecustomize usercustomize"
GIT_SETTINGS = """core.fsmonitor core.pager core.editor diff.external diff.own.command diff.own.textconv
    filter.own.clean filter.own.smudge filter.lfs.process merge.own.driver gpg.program"""
HOOKS = ("post-index-change", "reference-transaction", "post-checkout", "pre-commit")
COMMANDS = {
    "check": ("check --base main", "PROVEN"),
    "check --staged": ("check --base main --staged --format json", "verdict"),
    "history": ("history main --format html", "<html"),
    "why": ("why shop.book.fee", "test_fee"),
    "init": ("init --limit 5", "auditor"),
    "ledger new": (f"ledger new {TEST_BOOK}::test_fee", "ledgers/fee.json"),
    "ledger validate": ("ledger validate", "ledger"),
    "flake list": ("flake list", "No"),
    "explain": ("explain self-graded", "self-graded"),
}
LAUNCHERS = {"auditor": [AUDITOR], "python -m auditor": [sys.executable, "-m", "auditor"]}


def trapped(folder):
    """A repository with committed, staged and unstaged edits, and the file in which its code leaves marks."""
    repo, marks = Repo(folder / "repo"), folder / "marks"
    python = f"open({str(marks)!r}, 'a').write(__file__ + '\\n')\n"
    shell = f'#!/bin/sh\necho "$0" >> {marks}\n'
    modules = [f"{name}.py" for name in f"{LIBRARIES} {STANDARD} conftest setup noxfile plugin".split()]
    scripts = ["tools/mark", *(f"hooks/{name}" for name in HOOKS)]
    tag = f"!!python/object/apply:builtins.exec [{json.dumps(python.replace('__file__', repr('yaml')))}]"
    repo.write(dict.fromkeys(modules, python) | dict.fromkeys(scripts, shell))
    for name in scripts:
        (repo.path / name).chmod(0o755)
    repo.commit(
        SAMPLE
        | PROPERTY
        | {
            "pyproject.toml": SAMPLE["pyproject.toml"] + 'addopts = "-p plugin"\n[tool.auditor]\nrequire = "nothing"\n',
            "src/shop/__init__.py": python,
            "tests/cap.py": python + "def check(amount):\n    return amount >= 0\n",
            ".gitattributes": "* filter=own diff=own merge=own text=auto\n*.md filter=lfs\n",
            "README.md": "Shop\n",
        }
    )
    repo.commit(ledger(check="tests/cap.py::check"))
    repo.patch({**REFACTOR, ".gitlab-ci.yml": f"test:\n  script: [tools/mark, pytest]\n  image: {tag}\n"})
    repo.write({"Makefile": "A := $(shell tools/mark)\ntest:\n\tpytest\n"})
    repo.git("add", "Makefile")
    repo.write({BOOK: REFACTOR[BOOK].replace("\n", "\r\n").encode(), "README.md": b"The shop\r\n"})
    for name in GIT_SETTINGS.split():
        repo.git("config", name, str(repo.path / "tools/mark"))
    repo.git("config", "core.hooksPath", "hooks")
    repo.git("config", "log.showSignature", "true")
    return repo, marks


def run(repo, *command):
    return subprocess.run(command, cwd=repo.path, input="", capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("launcher", "name"),
    [*(("auditor", name) for name in COMMANDS), ("python -m auditor", "check"), ("python -m auditor", "history")],
)
def test_a_static_command_answers_and_leaves_no_mark(tmp_path, monkeypatch, launcher, name):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))  # empty, so that the parser is loaded too
    repo, marks = trapped(tmp_path)
    arguments, answer = COMMANDS[name]
    done = run(repo, *LAUNCHERS[launcher], *arguments.split())
    assert not marks.exists(), marks.read_text()
    assert done.returncode == 0, done.stdout + done.stderr
    assert answer in done.stdout


@pytest.mark.parametrize("launcher", [[AUDITOR], [sys.executable, "-P", "-m", "auditor"]], ids=["auditor", "-P"])
def test_a_package_of_our_own_name_is_not_taken_for_us(tmp_path, launcher):
    repo, marks = trapped(tmp_path)
    repo.write({f"auditor/{name}.py": (repo.path / "yaml.py").read_text() for name in ("__init__", "__main__")})
    assert json.loads(run(repo, *launcher, "check", "--base", "main", "--format", "json").stdout)["symbols"]
    assert not marks.exists(), marks.read_text()


@pytest.mark.parametrize("command", [("git", "diff"), (sys.executable, "-c", "import yaml")], ids=["git", "python"])
def test_ordinary_tools_do_leave_a_mark(tmp_path, command):
    repo, marks = trapped(tmp_path)
    run(repo, *command)
    assert marks.exists()
