"""Patches to the sample project, and the jobs that judge them."""

from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK

SOURCE = "git+https://git.example.com/tools/auditor@" + "a1" * 20

WARNED = {BOOK: SAMPLE[BOOK] + "\n\ndef tax(amount):\n    return amount // 5\n"}
BLOCKED = WARNED | {TEST_BOOK: "import pytest\n" + SAMPLE[TEST_BOOK].replace("def ", "@pytest.mark.skip\ndef ")}
MORE = {"README.md": "More.\n"}


def adopt(repo, service, *options, source=SOURCE):
    outcome = repo.run("init", "--limit", "0", "--no-hook", "--offline", "--ci", service, "--source", source, *options)
    assert outcome.status == 0, outcome.stderr
    repo.commit(message="Adopt the auditor")
    return outcome
