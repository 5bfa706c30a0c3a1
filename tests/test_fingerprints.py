"""Reviewers sign fingerprints, so a fingerprint that changes cancels their approval.

The `fingerprints` in fixtures/cases come from release 3c7ca26, or from the first release of a later rule. If one no
longer matches, fix the code, never the case.
Each run makes its commits at a new time, so a fingerprint that depended on a commit's id or date would fail here.
"""

import pytest
from cases import CASES, audit

from auditor.engine.registry import all_rules

PINNED = [case for case in CASES if "fingerprints" in case]


@pytest.mark.parametrize("case", PINNED, ids=[case["id"] for case in PINNED])
def test_fingerprints_are_unchanged(repo, case):
    findings = audit(repo, case).findings()
    given = {f"{each['rule']}: {known}" for each in findings for known in (each["fingerprint"], *each["parts"])}
    assert given >= set(case["fingerprints"])


def test_every_rule_that_can_need_approval_is_pinned():
    approvable = {
        rule.id
        for rule in all_rules().values()
        if any(example.severity in ("error", "warning") for example in rule.examples)
    }
    pinned = {entry.partition(":")[0] for case in PINNED for entry in case["fingerprints"]}
    assert approvable - pinned == set()
