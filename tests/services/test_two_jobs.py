"""The gate and the verify job give one answer, and the second is believed only so far."""

import io
import json
import re
import zipfile

import pytest
from stand_ins.actions import zipped
from stand_ins.github import FORK, STRANGER, Event
from stand_ins.gitlab import REVIEWER
from stand_ins.patches import BLOCKED, MORE, WARNED, adopt
from stand_ins.server import Reply

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.services.jobs.writing import GITHUB_VERIFY

BROKEN = {BOOK: "def fee(amount):\n    return len(str(amount))\n"}


def comment_on(pull):
    [comment] = pull.comments
    return comment["body"]


@pytest.fixture
def verified(shop, github, actions):
    """Open a pull request from a fork, and run every job for it."""

    def run(files):
        shop.patch(files)
        pull = github.open(STRANGER, repository=FORK)
        actions.settle()
        return pull

    adopt(shop, "github")
    return run


@pytest.fixture
def tamper(github, actions):
    """Change the verify job's artifact, as the patch's code could. Gives the status when the gate has run again."""

    def change(pull, **members):
        [artifact] = github.artifacts.values()
        report = json.loads(
            zipfile.ZipFile(io.BytesIO(artifact.setdefault("real", artifact["zip"]))).read("verify.json")
        )
        artifact["zip"] = zipped("verify.json", json.dumps(report | members))
        github.review(pull, STRANGER, "COMMENTED")
        actions.settle()
        return github.status(pull.head)

    return change


@pytest.mark.parametrize(("files", "state"), [(REFACTOR, "pending"), (BLOCKED, "failure")])
def test_the_gate_waits_for_verify_unless_it_could_change_nothing(shop, github, actions, files, state):
    adopt(shop, "github")
    shop.patch(files)
    pull = github.open()
    actions.settle(holding="Provenance verify")
    assert github.status(pull.head) == state
    assert "The verify job has not finished" in comment_on(pull)


def test_verify_clears_what_the_gate_could_only_doubt(shop, github, verified, monkeypatch):
    # The old test finds the function by a name from outside, so only running it shows what it reaches.
    check = "assert pkgutil.resolve_name(os.environ['SUBJECT'])(250) == 2"
    test = f"import os\nimport pkgutil\n\n\ndef test_fee():\n    {check}\n"
    monkeypatch.setenv("SUBJECT", "shop.book:fee")
    shop.commit({TEST_BOOK: test})
    pull = verified(REFACTOR)
    assert shop.check().verdict == "unproven"
    assert "audit: guarded" in comment_on(pull)
    assert github.status(pull.head) == "success"


@pytest.mark.parametrize(("rate", "state"), [("RATES.get('usual', 100)", "success"), ("RATES['new']", "failure")])
def test_verify_clears_a_new_set_up_if_the_old_test_still_passes(shop, github, verified, rate, state):
    book = "RATES = {}\n\n\ndef fee(amount):\n    return amount // RATES['usual']\n"
    opening = "from shop import book\n\n\ndef test_fee():\n    book.RATES.update(usual=100)\n"
    test, other = f"{opening}    assert book.fee(250) == 2\n", f"{opening}    assert book.fee(900) == 9\n"
    shop.commit({BOOK: book, TEST_BOOK: test, "tests/test_other.py": other})
    pull = verified({BOOK: book.replace("RATES['usual']", rate), TEST_BOOK: test.replace("100)", "100, new=100)")})
    assert shop.check("--require", "tested").findings("expectation-rewritten")
    assert ("new=100" in comment_on(pull)) == (state == "failure")
    assert github.status(pull.head) == state


def test_the_report_cannot_clear_a_new_expected_value(verified, tamper):
    pull = verified({BOOK: SAMPLE[BOOK].replace("100", "50"), TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "== 5")})
    assert tamper(pull, findings=[]) == "failure"
    assert "expectation-rewritten" in comment_on(pull)


def test_the_verify_job_lists_no_test_that_the_patch_leaves_alone(github, verified):
    verified(REFACTOR)
    [artifact] = github.artifacts.values()
    assert json.loads(zipfile.ZipFile(io.BytesIO(artifact["zip"])).read("verify.json"))["tests"] == []


def test_verify_annotates_the_lines_that_lack_evidence_and_a_review_clears_them(shop, github, actions, verified):
    body = "    result = amount // 100\n    if amount < 0:\n        result = 0\n    return result\n"
    pull = verified({BOOK: f"def fee(amount):\n{body}\n\ndef tax(amount):\n    return amount // 5\n"})
    marked = re.findall(rf"^::warning title=untested-change,file={BOOK},line=(\d+)", actions.last("verify").log, re.M)
    assert marked == ["4", "9"]
    assert "For the author to fix" in comment_on(pull)
    assert github.status(pull.head) == "failure"
    github.review(pull)
    actions.settle()
    assert github.status(pull.head) == "success"


