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

    def plan(self, checkout: Checkout, is_asking: bool) -> CiPlan | None:
        """What the flags ask for, or None if they name no service."""
        if self.ci is None:
            return None
        return self._plan_for(self.ci, checkout, is_asking)

    def ask(self, checkout: Checkout, is_asking: bool) -> CiPlan:
        if not is_asking:
            return CiPlan(advice=("For a CI job, run `auditor init --ci github --source URL`, or `--ci gitlab`.",))
        service = click.prompt("Write a CI job for", type=_SERVICES, default="none")
        return self._plan_for(service, checkout, is_asking)

    def _plan_for(self, service: str, checkout: Checkout, is_asking: bool) -> CiPlan:
        if service == "none":
            return CiPlan()
        from auditor.report import jobs

        source = self.source or jobs.installed_from()
        if source is None and is_asking:
            source = click.prompt("What should the job give `pip install` to get the auditor? A git URL will do")
        if source is None:
            remedy = "Add `--source git+https://HOST/PATH@COMMIT`, naming a copy that patches can't write to."
            raise AuditError("The CI job needs somewhere to install the auditor from.", remedy)
        if service == "github":
            return CiPlan({jobs.GITHUB_PATH: jobs.github_workflow(source, checkout.target_branch)})
        advice = f"Add `include: {jobs.GITLAB_PATH}` to .gitlab-ci.yml."
        return CiPlan({jobs.GITLAB_PATH: jobs.gitlab_job(source)}, (advice,))


ci_options = bundle(
    "ci_request",
    CiRequest,
    click.option("--ci", type=_SERVICES, help="Write a job. Default: ask, on a terminal."),
    click.option(
        "--source", metavar="URL", help="What the job gives `pip install`. Default: where this copy came from."
    ),
)
