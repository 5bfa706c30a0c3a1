"""Every verdict of a property, end to end."""

import json
import shlex

import pytest
from run.samples import (
    ALLOWED,
    ALSO_SOUND,
    CAMPAIGN,
    CHECK,
    MASKING,
    NO_OVERDRAW,
    ORDINARY,
    REPRODUCER,
    SOUND,
    WITNESS,
    cap,
    evidence,
    ledger,
    verify,
    with_property,
)

FIXES = ("--fixes", "inv-cap")
CASES = {"cases": [ORDINARY, WITNESS]}
FIX = {"check": NO_OVERDRAW, "cases": [REPRODUCER]}
UNSTEADY = cap("next(calls) % 2 == 0", "import itertools\ncalls = itertools.count()")
RESETTING = NO_OVERDRAW + "\nimport cap\n\ndef reset():\n    return {'held': len(vars(cap).get('held', []))}\n"
STRATEGY = """
from hypothesis import strategies as st
from cap import allowed

generate = st.fixed_dictionaries({"cap": st.integers(1, 19), "draws": st.lists(st.integers(-9, 24), min_size=1)})


def check(case):
    assert max(case["draws"]) <= case["cap"] or not allowed(case["cap"], case["draws"])
"""


def floor(share):
    return CAMPAIGN | {"campaign": {"seed": 7, "budget": 300, "power_floor": share}}


def row(outcome):
    (found,) = outcome.report["properties"]
    return found


def probe(outcome):
    (found,) = outcome.report["run"]["probes"]
    return found


@pytest.mark.parametrize(
    ("verdict", "on_target", "patch", "args"),
    [
        ("ERROR", CASES, cap("1 / 0"), ()),
        ("ERROR", CASES, cap("os._exit(0)", "import os"), ()),
        ("ERROR", CASES, cap("sys.exit(0)", "import sys"), ()),
        ("ERROR", CASES, cap("time.sleep(600)", "import time"), ("--probe-timeout", "0.5")),
        ("ERROR", CASES, cap(SOUND, "import no_such_module"), ()),
        ("ERROR", CASES, cap("(d <= cap for d in draws)"), ()),
        ("ERROR", {"check": NO_OVERDRAW, **CAMPAIGN}, cap("1 / 0"), ()),
        ("ERROR", FIX | {"code": cap("1 / 0")}, cap(SOUND), FIXES),
        ("NONDETERMINISTIC", CASES, UNSTEADY, ()),
        ("FIXTURE_BROKEN", CASES, cap("len(draws) == 1"), ()),
        ("UNFALSIFIED", CASES, cap(MASKING), ()),
        ("UNFALSIFIED", CASES, cap(MASKING) | {CHECK: "def check(case):\n    return case['draws'][0] < 9\n"}, ()),
        ("REGRESSED", FIX, cap(MASKING), ()),
        ("REGRESSED", FIX, cap(MASKING), FIXES),
        ("NOT_FIXED", FIX | {"code": cap(MASKING)}, cap("cap >= sum(draws) + 0"), FIXES),
        ("DECORATIVE", FIX, cap(ALSO_SOUND), FIXES),
        ("DECORATIVE", CASES, cap(ALSO_SOUND), FIXES),
        ("LEAKY_FIXTURE", {"check": RESETTING, **CAMPAIGN}, cap(f"held.append(1) or {SOUND}", "held = []"), ()),
        ("COUNTEREXAMPLE", {"check": NO_OVERDRAW, **CAMPAIGN}, cap(MASKING), ()),
        ("UNDERPOWERED", FIX | floor(0.5) | {"code": cap(MASKING)}, cap(SOUND), FIXES),
    ],
)
def test_a_failure_stops_the_patch(repo, verdict, on_target, patch, args):
    with_property(repo, **on_target)
    repo.patch(patch)
    outcome = verify(repo, *args)
    assert (row(outcome)["verdict"], row(outcome)["bits"]) == (verdict, 0)
    assert not outcome.findings("untested-change")
    (finding,) = outcome.findings("property-failed")
    assert (outcome.verdict, finding["severity"]) == ("blocked", "error")
    assert verdict in finding["message"]


@pytest.mark.parametrize(
    ("verdict", "bits", "on_target", "args"),
    [
        ("WITNESS_HELD", 1, {"cases": [WITNESS, WITNESS | {"id": "again"}]}, ()),
        ("CAMPAIGN_HELD", 0, {"check": RESETTING, "no_witness": "It is statistical.", **CAMPAIGN}, ()),
        ("FIX_SHOWN", 0, FIX | floor(0.01) | {"code": cap(MASKING)}, FIXES),
        ("FIX_SHOWN", 0, {"check": NO_OVERDRAW, "code": cap(MASKING), **CAMPAIGN}, FIXES),
        (None, 0, {"cases": [ORDINARY]}, ()),
    ],
)
def test_a_property_that_holds_proves_what_it_executed(repo, verdict, bits, on_target, args):
    with_property(repo, **on_target)
    repo.patch(cap(ALSO_SOUND))
    outcome = verify(repo, *args)
    assert (outcome.status, outcome.verdict) == (0, "proven")
    assert (row(outcome)["verdict"], row(outcome)["bits"]) == (verdict, bits)
    assert verify(repo, *args, "--require", "witnessed").status == 1 - bits


