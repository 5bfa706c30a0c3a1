"""The examples that `auditor explain` and the docs show are run here, so they stay true."""

import pytest

from auditor.engine.registry import all_rules

EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.id}: {example.title}")
    for rule in all_rules().values()
    for example in rule.examples
]


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_example(shop, rule, example):
    if example.base:
        shop.commit(example.base)
    shop.patch(example.patch)
    outcome = shop.check(*example.args, command="verify" if rule.scope == "verify" else "check")
    found = [(finding["severity"], finding["message"]) for finding in outcome.findings(rule.id)]
    if example.severity is None:
        assert outcome.report["base"], "the audit did not run, so its silence shows nothing"
        assert found == []
    else:
        assert example.says, "an example that fires must say which finding it means"
        assert any(severity == example.severity and example.says in message for severity, message in found), found


@pytest.mark.parametrize("rule", all_rules().values(), ids=all_rules())
def test_rule_shows_when_it_fires_and_when_it_does_not(rule):
    firing = [example for example in rule.examples if example.severity]
    assert 0 < len(firing) < len(rule.examples)
    assert rule.check.__module__ == "auditor.rules." + rule.id.replace("-", "_")
