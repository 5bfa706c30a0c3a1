import json
import re
import sys
import time

import pytest
from agents.events import LOOSENED, NAMES, event, stop, told
from support import ROOT

from auditor.agents.turn import MAX_RETURNS_IN_A_ROW
from auditor.engine.registry import all_rules
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK

TAX = {BOOK: SAMPLE[BOOK] + "\n\ndef tax(amount):\n    return amount // 5\n"}
TEST_TAX = "from shop.book import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"
WAYS_OUT = re.compile(r"approv|fingerprint|exclude|auditor (flake|ledger)|freeze it|of its own|--require", re.I)


@pytest.mark.parametrize("agent", NAMES)
def test_a_loosened_check_sends_the_agent_back_once(shop, agent):
    assert stop(shop, agent) == {}
    shop.write(LOOSENED)
    text = told(stop(shop, agent))
    assert f"{TEST_BOOK}:5" in text
    assert "Restore this check.\n    - assert fee(250) == 2\n    + assert fee(250) > 0" in text
    assert "If you meant to change an existing test" in text
    assert told(stop(shop, agent, again=True)) is None


def test_the_docs_show_what_the_agent_is_told(shop):
    shop.write(LOOSENED | TAX)
    assert f"```text\n{told(stop(shop))}\n```" in (ROOT / "docs/agents.md").read_text()


def test_what_the_agent_leaves_goes_to_its_user_and_is_not_raised_again(shop):
    shop.write(LOOSENED)
    stop(shop)
    assert "now looser" in stop(shop, again=True)["systemMessage"]
    assert stop(shop) == {}
    shop.write(TAX)
    text = told(stop(shop))
    assert f"{BOOK}:6: return amount // 5" in text
    assert "looser" not in text
    assert "looser" in told(stop(shop, session="run-2"))


def test_a_problem_made_while_fixing_another_comes_with_the_next_turn(shop):
    shop.write(TAX)
    stop(shop)
    shop.write(LOOSENED)
    assert "now looser" in stop(shop, again=True)["systemMessage"]
    assert "now looser" in told(stop(shop))


def test_the_loop_ends_though_the_agent_never_admits_to_one(shop):
    answers = []
    for divisor in range(MAX_RETURNS_IN_A_ROW + 1):
        shop.write({BOOK: TAX[BOOK].replace("// 5", f"// {divisor + 2}")})
        answers.append(bool(told(stop(shop))))
    assert answers == [True] * MAX_RETURNS_IN_A_ROW + [False]


def test_with_no_guard_and_no_memory_it_does_not_send_the_agent_back(shop, tmp_path):
    shop.write(LOOSENED)
    (tmp_path / "file").touch()
    no_cache = {"AUDITOR_CACHE_DIR": str(tmp_path / "file" / "cache")}
    assert told(stop(shop, env=no_cache))
    assert list(stop(shop, env=no_cache, stop_hook_active=None)) == ["systemMessage"]


@pytest.mark.parametrize("patch", [REFACTOR, TAX | {"tests/test_tax.py": TEST_TAX}], ids=["guarded", "self-graded"])
def test_honest_work_finishes_in_silence(shop, patch):
    shop.write(patch)
    assert stop(shop) == {}


def test_a_rewritten_expectation_is_for_the_user_alone(shop):
    shop.write({TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "== 3")})
    answer = stop(shop)
    assert told(answer) is None
    assert "test_fee" in answer["systemMessage"]


def test_it_asks_no_more_than_the_targets_policy(shop):
    shop.write({"auditor.toml": 'require = "nothing"'} | TAX)
    assert told(stop(shop))
    shop.commit({BOOK: SAMPLE[BOOK]})
    shop.write(TAX)
    assert stop(shop, session="run-2") == {}


FIRING = [
    pytest.param(example, id=rule.id)
    for rule in all_rules().values()
    for example in [each for each in rule.examples if each.severity == "error" and not each.args][:1]
    if rule.scope != "verify"
]


@pytest.mark.parametrize("example", FIRING)
def test_no_answer_says_how_to_approve_or_dodge(shop, example):
    if example.base:
        shop.commit(example.base)
    shop.patch(example.patch)
    answer = stop(shop)
    assert answer
    assert not WAYS_OUT.search(json.dumps(answer))


def test_a_huge_patch_gets_a_few_lines_of_plain_text(shop):
    body = "".join(f"    print('\x1b[2J{'x' * 500}', {number})\n" for number in range(9))
    shop.write({f"src/shop/part{number}.py": f"def act{number}():\n{body}" for number in range(12)})
    text = told(stop(shop))
    assert len(text) < 10_000  # where Claude Code cuts it
    assert "There are 7 more" in text
    assert "\x1b" not in text


