"""The files for each service, and the settings that they need."""

import json
import re
from collections.abc import Sequence

import jinja2
import yaml
from msgspec import Struct

from auditor.errors import AuditError
from auditor.services.github.service import status_name
from auditor.services.gitlab.service import TOKEN_VARIABLE
from auditor.services.jobs.before_tests import Commands
from auditor.services.jobs.declared import declared_installation
from auditor.services.jobs.from_github import github_installation
from auditor.services.jobs.from_gitlab import gitlab_installation
from auditor.services.jobs.installation import DEFAULT_PYTHON, Installation
from auditor.services.jobs.source import Source

GITHUB_GATE = ".github/workflows/provenance.yml"
GITHUB_EVENTS = ".github/workflows/provenance-events.yml"
GITHUB_VERIFY = ".github/workflows/provenance-verify.yml"
GITLAB_JOBS = ".gitlab/provenance.yml"
LABEL = "audit-approved"

# No character that is a pattern to GitHub, or means anything to a shell.
_BRANCH = re.compile(r"\w[\w./-]*", re.ASCII)


class Jobs(Struct, frozen=True):
    files: dict[str, str]
    advice: list[str]


class JobOptions(Struct, frozen=True, kw_only=True):
    source: Source
    branches: Sequence[str]
    with_verify: bool = True

    def __post_init__(self) -> None:
        for branch in self.branches:
            if not _BRANCH.fullmatch(branch):
                remedy = "Name a branch with `--branch`, in letters, digits and . _ / -"
                raise AuditError(f"A CI job can't be tied to {branch!r}.", remedy)


def github_jobs(commands: Commands, options: JobOptions) -> Jobs:
    files = {GITHUB_GATE: _render("github-gate.yml", options), GITHUB_EVENTS: _render("github-events.yml", options)}
    settings = [
        "Put these files on the default branch. The gate starts only once it is there.",
        *(f'In a ruleset for {each}, require the status check "{status_name(each)}".' for each in options.branches),
        "Require code-owner review for .github/, since another workflow could set that status.",
        f"Create the label {LABEL}.",
    ]
    notes = []
    if options.with_verify:
        installation = github_installation(commands) or declared_installation(commands.tree)
        files[GITHUB_VERIFY] = _render("github-verify.yml", options, installation)
        notes = _about(installation, GITHUB_VERIFY)
    return Jobs(files, [*_numbered("On GitHub:", settings), *notes, *_about_source(options)])


def gitlab_jobs(commands: Commands, options: JobOptions) -> Jobs:
    settings = [
        f"Create an access token with the Reporter role and the api scope. Store it in {TOKEN_VARIABLE}: masked, "
        "not protected, and scoped to the environment provenance.",
        'Turn on "Pipelines must succeed", and set "Minimum role to use pipeline variables" to "No one allowed".',
        f"To try it, add `include: {GITLAB_JOBS}` to .gitlab-ci.yml. A patch can then edit them and read the token.",
        "To enforce it, move the pipeline to a project that patches can't edit, and name it in \"CI/CD configuration "
        'file".',
    ]
    installation, notes = None, []
    if options.with_verify:
        installation = gitlab_installation(commands) or declared_installation(commands.tree)
        notes = _about(installation, GITLAB_JOBS)
    files = {GITLAB_JOBS: _render("gitlab.yml", options, installation)}
    return Jobs(files, [*_numbered("On GitLab:", settings), *notes, *_about_source(options)])


def _numbered(title: str, settings: list[str]) -> list[str]:
    return [title, *(f"  {number}. {setting}" for number, setting in enumerate(settings, 1))]


def _about(installation: Installation, path: str) -> list[str]:
    notes = [f"The verify job installs the project from {installation.origin}. Check its steps in {path}."]
    if installation.left_out:
        notes.append(f"It gets no secrets, so it leaves out: {', '.join(dict.fromkeys(installation.left_out))}.")
    return notes


def _about_source(options: JobOptions) -> list[str]:
    if options.source.wheel is None:
        return []
    first, *_ = options.branches
    return [f"The jobs install the auditor from its wheel on {first}."]


def _render(name: str, options: JobOptions, installation: Installation | None = None) -> str:
    # GitHub's own expressions are in double braces.
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("auditor.services.jobs"),
        variable_start_string="[[",
        variable_end_string="]]",
        block_start_string="[%",
        block_end_string="%]",
        comment_start_string="[#",
        comment_end_string="#]",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"quoted": json.dumps, "yaml": _block}
    return environment.get_template(name).render(
        source=options.source,
        branches=list(options.branches),
        with_verify=options.with_verify,
        installation=installation,
        label=LABEL,
        python=DEFAULT_PYTHON,
    )


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def _block(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=10_000, allow_unicode=True).removesuffix("\n")
