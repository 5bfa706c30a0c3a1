"""Put the hook in an agent's settings file, which keeps all that it holds."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path

from auditor.agents import json_text
from auditor.agents.protocols import Agent, agent_named
from auditor.errors import AuditError

_BOM = codecs.BOM_UTF8.decode()
_OUR_COMMAND = re.compile(r"auditor\b.*\bagent-hook\s+(?P<agent>[\w-]+)")  # however it is started


def is_installed(agent: Agent, root: Path) -> bool:
    try:
        return with_hook(agent, read_settings(root / agent.settings_path)) is None
    except AuditError:
        return False


def read_settings(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise AuditError(f"Can't read {path}: {error}.", "Make it a readable UTF-8 file, or remove it.") from error


def with_hook(agent: Agent, text: str) -> str | None:
    """The file's new text, or None if it has the hook already."""
    bom = _BOM if text.startswith(_BOM) else ""
    text = text.removeprefix(_BOM)
    if not text.strip():
        text = "{}\n"
    try:
        settings = json_text.parse(text)
    except (ValueError, RecursionError) as error:
        raise _refusal(agent, f"it is not valid JSON ({error})") from error
    if not isinstance(settings, dict):
        raise _refusal(agent, "it is not a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise _refusal(agent, '"hooks" is not an object')
    entries = hooks.get(agent.event, [])
    if not isinstance(entries, list):
        raise _refusal(agent, f'"{agent.event}" is not an array')
    if any(_starts_hook(string, agent) for string in _strings_in(entries)):
        return None

    for key, value in agent.file_header.items():
        if key not in settings:
            text = json_text.add_member(text, (), key, value)
    if "hooks" not in settings:
        text = json_text.add_member(text, (), "hooks", {})
    if agent.event not in hooks:
        text = json_text.add_member(text, ("hooks",), agent.event, [])
    return bom + json_text.add_element(text, ("hooks", agent.event), agent.settings_entry)


def _starts_hook(command: str, agent: Agent) -> bool:
    found = _OUR_COMMAND.search(command)
    return found is not None and agent_named(found["agent"]) is agent


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings_in(list(value.values()))
    elif isinstance(value, list):
        for element in value:
            yield from _strings_in(element)


def _refusal(agent: Agent, reason: str) -> AuditError:
    return AuditError(
        f"{agent.settings_path} was left as it is: {reason}.",
        f"Correct it and try again, or add this to hooks.{agent.event}: {json.dumps(agent.settings_entry)}",
    )