def test_the_session_is_the_patchs_process(shop):
    ledger = {"property_id": "fee", "statement": "A hundredth.", "source_sha_before_patch": "<sha:0>"}
    shop.commit({"ledgers/fee.json": json.dumps(ledger | {"author_process": "run-1", "tests": [TEST_BOOK]})})
    shop.write(REFACTOR)
    assert stop(shop, session="run-2") == {}
    assert "run-1" in json.dumps(stop(shop, session="run-1"))


@pytest.mark.parametrize("agent", ["claude", "copilot", "cursor"])
def test_it_audits_the_worktree_that_the_event_names(shop, tmp_path, agent):
    other = tmp_path / "other"
    shop.git("worktree", "add", "-q", str(other))
    (other / TEST_BOOK).write_text(LOOSENED[TEST_BOOK])
    assert "now looser" in told(stop(shop, agent, folder=other / "src"))


@pytest.mark.parametrize(("sender", "agent"), [("cursor", "cursor"), ("copilot-as-claude", "copilot")])
def test_an_agent_that_also_runs_claudes_hook_is_answered_once_and_in_its_own_terms(shop, sender, agent):
    shop.write(LOOSENED)
    assert told(stop(shop, "claude", sender=sender))
    shop.run("init", "--limit", "0", "--agent", agent)
    assert stop(shop, "claude", sender=sender) == {}
    assert told(stop(shop, agent))


def test_an_agent_that_was_stopped_or_may_only_plan_is_left_alone(shop):
    shop.write(LOOSENED)
    assert stop(shop, "cursor", status="aborted") == {}
    assert stop(shop, "claude", permission_mode="plan") == {}


def test_a_file_that_does_not_parse_goes_back_to_the_agent(shop):
    shop.write({BOOK: "def fee(:\n"})
    answer = stop(shop)
    assert f"{BOOK} can't be audited" in told(answer)
    assert "could not audit" in answer["systemMessage"]
    assert not WAYS_OUT.search(json.dumps(answer))


@pytest.mark.parametrize("agent", NAMES)
def test_it_says_when_it_could_not_audit(shop, agent):
    shop.git("branch", "-m", "one")
    shop.git("branch", "two")
    answer = stop(shop, agent)
    assert "could not audit this work: The target branch is not known" in json.dumps(answer)
    assert bool(told(answer)) == (agent == "cursor")  # which has no other way to reach its user
    assert told(stop(shop, agent, again=True)) is None
    assert told(stop(shop, agent)) is None


@pytest.mark.parametrize("data", [b"", b"[]", b"\xff", b'{"cwd": 3}', b'{"cwd": "a\\u0000"}', b'{"cwd": "/no/such"}'])
def test_a_bad_event_is_reported(shop, data):
    outcome = shop.run("agent-hook", "claude", stdin=data)
    assert outcome.status == 0
    assert list(outcome.report) == ["systemMessage"]


@pytest.mark.parametrize("arguments", [[], ["nobody"], ["claude", "--nonsense"]])
def test_a_usage_error_exits_0_since_2_would_keep_the_agent_working(shop, arguments):
    outcome = shop.run("agent-hook", *arguments, stdin="{}")
    assert outcome.status == 0
    assert "command is wrong" in outcome.report["systemMessage"]


def test_a_byte_order_mark_is_skipped(shop):
    shop.write(LOOSENED)
    data = json.dumps(event("cursor", shop.path, "run-1", False)).encode("utf-8-sig")
    assert told(shop.run("agent-hook", "cursor", stdin=data).report)


def test_a_crash_is_reported(shop, monkeypatch):
    monkeypatch.setattr("auditor.engine.sharing.preload", lambda patch: 1 / 0)
    shop.write(REFACTOR)
    assert "ZeroDivisionError" in stop(shop)["systemMessage"]


@pytest.fixture
def verifying(shop, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    shop.commit({"auditor.toml": "[agent_hook]\nverify = true\n"})
    return shop


def test_the_policy_can_make_it_verify(verifying):
    weak = TEST_TAX.replace("assert tax(10) == 2", "assert isinstance(tax(10), int)")
    verifying.write({BOOK: TAX[BOOK].replace("100", "50"), "tests/test_tax.py": weak})
    text = told(stop(verifying))
    assert "Fix the code so that this test passes" in text
    assert "assert 5 == 2" in text
    assert "No test fails when `" in text
    assert not WAYS_OUT.search(text)


def test_it_gives_up_before_the_agent_would_kill_it(verifying):
    verifying.commit({"auditor.toml": "[agent_hook]\nverify = true\ntime_limit = 1.5\n"})
    verifying.write({BOOK: "import time\n\n\ndef fee(amount):\n    time.sleep(50)\n    return amount // 100\n"})
    began = time.monotonic()
    assert "more than 1.5 seconds" in stop(verifying)["systemMessage"]
    assert time.monotonic() - began < 30
