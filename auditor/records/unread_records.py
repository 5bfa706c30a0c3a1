"""Misnamed or misplaced records, and misspelt patterns. Ignoring one in silence would lower the gate."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from auditor.git.tree import Tree
from auditor.records.freezes.freezes import FREEZE_FILE
from auditor.records.paths import matches
from auditor.records.policy import POLICY_FILES, load_policy
from auditor.records.reading import Problem
from auditor.records.records import Records

_FILES_SAMPLED = 5
_OWN_FILE, _SHARED_FILE = POLICY_FILES
_LOOKALIKES = {
    _OWN_FILE: re.compile(r"\.?(provenance[-_])?auditor\.toml", re.IGNORECASE),
    FREEZE_FILE: re.compile(r"\.?flake[-_]?ledger\.json", re.IGNORECASE),
}
_POLICY_HEADER = re.compile(rb"(?im)^[^\w#\n]*\[ *(tool\.)?(provenance[-_])?auditor *[].]")


class UnreadRecord(NamedTuple):
    path: str  # of the file to mend
    problem: Problem
    governs: str | None = None  # the paths, in lower case, that go without the policy that was meant for them


def find_unread_records(records: Records) -> Iterator[UnreadRecord]:
    tree = records.tree
    policy = load_policy(tree)
    ungoverned = None if policy.path else "."
    at_top = [path for path in tree.files if "/" not in path]
    for name, lookalike in _LOOKALIKES.items():
        for path in filter(lookalike.fullmatch, at_top):
            if path != name:
                problem = Problem(None, "it is not read under this name.", f"Rename it to {name}.")
                yield UnreadRecord(path, problem, ungoverned if name == _OWN_FILE else None)
    # Without the null bytes, a file in UTF-16 is seen too.
    shared = tree.read(_SHARED_FILE).replace(b"\0", b"") if _SHARED_FILE in tree.files else b""
    if policy.path != _SHARED_FILE and _POLICY_HEADER.search(shared):
        remedy = f"Move its keys to {_OWN_FILE}." if policy.path else "Call it [tool.auditor], in a UTF-8 file."
        yield UnreadRecord(_SHARED_FILE, Problem(None, "its table for the auditor is not read.", remedy), ungoverned)
    yield from _misplaced_ledgers(records)
    if not isinstance(policy.require, str):
        for pattern in policy.require:
            yield from _misspelt_pattern(tree, policy.path or "", "require", pattern)
    for file in records.ledgers:
        if file.problems:
            continue
        for pattern in file.ledger.touches_production_paths:
            yield from _misspelt_pattern(tree, file.path, "touches_production_paths", pattern)


def _misplaced_ledgers(records: Records) -> Iterator[UnreadRecord]:
    """Ledgers in the wrong folder. If others are read, these may have been retired on purpose, so none is reported."""
    if records.ledgers:
        return
    tree, folder = records.tree, records.folder
    is_near = re.compile(rf"{re.escape(folder)}/.*\.json", re.IGNORECASE).fullmatch
    for path in islice(filter(is_near, tree.files), _FILES_SAMPLED):
        if b'"source_sha_before_patch"' in tree.read(path):
            message = f"no ledger in {posixpath.dirname(path)}/ is read."
            yield UnreadRecord(path, Problem(None, message, f"Move it to {folder}/."))
            return


def _misspelt_pattern(tree: Tree, path: str, field: str, pattern: str) -> Iterator[UnreadRecord]:
    """A pattern that would match but for its case or slashes. Any other may be meant for files yet to come."""
    if pattern in tree.files or tree.under(pattern) or any(matches(pattern, file) for file in tree.files):
        return
    folded = pattern.replace("\\", "/").lower()
    if meant := next((file for file in tree.files if matches(folded, file.lower())), None):
        remedy = f"Spell it as git spells {meant}: in the same letter case, with forward slashes."
        yield UnreadRecord(path, Problem(field, f"{pattern} matches no file.", remedy), folded)
