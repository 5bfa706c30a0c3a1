"""A new ledger's fields, as far as git and the graph know them."""

import posixpath
import re
from typing import Any

from auditor.collect.reach import Reach
from auditor.errors import AuditError
from auditor.project.symbol import Symbol
from auditor.records.identity.marks import Identifier
from auditor.records.identity.notes import GitNotes
from auditor.records.ledgers.validation import no_such_test
from auditor.records.worktree import Checkout


def draft_ledger(checkout: Checkout, subjects: list[str]) -> dict[str, Any]:
    """Each subject is a test, a class or file of tests, or a function to use as the ledger's `check`."""
    selectors = list(map(checkout.test_id, subjects))
    covered = {selector: checkout.validator.coverage.selected_by(selector) for selector in selectors}
    checks = [selector for selector, tests in covered.items() if not tests]
    for index, check in enumerate(checks):
        if index or "::" not in check or not checkout.validator.defines(check):
            missing = no_such_test(checkout.suite, check, None)
            raise AuditError(missing.message, missing.remedy)
    path, _, name = selectors[0].partition("::")
    words = _words(name if name and name != "check" else posixpath.basename(path).removesuffix(".py"))
    members: dict[str, Any] = {
        "property_id": "-".join(words),
        "statement": " ".join(words).capitalize() + ".",
        **_authorship(checkout, path),
        "source_sha_before_patch": _fork_point(checkout),
        "touches_production_paths": _production_reached(checkout, covered, checks),
        "status": "unreviewed",
    }
    if tests := [selector for selector in covered if selector not in checks]:
        members["tests"] = tests
    return members | ({"check": checks[0]} if checks else {})


def _words(name: str) -> list[str]:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return [word for word in words if word != "test"] or words


def _authorship(checkout: Checkout, path: str) -> dict[str, str]:
    """Whoever last committed the file, or the user if it has changed since. An unmarked commit is not called human."""
    repo = checkout.repo
    is_committed = repo.tree("HEAD").files.get(path) == checkout.tree.files.get(path)
    if not is_committed:
        return {"author_process": repo.user_email()}
    for commit in repo.commits("--max-count=1", "HEAD", "--", path):
        for process in Identifier(checkout.policy.agents, GitNotes(repo)).of_commit(commit, path).processes:
            label = process.label or process.session or str(process)
            return {"author_process": label} | ({"author_kind": "agent"} if process.agent else {})
        return {"author_process": commit.author_email or commit.author_name}
    return {"author_process": repo.user_email()}


def _fork_point(checkout: Checkout) -> str:
    if fork := checkout.repo.attempt("merge-base", checkout.target, "HEAD").output.decode().strip():
        return fork
    raise AuditError(f"HEAD shares no history with {checkout.target_branch}.", "Name the target with `--base`.")


def _production_reached(checkout: Checkout, covered: dict[str, list[str]], checks: list[str]) -> list[str]:
    suite = checkout.suite
    tests = [suite.tests[test] for selected in covered.values() for test in selected]
    starts = [
        *(test.function for test in tests if test.function),
        *(fixture.symbol for test in tests for fixture in suite.fixtures_of(test)),
        *(Symbol(*check.split("::")) for check in checks),
    ]
    reached = Reach(suite).reached_from(starts)
    return [
        path
        for path in sorted(suite.project.modules("production"))
        if any(Symbol(path, definition.qualname) in reached for definition in suite.project.module(path).definitions())
    ]
