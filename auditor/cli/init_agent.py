"""`auditor init --agent`: put the end-of-turn hook in a coding agent's settings."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import click

from auditor.agents.protocols import AGENTS, Agent, agent_named
from auditor.agents.settings import read_settings, with_hook
from auditor.cli.printing import say
from auditor.errors import AuditError
from auditor.records.writing import write_atomically


class SettingsEdit(NamedTuple):
    agent: Agent
    file: Path
    text: str | None  # None if it has the hook already


def _agents(_context: click.Context, _parameter: click.Parameter, names: tuple[str, ...]) -> list[Agent]:
    agents = []
    for name in names:
        agent = agent_named(name)
        if agent is None:
            raise click.BadParameter(f"{name} is not one of {', '.join(AGENTS)}.")
        agents.append(agent)
    return list(dict.fromkeys(agents))


agent_option = click.option(
    "--agent",
    "agents",
    multiple=True,
    callback=_agents,
    metavar="AGENT",
    help=f"Add the end-of-turn hook to its settings: {', '.join(AGENTS)}. May be repeated.",
)


def plan_agent_hooks(root: Path, agents: Iterable[Agent]) -> list[SettingsEdit]:
    """Writes nothing, so that a refusal leaves nothing half done."""
    edits = []
    for agent in agents:
        file = (root / agent.settings_path).resolve()
        if not file.is_relative_to(root):
            raise AuditError(
                f"{agent.settings_path} lies behind a link that leaves the repository.",
                f"Replace the link, or add a hook that runs `{agent.command}` yourself.",
            )
        edits.append(SettingsEdit(agent, file, with_hook(agent, read_settings(file))))
    return edits


def install_agent_hooks(edits: list[SettingsEdit]) -> None:
    for agent, file, text in edits:
        if text is None:
            say(f"{agent.settings_path} already has the hook for {agent.title}.")
            continue
        write_atomically(file, text.encode())
        say(f"Added the hook for {agent.title} to {agent.settings_path}.", *filter(None, [agent.next_step]))
    if edits and shutil.which("auditor") is None:
        say("The hook runs `auditor`, which is not on your PATH. Put it there, or edit the hook's command.")
