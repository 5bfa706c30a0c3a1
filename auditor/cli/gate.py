"""`auditor gate`: the trusted CI job, which gives the one answer for a pull request."""

import os
from collections.abc import Sequence

import click
from msgspec.structs import replace

from auditor.cli.options import bundle, ledgers_option, process_option, require_option, today_option
from auditor.cli.output import Output, for_outputs, output_options, write
from auditor.cli.printing import remark
from auditor.cli.service_options import ServiceRequest, service_options
from auditor.engine.options import Options
from auditor.errors import AuditError
from auditor.services.gate import Answer, Settings, answer
from auditor.services.github.gate import run_gate
from auditor.services.github.service import GitHub
from auditor.services.gitlab.service import GitLab
from auditor.services.model import Ways
from auditor.services.session import find_service


@click.command()
@click.option(
    "--branch", "branches", multiple=True, required=True, metavar="NAME", help="A protected branch. May be repeated."
)
@click.option("--verify", metavar="NAME", help="Wait for this workflow file or GitLab job, and use what it measured.")
@service_options
@bundle("options", Options, process_option, ledgers_option, require_option, today_option)
@output_options()
def command(
    branches: tuple[str, ...],
    verify: str | None,
    service_request: ServiceRequest,
    options: Options,
    outputs: Sequence[Output],
) -> None:
    """Fetch a pull request, audit it, read its approvals and post the answer. `auditor init --ci` writes its job.

    Runs none of the audited code. On GitHub the answer is a commit status, and this exits 0 once that is set.
    On GitLab it exits as `check` does.

    \b
    Examples:
      auditor gate --branch main --approval-review --approval-label audit-approved --comment
      auditor gate --branch main --approval-review --approval-job provenance-approve --verify provenance-verify
    """
    asked = service_request
    ways = Ways(asked.approval_review, asked.approval_label, asked.approval_job)
    options = for_outputs(outputs, options)
    settings = Settings(options=options, ways=ways, comments=asked.comment, verify=verify)
    service = find_service(ways)
    if isinstance(service, GitLab):
        given = _gitlab_answer(service, branches, settings)
        asked.write_summary(given.text)
        write(given.report, outputs)
        click.get_current_context().exit(given.report.exit_status)
    answers = run_gate(service, branches, settings, remark)
    if not answers:
        remark(f"No open pull request into {' or '.join(branches)} is at this commit.")
    for given in answers:
        asked.write_summary(given.text)
        write(given.report, outputs)
        _set_step_outputs(service, given)


def _gitlab_answer(gitlab: GitLab, branches: Sequence[str], settings: Settings) -> Answer:
    candidate = gitlab.candidate()
    if candidate is None:
        raise AuditError("This is not a merge request's pipeline.", "Run it for `merge_request_event` only.")
    if candidate.branch not in branches:
        # A pipeline stays green when its merge request is retargeted, so a pass must hold for a protected branch.
        default, *_ = branches
        candidate = replace(candidate, branch=default)
    return answer(gitlab, candidate, settings, remark)


def _set_step_outputs(github: GitHub, given: Answer) -> None:
    """`upload-sarif` needs `ref` and `sha`, or it files the results under the default branch."""
    if path := os.environ.get("GITHUB_OUTPUT"):
        values = {"verdict": given.report.verdict, "ref": github.ref_of(given.candidate), "sha": given.candidate.head}
        with open(path, "a", encoding="utf-8") as file:
            file.writelines(f"{name}={value}\n" for name, value in values.items())
