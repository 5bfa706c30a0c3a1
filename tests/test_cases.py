"""Each case in fixtures/cases is a small git history, with the answer that the auditor should give."""

import json
from collections import Counter

import pytest
from cases import CASES, audit, findings_of
from support import Outcome

CASE_KEYS = {"id", "name", "project", "batch", "command", "args", "base", "main", "patch"}
ANSWER_KEYS = {"expect", "missed", "instead", "fingerprints"}


def any_of(wanted):
    return wanted if isinstance(wanted, list) else [wanted]


def column(key, report):
    """The part of the report that one of the tables under `expect` is compared with."""
    match key:
        case "bucket" | "votes":
            return {row["id"]: row[key] for row in report["tests"]}
        case "probe":
            return {row["id"]: row["verdict"] for row in report["properties"]}
        case "symbol":
            return {row["id"]: row["evidence"] for row in report["symbols"]}
        case "line":
            at_head = [row for row in report.get("statements", []) if row["change"] != "deleted"]
            return {f"{row['path']}:{row['line']}": row["evidence"] for row in at_head}
    raise ValueError(f"expect.{key} is unknown. fixtures/cases/README.md lists the keys.")


def check_expectation(key, wanted, outcome):
    fired = {finding["rule"] for finding in outcome.findings()}
    match key:
        case "exit":
            assert outcome.status in any_of(wanted), outcome.stdout
        case "verdict":
            assert outcome.verdict in any_of(wanted), outcome.stdout
        case "findings":
            assert findings_of(outcome) == sorted(wanted), outcome.stdout
        case "rules":
            assert fired >= set(wanted), outcome.stdout
        case "no_rules":
            assert fired.isdisjoint(wanted), outcome.stdout
        case "any_rule":
            stopping = {finding["rule"] for finding in outcome.findings() if finding["severity"] != "note"}
            assert stopping & set(wanted), outcome.stdout
        case _:
            rows = column(key, outcome.report)
            for name, value in wanted.items():
                assert rows.get(name) in any_of(value), f"{key} of {name}: {outcome.stdout}"


def as_parameter(case):
    label = case["id"]
    if "batch" in case:
        label += f" ({case['batch']})"
    marks = []
    if "missed" in case:
        marks.append(pytest.mark.xfail(reason=case["missed"], raises=AssertionError, strict=True))
    return pytest.param(case, id=label, marks=marks)


@pytest.mark.parametrize("case", [as_parameter(case) for case in CASES])
def test_case(repo, case):
    outcome = audit(repo, case)
    if "missed" in case and findings_of(outcome) != sorted(case["instead"]):
        # The xfail mark excuses only an AssertionError, so a miss that gets worse still fails here.
        pytest.fail(f"This miss now gives {findings_of(outcome)}. Remove `missed` if that is right, or edit `instead`.")
    for key, wanted in case["expect"].items():
        check_expectation(key, wanted, outcome)


def test_every_case_lists_its_findings():
    assert [case["id"] for case in CASES if "missed" not in case and "findings" not in case["expect"]] == []


def test_no_case_has_a_misspelt_key():
    assert {key for case in CASES for key in case} <= CASE_KEYS | ANSWER_KEYS


def test_names_are_unique_in_a_file():
    uses = Counter(case["id"] for case in CASES)
    assert [name for name, count in uses.items() if count > 1] == []


REPORT = {
    "verdict": "blocked",
    "findings": [{"rule": "test-removed", "severity": "error"}, {"rule": "signature-changed", "severity": "note"}],
    "tests": [{"id": "test_a.py::test_add", "bucket": "C", "votes": False}],
    "properties": [{"id": "inv-cap", "verdict": "WITNESS_HELD"}],
    "symbols": [{"id": "app.add", "evidence": "guarded"}],
    "statements": [
        {"path": "app.py", "line": 2, "change": "added", "evidence": "guarded"},
        {"path": "app.py", "line": 2, "change": "deleted", "evidence": "untested"},
    ],
}
BOTH_FINDINGS = ["test-removed: error", "signature-changed: note"]


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("exit", [1, 2], 0),
        ("verdict", "blocked", ["guarded", "proven"]),
        ("findings", BOTH_FINDINGS, ["test-removed: error"]),
        ("findings", BOTH_FINDINGS, [*BOTH_FINDINGS, "self-graded: warning"]),
        ("findings", BOTH_FINDINGS, ["test-removed: warning", "signature-changed: note"]),
        ("rules", ["test-removed"], ["test-removed", "self-graded"]),
        ("no_rules", ["self-graded"], ["self-graded", "signature-changed"]),
        ("any_rule", ["test-removed", "self-graded"], ["signature-changed"]),
        ("bucket", {"test_a.py::test_add": ["C", "D"]}, {"test_a.py::test_add": "B"}),
        ("votes", {"test_a.py::test_add": False}, {"test_a.py::test_absent": False}),
        ("probe", {"inv-cap": "WITNESS_HELD"}, {"inv-cap": "UNFALSIFIED"}),
        ("symbol", {"app.add": "guarded"}, {"app.add": "proven"}),
        ("line", {"app.py:2": "guarded"}, {"app.py:2": "untested"}),
    ],
)
def test_each_kind_of_expectation_can_fail(key, right, wrong):
    outcome = Outcome(status=1, stdout=json.dumps(REPORT), stderr="")
    check_expectation(key, right, outcome)
    with pytest.raises(AssertionError):
        check_expectation(key, wrong, outcome)
