"""What a held-out ledger would prove once promoted."""

import json

import pytest
from run.samples import ADD, TEST_ADD, verify

TAX = "\n\ndef tax(amount):\n    if amount < 0:\n        raise ValueError(amount)\n    return amount // 5\n"
CHECK = "from app import tax\n\n\ndef check(amount):\n    return {}\n"
EXACT = CHECK.format("0 <= amount - 5 * tax(amount) < 5")


def hold_out(repo, code, **fields):
    ledger = {
        "property_id": "inv-tax",
        "statement": "Tax is a fifth.",
        "author_process": "second-agent",
        "source_sha_before_patch": "<sha:0>",
        "status": "unreviewed",
    }
    cases = [{"id": str(amount), "expect": "admit", "payload": amount} for amount in (0, 9, 250)]
    subject = {} if "tests" in fields else {"check": "held_out/test_tax.py::check", "cases": cases}
    repo.write(
        {"../held/ledgers/tax.json": json.dumps(ledger | subject | fields), "../held/held_out/test_tax.py": code}
    )
    return str(repo.path.parent / "held" / "ledgers")


@pytest.fixture
def taxed(repo):
    repo.commit(ADD | TEST_ADD)
    repo.patch({"app.py": ADD["app.py"] + TAX})
    return repo


def proven(outcome):
    return [row["line"] for row in outcome.report["statements"] if row["evidence"] == "proven"]


TEST = "from app import tax\n\n\ndef test_tax():\n    assert [tax(0), tax(9), tax(250)] == [0, 1, 50]\n"


@pytest.mark.parametrize(("code", "fields"), [(EXACT, {}), (TEST, {"tests": ["held_out/test_tax.py::test_tax"]})])
def test_the_preview_is_what_promotion_then_proves(taxed, code, fields):
    ledgers = hold_out(taxed, code, **fields)
    before = verify(taxed, "--ledgers", ledgers)
    assert before.verdict == "unproven"
    assert proven(before) == []
    (preview,) = before.report["run"]["candidates"]
    assert [each["line"] for each in preview["would_prove"]] == [6, 8]  # not the `raise`, which it never runs
    assert taxed.run("ledger", "promote", "inv-tax", "--ledgers", ledgers, "--base", "main").status == 0
    after = verify(taxed, "--ledgers", ledgers)
    assert proven(after) == [6, 8]
    assert after.report["run"]["candidates"] == []


def test_a_check_that_only_runs_a_line_would_not_prove_it(taxed):
    ledgers = hold_out(taxed, CHECK.format("isinstance(tax(amount), int)"))
    (preview,) = verify(taxed, "--ledgers", ledgers).report["run"]["candidates"]
    assert preview["objection"] is None
    assert 8 not in [each["line"] for each in preview["would_prove"]]


@pytest.mark.parametrize(
    ("code", "author", "objection"),
    [
        (CHECK.format("tax(amount) == amount"), "second-agent", "FIXTURE_BROKEN"),
        (EXACT, "first-agent", "its author_process is the patch's"),
        ("import time\n" + CHECK.format("tax(amount) == amount // 5 < time.time()"), "second-agent", "impure"),
    ],
)
def test_promotion_does_not_cure_what_else_costs_the_vote(taxed, code, author, objection):
    ledgers = hold_out(taxed, code, author_process=author)
    (preview,) = verify(taxed, "--ledgers", ledgers, "--patch-process", "first-agent").report["run"]["candidates"]
    assert objection in preview["objection"]
    assert preview["would_prove"] == []


def test_redaction_keeps_a_held_out_tests_name_out_of_the_reason(taxed):
    impure = "import time\n" + TEST.replace("test_tax", "test_secret") + "    assert time.time() > tax(5)\n"
    ledgers = hold_out(taxed, impure, tests=["held_out/test_tax.py::test_secret"])
    outcome = verify(taxed, "--ledgers", ledgers, "--redact")
    assert outcome.report["run"]["candidates"][0]["objection"]
    assert "secret" not in json.dumps(outcome.report["run"])
