"""More honest tests never make the evidence worse, and a verdict is never better than its rows."""

import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st
from support import Repo

LEVELS = ["untested", "self-graded", "guarded", "proven"]
BASE = """\
def _rate(zone):
    if zone == "far":
        return 3
    return 1

def fee(amount, zone="near"):
    if amount < 0:
        raise ValueError("negative")
    return amount * _rate(zone)
"""
EDITS = [
    ("    return amount *", "    if amount == 0:\n        return 0\n    return amount *"),
    ("return 3", "return len(zone)"),
    ("return 1", "return int(True)"),
    ("amount * _rate(zone)", "_rate(zone) * amount"),
    ('raise ValueError("negative")', "raise ValueError(amount)"),
]
CHECKS = [
    "assert app.fee(2) == 2",
    "assert app.fee(0) == 0",
    "assert app.fee(2, 'far') == 6",
    "assert callable(app.fee)",
    "with pytest.raises(ValueError): app.fee(-1)",
    "with patch('app._rate', return_value=5): assert app.fee(1, 'far') == 5",
    "with patch('app.fee', return_value=5): assert app.fee(0) == 5",
]


def suite(checks):
    tests = (f"def test_{CHECKS.index(check)}():\n    {check}\n" for check in checks)
    return "from unittest.mock import patch\nimport pytest\nimport app\n" + "".join(tests)


def report_on(edits, old, own):
    edited = BASE
    for before, after in edits:
        edited = edited.replace(before, after)
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(folder)
        repo.commit({"app.py": BASE, "test_old.py": suite(old)})
        repo.patch({"app.py": edited, "test_own.py": suite(own)})
        return repo.check().report


def levels(report):
    return {row["line"]: LEVELS.index(row["evidence"]) for row in report["statements"]}


@settings(max_examples=15)
@given(
    edits=st.lists(st.sampled_from(EDITS), min_size=1, max_size=2, unique=True),
    checks=st.permutations(CHECKS),
    count=st.integers(0, len(CHECKS) - 1),
    is_old=st.booleans(),
)
def test_one_more_test_is_never_worse_and_one_fewer_never_better(edits, checks, count, is_old):
    old, extra = checks[:count], [checks[count]]
    fewer = report_on(edits, old, [])
    more = report_on(edits, old + extra, []) if is_old else report_on(edits, old, extra)
    assert all(levels(more)[line] >= level for line, level in levels(fewer).items())
    assert more["verdict"] == "guarded" or fewer["verdict"] != "guarded"
    assert is_old or more["verdict"] == fewer["verdict"]  # The patch's own test clears nothing.
    for report in (fewer, more):
        rows = [*report["statements"], *report["symbols"]]
        assert (report["verdict"] == "guarded") == all(row["evidence"] == "guarded" for row in rows)
