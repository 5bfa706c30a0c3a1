"""The example in docs/witnesses.md gives the output that it shows."""

import re

from support import ROOT


def plain(output):
    """Without what differs between machines and runs: commit ids, the fingerprint and the interpreter."""
    output = re.sub(r"Ran with Python .*?\)\.", "Ran with Python.", output, flags=re.DOTALL)
    return re.sub(r"\b[0-9a-f]{8,}\b", "<id>", output)


def test_the_worked_example_is_true(repo):
    page = (ROOT / "docs/witnesses.md").read_text(encoding="utf-8")
    code, check, ledger, patch = re.findall(r'```\w+ title="(.*?)"\n(.*?)```', page, re.DOTALL)
    command, shown = re.search(r"```console\n\$ auditor (.*?)\n(.*?)```", page, re.DOTALL).groups()
    repo.commit(dict([code, check]))
    repo.commit({ledger[0]: ledger[1].replace("5d1e0c7a", "<short:0>")})
    repo.patch(dict([patch]))
    assert plain(repo.run(*command.split()).stdout) == plain(shown)
