"""The event that an agent sends when it is about to finish a turn."""

import codecs
from pathlib import Path

import msgspec
from msgspec import Struct, field

from auditor.agents.protocols import CLAUDE, COPILOT, CURSOR, Agent
from auditor.errors import AuditError


class StopEvent(Struct, frozen=True, kw_only=True):
    """The fields that we read, from all five agents."""

    session_id: str | None = None
    cwd: str | None = None
    stop_hook_active: bool | None = None
    permission_mode: str | None = None
    # Copilot's
    copilot_session_id: str | None = field(default=None, name="sessionId")
    stop_reason: str | None = None
    # Cursor's
    conversation_id: str | None = None
    workspace_roots: tuple[str, ...] | None = None
    loop_count: int | None = None
    status: str | None = None

    @property
    def session(self) -> str:
        return self.conversation_id or self.session_id or self.copilot_session_id or ""

    @property
    def was_sent_back(self) -> bool:
        """Whether a hook has already kept this turn from ending."""
        return bool(self.stop_hook_active or self.loop_count)

    @property
    def has_loop_guard(self) -> bool:
        return self.stop_hook_active is not None or self.loop_count is not None

    @property
    def can_go_on(self) -> bool:
        """Not if the user stopped the agent, it failed, or it may only plan."""
        return self.status in (None, "completed") and self.permission_mode != "plan"

    @property
    def folder(self) -> Path:
        """Where the agent works, which may be another worktree than the one that it started in."""
        if self.cwd:
            return Path(self.cwd)
        here = Path.cwd()  # Cursor starts a project's hook in that project's root.
        roots = [Path(root) for root in self.workspace_roots or ()]
        if any(here.is_relative_to(root.resolve()) for root in roots):
            return here
        return next(iter(roots), here)

    def sender(self, configured: Agent) -> Agent:
        """Copilot and Cursor also run the hooks in Claude Code's settings."""
        if configured is not CLAUDE:
            return configured
        if self.conversation_id and self.workspace_roots is not None:
            return CURSOR
        if self.copilot_session_id or self.stop_reason:
            return COPILOT
        return CLAUDE

    def process_labels(self, sender: Agent) -> tuple[str, ...]:
        """One names the product. The bare session is what a commit's trailer or a git-ai note would hold."""
        return (f"{sender.name}/{self.session}", self.session) if self.session else (sender.name,)


def read_event(data: bytes) -> StopEvent:
    try:
        # Cursor on Windows starts with a byte order mark.
        return msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=StopEvent)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise AuditError(
            f"Standard input is not an agent's end-of-turn event ({error}).",
            "`auditor init --agent AGENT` sets the hook up. From a terminal, use `auditor check`.",
        ) from error