def test_each_way_of_answering_is_understood(repo):
    check = """
        def check(way):
            way.append("changed by the check")
            assert way[0] != "assert" and len(way) == 2
            return {"true": True, "pair": (True, "fine"), "none": None, "false": False, "no": (False, "why")}[way[0]]
    """
    ways = dict.fromkeys(["true", "pair", "none"], "admit") | dict.fromkeys(["false", "no", "assert"], "reject")
    with_property(repo, check, cases=[{"id": way, "expect": ways[way], "payload": [way]} for way in ways])
    repo.patch(cap(ALSO_SOUND))
    outcome = verify(repo)
    assert (row(outcome)["verdict"], evidence(outcome)) == ("WITNESS_HELD", {"cap.allowed": "untested"})


@pytest.mark.parametrize(
    "files",
    [
        {"tests/cap.py": ALLOWED},
        {"tests/deep/named.py": "from shared import check\n", "tests/shared.py": ALLOWED, "tests/conftest.py": ""},
        {"tests/named.py": "from .shared import check\n", "tests/shared.py": ALLOWED, "tests/__init__.py": ""},
    ],
    ids=["named like its subject", "helper beside a conftest", "in a package"],
)
def test_a_check_imports_what_it_means_to(repo, files):
    repo.commit(cap(SOUND) | files)
    repo.commit(ledger(check=f"{next(iter(files))}::check", **CASES))
    repo.patch(cap(ALSO_SOUND))
    assert verify(repo).verdict == "proven"


def test_witnesses_from_incidents_are_told_from_imagined_ones_and_properties_are_isolated(repo):
    repo.commit({**cap(SOUND), CHECK: ALLOWED + "\ndef fatal(case):\n    __import__('os').abort()\n"})
    fatal = ledger("a-fatal", check=f"{CHECK}::fatal", cases=[WITNESS])
    repo.commit(fatal | ledger("b", cases=[WITNESS]) | ledger("c", cases=[WITNESS | {"origin": "INC-12"}]))
    repo.patch(cap(ALSO_SOUND))
    witnesses = {each["id"]: each["witness"] for each in verify(repo).report["run"]["probes"]}
    assert witnesses == {"a-fatal": None, "b": "imagined", "c": "incident"}


@pytest.mark.parametrize(
    ("verdict", "on_target", "patch"),
    [
        ("UNFALSIFIED", CASES | {"code": cap(MASKING)}, cap("cap >= sum(draws) + 0")),
        ("COUNTEREXAMPLE", {"check": NO_OVERDRAW, "code": cap(MASKING), **CAMPAIGN}, cap("cap >= sum(draws) + 0")),
        ("NONDETERMINISTIC", CASES | {"code": UNSTEADY}, {"cap.py": UNSTEADY["cap.py"].replace("== 0", "< 1")}),
        ("UNFALSIFIED", CASES | {"status": "unreviewed"}, cap(MASKING)),
    ],
)
def test_a_failure_is_only_a_note_if_the_base_shares_it_or_the_property_has_no_vote(repo, verdict, on_target, patch):
    with_property(repo, **on_target)
    repo.patch(patch)
    outcome = verify(repo)
    (finding,) = outcome.findings("property-failed")
    assert (row(outcome)["verdict"], row(outcome)["votes"], finding["severity"]) == (verdict, False, "note")
    assert outcome.verdict == "unproven"
    assert ("freeze" in finding["remedy"]) == (verdict == "NONDETERMINISTIC")


@pytest.mark.parametrize(
    ("on_target", "patch"),
    [
        (CASES | {"code": cap("False")}, cap("draws[0] > 9")),
        ({"check": NO_OVERDRAW, "code": cap("cap == 19"), **CAMPAIGN}, cap("cap < 19")),
    ],
)
def test_a_shared_failure_does_not_hide_a_new_one(repo, on_target, patch):
    with_property(repo, **on_target)
    repo.patch(patch)
    assert verify(repo).verdict == "blocked"


def test_a_reproducer_of_an_open_bug_is_not_a_regression(repo):
    with_property(repo, NO_OVERDRAW, cap(MASKING), cases=[REPRODUCER])
    repo.patch(cap("cap >= sum(draws) + 0"))
    outcome = verify(repo)
    assert (outcome.findings("property-failed"), row(outcome)["votes"]) == ([], False)


@pytest.mark.parametrize(("code", "verdict", "status"), [(SOUND, "WITNESS_HELD", 0), (MASKING, "UNFALSIFIED", 1)])
def test_a_ledger_that_the_patch_adds_is_probed_and_has_no_vote(repo, code, verdict, status):
    repo.commit(cap(code))
    repo.patch({CHECK: ALLOWED} | ledger(status="unreviewed", **CASES))
    outcome = verify(repo)
    assert (row(outcome)["verdict"], row(outcome)["votes"], outcome.status) == (verdict, False, status)