def test_a_signature_for_an_intended_change_covers_the_old_tests_failure(shop, github, actions, signing_key):
    adopt(shop, "github")
    shop.patch(
        {BOOK: "def fee(amount):\n    return amount // 50\n", TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "== 5")}
    )
    assert shop.run("approve", "--all", "--key", signing_key).status == 0
    pull = github.open()
    actions.settle()
    assert "voter-failed" in comment_on(pull)
    assert github.status(pull.head) == "success"


@pytest.mark.parametrize(("level", "state"), [("tested", "success"), ("proven", "failure")])
def test_the_targets_policy_sets_the_bar_for_what_was_measured(shop, github, verified, level, state):
    shop.commit({"auditor.toml": f'require = "{level}"\n'})
    own_test = {"tests/test_tax.py": "from shop.book import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"}
    pull = verified(WARNED | own_test if level == "tested" else REFACTOR)
    assert github.status(pull.head) == state


def test_an_error_that_only_verify_finds_takes_the_label(github, actions, verified):
    pull = verified(BROKEN)
    assert actions.last("verify").status == 0, "only the gate gives an answer"
    assert github.status(pull.head) == "failure"
    assert "voter-failed" in comment_on(pull)
    github.review(pull)
    actions.settle()
    assert github.status(pull.head) == "failure"
    github.label(pull)
    actions.settle()
    assert github.status(pull.head) == "success"
    assert [job.name for job in actions.jobs].count("verify") == 1


def test_the_report_cannot_clear_an_error_or_approve(verified, tamper):
    pull = verified(BLOCKED)
    assert tamper(pull, verdict="guarded", exit_status=0, findings=[]) == "failure"
    assert "test-disabled" in comment_on(pull)


def test_a_report_that_is_forged_or_unusable_is_no_pass(github, actions, verified, tamper):
    pull = verified(WARNED)
    claim = {"rule": "untested-change", "severity": "warning", "message": "@all <b>", "remedy": "", "fingerprint": "f"}
    assert tamper(pull, verdict="approved", exit_status=0, findings=[claim | {"approved": True}]) == "failure"
    assert "`@all` \\<b\\>" in comment_on(pull)
    for members in ({"head": "0" * 40}, {"base": "0" * 40}, {"run": None}, {"statements": []}, {"findings": 1}):
        assert tamper(pull, **members) == "error"
    github.faults["/storage"] = Reply(200, b"not a zip")
    assert tamper(pull) == "error"
    github.artifacts.clear()
    github.label(pull)
    actions.settle()
    assert github.status(pull.head) == "error"
    assert "The verify job left no report" in comment_on(pull)


def test_a_patch_that_edits_the_verify_job_clears_nothing(shop, verified, tamper):
    pull = verified(WARNED | {GITHUB_VERIFY: (shop.path / GITHUB_VERIFY).read_bytes() + b"# Edited\n"})
    assert tamper(pull, findings=[]) == "failure"
    assert "can add findings but clear none" in comment_on(pull)


def test_a_new_title_keeps_the_measurement_and_a_queue_gets_its_own(shop, github, actions, verified):
    pull = verified(REFACTOR)
    github.retitle(pull)
    actions.settle()
    assert github.status(pull.head) == "success"
    shop.git("switch", "-q", "main")
    shop.commit(MORE)
    queued = github.enqueue(pull)
    actions.settle()
    assert github.status(queued) == "success"
    assert [job.context["github"]["event_name"] for job in actions.jobs if job.name == "verify"] == [
        "pull_request",
        "merge_group",
    ]


def test_the_event_is_believed_when_the_list_of_runs_lags(github, actions, verified):
    pull = verified(MORE)
    context = actions.last("gate").context["github"]
    actions.last("verify").run.update(status="in_progress", conclusion=None)
    github.events.append(Event("workflow_run", context["event"], context["ref"], context["sha"]))
    actions.settle()
    assert [job.name for job in actions.jobs].count("gate") == 3
    assert github.status(pull.head) == "success"


def test_on_gitlab(shop, gitlab):
    wheel = "tools/provenance_auditor-0.1.0-py3-none-any.whl"
    shop.write({wheel: zipped("auditor/cli/gate.py", "")})
    adopt(shop, "gitlab", source=wheel)
    shop.patch(BROKEN)
    gitlab.push()
    pipeline = gitlab.new_pipeline(is_merged=True)
    jobs = gitlab.run_pipeline(pipeline)
    verify, gate = jobs["provenance-verify"], jobs["provenance"]
    assert (verify.status, gate.status) == (0, 1), verify.log + gate.log
    assert "voter-failed" in gate.artifacts["code-quality.json"].decode()
    assert "AUDITOR_GITLAB_TOKEN" not in verify.variables
    gitlab.run(pipeline, "provenance-approve", REVIEWER)
    assert gitlab.run(pipeline, "provenance").status == 0
    verify.artifacts.clear()
    assert gitlab.run(pipeline, "provenance").status == 2
