"""One signature covers what `verify` finds about the edits that were signed for, and nothing else."""

import json
import sys

import pytest

from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK

DOUBLED = {BOOK: SAMPLE[BOOK].replace("100", "50"), TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "== 5")}
OTHER_TEST = {"tests/test_other.py": SAMPLE[TEST_BOOK].replace("(250) == 2", "(700) == 7")}


@pytest.fixture
def key(shop, new_key, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    path = new_key("reviewer")
    shop.commit({"auditor.toml": f'approvers = ["reviewer {path.with_suffix(".pub").read_text().strip()}"]\n'})
    return str(path)


def verify(repo):
    return repo.check("--python", sys.executable, "--repeats", "0", command="verify")


def still_open(outcome):
    return [
        (each["rule"], each["tests"])
        for each in outcome.findings()
        if each["severity"] == "error" and not each["approved"]
    ]


def test_an_approved_rewrite_may_fail_until_the_code_changes_again(shop, key):
    shop.patch(DOUBLED)
    assert "test_fee may fail on this code" in shop.run("approve", "--all", "--key", key).stdout
    outcome = verify(shop)
    assert outcome.verdict == "approved"
    assert [each["action"] for each in outcome.findings("voter-failed")] == ["review"]

    shop.commit({BOOK: "def fee(amount):\n    return 5\n"})
    outcome = verify(shop)
    assert [each["approved"] for each in outcome.findings("expectation-rewritten")] == [True]
    assert still_open(outcome) == [("voter-failed", [f"{TEST_BOOK}::test_fee"])]


def test_an_adapted_test_may_fail_once_the_finding_that_holds_it_is_approved(shop, key):
    code = "import os\n\n\ndef fee(amount):\n    return amount // 100 if is_open() else 0\n"
    stubbed = "def test_fee(monkeypatch):\n    monkeypatch.setattr('shop.book.is_open', lambda: True)"
    code += "\n\ndef is_open():\n    return os.path.exists('journal')\n"
    shop.patch({BOOK: code, TEST_BOOK: SAMPLE[TEST_BOOK].replace("def test_fee():", stubbed)})
    assert not shop.check().findings("expectation-rewritten")
    assert "test_fee may fail on this code" in shop.run("approve", "--all", "--key", key).stdout
    assert [each["approved"] for each in verify(shop).findings("voter-failed")] == [True]


def test_a_test_that_the_patch_left_alone_needs_the_report(shop, key, tmp_path):
    shop.commit(OTHER_TEST)
    shop.patch(DOUBLED)
    shop.run("approve", "--all", "--key", key)
    outcome = verify(shop)
    assert still_open(outcome) == [("voter-failed", ["tests/test_other.py::test_fee"])]

    report = tmp_path / "verify.json"
    report.write_text(outcome.stdout)
    assert shop.run("approve", "--all", "--key", key, "--report", str(report)).status == 0
    assert verify(shop).verdict == "approved"


def test_approving_a_looser_check_does_not_approve_the_failure_that_it_hides(shop, key):
    shop.patch({**DOUBLED, TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", ">= 2")})
    shop.run("approve", "--all", "--key", key)
    (failure,) = verify(shop).findings("voter-failed")
    assert (failure["approved"], failure["action"]) == (False, "fix")


@pytest.mark.parametrize(
    ("assertion", "left"), [("tax(10) == 2", []), ("isinstance(tax(10), int)", ["untested-change"])]
)
def test_approved_code_stays_approved_unless_its_evidence_proves_weaker(shop, key, assertion, left):
    """`check` can't show that the old test takes the new branch. `verify` does, so its finding is about less code."""
    code = "def fee(amount):\n    if hash(amount):\n        amount = divmod(amount, 100)[0]\n    return amount\n"
    shop.commit({BOOK: "def fee(amount):\n    amount = amount // 100\n    return amount\n"})
    tests = f"from shop.book import fee, tax\n\n\ndef test_new():\n    assert fee(0) == 0\n    assert {assertion}\n"
    shop.patch({BOOK: code + "\n\ndef tax(amount):\n    return amount // 5\n", "tests/test_new.py": tests})
    (signed,) = shop.check().findings("self-graded")
    shop.run("approve", "--all", "--key", key)
    findings = [each for each in verify(shop).findings() if each["severity"] != "note"]
    assert signed["fingerprint"] not in [each["fingerprint"] for each in findings]
    assert [each["rule"] for each in findings if not each["approved"]] == left


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (lambda report: "{", "is not a JSON report"),
        (lambda report: json.dumps(report | {"run": None}), "is not a report from `auditor verify`"),
        (lambda report: json.dumps(report | {"head": "0" * 40}), "is about 00000000"),
        (lambda report: json.dumps(report).replace('"fingerprint": "', '"fingerprint": "x\\n'), "is not a report"),
    ],
)
def test_a_report_that_does_not_fit_is_refused(shop, key, tmp_path, edit, complaint):
    head = shop.patch(DOUBLED)
    (tmp_path / "verify.json").write_text(edit(shop.check().report | {"run": {}}))
    outcome = shop.run("approve", "--all", "--key", key, "--report", str(tmp_path / "verify.json"))
    assert (outcome.status, shop.git("rev-parse", "HEAD")) == (2, head)
    assert complaint in " ".join(outcome.stderr.split())
