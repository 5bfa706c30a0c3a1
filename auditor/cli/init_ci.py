"""The part of `auditor init` that writes CI jobs."""

import click
from msgspec import Struct, field

from auditor.cli.options import bundle
from auditor.cli.printing import remark
from auditor.records.worktree import Checkout

_SERVICES = click.Choice(["github", "gitlab", "none"])
_OWN_COPY = "copy"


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
        from auditor.services.jobs import own_copy, trial, writing
        from auditor.services.jobs.before_tests import Commands
        from auditor.services.jobs.source import Source, parse_source

        files: dict[str, bytes] = {}
        given = self.source or own_copy.installed_from() or _OWN_COPY
        if given == _OWN_COPY:
            wheel = own_copy.as_wheel()
            path = f".{service}/auditor/{wheel.name}"  # beside the jobs, so that the same people own it
            files[path] = wheel.content
            source = Source(wheel=path)
        else:
            source = parse_source(given, checkout.root)
        branches = self.branches or (checkout.target_branch,)
        options = writing.JobOptions(source=source, branches=branches, with_verify=self.with_verify)
        if given != _OWN_COPY and not self.offline:
            remark("Trying the source with pip.")
            # GitLab's jobs send their token to their own server.
            trial.try_source(source.requirement(checkout.root), may_be_private=service == "gitlab")

        write = writing.github_jobs if service == "github" else writing.gitlab_jobs
        jobs = write(Commands(checkout.tree, checkout.suite.store), options)
        files |= {path: text.encode() for path, text in jobs.files.items()}
        return CiPlan(files, tuple(jobs.advice), source.wheel)


ci_options = bundle(
    "ci_request",
    CiRequest,
    click.option("--ci", type=_SERVICES, help="Write the CI jobs. Default: ask, on a terminal."),
    click.option(
        "--source",
        metavar="URL|WHEEL|copy",
        help="What the jobs install: a pinned URL, a wheel in the repository, or this copy, which is packed as one. "
        "Default: the commit that this copy came from, else copy.",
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