def test_a_property_that_reached_the_target_after_the_fork_runs(repo):
    repo.commit(cap(SOUND))
    repo.patch(cap(MASKING))
    repo.git("switch", "-q", "main")
    repo.commit({CHECK: ALLOWED} | ledger(**CASES))
    assert row(verify(repo, "--head", "patch"))["verdict"] == "UNFALSIFIED"


@pytest.mark.parametrize(
    ("check", "smallest"), [(NO_OVERDRAW, ([-9, 2], [2, -9])), (STRATEGY, ([-1, 2], [2, -1]))], ids=["rng", "strategy"]
)
def test_a_counterexample_is_shrunk_and_the_offered_command_adds_it_as_a_case(repo, check, smallest):
    with_property(repo, check, **CAMPAIGN)
    repo.patch(cap(MASKING))
    outcome = verify(repo)
    payload = json.loads(probe(outcome)["failures"][0]["counterexample"])
    assert payload["cap"] == 1
    assert payload["draws"] in smallest
    assert 0 < probe(outcome)["campaign"]["trials"] < 300
    offer = outcome.findings("property-failed")[0]["remedy"].partition(": auditor ")[2]
    repo.git("switch", "-q", "main")
    assert repo.run(*shlex.split(offer)).status == 0
    repo.commit()
    assert row(verify(repo, "--head", "patch"))["verdict"] == "REGRESSED"


def test_a_small_strategy_still_spends_the_whole_budget(repo):
    check = "from hypothesis import strategies as st\nfrom cap import allowed\n\ngenerate = st.integers(0, 8)\n"
    check += "\ndef check(draw):\n    return allowed(8, [draw])\n"
    with_property(repo, check, **CAMPAIGN | {"campaign": {"seed": 1, "budget": 30}})
    repo.patch(cap(ALSO_SOUND))
    assert probe(verify(repo))["campaign"]["trials"] == 30


def test_power_is_reported_and_a_rate_near_one_gets_a_note(repo):
    with_property(repo, NO_OVERDRAW.replace("-9, 25", "30, 40"), cap("True"), cases=[REPRODUCER], **CAMPAIGN)
    repo.patch(cap(SOUND))
    outcome = verify(repo, *FIXES)
    assert (outcome.verdict, probe(outcome)["campaign"]["power"]) == ("proven", 1)
    assert "out of domain" in outcome.findings("property-failed")[0]["message"]


def test_fixes_with_a_wrong_name_suggests_the_right_one(repo):
    with_property(repo, **CASES)
    repo.patch(cap(ALSO_SOUND))
    outcome = verify(repo, "--fixes", "inv-cab")
    assert (outcome.status, outcome.report["obstacles"][0]["remedy"]) == (2, "Did you mean inv-cap?")


HYPOTHESIS_TEST = """
    from hypothesis import given, settings, strategies as st
    from cap import allowed

    @settings(max_examples=1)
    @given(st.integers(min_value=9), st.integers(max_value=0))
    def test_no_overdraw(large, refund):
        print(large, refund, file=open({log!r}, "a"))
        assert not allowed(8, [large, refund])
"""


def test_a_hypothesis_test_runs_with_its_ledgers_seed_and_budget(repo, tmp_path):
    log = tmp_path / "samples"
    repo.commit(cap(SOUND) | {"tests/test_cap.py": HYPOTHESIS_TEST.format(log=str(log))})
    repo.commit(ledger(check=None, tests=["tests/test_cap.py"], campaign={"seed": 3, "budget": 25}))
    repo.patch(cap(ALSO_SOUND))
    outcome = verify(repo, "--budget", "0")
    assert (row(outcome)["verdict"], probe(outcome)["campaign"]["trials"]) == ("CAMPAIGN_HELD", 25)
    verify(repo, "--budget", "0")
    samples = log.read_text().splitlines()
    assert samples[:25] == samples[25:]
    repo.commit(cap(MASKING))
    (failure,) = probe(verify(repo, "--repeats", "0"))["failures"]
    assert (failure["verdict"], failure["stops"]) == ("COUNTEREXAMPLE", True)
    assert "large=9, refund=-1" in failure["counterexample"]


def test_a_property_that_rests_on_a_frozen_test_has_no_vote(repo):
    test = "from cap import allowed\n\ndef test_small():\n    assert allowed(3, [1])\n"
    with_property(repo, code=cap(SOUND) | {"tests/test_cap.py": test}, tests=["tests/test_cap.py::test_small"], **CASES)
    freeze = {"reason": "timing", "first_seen_sha": "<sha:0>", "freeze_until": "2030-02-01"}
    repo.commit({"flake_ledger.json": json.dumps({"tests/test_cap.py::test_small": freeze})})
    repo.patch(cap(ALSO_SOUND))
    outcome = verify(repo, "--today", "2030-01-01")
    assert (outcome.verdict, row(outcome)["votes"], row(outcome)["bits"]) == ("unproven", False, 0)
    assert "frozen" in row(outcome)["reason"]
