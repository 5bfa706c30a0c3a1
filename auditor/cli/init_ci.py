"""The part of `auditor init` that writes CI jobs."""

import click
from msgspec import Struct, field

from auditor.cli.options import bundle
from auditor.cli.printing import remark
from auditor.records.worktree import Checkout

_SERVICES = click.Choice(["github", "gitlab", "none"])


class CiPlan(Struct, frozen=True):
    files: dict[str, bytes] = field(default_factory=dict)  # by path
    advice: tuple[str, ...] = ()  # what to do once they are written
    wheel: str | None = None  # the jobs install it, so it must be committed with them


class CiRequest(Struct, frozen=True):
    ci: str | None
    source: str | None
    branches: tuple[str, ...]
    with_verify: bool
    offline: bool

    def plan(self, checkout: Checkout) -> CiPlan | None:
        """What the flags ask for, or None if they name no service."""
        if self.ci is None:
            return None
        return self._plan_for(self.ci, checkout)

    def ask(self, checkout: Checkout, is_asking: bool) -> CiPlan:
        if not is_asking:
            return CiPlan(advice=("For CI jobs, run `auditor init --ci github`, or `--ci gitlab`.",))
        service = click.prompt("Write CI jobs for", type=_SERVICES, default="none")
        return self._plan_for(service, checkout)

    def _plan_for(self, service: str, checkout: Checkout) -> CiPlan:
        if service == "none":
            return CiPlan()
        from auditor.services.jobs import writing
        from auditor.services.jobs.before_tests import Commands
        from auditor.services.jobs.choice import choose_source

        source = choose_source(self.source, checkout.root, service, self.offline, remark)
        branches = self.branches or (checkout.target_branch,)
        options = writing.JobOptions(source=source, branches=branches, with_verify=self.with_verify)
        write = writing.github_jobs if service == "github" else writing.gitlab_jobs
        jobs = write(Commands(checkout.tree, checkout.suite.store), options)
        files = {path: text.encode() for path, text in jobs.files.items()}
        if source.wheel and source.content:
            files[source.wheel] = source.content
        return CiPlan(files, tuple(jobs.advice), source.wheel)


ci_options = bundle(
    "ci_request",
    CiRequest,
    click.option("--ci", type=_SERVICES, help="Write the CI jobs. Default: ask, on a terminal."),
    click.option(
        "--source",
        metavar="URL|WHEEL|copy",
        help="What the jobs install: a pinned URL, a wheel in the repository, or this copy, which is packed as one. "
        "Default: the commit that this copy came from if a job can fetch it, else copy.",
    ),
    click.option("--offline", is_flag=True, help="Judge the source by its form, and don't try it with pip."),
    click.option(
        "--branch",
        "branches",
        multiple=True,
        metavar="NAME",
        help="A protected branch for the jobs to guard. May be repeated. Default: the target.",
    ),
    click.option("--verify/--no-verify", "with_verify", default=True, help="Write the verify job too. Default: yes."),
)
