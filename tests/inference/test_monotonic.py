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


def suite(checks, crowd=()):
    """The crowd's tests are named so that they are tried first."""
    tests = [f"def test_{CHECKS.index(check)}():\n    {check}\n" for check in checks]
    tests += [f"def test_fee_rate_{number}():\n    {check}\n" for number, check in enumerate(crowd)]
    return "from unittest.mock import patch\nimport pytest\nimport app\n" + "".join(tests)


def report_on(edits, old, own, old_crowd=(), own_crowd=()):
    edited = BASE
    for before, after in edits:
        edited = edited.replace(before, after)
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(folder)
        repo.commit({"app.py": BASE, "test_old.py": suite(old, old_crowd)})
        repo.patch({"app.py": edited, "test_own.py": suite(own, own_crowd)})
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


@settings(max_examples=10)
@given(
    edits=st.lists(st.sampled_from(EDITS), min_size=1, max_size=3, unique=True),
    checks=st.lists(st.sampled_from(CHECKS), min_size=1, max_size=3, unique=True),
    copies=st.sampled_from([35, 150]),
)
def test_the_size_of_the_suite_changes_nothing(edits, checks, copies):
    repeated, *_ = checks
    assert levels(report_on(edits, checks, [], old_crowd=[repeated] * copies)) == levels(report_on(edits, checks, []))


def test_the_patchs_own_tests_leave_the_voters_their_whole_budget():
    report = report_on(EDITS[:1], ["assert app.fee(0) == 0"], [], own_crowd=["assert app.fee(2) == 2"] * 700)
    assert report["verdict"] == "guarded"


def test_a_search_that_is_cut_short_is_no_pass():
    mocking = "with patch('app._rate', return_value=5): assert app.fee(1, 'far') == 5"
    report = report_on([("return 3", "return len(zone)")], [], [], old_crowd=[mocking] * 700)
    (row,) = report["statements"]
    assert row["evidence"] == "untested"
    assert "too many to try" in row["reason"]


def test_namesakes_are_ruled_out_in_a_large_suite(repo):
    code = "class Cart:\n    def total(self):\n        return 1\nclass Bill:\n    def total(self):\n        return {}\n"
    code += "def totals(cart, bill):\n    return cart.total()\n"
    tests = (f"def test_{number}():\n    assert totals(Cart(), Bill()) == 1\n" for number in range(100))
    repo.commit({"app.py": code.format("2"), "test_app.py": "from app import *\n" + "".join(tests)})
    repo.patch({"app.py": code.format("len(str(self))")})
    assert repo.check().verdict == "unproven"
