"""Two small projects: one with tests, and one with a ledger's check."""

import json

ADD = {"app.py": "def add(a, b):\n    return a + b\n"}
TIDIED = {"app.py": "def add(a, b):\n    return sum([a, b])\n"}
BUGGY = {"app.py": "def add(a, b):\n    return a + b + (a == 2)\n"}
TEST_ADD = {"tests/test_a.py": "from app import add\n\n\ndef test_add():\n    assert add(2, 2) == 4\n"}
ADD_ID = "tests/test_a.py::test_add"

SOUND = "all(0 <= d for d in draws) and sum(draws) <= cap"
ALSO_SOUND = "min(draws, default=0) >= 0 and sum(draws) <= cap"
MASKING = "sum(draws) <= cap"

CHECK = "tests/properties/overdraw.py"
ALLOWED = """
from cap import allowed


def check(case):
    return allowed(case["cap"], case["draws"])
"""
NO_OVERDRAW = """
from cap import allowed


def generate(rng):
    return {"cap": rng.randrange(1, 20), "draws": [rng.randrange(-9, 25) for _ in range(2)]}


def check(case):
    return max(case["draws"]) <= case["cap"] or not allowed(case["cap"], case["draws"])
"""

ORDINARY = {"id": "ordinary", "expect": "admit", "payload": {"cap": 8, "draws": [2, 5]}}
WITNESS = {"id": "masked", "expect": "reject", "payload": {"cap": 8, "draws": [11, -4]}}
REPRODUCER = WITNESS | {"expect": "fixed"}
CAMPAIGN = {"generate": f"{CHECK}::generate", "campaign": {"seed": 7, "budget": 300}}


def cap(answer, before=""):
    return {"cap.py": f"{before}\n\ndef allowed(cap, draws):\n    return {answer}\n"}


def ledger(name="inv-cap", **fields):
    members = {
        "property_id": name,
        "statement": "No draw exceeds the cap.",
        "author_process": "review-desk",
        "source_sha_before_patch": "<sha:0>",
        "check": f"{CHECK}::check",
    }
    return {f"ledgers/{name}.json": json.dumps(members | fields)}


def with_property(repo, check=ALLOWED, code=None, **fields):
    repo.commit({**(code or cap(SOUND)), CHECK: check})
    repo.commit(ledger(**fields))


def verify(repo, *args):
    return repo.check(*args, command="verify")


def evidence(outcome):
    return {row["id"]: row["evidence"] for row in outcome.report["symbols"]}


def accused(outcome):
    return sorted(test for finding in outcome.findings("voter-failed") for test in finding["tests"])


def lines(outcome):
    """Each changed statement's evidence, by its text."""
    return {row["text"]: row["evidence"] for row in outcome.report["statements"]}
