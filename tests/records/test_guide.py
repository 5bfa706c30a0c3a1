"""Walks docs/guide.md: runs its commands, and finds each line that it quotes in their output."""

import json
import re
import shlex
import sys

from stand_ins.wheels import install_copy
from support import ROOT

from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK

GUIDE = (ROOT / "docs/guide.md").read_text()
CODE = re.search(r"```python\n# src/shop/book.py\n(.*?)```", GUIDE, re.DOTALL)[1]
INIT, REFACTORING, COVER_UP, UNPROVEN, INTENDED, LEDGER, PROVEN, BRIEF, PROOF, FREEZE, RELEASE = re.findall(
    r"```console\n(.*?)```", GUIDE, re.DOTALL
)
OWN_TEST = "from shop.book import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"
BOUNDS = """
from shop.book import tax


def test_tax_is_a_fifth():
    for amount in range(500):
        assert 0 <= amount - 5 * tax(amount) < 5
"""


def follow(repo, block):
    """Run one console block, and return the exit status of each `auditor` command."""
    statuses = []
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *quoted = step.splitlines()
        program, *arguments = shlex.split(command)
        if program == "git":
            repo.git(*arguments)
            continue
        outcome = repo.run(*arguments)
        for line in quoted:
            pattern = re.escape(line).replace(re.escape("..."), ".*")
            assert re.search(f"^{pattern}$", outcome.stdout, re.MULTILINE), (command, outcome)
        statuses.append(outcome.status)
    return statuses


def land(repo, branch):
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-edit", branch)


def test_the_guide_from_init_to_an_approved_change(repo, new_key, junit, tmp_path, monkeypatch):
    install_copy(tmp_path, monkeypatch)
    repo.commit({**SAMPLE, BOOK: CODE})
    new_key("reviewer")
    assert follow(repo, INIT) == [0]
    repo.commit()

    repo.git("switch", "-q", "-c", "agent")
    rewritten = CODE.replace("amount // 5", "divmod(amount, 5)[0]")
    repo.commit({BOOK: rewritten, "tests/test_tax.py": OWN_TEST}, "Rewrite tax\n\nAgent-Process: agent-run-1")
    assert follow(repo, UNPROVEN) == [1, 0]

    repo.git("switch", "-q", "-c", "property", "main")
    repo.write({"tests/test_tax_bounds.py": BOUNDS})
    assert follow(repo, LEDGER) == [0, 0, 0, 0]
    land(repo, "property")

    repo.git("switch", "-q", "agent")
    repo.git("merge", "-q", "--no-edit", "main")
    assert follow(repo, PROVEN) == [0]
    land(repo, "agent")

    others = [("tests.test_tax", "test_tax", ""), ("tests.test_tax_bounds", "test_tax_is_a_fifth", "")]
    for number, result in enumerate(["<failure/>", "", "", ""], 1):
        junit(f"run-{number}.xml", ("tests.test_book", "test_fee", result), *others)
    repo.git("switch", "-q", "-c", "freeze")
    assert follow(repo, FREEZE) == [0, 0, 0]
    assert repo.check().verdict == "approved"
    land(repo, "freeze")
    assert not repo.check().tests[f"{TEST_BOOK}::test_fee"]["votes"]

    repo.git("switch", "-q", "-c", "release")
    assert follow(repo, RELEASE) == [0, 0, 0]
    repo.commit()
    land(repo, "release")
    assert repo.check().tests[f"{TEST_BOOK}::test_fee"]["votes"]

    repo.patch({BOOK: rewritten.replace("100", "50"), TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "== 5")})
    assert follow(repo, INTENDED) == [1, 0, 0]


def test_the_guide_on_a_refactoring_and_a_cover_up(repo, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.commit({**SAMPLE, BOOK: CODE})
    repo.patch({BOOK: CODE.replace("return amount // 100", "percent = amount // 100\n    return percent")})
    assert follow(repo, REFACTORING) == [0, 0]

    repo.write({BOOK: CODE.replace("100", "10"), TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "> 0")})
    assert follow(repo, COVER_UP) == [1]


DISCOUNT = """

def discount(amount):
    if amount < 100:
        return 0
    return amount // 10
"""


def test_the_guide_from_a_brief_to_a_proof(repo, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo.commit({**SAMPLE, BOOK: CODE})
    own_test = "from shop.book import discount\n\n\ndef test_discount():\n    assert discount(200) == 20\n"
    repo.patch({BOOK: CODE + DISCOUNT, "tests/test_discount.py": own_test}, message="Add\n\nAgent-Process: agent-run-1")
    repo.write({"../task.md": "Take a tenth off any amount of 100 or more."})
    assert follow(repo, BRIEF) == [0]

    path, check = re.search(r"```python\n# (\.\./brief/\S+)\n(.*?)```", GUIDE, re.DOTALL).groups()
    assert "NotImplementedError" in (repo.path / path).read_text()
    (ledger,) = (repo.path / "../brief/ledgers").iterdir()
    filled_in = {"statement": "A tenth off, from 100.", "author_process": "agent-run-2"}
    ledger.write_text(json.dumps(json.loads(ledger.read_text()) | filled_in))
    repo.write({path: check})
    assert follow(repo, PROOF) == [1, 0, 0]
