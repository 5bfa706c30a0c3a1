"""Whatever stands in a record, every command that reads it gives an answer or a refusal."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, Repo

from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK

STORED = ROOT / "fixtures/v1"
GUTTED = {TEST_BOOK: SAMPLE[TEST_BOOK].replace("assert fee(250) == 2", "fee(250)")}
TEXTS = ["", " ", "..", "/", "*x", "[", "::", "\0", "\n", "-x", "é", "0000", "9999-12-31", "a.py::b", "x" * 5000]
VALUES = st.sampled_from([*TEXTS, *([text] for text in TEXTS), -1, 10**30, 0.5, True, None, [], {}, [[]], {"": ""}])
READERS = {
    "auditor.toml": ["ledger validate", "init --limit 0"],
    "ledgers/inv-fee.json": ["ledger validate", "ledger list", "ledger promote inv-fee", "ledger seal inv-fee"],
    "flake_ledger.json": ["ledger validate", "flake list", "flake release"],
    "run.json": ["replay run.json"],
}
_VALUE = re.compile(r'(?<=[:=] )(?:"[^"]*"|\w+|\[[^]{]*])')


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("fuzzed"))
    repo.commit(SAMPLE | {"amounts/small.txt": "250\n", "tests/bounds.py": "def check(n): ...\ndef generate(r): ...\n"})
    repo.check()  # Loading the parser moves the recursion limit, which Hypothesis objects to inside a test.
    return repo


def damaged(data, text):
    """`text` with one value replaced."""
    start, end = data.draw(st.sampled_from([found.span() for found in _VALUE.finditer(text)]))
    return (text[:start] + json.dumps(data.draw(VALUES)) + text[end:]).encode()


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=6)
@given(data=st.data())
def test_one_wrong_value_crashes_nothing_and_hides_no_dropped_check(sample, name, data):
    first = sample.shas[0]
    sample.git("checkout", "-q", "--force", "-B", "main", first)
    text = re.sub(r'"[0-9a-f]{40}"', f'"{first}"', (STORED / name).read_text())
    sample.commit({name: damaged(data, text)})
    sample.write(REFACTOR | GUTTED)
    assert sample.check().status != 0
    for command in READERS[name]:
        outcome = sample.run(*command.split())  # A crash would be raised here.
        assert outcome.status == 0 or outcome.stdout or "help: " in outcome.stderr
