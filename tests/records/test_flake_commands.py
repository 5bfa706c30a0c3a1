import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.engine.sample import TEST_BOOK
from auditor.engine.sample_records import PROPERTY, TODAY, freeze, ledger
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.records.freezes.flakes import Result, TrackRecord
from auditor.records.freezes.junit import JUnitOutcomes, parse_outcomes
from auditor.records.freezes.runs import RecordedRun, add_run, read_runs

FEE = f"{TEST_BOOK}::test_fee"
FREEZE = ("flake", "freeze", FEE, "--reason", "timing", *TODAY)


@pytest.fixture
def record(shop, junit):
    """Records runs of test_fee at HEAD: "p" passes and "f" fails."""
    numbers = iter(range(1000))

    def runs(results):
        bodies = ["<failure/>" if result == "f" else "" for result in results]
        files = [junit(f"{next(numbers)}.xml", ("tests.test_book", "test_fee", body)) for body in bodies]
        assert shop.run("flake", "record", *files).status == 0

    return runs


def listed(repo, *arguments):
    return repo.run("flake", "list", "--format", "json", *(arguments or TODAY)).report["tests"]


def test_what_pytest_really_writes_is_understood(shop, tmp_path):
    source = """
        import pytest

        @pytest.mark.parametrize("n", [0, 1], ids=["a.b::c", "[x]"])
        def test_rows(n):
            assert n

        @pytest.fixture
        def leaky():
            yield
            raise RuntimeError

        def test_teardown(leaky):
            assert False

        @pytest.mark.xfail
        def test_expected():
            assert False

        class TestOuter:
            class TestInner:
                def test_deep(self):
                    assert self
    """
    shop.commit({"tests/v1.0/test_more.py": source})
    report = tmp_path / "junit.xml"
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-pno:cacheprovider", f"--junitxml={report}"]
    subprocess.run(
        command, cwd=shop.path, capture_output=True, check=False, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    )
    assert shop.run("flake", "record", str(report)).status == 0
    (run,) = read_runs(Repository.open(shop.path))
    assert run.passed == (FEE, "tests/v1.0/test_more.py::TestOuter::TestInner::test_deep")
    assert run.failed == ("tests/v1.0/test_more.py::test_rows", "tests/v1.0/test_more.py::test_teardown")
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ('<testcase classname="tests.t" name="a"/>' * 3, JUnitOutcomes(retried=("pkg/tests/t.py::a",))),
        (
            '<testcase classname="t" name="a"/><testcase classname="t" name="a"><failure/></testcase>',
            JUnitOutcomes(failed=("pkg/tests/t.py::a",)),
        ),
        ('<testcase classname="prefix.pkg.tests.t" name="a@group"/>', JUnitOutcomes(passed=("pkg/tests/t.py::a",))),
        ('<testcase classname="tests.t" name="b"/>', JUnitOutcomes(unknown=("tests.t::b",))),
    ],
)
def test_reruns_prefixes_and_ambiguous_names(cases, expected):
    known = ["pkg/tests/t.py::a", "pkg/tests/t.py::b", "other/tests/t.py::b"]
    assert parse_outcomes("x.xml", f"<testsuite>{cases}</testsuite>".encode(), known) == expected


@given(st.integers(0, 95), st.integers(0, 6), st.binary(max_size=4))
def test_damaged_xml_is_read_or_refused(start, length, noise):
    whole = b'<?xml version="1.0" encoding="utf-8"?><testsuite><testcase classname="t" name="a"/></testsuite>'
    try:
        outcomes = parse_outcomes("x.xml", whole[:start] + noise + whole[start + length :], ["t.py::a"])
    except AuditError as error:
        assert "x.xml" in error.problem
    else:
        assert {*outcomes.passed, *outcomes.failed} <= {"t.py::a"}


def test_entities_that_expand_exponentially_are_refused():
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    with pytest.raises(AuditError, match="not XML that can be read"):
        parse_outcomes("x.xml", f'<!DOCTYPE t [<!ENTITY e0 "x">{entities}]><testsuite>&e9;</testsuite>'.encode(), [])


@pytest.mark.parametrize(
    ("commits", "diagnosis"),
    [
        ("p p", "clean"),
        ("pf", "flaky"),
        ("p f p", "flaky"),
        ("f p f", "flaky"),
        ("f", "broken"),
        ("pp f f", "broken"),
        ("pfp f f f", "broken"),
        ("p f f p", "mended"),
    ],
)
def test_diagnosis(commits, diagnosis):
    runs = [(age, result) for age, results in enumerate(commits.split()) for result in results]
    results = [
        Result(str(age), -age, datetime.fromtimestamp(moment, UTC), result == "p")
        for moment, (age, result) in enumerate(runs)
    ]
    assert TrackRecord(results).diagnosis == diagnosis


