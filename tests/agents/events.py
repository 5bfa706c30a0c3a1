"""Each agent's end-of-turn event and the keys that it reads in an answer, as its vendor documents them."""

import json

from auditor.engine.sample import SAMPLE, TEST_BOOK

NAMES = ["claude", "codex", "gemini", "copilot", "cursor"]
LOOSENED = {TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "> 0")}
ANSWER_KEYS = {
    "claude": {"decision", "reason", "systemMessage"},
    "codex": {"decision", "reason", "systemMessage"},
    "gemini": {"decision", "reason", "systemMessage"},
    "copilot": {"decision", "reason", "type", "message"},
    "cursor": {"followup_message"},
}


def event(agent, folder, session, again):
    shared = {"session_id": session, "cwd": str(folder), "stop_hook_active": again, "transcript_path": None}
    return {
        "claude": shared | {"hook_event_name": "Stop", "permission_mode": "default"},
        "codex": shared | {"hook_event_name": "Stop", "turn_id": "t1", "last_assistant_message": None},
        "gemini": shared | {"hook_event_name": "AfterAgent", "prompt": "Go", "prompt_response": "Done"},
        "copilot": {"sessionId": session, "cwd": str(folder), "stopReason": "end_turn", "stop_hook_active": again},
        "copilot-as-claude": shared | {"hook_event_name": "Stop", "stop_reason": "end_turn"},
        "cursor": {
            "conversation_id": session,
            "hook_event_name": "stop",
            "workspace_roots": [str(folder)],
            "status": "completed",
            "loop_count": int(again),
        },
    }[agent]


def stop(repo, agent="claude", *, again=False, session="run-1", folder=None, sender=None, env=None, **fields):
    """End a turn, and return the hook's answer."""
    sent = event(sender or agent, folder or repo.path, session, again) | fields
    outcome = repo.run("agent-hook", agent, stdin=json.dumps(sent), env=env)
    assert outcome.status == 0
    assert set(outcome.report) <= ANSWER_KEYS[(sender or agent).removesuffix("-as-claude")]
    return outcome.report


def told(answer):
    """What the agent is sent back with, if it is."""
    if "decision" in answer:
        assert answer["decision"] == "block"
        return answer["reason"]
    return answer.get("followup_message")
