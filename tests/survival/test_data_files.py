"""A rewritten data file undermines the tests that read it, and no others."""

import pytest
from survival.edits import TEST_FILE, audit_edit, module

OTHER = "\ndef test_other():\n    assert add(1, 1) == 2"
AMBER = "# serializer version: 1\n# name: test_it\n  {}\n# ---\n# name: test_other\n  2\n# ---\n"
READERS = {
    "path": ("tests/golden/sum.txt", "assert str(add(2, 2)) == open('tests/golden/sum.txt').read()"),
    "joined path": (
        "tests/golden/sum.txt",
        "assert add(2, 2) == int(open(os.path.join(HERE, 'golden', 'sum.txt')).read())",
    ),
    "listed folder": (
        "tests/golden/sum.txt",
        "for name in os.listdir('tests/golden'): assert add(2, 2) == int(open(name).read())",
    ),
    "computed name": (
        "tests/golden/sum.txt",
        "for n in ['sum']: assert add(2, 2) == int(open(f'golden/{n}.txt').read())",
    ),
    "cassette": ("tests/cassettes/test_a/test_it[row].yaml", "assert add(2, 2) == 4"),
    "regression file": ("tests/test_a/test_it.yml", "assert add(2, 2) == 4"),
}


def buckets(repo, body, path, old, new):
    tests = module(f"HERE = os.path.dirname(__file__)\ndef test_it():\n    {body}{OTHER}")
    return [row["bucket"] for row in audit_edit(repo, {TEST_FILE: tests, path: old}, {path: new}).tests.values()]


@pytest.mark.parametrize(("path", "body"), READERS.values(), ids=READERS)
def test_reader_is_undermined(repo, path, body):
    assert buckets(repo, body, path, "4", "5") == ["D", "B"]


def test_snapshot_file_is_read_by_entry(repo):
    path = "tests/__snapshots__/test_a.ambr"
    assert buckets(repo, "assert add(2, 2) == 4", path, AMBER.format(4), AMBER.format(5)) == ["D", "B"]


def test_file_of_the_same_name_elsewhere_is_not_read(repo):
    assert buckets(repo, "assert add(2, 2) == open('sum.txt')", "tests/unrelated/sum.txt", "4", "5") == ["B", "B"]


def test_reformatted_json_is_the_same(repo):
    body = "assert describe(1) == open('tests/want.json')"
    assert buckets(repo, body, "tests/want.json", '{"a":1,"b":2}', '{\n  "b": 2,\n  "a": 1\n}\n') == ["B", "B"]


@pytest.mark.parametrize(
    ("other", "expected"),
    [("assert describe('tests/samples/sum.c')", ["B", "D"]), ("assert add(1, 1) == 2", ["D", "B"])],
)
def test_a_file_with_another_ending_leads_to_one_only_if_no_test_names_it(repo, other, expected):
    tests = module(f"def test_it():\n    assert describe('tests/samples/sum.go')\ndef test_other():\n    {other}")
    before = {"app.py": "def describe(path):\n    return open(path).read()\n", TEST_FILE: tests}
    outcome = audit_edit(repo, before | {"tests/samples/sum.c": "4"}, {"tests/samples/sum.c": "5"})
    assert [row["bucket"] for row in outcome.tests.values()] == expected
