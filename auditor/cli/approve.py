"""`auditor approve`: a reviewer signs for a patch's findings."""

import click

from auditor.cli import options
from auditor.cli.printing import say, show_lines
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.options import Options
from auditor.errors import AuditError
from auditor.records.approvals import add_approval
from auditor.report.console import COLOURS, paragraph
from auditor.report.wording import count, is_open, short

SHORTEST_PREFIX = 6


@click.command()
@click.argument("fingerprints", metavar="[FINGERPRINT]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Approve every open error and warning that `check` finds.")
@click.option("--key", metavar="FILE", help="The SSH key to sign with. Default: git's user.signingKey.")
@click.option("--head", default="HEAD", metavar="BRANCH", help="The patch's branch. Default: the current one.")
@options.bundle("options", Options, options.process_option, options.ledgers_option, options.today_option)
@options.bundle("request", options.PatchRequest, options.repo_option, options.base_option)
def command(fingerprints: tuple[str, ...], everything: bool, key: str | None, request: options.PatchRequest) -> None:
    """Add an empty commit to the patch that lists findings, signed with a key that the target's policy lists.

    With no arguments, list the open findings. Uncommitted work is neither judged nor committed.

    \b
    Examples:
      auditor approve
      auditor approve 3f9a1c --key ~/.ssh/id_ed25519
      auditor approve --all
    """
    from auditor.engine.audit import Audit
    from auditor.engine.reporting import report_on

    patch = request.open()
    findings = [finding for finding in report_on(Audit(patch), with_tests=False).findings if is_open(finding)]
    subjects = {finding.fingerprint: f"{finding.rule} {finding.path or ''}" for finding in findings}
    chosen = dict(subjects) if everything else {}
    for given in fingerprints:
        whole = _complete(given.strip().lower(), findings)
        chosen[whole] = subjects.get(whole, "")
    if not chosen:
        _list(findings)
        hint = "Approve with `auditor approve FINGERPRINT...`, or `--all`."
        say(hint if findings else "The patch has no open error or warning.")
        return
    commit = add_approval(patch.repo, patch.revisions, patch.policy, request.head or "HEAD", chosen, key)
    _list([finding for finding in findings if finding.fingerprint in chosen])
    for unseen in sorted(chosen.keys() - subjects.keys()):
        say(f"`check` reports no open finding {unseen}. It counts only if `verify` does.")
    say(f"Approved {count(len(chosen), 'finding')} in commit {short(commit)}. Push it to the patch's branch.")


def _complete(given: str, findings: list[Finding]) -> str:
    """A whole fingerprint is taken as it is, since only `verify` sees some findings."""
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
