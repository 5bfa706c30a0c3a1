"""`auditor init`: look at a repository, then write its policy, hook and CI job. It overwrites nothing."""

import os
import shlex
import sys
from pathlib import Path

import click

from auditor.agents.protocols import Agent
from auditor.cli.init_agent import agent_option, install_agent_hooks, plan_agent_hooks
from auditor.cli.init_ci import CiRequest, ci_options
from auditor.cli.options import base_option, bundle, repo_option, require_option
from auditor.cli.printing import say, show_lines
from auditor.records.policy import Require
from auditor.records.starter import PRE_COMMIT_ENTRY, approver_entry, hook_text, policy_text, toml_list
from auditor.records.worktree import Checkout, inside
from auditor.records.writing import write_atomically
from auditor.report.console import table
from auditor.report.wording import count, short, some

_MEANINGS: dict[Require, str] = {
    "nothing": "stop only on destroyed or faked evidence",
    "tested": "old tests are intact, and each changed statement has a test",
    "guarded": "the same, and that test is older than the patch",
    "proven": "the same, and that test is a reviewed property",
    "witnessed": "the same, and `verify` sees it hold a witness, so may stop more",
}


@click.command()
@bundle("checkout", Checkout, repo_option, base_option)
@require_option
@click.option(
    "--approver",
    "public_keys",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="KEY.pub",
    help="Let this SSH key sign approvals. May be repeated.",
)
@click.option("--hook/--no-hook", default=None, help="Install the git hook. Default: ask, on a terminal.")
@agent_option
@ci_options
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help="Past changes to try. Default: 20, until there is a policy."
)
def command(
    checkout: Checkout,
    require: str | None,
    public_keys: tuple[Path, ...],
    hook: bool | None,
    agents: list[Agent],
    ci_request: CiRequest,
    limit: int | None,
) -> None:
    """Show the layout and how recent changes would have fared, then write the policy, the hook and a CI job.

    Overwrites nothing, and commits nothing.

    \b
    Examples:
      auditor init
      auditor init --require nothing --hook --approver ~/.ssh/id_ed25519.pub
      auditor init --agent claude --agent cursor
      auditor init --require tested --agent claude --ci github
      auditor init --ci github --source git+https://example.com/provenance-auditor.git@COMMIT
    """
    root, policy, is_asking = checkout.root, checkout.policy, sys.stdin.isatty()
    approvers = list(map(approver_entry, public_keys))
    agent_hooks = plan_agent_hooks(root, agents)
    ci = ci_request.plan(checkout)
    if limit is None:
        limit = 0 if policy.path else 20
    _show_survey(checkout, limit)
    # Settle every answer first, so that a refusal leaves nothing half done.
    if is_asking and require is None and policy.path is None:
        require = click.prompt("Require", type=click.Choice(list(_MEANINGS)), default="guarded")
    exclude = _offer_exclude(checkout, is_asking)
    if is_asking and hook is None:
        hook = click.confirm("Install the pre-commit hook?", default=True)
    if ci is None:
        ci = ci_request.ask(checkout, is_asking)

    if policy.path:
        say(f"Kept the policy in {policy.path}.")
        say(*(f"Add this to its `approvers`: {approver}" for approver in approvers))
        if require not in (None, policy.require):
            say(f'Set this in it: require = "{require}"')
    files = ci.files
    if policy.path is None:
        files = {"auditor.toml": policy_text(require or "guarded", approvers, exclude).encode()} | files
    written = [path for path, content in files.items() if _create(inside(root, path), content, root)]
    if hook:
        _install_hook(checkout)
    elif hook is None:
        say("For a pre-commit hook, run `auditor init --hook`.")
    install_agent_hooks(agent_hooks)
    say(*ci.advice)
    written += [edit.agent.settings_path for edit in agent_hooks if edit.text is not None]
    if written and ci.wheel and ci.wheel not in written:
        written.append(ci.wheel)
    if written:
        # Many projects ignore wheels, or an agent's whole folder.
        say("", f"Commit these to {checkout.target_branch} and push, as only the target's copy counts:")
        say(f"  git add --force {shlex.join(os.path.relpath(root / path) for path in written)}")


def _show_survey(checkout: Checkout, limit: int) -> None:
    from auditor.history.survey import find_layout, stopped_by_level

    target, layout = checkout.target, find_layout(checkout)
    packages = [f"{folder} ({count(modules, 'module')})" for folder, modules in layout.production.most_common()]
    say(
        f"Target:      {checkout.target_branch}, at {short(target)}",
        f"Production:  {some(packages, 4) if packages else 'no Python modules found'}",
        f"Tests:       {layout.tests:,} in {count(layout.test_files, 'file')}",
        f"Settings:    {layout.settings or 'the defaults of pytest'}",
        f"Ledgers:     {len(checkout.records.ledgers)}",
        "",
    )
    if limit:
        tried, stopped = stopped_by_level(checkout, limit)
        rows = [(level, stopped[level], meaning) for level, meaning in _MEANINGS.items()]
        show_lines([*table(("require", f"stops, of the last {tried}", "meaning"), rows), ""])


def _offer_exclude(checkout: Checkout, is_asking: bool) -> list[str]:
    """The patterns for code in other languages, if the user chooses to leave it out of a new policy."""
    from auditor.project.languages import exclude_patterns

    patterns = exclude_patterns(checkout.suite.project, checkout.policy.excludes)
    if not patterns:
        return []
    say("The auditor reads only Python, so each change to the other languages here will need an approval.")
    if is_asking and checkout.policy.path is None:
        return patterns if click.confirm(f"Leave out {toml_list(patterns)}?", default=False) else []
    say(f"To leave them out, set this in the policy: exclude = {toml_list([*checkout.policy.exclude, *patterns])}")
    return []


def _install_hook(checkout: Checkout) -> None:
    repo, root = checkout.repo, checkout.root
    hook = repo.hooks_folder() / "pre-commit"
    config = root / ".pre-commit-config.yaml"
    if config.is_file() and b"id: auditor" in config.read_bytes():
        say(f"{config.name} already has the hook. `pre-commit install` switches it on.")
    elif config.exists():
        say(f"pre-commit manages the hooks here. Add this under `repos:` in {config.name}:")
        say("", *PRE_COMMIT_ENTRY.splitlines(), "")
    elif not hook.resolve().is_relative_to(repo.common_dir.resolve()):
        say(f"core.hooksPath points at {hook.parent}, which others may share. Add `auditor check --staged` there.")
    elif _create(hook, hook_text().encode(), root):
        hook.chmod(0o755)
    elif b"auditor check --staged" not in (hook.read_bytes() if hook.is_file() else b""):
        say("Add `auditor check --staged` to it.")


def _create(path: Path, content: bytes, root: Path) -> bool:
    shown = os.path.relpath(path, root)
    if os.path.lexists(path):
        say(f"Kept {shown}, which already exists.")
        return False
    write_atomically(path, content)
    say(f"Wrote {shown}.")
    return True
