"""The policy and the git hook that `auditor init` writes."""

import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from auditor.errors import AuditError
from auditor.records.policy import Approver

_POLICY = """\
# The provenance auditor's policy. A patch is judged by the copy on its target branch.

# What a patch needs to exit 0: "nothing", "tested", "guarded", "proven" or "witnessed".
require = "{require}"

# Paths to leave out, such as generated or vendored code.
exclude = {exclude}

# Who may sign for findings with `auditor approve`: a name, then an SSH public key.
approvers = [{approvers}]

# Whether a maintainer may approve a pull request of their own or their agent's. Set it if you work alone.
self_approval = false
"""

# A local hook needs no address to fetch the auditor from.
PRE_COMMIT_ENTRY = """\
  - repo: local
    hooks:
      - id: auditor
        name: provenance auditor
        entry: auditor check --staged
        language: system
        pass_filenames: false
        always_run: true
        stages: [pre-commit, pre-merge-commit, manual]
"""


def policy_text(require: str, approvers: Sequence[str], exclude: Sequence[str] = ()) -> str:
    lines = "".join(f"    {approver},\n" for approver in approvers)
    return _POLICY.format(require=require, exclude=toml_list(exclude), approvers=f"\n{lines}" if lines else "")


def toml_list(texts: Sequence[str]) -> str:
    return json.dumps(list(texts), ensure_ascii=False)


def hook_text() -> str:
    # The hook must work where this environment is not active. -P keeps the audited tree off sys.path.
    return f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m auditor check --staged\n"


def approver_entry(path: Path) -> str:
    """A public key, as a TOML string for `approvers`."""
    try:
        kind, key, *comment = path.read_text(encoding="utf-8-sig").split()
        line = f"{comment[0] if comment else 'reviewer'} {kind} {key}"
        msgspec.convert(line, Approver)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise AuditError(f"{path} is not an SSH public key.", "Give a .pub file, such as id_ed25519.pub.") from error
    return json.dumps(line, ensure_ascii=False)
