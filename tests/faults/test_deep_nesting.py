"""Nesting 5,000 deep, in any file that is read, gets an answer that is no pass."""

import resource

import pytest

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import LEDGER

DEPTH = 5000
MEMORY = 1 << 30
BRACKETS = "[" * DEPTH + "]" * DEPTH
TEST = SAMPLE[TEST_BOOK]
HELPERS = "".join(f"def h{n}(x):\n    return h{n + 1}(x)\n" for n in range(DEPTH))
DEEP = {
    "operators": {TEST_BOOK: TEST.replace("assert ", "assert " + "not " * DEPTH)},
    "attributes": {TEST_BOOK: TEST.replace("fee(250)", "fee(250)" + ".real" * DEPTH)},
    "helpers": {TEST_BOOK: TEST.replace("fee(250)", "h0(250)") + HELPERS},
    "lambdas": {BOOK: "fee = " + "lambda: " * DEPTH + "1\n"},
    "elif": {BOOK: "def fee(a):\n    if a: return 1\n" + "    elif a: return 1\n" * DEPTH},
    "settings": {"pyproject.toml": f"{SAMPLE['pyproject.toml']}x = {BRACKETS}"},
    "-k": {"pytest.ini": f"[pytest]\naddopts = -k '{'(' * DEPTH}a{')' * DEPTH}'"},
    "CI": {".gitlab-ci.yml": f"test:\n  script: {BRACKETS}"},
    "policy": {"auditor.toml": f"exclude = {BRACKETS}"},
    "ledger": {LEDGER: BRACKETS},
}


@pytest.mark.parametrize("files", DEEP.values(), ids=DEEP)
def test_it_is_reported_within_a_cap_on_memory(shop, files):
    shop.commit({".gitlab-ci.yml": "test:\n  script: pytest\n"})
    shop.patch(REFACTOR | files)
    outcome = shop.spawn(
        *("check", "--base", "main", "--format", "json"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
    )
    assert outcome.verdict in ("blocked", "unproven", "void")
    assert "Traceback" not in outcome.stderr
