"""The records that release 0.1.0 wrote, in fixtures/v1, still open and mean what they did. Never write them anew."""

import json
import sys
import tomllib

import msgspec
import pytest
from support import ROOT

from auditor.records.freezes.freezes import read_freezes
from auditor.records.freezes.runs import RUNS_REF, RecordedRun
from auditor.records.ledgers.ledger import read_ledger
from auditor.records.policy import policy_from
from auditor.run.record import read_record

STORED = ROOT / "fixtures/v1"
RECORDS = ("auditor.toml", "ledgers/inv-fee.json", "flake_ledger.json")
TODAY = ("--today", "2030-01-02")

# The records name commits, so neither these files nor the way in which they are committed can change.
PROJECT = {
    "book.py": "def fee(amount):\n    return amount // 100\n",
    "amounts/small.txt": "250\n",
    "tests/test_book.py": "from book import fee\n\n\ndef test_fee():\n    assert fee(250) == 2\n",
    "tests/bounds.py": (
        "from book import fee\n\n\ndef generate(rng):\n    return rng.randrange(999)\n\n\n"
        "def check(amount):\n    return fee(amount) >= 0\n"
    ),
}
PATCH = {"book.py": "def fee(amount):\n    return divmod(amount, 100)[0]\n\n\ndef tax(amount):\n    return 0\n"}


@pytest.fixture
def released(repo, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2026-01-01T00:00:00Z")
    repo.commit(PROJECT)
    repo.commit({name: (STORED / name).read_bytes() for name in RECORDS})
    repo.patch(PATCH)
    return repo


def holds(read, stored):
    """Whether every stored value is in what was read, which may also have defaults."""
    if isinstance(stored, dict):
        return all(key in read and holds(read[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(read) == len(stored) and all(map(holds, read, stored))
    return read == stored or read == stored.replace("+00:00", "Z")


READERS = {
    "auditor.toml": lambda path: policy_from(tomllib.loads(path.read_text()), path.name),
    "ledgers/inv-fee.json": lambda path: read_ledger(path.name, path.read_bytes()).ledger,
    "flake_ledger.json": lambda path: {each.test: each.entry for each in read_freezes(path.read_bytes()).freezes},
    "runs/failed.json": lambda path: msgspec.json.decode(path.read_bytes(), type=RecordedRun),
    "run.json": read_record,
}


@pytest.mark.parametrize("name", READERS)
def test_no_field_is_lost(name):
    path = STORED / name
    stored = (tomllib if path.suffix == ".toml" else json).loads(path.read_text())
    assert holds(msgspec.to_builtins(READERS[name](path)), stored)


def test_the_policy_the_ledger_and_the_freeze_are_in_force(released):
    assert released.run("ledger", "validate").stdout == "Checked 1 ledger and 1 freeze: no problems.\n"
    report = released.check(*TODAY).report
    assert report["require"] == "nothing"
    assert [(row["id"], row["seal"]) for row in report["properties"]] == [("inv-fee", "intact")]
    assert [(row["state"], row["predates_patch"]) for row in report["freezes"]] == [("active", True)]


def test_the_signed_approval_still_names_its_findings(released):
    assert released.check(*TODAY).verdict == "unproven"
    approval = released.git("hash-object", "-w", "-t", "commit", str(STORED / "approval.commit"))
    assert released.check(*TODAY, "--head", approval).verdict == "approved"


def test_the_recorded_test_runs_are_counted(released):
    released.git("switch", "-q", "--orphan", "runs")
    released.git("update-ref", RUNS_REF, released.commit({run.name: run.read_bytes() for run in STORED.glob("runs/*")}))
    released.git("switch", "-q", "main")
    (row,) = released.run("flake", "list", "--format", "json", *TODAY).report["tests"]
    assert (row["state"], row["runs"], row["failures"]) == ("frozen", 2, 1)


def test_the_run_record_replays(released):
    outcome = released.check(str(STORED / "run.json"), *TODAY, "--python", sys.executable, command="replay")
    assert (outcome.status, outcome.report["tally"]["reproduced"]) == (0, 1), outcome.stdout
