"""Where each coding agent keeps its hooks, and what it takes for an answer."""

from typing import Literal

from msgspec import Struct

TIMEOUT_SECONDS = 600  # after which the agent kills the hook. Some would allow only 30.

JsonObject = dict[str, object]


class Reply(Struct, frozen=True, kw_only=True):
    to_agent: str = ""  # sends it back to work
    to_user: str = ""


class Agent(Struct, frozen=True, kw_only=True):
    name: str  # on our command line
    title: str
    settings_path: str
    event: str
    # "nested" puts each command in a group of hooks, as Claude Code does. The others use a flat list.
    style: Literal["nested", "copilot", "cursor"] = "nested"
    timeout: int = TIMEOUT_SECONDS
    next_step: str = ""  # what the user has to do before the agent runs a project's hook

    @property
    def command(self) -> str:
        return f"auditor agent-hook {self.name}"

    @property
    def can_tell_user(self) -> bool:
        return self.style != "cursor"

    @property
    def file_header(self) -> JsonObject:
        """What its settings file needs beside the hooks."""
        return {} if self.style == "nested" else {"version": 1}

    @property
    def settings_entry(self) -> JsonObject:
        match self.style:
            case "nested":
                return {"hooks": [{"type": "command", "command": self.command, "timeout": self.timeout}]}
            case "copilot":
                return {"type": "command", "bash": self.command, "powershell": self.command, "timeoutSec": self.timeout}
            case "cursor":
                return {"command": self.command, "timeout": self.timeout}

    def output(self, reply: Reply) -> JsonObject:
        """Only documented keys: Codex refuses an answer that has any other."""
        match self.style:
            case "cursor" if reply.to_agent:
                return {"followup_message": reply.to_agent}
            case "copilot" if reply.to_agent:
                return {"decision": "block", "reason": reply.to_agent}
            case "copilot" if reply.to_user:  # Copilot shows this object, and then reads the output as empty.
                return {"type": "progress", "message": reply.to_user}
            case "nested":
                blocking: JsonObject = {"decision": "block", "reason": reply.to_agent} if reply.to_agent else {}
                return blocking | ({"systemMessage": reply.to_user} if reply.to_user else {})
        return {}


CLAUDE = Agent(name="claude", title="Claude Code", settings_path=".claude/settings.json", event="Stop")
CODEX = Agent(
    name="codex",
    title="Codex",
    settings_path=".codex/hooks.json",
    event="Stop",
    next_step="Codex skips a hook until you trust it: start Codex here, and review it under /hooks.",
)
GEMINI = Agent(
    name="gemini",
    title="Gemini CLI",
    settings_path=".gemini/settings.json",
    event="AfterAgent",
    timeout=TIMEOUT_SECONDS * 1000,  # It counts milliseconds.
    next_step="Gemini CLI runs a project's hooks only in a folder that you trust.",
)
COPILOT = Agent(
    name="copilot",
    title="Copilot",
    settings_path=".github/hooks/auditor.json",
    event="agentStop",
    style="copilot",
    next_step="Copilot CLI runs it in a folder that you trust. For the cloud agent, install the auditor there.",
)
CURSOR = Agent(name="cursor", title="Cursor", settings_path=".cursor/hooks.json", event="stop", style="cursor")

AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX, GEMINI, COPILOT, CURSOR)}
_PRODUCT_NAMES = {"claude-code": CLAUDE, "codex-cli": CODEX, "gemini-cli": GEMINI, "copilot-cli": COPILOT}


def agent_named(name: str) -> Agent | None:
    return (AGENTS | _PRODUCT_NAMES).get(name.casefold())
