"""Reading a process from a commit, and comparing two."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.git.commits import Commit
from auditor.git.repository import Repository
from auditor.records.identity.agents import Agent
from auditor.records.identity.identity import AuthorProcess, Identity, compare
from auditor.records.identity.marks import Identifier
from auditor.records.identity.notes import GitNotes, parse_note

GITHUB = "@users.noreply.github.com"
SESSION = "https://claude.ai/code/session_01AB"


class NoNotes:
    def sessions(self, commit):
        return []


def identify(message="Change", name="Dev", email="dev@example.com", agents=None):
    commit = Commit("0" * 40, (), name, email, "aider@aider.chat", datetime.now(UTC), message)
    return Identifier(agents or {}, NoNotes()).of_commit(commit)


def label(text):
    return Identifier({}, NoNotes()).of_label(text)


@pytest.mark.parametrize(
    ("email", "agent"),
    [
        ("NoReply@Anthropic.com", "Claude"),
        (f"41898282+claude[bot]{GITHUB}", "Claude"),
        (f"198982749+Copilot{GITHUB}", "Copilot"),
        (f"223556219+Copilot{GITHUB}", "Copilot"),
        ("cursoragent@cursor.com", "Cursor"),
        ("codex@openai.com", "Codex"),
        (f"158243242+devin-ai-integration[bot]{GITHUB}", "Devin"),
        (f"google-labs-jules[bot]{GITHUB}", "Jules"),
        ("openhands@all-hands.dev", "OpenHands"),
        ("amp@ampcode.com", "Amp"),
        ("noreply@aider.chat", "aider"),
        (f"175728472+Copilot{GITHUB}", "Copilot"),
        ("copilot@github.com", "Copilot"),
        (f"242468646+Claude{GITHUB}", "Claude"),
        (f"242516109+Codex{GITHUB}", "Codex"),
        (f"1+gemini-cli[bot]{GITHUB}", "Gemini"),
        ("gemini-cli@google.com", "Gemini"),
        (f"1+cursor[bot]{GITHUB}", "Cursor"),
        (f"1+Claude{GITHUB}", None),
        (f"41898282+github-actions[bot]{GITHUB}", None),
        (f"49699333+dependabot[bot]{GITHUB}", None),
        ("someone@anthropic.com", None),
        ("not-noreply@anthropic.com", None),
        ("devin@example.com", None),
    ],
)
def test_whole_addresses_name_an_agent_as_author_or_co_author(email, agent):
    wanted = (agent,) if agent else ()
    assert identify(name="Devin", email=email).agents == wanted
    assert identify(f"Change\n\n  co-authored-by: Claude <{email}>\r\n\n* more, after a squash").agents == wanted


@pytest.mark.parametrize(
    ("line", "process"),
    [
        ("🤖 Generated with [Claude Code](https://claude.com/claude-code)", AuthorProcess("Claude")),
        ("Generated with Codex", AuthorProcess("Codex")),
        ("Made-with: Cursor", AuthorProcess("Cursor")),
        ("Assisted-by: GitHub Copilot", AuthorProcess("Copilot")),
        ("Assisted-by: Gemini:2.5-pro", AuthorProcess("Gemini")),
        (f"Claude-Session: {SESSION}", AuthorProcess("Claude", "session_01AB")),
        (SESSION, AuthorProcess("Claude", "session_01AB")),
        ("Link to Devin run: https://app.devin.ai/sessions/ab12", AuthorProcess("Devin", "ab12")),
        ("Copilot-Session: 7f3a", AuthorProcess("Copilot", "7f3a")),
        ("Agent-Logs-Url: https://github.com/o/r/sessions/7f3a?tab=1", AuthorProcess(None, "7f3a")),
        ("Amp-Thread-ID: https://ampcode.com/threads/T-1", AuthorProcess("Amp", "T-1")),
        ("Agent-Process:  Night-Shift ", AuthorProcess(label="Night-Shift")),
        ("Fix the text that was Generated with Claude Code", None),
        (f"This follows {SESSION} and fixes it", None),
        (f"> Claude-Session: {SESSION} was wrong", None),
    ],
)
def test_marks_count_anywhere_in_the_message_but_not_in_prose(line, process):
    assert identify(f"Change\n\n{line}\n\n* a later commit").processes == ((process,) if process else ())


def test_a_hosted_session_belongs_to_the_agent_that_wrote_the_commit():
    message = "Change\n\nAgent-Logs-Url: https://github.com/o/r/sessions/7f3a"
    assert identify(message, email=f"242468646+Claude{GITHUB}").processes == (AuthorProcess("Claude", "7f3a"),)


def test_aider_writes_as_an_author_and_not_as_a_committer():
    assert identify(name="Dev (aider)").agents == ("aider",)
    assert str(identify()) == "unknown"


def test_a_policy_adds_agents_and_marks():
    agents = {"Robo": Agent(session_trailers=("Robo-Run",)), "claude": Agent(addresses=("ci@example.com",))}
    assert identify("Robo-Run: 4", agents=agents).processes == (AuthorProcess("Robo", "4"),)
    assert identify(email="ci@example.com", agents=agents).agents == ("Claude",)
    assert identify(email="noreply@anthropic.com", agents=agents).agents == ("Claude",)


@pytest.mark.parametrize(
    ("ours", "theirs", "answers"),
    [
        (label(" Review-Desk "), label("review-desk"), "same same same"),
        (label(SESSION), identify(SESSION), "same same same"),
        (label("session_01ab"), identify(SESSION), "same same same"),
        (identify(SESSION), identify(SESSION + "C"), "different same same"),
        (label("claude-code/7"), identify(email="noreply@anthropic.com"), "unknown same same"),
        (identify("Copilot-Session: 1"), identify("Amp-Thread-ID: 1", email="b@example.com"), "different " * 3),
        (identify(), identify(), "unknown unknown same"),
        (identify(), label("Dev@Example.com"), "unknown unknown same"),
        (Identity(), Identity(), "unknown unknown unknown"),
    ],
)
def test_stricter_independence_collides_more(ours, theirs, answers):
    for pair in ((ours, theirs), (theirs, ours)):
        assert [compare(*pair, level).answer for level in ("session", "agent", "author")] == answers.split()


def test_a_git_ai_note_names_sessions_by_file(shop):
    prompts = {key: {"agent_id": {"tool": "cursor", "id": f"run-{key}"}} for key in ("aa", "bb")}
    note = f'"a b.py"\n  aa 1-4\nc.py\n  bb 2\n---\n{json.dumps({"prompts": prompts})}'
    shop.git("notes", "--ref=ai", "add", "-m", note)
    repo = Repository.open(shop.path)
    identifier, (commit,) = Identifier({}, GitNotes(repo)), repo.commits("HEAD")
    assert str(identifier.of_commit(commit)) == "Cursor run-aa, Cursor run-bb"
    assert str(identifier.of_commit(commit, "a b.py")) == "Cursor run-aa"
    assert str(identifier.of_commit(commit, "other.py")) == "unknown"


@given(st.binary(), st.text())
def test_a_damaged_note_names_nobody(start, end):
    assert parse_note(start + b"\n---\n[" + end.encode()) == []
