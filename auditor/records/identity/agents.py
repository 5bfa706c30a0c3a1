"""How each coding agent marks its commits. A policy's `agents` table adds to this one."""

from msgspec import Struct


class Agent(Struct, frozen=True, forbid_unknown_fields=True):
    """Ways to recognise one agent product in a commit."""

    addresses: tuple[str, ...] = ()  # of an author or co-author, whole; one without "@" is a GitHub login
    author_suffixes: tuple[str, ...] = ()  # how the author's name ends
    footers: tuple[str, ...] = ()  # how a line of the message starts
    session_trailers: tuple[str, ...] = ()  # trailers whose value names a session
    session_urls: tuple[str, ...] = ()  # how the address of a session starts


_GITHUB = "@users.noreply.github.com"

# Any agent that GitHub hosts writes this trailer, so it names a session and no product.
HOSTED_SESSION_TRAILER = "agent-logs-url"

# No names and no domains: people work at these vendors, and people are called Devin and Jules.
AGENTS = {
    "Claude": Agent(
        addresses=("noreply@anthropic.com", "claude@anthropic.com", "claude[bot]", f"242468646+Claude{_GITHUB}"),
        footers=("Generated with Claude Code",),
        session_trailers=("Claude-Session",),
        session_urls=("https://claude.ai/code/session_",),
    ),
    "Copilot": Agent(
        addresses=(
            f"198982749+Copilot{_GITHUB}",
            f"223556219+Copilot{_GITHUB}",
            f"175728472+Copilot{_GITHUB}",  # its suggestions in a review
            "copilot@github.com",
        ),
        session_trailers=("Copilot-Session",),
    ),
    "Gemini": Agent(addresses=("gemini-cli[bot]", "gemini-cli@google.com")),
    "Cursor": Agent(
        addresses=("cursoragent@cursor.com", "ai@cursor.sh", "cursoragent", "cursor[bot]"),
        footers=("Made-with: Cursor",),
    ),
    "Codex": Agent(
        addresses=("codex@openai.com", "noreply@openai.com", f"242516109+Codex{_GITHUB}"),
        footers=("Generated with Codex",),
    ),
    "Devin": Agent(addresses=("devin-ai-integration[bot]",), session_urls=("https://app.devin.ai/sessions/",)),
    "Jules": Agent(addresses=("google-labs-jules[bot]",)),
    "OpenHands": Agent(addresses=("openhands@all-hands.dev",)),
    "Amp": Agent(addresses=("amp@ampcode.com",), session_trailers=("Amp-Thread-ID",)),
    "aider": Agent(addresses=("aider@aider.chat", "noreply@aider.chat"), author_suffixes=("(aider)",)),
}
