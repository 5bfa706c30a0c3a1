"""`auditor agent-hook`: a coding agent's end-of-turn hook."""

import json
import sys

import click

from auditor.agents.advice import failure_notice
from auditor.agents.events import read_event
from auditor.agents.hook import Hook
from auditor.agents.protocols import AGENTS, CLAUDE, Agent, Reply, agent_named
from auditor.cli.options import base_option
from auditor.cli.printing import remark, show
from auditor.engine.options import Options
from auditor.engine.result import Report
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions


class HookCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A usage error exits 2, which most agents take for an order to keep working, turn after turn."""
        named = next(filter(None, map(agent_named, args)), CLAUDE)
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            _answer(named, Reply(to_user=failure_notice(f"The hook's command is wrong. {error.format_message()}")))
            ctx.exit(0)


def _agent(_context: click.Context, _parameter: click.Parameter, name: str) -> Agent:
    if agent := agent_named(name):
        return agent
    raise click.BadParameter(f"{name} is not one of {', '.join(AGENTS)}.")


@click.command(cls=HookCommand)
@click.argument("agent", callback=_agent)
@base_option
def command(agent: Agent, base: str | None) -> None:
    """Audit an agent's work when it is about to finish, and send it back with what it can fix.

    AGENT is claude, codex, gemini, copilot or cursor. Reads the agent's event on standard input, prints the agent's own
    JSON, and always exits 0.

    \b
    Examples:
      auditor init --agent claude
      echo '{"session_id": "trial", "stop_hook_active": false}' | auditor agent-hook claude
    """
    try:
        hook = Hook(agent, read_event(b"" if sys.stdin.isatty() else sys.stdin.buffer.read()), base, _audit)
        agent = hook.agent
        reply = hook.reply()
    except (AuditError, OSError, ValueError) as error:
        reply = Reply(to_user=failure_notice(str(error)))
    _answer(agent, reply)


def _answer(agent: Agent, reply: Reply) -> None:
    for line in reply.to_user.splitlines():  # Every agent keeps this in its log.
        remark(line)
    show(json.dumps(agent.output(reply)) + "\n")


def _audit(repo: Repository, revisions: Revisions, options: Options, runs_tests: bool) -> Report:
    from auditor.engine.warming import warming_cache

    with warming_cache(repo, revisions):
        from auditor.engine.patch import Patch
        from auditor.engine.reporting import report_on
        from auditor.engine.sharing import shared_audit

    patch = Patch(repo, revisions, options)
    if not runs_tests:
        return report_on(shared_audit(patch))

    from auditor.cli.run_options import before_running
    from auditor.run.options import RunOptions

    before_running()
    from auditor.run.verify import verify

    return verify(patch, RunOptions(affected=True), None)
