"""Real temporary repositories, and the real command to run in them."""

import contextlib
import hashlib
import json
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

ROOT = Path(__file__).parent.parent
AUDITOR = str(Path(sys.executable).with_name("auditor"))


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def report(self):
        return json.loads(self.stdout)

    @property
    def verdict(self):
        return self.report["verdict"]

    @property
    def tests(self):
        return {row["id"]: row for row in self.report["tests"]}

    def findings(self, rule=None):
        return [finding for finding in self.report["findings"] if rule in (None, finding["rule"])]


class Repo:
    def __init__(self, path, *init_options):
        self.path = Path(path)
        self.shas = []
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main", "--template=", *init_options)

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files, encoding="utf-8"):
        """Write text (dedented, with <sha:N>, <short:N> and <seal:DIR> filled in) or bytes. None deletes."""
        for name, content in sorted(files.items(), key=lambda item: "<seal:" in str(item[1])):
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            if isinstance(content, str):
                content = re.sub(r"<(sha|short|seal):([^>]+)>", self._fill, textwrap.dedent(content)).encode(encoding)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def commit(self, files=None, message="Change", author=None):
        self.write(files or {})
        self.git("add", "-A")
        # Starting git is most of what a test costs, so the commit gives its own id and starts no maintenance.
        settings = ("-c", "core.abbrev=no", "-c", "maintenance.auto=false")
        summary = self.git(
            *settings, "commit", "--allow-empty", "-m", message, *(["--author", author] if author else [])
        )
        self.shas.append(re.search(r" ([0-9a-f]{40,})\] ", summary)[1])
        return self.shas[-1]

    def patch(self, files=None, **details):
        """Fork the branch `patch` and commit to it."""
        self.git("switch", "-q", "-c", "patch")
        return self.commit(files, **details)

    def run(self, *args, env=None, stdin=None):
        """Run the command in this process, which saves its start-up time."""
        from auditor.cli.main import cli

        with contextlib.chdir(self.path):
            result = CliRunner().invoke(cli, args, env=env, input=stdin, catch_exceptions=False)
        return Outcome(result.exit_code, result.stdout, result.stderr)

    def spawn(self, *args, **options):
        """Run the installed command in a process of its own."""
        done = subprocess.run([AUDITOR, *args], cwd=self.path, capture_output=True, text=True, check=False, **options)
        return Outcome(done.returncode, done.stdout, done.stderr)

    def check(self, *args, command="check"):
        return self.run(command, "--base", "main", "--format", "json", *args)

    def _fill(self, match):
        kind, argument = match.groups()
        if kind != "seal":
            return self.shas[int(argument)][: 8 if kind == "short" else None]
        files = sorted(p.relative_to(self.path).as_posix() for p in (self.path / argument).rglob("*") if p.is_file())
        listing = "".join(f"{hashlib.sha256((self.path / name).read_bytes()).hexdigest()}  {name}\n" for name in files)
        return hashlib.sha256(listing.encode()).hexdigest()
