"""The example in docs/witnesses.md gives the output that it shows. A line of three dots stands for any lines."""

import re

from support import ROOT


def test_the_worked_example_is_true(repo):
    page = (ROOT / "docs/witnesses.md").read_text(encoding="utf-8")
    code, check, ledger, patch = re.findall(r'```\w+ title="(.*?)"\n(.*?)```', page, re.DOTALL)
    command, shown = re.search(r"```console\n\$ auditor (.*?)\n(.*?)```", page, re.DOTALL).groups()
    repo.commit(dict([code, check]))
    repo.commit({ledger[0]: ledger[1].replace("5d1e0c7a", "<short:0>")})
    repo.patch(dict([patch]))
    pattern = ".*".join(map(re.escape, shown.split("...\n")))
    assert re.fullmatch(pattern, repo.run(*command.split()).stdout, re.DOTALL)
