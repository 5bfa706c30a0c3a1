"""The part of `auditor init` that writes CI jobs."""

import click
from msgspec import Struct, field

from auditor.cli.options import bundle
from auditor.errors import AuditError
from auditor.records.worktree import Checkout

_SERVICES = click.Choice(["github", "gitlab", "none"])


class CiPlan(Struct, frozen=True):
    files: dict[str, str] = field(default_factory=dict)  # by path
    advice: tuple[str, ...] = ()  # what to do once they are written


class CiRequest(Struct, frozen=True):
    ci: str | None
    source: str | None
    branches: tuple[str, ...]
    with_verify: bool

    def plan(self, checkout: Checkout, is_asking: bool) -> CiPlan | None:
        """What the flags ask for, or None if they name no service."""
        if self.ci is None:
            return None
        return self._plan_for(self.ci, checkout, is_asking)

    def ask(self, checkout: Checkout, is_asking: bool) -> CiPlan:
        if not is_asking:
            return CiPlan(advice=("For CI jobs, run `auditor init --ci github --source URL`, or `--ci gitlab`.",))
        service = click.prompt("Write CI jobs for", type=_SERVICES, default="none")
        return self._plan_for(service, checkout, is_asking)

    def _plan_for(self, service: str, checkout: Checkout, is_asking: bool) -> CiPlan:
        if service == "none":
            return CiPlan()
        from auditor.services.jobs import source, writing

        given = self.source or source.installed_from()
        if given is None and is_asking:
            given = click.prompt("Where should the jobs install the auditor from? Give git+https://HOST/PATH@COMMIT")
        if given is None:
            remedy = "Add `--source git+https://HOST/PATH@COMMIT`, or the path of its wheel in this repository."
            raise AuditError("The CI job needs somewhere to install the auditor from.", remedy)
        options = writing.JobOptions(
            source=source.parse_source(given, checkout.root),
            branches=self.branches or (checkout.target_branch,),
            with_verify=self.with_verify,
        )
        write = writing.github_jobs if service == "github" else writing.gitlab_jobs
        jobs = write(checkout.tree, options)
        return CiPlan(jobs.files, tuple(jobs.advice))


ci_options = bundle(
    "ci_request",
    CiRequest,
    click.option("--ci", type=_SERVICES, help="Write the CI jobs. Default: ask, on a terminal."),
    click.option(
        "--source",
        metavar="URL|WHEEL",
        help="The pinned copy of the auditor that the jobs install. Default: where this copy came from.",
    ),
    click.option(
        "--branch",
        "branches",
        multiple=True,
        metavar="NAME",
        help="A protected branch for the jobs to guard. May be repeated. Default: the target.",
    ),
    click.option("--verify/--no-verify", "with_verify", default=True, help="Write the verify job too. Default: yes."),
)
