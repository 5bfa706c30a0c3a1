import json
import shlex

import pytest
from agents.events import LOOSENED, event, told
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.agents.protocols import AGENTS
from auditor.agents.settings import with_hook


def nested(name, event_name, timeout):
    hook = {"type": "command", "command": f"auditor agent-hook {name}", "timeout": timeout}
    return {"hooks": {event_name: [{"hooks": [hook]}]}}


COPILOT_HOOK = {"type": "command", "timeoutSec": 600} | dict.fromkeys(
    ("bash", "powershell"), "auditor agent-hook copilot"
)
WRITTEN = {
    "claude": (".claude/settings.json", nested("claude", "Stop", 600)),
    "codex": (".codex/hooks.json", nested("codex", "Stop", 600)),
    "gemini": (".gemini/settings.json", nested("gemini", "AfterAgent", 600_000)),
    "copilot": (".github/hooks/auditor.json", {"version": 1, "hooks": {"agentStop": [COPILOT_HOOK]}}),
    "cursor": (
        ".cursor/hooks.json",
        {"version": 1, "hooks": {"stop": [{"command": "auditor agent-hook cursor", "timeout": 600}]}},
    ),
}


def init(repo, *agents):
    return repo.run("init", "--limit", "0", *(f"--agent={agent}" for agent in agents))


@pytest.mark.parametrize("agent", WRITTEN)
def test_init_writes_a_hook_that_works_and_writes_it_once(shop, agent):
    path, expected = WRITTEN[agent]
    first, second = init(shop, agent), init(shop, agent)
    assert (first.status, first.stdout.endswith(f" {path}\n")) == (0, True)
    assert ("already has the hook" in second.stdout, "git add" in second.stdout) == (True, False)
    assert json.loads((shop.path / path).read_text()) == expected
    shop.commit()
    shop.write(LOOSENED)
    _, *arguments = shlex.split(AGENTS[agent].command)
    assert told(shop.run(*arguments, stdin=json.dumps(event(agent, shop.path, "run-1", False))).report)


def test_comments_layout_and_other_hooks_are_kept(shop):
    before = """\ufeff{
\t// The team's settings, see https://example.com/"x"
\t"ui": {"theme": "caf\u00e9 // dark", "scale": 1.50},
\t"hooks": {
\t\t"AfterAgent": [
\t\t\t{"hooks": [{"type": "command", "command": "make lint"}]} // keep ]
\t\t] /* } */
\t}
}""".replace("\n", "\r\n")
    shop.write({".gemini/settings.json": before.encode()})
    init(shop, "gemini")
    after = (shop.path / ".gemini/settings.json").read_bytes().decode()
    start, end = before.split(" // keep ]")
    assert after.startswith(f'{start}, // keep ]\r\n\t\t\t{{\r\n\t\t\t\t"hooks": [')
    assert after.endswith(f"\t\t\t}}{end}")


def test_a_hook_that_the_user_adapted_counts(shop):
    adapted = json.dumps(nested("claude", "Stop", 5)).replace("auditor agent", "uv run auditor agent")
    shop.write({".claude/settings.json": adapted})
    init(shop, "claude")
    assert (shop.path / ".claude/settings.json").read_text() == adapted


@pytest.mark.parametrize("content", [b"{", b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b"\xff"])
def test_a_file_that_is_not_understood_is_refused_before_anything_is_written(shop, content):
    shop.commit({".claude/settings.json": content})
    outcome = init(shop, "cursor", "claude")
    assert outcome.status == 2
    assert "settings.json" in outcome.stderr
    assert shop.git("status", "--porcelain") == ""


def test_a_link_out_of_the_repository_is_not_followed(shop, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (shop.path / ".claude").symlink_to(tmp_path / "elsewhere")
    assert init(shop, "claude").status == 2
    assert list((tmp_path / "elsewhere").iterdir()) == []


TEXTS = st.sampled_from(["Stop", "//", "/*", "*/", "}", "]", '"', "\\", ":,", "\u00e9"])
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=5
)
OBJECTS = st.dictionaries(TEXTS, st.lists(VALUES, max_size=2), max_size=3)


@settings(max_examples=60)
@given(others=OBJECTS, hooks=st.none() | OBJECTS, indent=st.sampled_from([None, 2, "\t"]))
def test_the_hook_is_all_that_is_added(others, hooks, indent):
    claude = AGENTS["claude"]
    before = others if hooks is None else {"hooks": hooks} | others
    after = json.loads(with_hook(claude, json.dumps(before, indent=indent)))
    entries = [*(hooks or {}).get("Stop", []), claude.settings_entry]
    assert after == others | {"hooks": (hooks or {}) | {"Stop": entries}}
