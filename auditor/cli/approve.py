"""`auditor approve`: a reviewer signs for a patch's findings."""

from datetime import date
from pathlib import Path

import click

from auditor.cli.options import PatchRequest, ledgers_option, open_patch, repo_option, today_option
from auditor.cli.record_options import base_option, say, show_lines
from auditor.engine.finding import Finding
from auditor.engine.options import Options
from auditor.errors import AuditError
from auditor.records.approvals import add_approval
from auditor.report.console import COLOURS, paragraph
from auditor.report.wording import count, is_open, short

SHORTEST_PREFIX = 6


@click.command(short_help="Approve findings with a signed commit.")
@click.argument("fingerprints", metavar="[FINGERPRINT]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Approve every open error and warning that `check` finds.")
@click.option("--key", metavar="FILE", help="The SSH key to sign with. Default: git's user.signingKey.")
@click.option("--head", default="HEAD", metavar="BRANCH", help="The patch's branch. Default: the current one.")
@click.option("--patch-process", multiple=True, metavar="LABEL", help="As given to `auditor check` in CI.")
@repo_option
@base_option
@ledgers_option
@today_option
def command(
    fingerprints: tuple[str, ...],
    everything: bool,
    key: str | None,
    head: str,
    patch_process: tuple[str, ...],
    repo_path: Path,
    base: str | None,
    ledgers: str | None,
    today: date,
) -> None:
    """Add an empty commit to the patch that lists findings, signed with a key that the target's policy lists.

    With no arguments, list the open findings. Uncommitted work is neither judged nor committed.

    \b
    Examples:
      auditor approve
      auditor approve 3f9a1c --key ~/.ssh/id_ed25519
      auditor approve --all
    """
    from auditor.engine.audit import audit

    options = Options(patch_process=patch_process, ledgers=ledgers, today=today)
    patch = open_patch(PatchRequest(repo_path, base, head, options))
    findings = [finding for finding in audit(patch, with_tests=False).findings if is_open(finding)]
    subjects = {finding.fingerprint: f"{finding.rule} {finding.path or ''}" for finding in findings}
    chosen = dict(subjects) if everything else {}
    for given in fingerprints:
        fingerprint = _complete(given.strip().lower(), findings)
        chosen[fingerprint] = subjects.get(fingerprint, "")
    if not chosen:
        _list(findings)
        hint = "Approve with `auditor approve FINGERPRINT...`, or `--all`."
        say(hint if findings else "The patch has no open error or warning.")
        return
    commit = add_approval(patch.repo, patch.revisions, patch.policy, head, chosen, key)
    _list([finding for finding in findings if finding.fingerprint in chosen])
    for fingerprint in sorted(chosen.keys() - subjects.keys()):
        say(f"`check` reports no open finding {fingerprint}. It counts only if `verify` does.")
    say(f"Approved {count(len(chosen), 'finding')} in commit {short(commit)}. Push it to the patch's branch.")


def _complete(given: str, findings: list[Finding]) -> str:
    """A whole fingerprint is taken as it is, since only `verify` sees some findings."""
    from auditor.engine.finding import fingerprint

    fitting = {finding.fingerprint for finding in findings if finding.fingerprint.startswith(given)}
    if len(fitting) == 1 and len(given) >= SHORTEST_PREFIX:
        return fitting.pop()
    if len(given) == len(fingerprint("", "")) and not given.strip("0123456789abcdef"):
        return given
    remedy = f"Give at least {SHORTEST_PREFIX} digits of one that `auditor approve` lists."
    raise AuditError(f"{given} is not the fingerprint of one open finding.", remedy)


def _list(findings: list[Finding]) -> None:
    for finding in findings:
        label = f"{finding.fingerprint} {finding.severity}[{finding.rule}]: "
        show_lines(paragraph(finding.message, label=label, colour=COLOURS[finding.severity], indent=4))
