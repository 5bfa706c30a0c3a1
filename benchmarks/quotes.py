"""Check what findings about old tests quote, over the latest changes that edit tests in any repositories.

A quote must occur in its file on its side, and before and after must differ. The file on the base is the finding's own,
or else that of its first test, which may have moved.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.registry import all_rules
from auditor.engine.workspace import Workspace
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions

RULES = ("expectation-rewritten", "check-weakened", "test-removed", "test-disabled", "harness-changed")


def git(repo: Path, *args: str) -> str:
    """Empty if it fails, as it does for a file that a commit lacks."""
    done = subprocess.run(["git", *args], cwd=repo, capture_output=True, check=False)
    return done.stdout.decode(errors="replace").replace("\r\n", "\n")


def changes_to_tests(repo: Path, limit: int) -> list[str]:
    """Oldest first, so that each audit builds on the one before."""
    options = ["--first-parent", "--min-parents=1", "--diff-filter=MD", "--no-patch", "--format=%H", f"-{limit}"]
    return git(repo, "log", *options, "--", "test*").split()[::-1]


def findings_in(workspace: Workspace, commit: str) -> list[Finding]:
    repo = workspace.repo
    base = repo.tree(repo.resolve(f"{commit}^"))
    audit = Audit(Patch(repo, Revisions("", base, base, repo.tree(commit), commit, [], False), Options(), workspace))
    return [finding for rule in RULES for finding in all_rules()[rule].check(audit)]


def occurs(quote: str, text: str) -> bool:
    """Dots at either end stand for what was clipped."""
    return quote.removeprefix("...").removesuffix("...").strip() in text


def faults(repo: Path, commit: str, finding: Finding) -> Iterator[str]:
    old_paths = {finding.path, *(test.partition("::")[0] for test in finding.tests[:1])}
    if finding.before == finding.after:
        yield "before and after are the same"
    if finding.before and not any(occurs(finding.before, git(repo, "show", f"{commit}^:{each}")) for each in old_paths):
        yield f"not on the base: {finding.before!a}"
    if finding.after and not occurs(finding.after, git(repo, "show", f"{commit}:{finding.path}")):
        yield f"not at head: {finding.after!a}"


@click.command(help=__doc__)
@click.argument("repos", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--limit", default=250, show_default=True, help="How many changes in each.")
def main(repos: tuple[Path, ...], limit: int) -> None:
    changes = findings = quoting = faulty = 0
    for repo in repos:
        workspace = Workspace(Repository.open(repo))
        for commit in changes_to_tests(repo, limit):
            changes += 1
            for finding in findings_in(workspace, commit):
                findings += 1
                if finding.before or finding.after:
                    quoting += 1
                    found = list(faults(repo, commit, finding))
                    faulty += bool(found)
                    for fault in found:
                        click.echo(f"{commit[:12]} {finding.path}: {fault}")
            workspace.trim()
    click.echo(f"{changes} changes, {findings} findings, {quoting} with a quote, {faulty} with a false one")
    sys.exit(bool(faulty))


if __name__ == "__main__":
    main()
