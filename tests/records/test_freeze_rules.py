"""Freezes under `auditor check`. Each rule's own examples cover its plainest forms."""

import pytest

from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import PROPERTY, TEST_PROPERTY, TODAY, freeze, ledger

FEE = f"{TEST_BOOK}::test_fee"
FILE = "flake_ledger.json"
DOCS = {"README.md": "# shop\n"}
POLICY = {"first_seen_sha": "<short:0>", "freeze_until": "2030-01-31", "allow_freeze": True}


def audit(repo, on_main, in_patch):
    repo.commit({**PROPERTY, **on_main})
    repo.patch(in_patch)
    return repo.check(*TODAY)


def said(outcome):
    return [(finding["rule"], finding["severity"]) for finding in outcome.findings()]


def rekeyed(key):
    return {FILE: freeze()[FILE].replace(FEE, key)}


@pytest.mark.parametrize(
    ("on_main", "state", "votes"),
    [
        (freeze(freeze_until="2030-01-02"), "active", False),
        (freeze(freeze_until="2030-01-01"), "expired", True),
        (freeze(stable_runs=19, repeat_required=20), "active", False),
        (freeze(stable_runs=20, repeat_required=20), "released", True),
        (freeze(stable_runs=0, repeat_required=0), "active", False),
        (freeze(freeze_until=None), "incomplete", False),
        (freeze(first_seen_sha=None), "incomplete", False),
        (rekeyed(f"{FEE}[2]"), "active", False),
        (rekeyed(FEE[:-1]), "active", True),
    ],
)
def test_a_freeze_on_the_target(shop, on_main, state, votes):
    outcome = audit(shop, on_main, REFACTOR)
    assert (outcome.status, outcome.report["freezes"][0]["state"], outcome.tests[FEE]["votes"]) == (0, state, votes)


@pytest.mark.parametrize("escape", [{FILE: None}, {TEST_BOOK: SAMPLE[TEST_BOOK].replace("test_fee", "test_cost")}])
def test_the_patch_cannot_give_a_frozen_test_its_vote_back(shop, escape):
    tests = audit(shop, freeze(), {**REFACTOR, **escape}).tests
    assert [row["votes"] for test, row in tests.items() if test.startswith(TEST_BOOK)] == [False]


@pytest.mark.parametrize(
    ("change", "severity"),
    [
        ({"freeze_until": "2030-04-01"}, "warning"),
        ({"freeze_until": "2030-04-02"}, "error"),
        ({"freeze_until": None}, "error"),
        ({"repeat_required": 30}, "warning"),
        ({"repeat_required": None}, "warning"),
        ({"stable_runs": 0}, "warning"),
        ({"stable_runs": 6}, None),
        ({"reason": "a race"}, None),
    ],
)
def test_extending_a_freeze(shop, change, severity):
    terms = {"stable_runs": 5, "repeat_required": 20}
    assert said(audit(shop, freeze(**terms), freeze(**terms | change))) == (
        [("freeze-edited", severity)] if severity else []
    )
    shop.write(REFACTOR)
    assert said(shop.check(*TODAY)) == ([("flake-on-patch", "error")] if severity else [])


@pytest.mark.parametrize(
    "written", [{FILE: "[]"}, freeze(stable_runs="many"), freeze(frozen_until="x", frozen_at=3), rekeyed(TEST_BOOK)]
)
def test_a_bad_freeze_that_the_patch_wrote_is_an_error(shop, written):
    assert ("ledger-invalid", "error") in said(audit(shop, {}, written))


@pytest.mark.parametrize(
    ("broken", "verdict"),
    [
        (freeze(first_seen_sha="0123abcd"), "blocked"),
        (freeze(freeze_until="soon"), "void"),
        ({FILE: "not JSON"}, "void"),
    ],
)
def test_a_freeze_broken_on_the_target_stops_only_what_its_test_judges(shop, broken, verdict):
    shop.commit(freeze())
    assert audit(shop, broken, DOCS).status == 0
    shop.write(REFACTOR)
    assert shop.check(*TODAY).verdict == verdict


def test_a_freeze_landed_for_an_open_patch_blocks_that_patch(shop):
    shop.patch(DOCS)
    shop.git("switch", "-q", "main")
    shop.commit(freeze(first_seen_sha="<sha:1>"))
    assert said(shop.check("--head", "patch", *TODAY)) == [("flake-on-patch", "error")]


@pytest.mark.parametrize(
    ("change", "verdict"),
    [({}, "guarded"), ({"allow_freeze": False}, "proven"), ({"freeze_until": "2030-01-01"}, "proven")],
)
def test_a_flake_policy_is_a_freeze_when_it_allows_one(shop, change, verdict):
    assert audit(shop, ledger(flake_policy=POLICY | change), REFACTOR).verdict == verdict


def test_a_candidate_cannot_bring_a_freeze_in_freely(shop):
    outcome = audit(shop, {}, ledger(status="unreviewed", flake_policy=POLICY))
    (finding,) = outcome.findings("freeze-edited")
    assert (finding["field"], finding["tests"]) == (
        "flake_policy.freeze_until",
        [f"{TEST_PROPERTY}::test_fee_is_small"],
    )


def test_a_frozen_test_is_never_an_oracle(shop):
    check = {"tests/cap.py": "from test_book import test_fee\n\n\ndef check(_):\n    test_fee()\n"}
    outcome = audit(shop, {**check, **freeze(), **ledger(check="tests/cap.py::check")}, REFACTOR)
    (row,) = outcome.report["properties"]
    assert not row["votes"]
    assert f"rests on {FEE}" in row["reason"]


def test_a_rerun_mark_on_its_own_needs_a_reviewer(shop):
    marked = "import pytest\n" + SAMPLE[TEST_BOOK].replace("def ", "@pytest.mark.flaky(reruns=3)\ndef ")
    assert said(audit(shop, {}, {TEST_BOOK: marked})) == [("freeze-edited", "warning")]


def test_a_rerun_setting_arrives_with_the_code(shop):
    settings = {"pyproject.toml": SAMPLE["pyproject.toml"] + 'addopts = "--reruns 3"\n'}
    assert ("flake-on-patch", "error") in said(audit(shop, {}, {**REFACTOR, **settings}))
