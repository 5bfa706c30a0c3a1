"""`auditor check`: the pre-merge gate, and with `--staged` the pre-commit hook."""

from collections.abc import Sequence

import click
from msgspec.structs import replace

from auditor.cli.options import PatchRequest, patch_options
from auditor.cli.output import Output, emit, for_outputs, output_options
from auditor.cli.printing import remark
from auditor.cli.service_options import ServiceRequest, service_options
from auditor.engine.finding import Finding
from auditor.engine.options import Options
from auditor.engine.result import Report, Verdict
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions


@click.command()
@patch_options
@click.option("--staged", is_flag=True, help="Audit the index, and fail only on errors about records.")
@service_options
@output_options()
def command(request: PatchRequest, staged: bool, service_request: ServiceRequest, outputs: Sequence[Output]) -> None:
    """Say which tests may vote on a patch, whether they reach what it changed, and what it did to them.

    Runs none of the audited code. Exits 0 if the patch may merge, 1 if it may not, and 2 if there is no answer.

    \b
    Examples:
      auditor check
      auditor check --base origin/main --head my-branch
      auditor check --format json
      auditor check --format sarif=audit.sarif --format markdown=audit.md
      auditor check --staged
    """
    if staged and request.head:
        raise click.UsageError("--staged audits the index, so it takes no --head.")
    uses_service = service_request != ServiceRequest()
    if staged and uses_service:
        raise click.UsageError("--staged audits the index, so it has no pull request to read or comment on.")
    request = replace(request, options=for_outputs(outputs, request.options))

    def audit() -> Report:
        if staged:
            return _audit_staged(request)
        if uses_service:
            return _audit_pull_request(request, service_request)
        return _audit(*request.resolve())

    emit(audit, outputs, request.options.approve)


# Most runs of the hook, and a report from the cache, need none of the analyses. These take longer to import than
# either takes to answer, so each step below imports only what it needs.


def _audit(repo: Repository, revisions: Revisions, options: Options) -> Report:
    from auditor.engine.result_cache import cached_report

    def work_out() -> Report:
        from auditor.engine.warming import warming_cache

        with warming_cache(repo, revisions):
            from auditor.engine.patch import Patch
            from auditor.engine.reporting import report_on
            from auditor.engine.sharing import shared_audit

        return report_on(shared_audit(Patch(repo, revisions, options)))

    return cached_report(repo, revisions, options, work_out)


def _audit_pull_request(request: PatchRequest, asked: ServiceRequest) -> Report:
    from auditor.services.model import Ways
    from auditor.services.session import Session, find_service, void_report

    ways = Ways(asked.approval_review, asked.approval_label, asked.approval_job)
    service = find_service(ways)
    session = Session(service, service.candidate(), ways, remark)
    try:
        repo, revisions, options = request.resolve()
        report = _audit(repo, revisions, session.approve(repo, revisions, options))
    except AuditError as error:
        report = void_report(error)
    text = session.text(report)
    asked.write_summary(text)
    if asked.comment:
        session.post(text)
    return report


def _audit_staged(request: PatchRequest) -> Report:
    from auditor.engine.hook import audit_staged

    repo = Repository.open(request.repo_path)

    def audit_records(revisions: Revisions, inspects_all: bool) -> tuple[list[Finding], Verdict]:
        from auditor.engine.hook_findings import hook_findings
        from auditor.engine.patch import Patch
        from auditor.engine.verdict import decide

        findings = hook_findings(Patch(repo, revisions, request.options), inspects_all)
        return findings, decide(findings, (), (), ())

    return audit_staged(repo, request.base, request.options, audit_records)
