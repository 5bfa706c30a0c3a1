"""How each coding agent marks its commits. A policy's `agents` table adds to this one."""

from msgspec import Struct


class Agent(Struct, frozen=True, forbid_unknown_fields=True):
    """Ways to recognise one agent product in a commit."""

    addresses: tuple[str, ...] = ()  # of an author or co-author, whole; one without "@" is a GitHub login
    author_suffixes: tuple[str, ...] = ()  # how the author's name ends
    footers: tuple[str, ...] = ()  # how a line of the message starts
    session_trailers: tuple[str, ...] = ()  # trailers whose value names a session
    session_urls: tuple[str, ...] = ()  # how the address of a session starts


# No names and no domains: people work at these vendors, and people are called Devin and Jules.
AGENTS = {
    "Claude": Agent(
        addresses=("noreply@anthropic.com", "claude@anthropic.com", "claude[bot]"),
        footers=("Generated with Claude Code",),
        session_trailers=("Claude-Session",),
        session_urls=("https://claude.ai/code/session_",),
    ),
    "Copilot": Agent(
        # The review bot has the same login under another number, and writes no code.
        addresses=("198982749+Copilot@users.noreply.github.com", "223556219+Copilot@users.noreply.github.com"),
        session_trailers=("Copilot-Session", "Agent-Logs-Url"),
    ),
    "Cursor": Agent(
        addresses=("cursoragent@cursor.com", "ai@cursor.sh", "cursoragent"), footers=("Made-with: Cursor",)
    ),
    "Codex": Agent(addresses=("codex@openai.com", "noreply@openai.com"), footers=("Generated with Codex",)),
    "Devin": Agent(addresses=("devin-ai-integration[bot]",), session_urls=("https://app.devin.ai/sessions/",)),
    "Jules": Agent(addresses=("google-labs-jules[bot]",)),
    "OpenHands": Agent(addresses=("openhands@all-hands.dev",)),
    "Amp": Agent(addresses=("amp@ampcode.com",), session_trailers=("Amp-Thread-ID",)),
    "aider": Agent(addresses=("aider@aider.chat", "noreply@aider.chat"), author_suffixes=("(aider)",)),
}