@pytest.mark.parametrize(("results", "says"), [("", "No run of"), ("pp", "passed all 2"), ("fff", "broken, not flaky")])
def test_freeze_refuses_rather_than_guesses(shop, record, results, says):
    if results:
        record(results)
    assert says in shop.run(*FREEZE).stderr
    assert not (shop.path / "flake_ledger.json").exists()


def test_runs_on_a_patch_show_nothing(shop, record):
    shop.patch({"README.md": "x"})
    record("fp")
    assert "No run of" in shop.run(*FREEZE).stderr


def test_a_freeze_dates_from_the_oldest_failure_and_ends_after_its_clean_runs(shop, record):
    record("p")
    first = shop.commit()
    record("fp")
    shop.commit()
    record("fppp")
    assert "2 of 7 runs (29%)" in shop.run(*FREEZE, "--repeat", "3").stdout
    entry = json.loads((shop.path / "flake_ledger.json").read_text())[FEE]
    assert (entry["first_seen_sha"], entry["freeze_until"]) == (first, "2030-01-15")
    record("ppfpp")
    assert [(row["state"], row["clean_runs"]) for row in listed(shop)] == [("frozen", 2)]
    assert "2 clean runs in a row of the 3" in shop.run("flake", "release", FEE, *TODAY).stderr
    record("p")
    assert f"Released {FEE}" in shop.run("flake", "release", *TODAY).stdout
    assert json.loads((shop.path / "flake_ledger.json").read_text()) == {}


def test_an_expired_freeze_is_listed_and_neither_renewed_nor_dropped_quietly(shop, record):
    shop.commit(freeze(freeze_until="2029-12-01", ticket="A-1"))
    record("fp")
    assert "fix or delete each" in shop.run("flake", "list", *TODAY).stdout
    assert "has an expired freeze" in shop.run(*FREEZE).stderr
    shop.run("flake", "release", *TODAY)
    assert shop.git("status", "--porcelain") == ""
    assert shop.run(*FREEZE, "--renew").status == 0
    assert json.loads((shop.path / "flake_ledger.json").read_text())[FEE]["ticket"] == "A-1"


def test_a_ledgers_own_freeze_can_be_released(shop):
    shop.commit({**PROPERTY, **ledger(flake_policy={"allow_freeze": True})})
    assert [row["state"] for row in listed(shop)] == ["incomplete"]
    assert shop.run("flake", "release", "inv-fee", "--force").status == 0
    assert listed(shop) == []


def test_a_broken_freeze_file_is_never_overwritten(shop, record):
    shop.commit({"flake_ledger.json": "{"})
    record("fp")
    assert "flake_ledger.json: it is not valid JSON" in shop.run(*FREEZE).stderr


def test_the_same_file_counts_once(shop, junit):
    path = junit("a.xml", ("tests.test_book", "test_fee", "<failure/>"))
    for extra in ((), (), ("--run-id", "2")):
        shop.run("flake", "record", path, *extra)
    assert listed(shop)[0]["runs"] == 2


def test_a_report_of_other_tests_is_refused(shop, junit):
    assert "no result for any test" in shop.run("flake", "record", junit("a.xml", ("x", "y", ""))).stderr


def test_concurrent_writers_to_one_clone_lose_nothing(shop):
    def write(number):
        run = RecordedRun(commit=shop.shas[0], recorded=datetime.now(UTC), passed=(str(number),))
        add_run(Repository.open(shop.path), run, str(number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert sorted(run.passed[0] for run in read_runs(Repository.open(shop.path))) == list("0123")


def test_concurrent_jobs_pushing_to_one_remote_lose_nothing(shop, junit, tmp_path):
    remote = str(tmp_path / "remote.git")
    shop.git("clone", "-q", "--bare", ".", remote)

    def job(number):
        clone = str(tmp_path / f"job-{number}")
        shop.git("clone", "-q", remote, clone)
        report = junit(f"{number}.xml", ("tests.test_book", "test_fee", "<failure/>" * (number % 2)))
        return shop.spawn("flake", "record", report, "--remote", "origin", "--repo", clone)

    with ThreadPoolExecutor(4) as pool:
        assert [(outcome.status, outcome.stderr) for outcome in pool.map(job, range(4))] == [(0, "")] * 4
    (row,) = listed(shop, "--remote", remote)
    assert (row["runs"], row["failures"]) == (4, 2)
    assert shop.git("-C", remote, "for-each-ref", "--format=%(refname)").split() == [
        "refs/auditor/runs",
        "refs/heads/main",
    ]
    assert shop.git("-C", remote, "rev-parse", "main") == shop.shas[0]
