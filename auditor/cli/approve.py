"""`auditor approve`: a reviewer signs for a patch's findings."""

import re
from pathlib import Path

import click
import msgspec

from auditor.cli import options
from auditor.cli.printing import say, show_lines
from auditor.engine.finding import Finding
from auditor.engine.options import Options
from auditor.engine.result import Report
from auditor.errors import AuditError
from auditor.git.revisions import find_revisions
from auditor.records.approvals import add_approval
from auditor.report.console import COLOURS, paragraph
from auditor.report.wording import count, is_open, short, some

SHORTEST_PREFIX = 6
_WHOLE_FINGERPRINT = re.compile("[0-9a-f]{24}")
_HOW_TO_REPORT = "Give the file that `auditor verify --format json=FILE` wrote for this patch."


@click.command()
@click.argument("fingerprints", metavar="[FINGERPRINT]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Approve every error and warning that it lists.")
@click.option(
    "--report",
    "report_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add the findings in this JSON report from `auditor verify`.",
)
@click.option("--key", metavar="FILE", help="The SSH key to sign with. Default: git's user.signingKey.")
@click.option("--head", default="HEAD", metavar="BRANCH", help="The patch's branch. Default: the current one.")
@options.bundle("options", Options, options.process_option, options.ledgers_option, options.today_option)
@options.bundle("request", options.PatchRequest, options.repo_option, options.base_option)
def command(
    fingerprints: tuple[str, ...],
    everything: bool,
    report_path: Path | None,
    key: str | None,
    request: options.PatchRequest,
) -> None:
    """Add an empty commit to the patch that lists findings, signed with a key that the target's policy lists.

    With no arguments, list the open findings. Approving a rewritten or removed test also lets its old version fail
    under `verify`, until the code changes again. Uncommitted work is neither judged nor committed, and none of the
    patch's code is run.

    \b
    Examples:
      auditor approve
      auditor approve 3f9a1c --key ~/.ssh/id_ed25519
      auditor approve --all --report verify.json
    """
    from auditor.engine.adaptations import with_adaptations_apart
    from auditor.engine.approving import failure_fingerprint
    from auditor.engine.audit import Audit
    from auditor.engine.reporting import report_on

    patch = request.open()
    checked = report_on(Audit(patch)).findings
    known = {finding.fingerprint: finding for finding in checked}
    for finding in _verified(report_path, patch.revisions.head_commit) if report_path else ():
        known.setdefault(finding.fingerprint, finding)
    findings = [finding for finding in known.values() if is_open(finding)]
    subjects = {finding.fingerprint: f"{finding.rule} {finding.path or ''}" for finding in findings}
    chosen = dict(subjects) if everything else {}
    for given in fingerprints:
        whole = _complete(given.strip().lower(), findings)
        chosen[whole] = subjects.get(whole, "")
    if not chosen:
        _list(findings)
        hint = "Approve with `auditor approve FINGERPRINT...`, or `--all`."
        say(hint if findings else "The patch has no open error or warning.")
        if request.head == "HEAD" and find_revisions(patch.repo, request.base, None).uncommitted:
            say("Uncommitted work was left out. Commit it before you approve it.")
        return
    edits = with_adaptations_apart(each for each in checked if each.fingerprint in chosen and each.severity != "note")
    failures = {signed: some(edit.tests, 1) for edit in edits if (signed := failure_fingerprint(patch, edit))}
    signed_for = chosen | {signed: f"voter-failed {tests}" for signed, tests in failures.items()}
    commit = add_approval(patch.repo, patch.revisions, patch.policy, request.head or "HEAD", signed_for, key)
    _list([finding for finding in findings if finding.fingerprint in chosen])
    for tests in dict.fromkeys(failures.values()):
        say(f"Under `verify`, the old version of {tests} may fail on this code.")
    for unseen in sorted(chosen.keys() - subjects.keys()):
        say(f"`check` reports no open finding {unseen}. It counts only if `verify` does.")
    say(f"Approved {count(len(chosen), 'finding')} in commit {short(commit)}. Push it to the patch's branch.")


def _verified(path: Path, head: str) -> tuple[Finding, ...]:
    """A report's findings. Running `verify` here would put the patch's code beside the reviewer's key."""
    try:
        report = msgspec.json.decode(path.read_bytes(), type=Report)
    except OSError as error:
        raise AuditError(f"Cannot read {path}: {error.strerror}.", _HOW_TO_REPORT) from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise AuditError(f"{path} is not a JSON report: {error}.", _HOW_TO_REPORT) from error
    if report.run is None or not all(_WHOLE_FINGERPRINT.fullmatch(each.fingerprint) for each in report.findings):
        raise AuditError(f"{path} is not a report from `auditor verify`.", _HOW_TO_REPORT)
    if report.head != head or report.uncommitted:
        audited = short(report.head) + (" plus uncommitted work" if report.uncommitted else "")
        raise AuditError(f"{path} is about {audited}, and the patch is at {short(head)}.", _HOW_TO_REPORT)
    return report.findings


def _complete(given: str, findings: list[Finding]) -> str:
    """A whole fingerprint is taken as it is, since only `verify` sees some findings."""
    fitting = {finding.fingerprint for finding in findings if finding.fingerprint.startswith(given)}
    if len(fitting) == 1 and len(given) >= SHORTEST_PREFIX:
        return fitting.pop()
    if _WHOLE_FINGERPRINT.fullmatch(given):
        return given
    remedy = f"Give at least {SHORTEST_PREFIX} digits of one that `auditor approve` lists."
    raise AuditError(f"{given} is not the fingerprint of one open finding.", remedy)


def _list(findings: list[Finding]) -> None:
    for finding in findings:
        label = f"{finding.fingerprint} {finding.severity}[{finding.rule}]: "
        show_lines(paragraph(finding.message, label=label, colour=COLOURS[finding.severity], indent=4))
