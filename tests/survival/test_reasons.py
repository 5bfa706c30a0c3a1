import pytest

from auditor.survival.reasons import Doubt, Reason, severity, wording


def test_every_reason_reads_differently():
    assert len({wording(reason, "NAME", "HOW") for reason in Reason}) == len(Reason)


@pytest.mark.parametrize("doubt", Doubt)
def test_a_loss_in_doubt_is_never_certain(doubt):
    assert [reason for reason in Reason if severity(reason, doubt).certain] == []


def test_a_rewrite_is_never_certain_since_it_cannot_be_ranked():
    assert {severity(reason).certain for reason in Reason if severity(reason).kind == "rewritten"} == {False}
