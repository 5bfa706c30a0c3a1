"""Auditing one past change, and noting what it did to each test."""

from collections.abc import Iterable

from msgspec.structs import replace

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.reporting import report_on
from auditor.engine.workspace import Workspace
from auditor.errors import AuditError
from auditor.git.commits import Commit
from auditor.git.failures import ShallowHistory
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions
from auditor.history.record import Record
from auditor.history.result import Change
from auditor.history.steps import WalkStep, pull_request, title

_FOLDER_DEPTH = 2


def audit_change(workspace: Workspace, step: WalkStep, options: Options) -> Record:
    """Whatever goes wrong makes this change void, and leaves the walk to go on."""
    commit = step.commit
    change = Change(
        base=next(iter(commit.parents), None),
        head=commit.id,
        date=commit.date,
        author=commit.author_name,
        subject=title(commit),
        pull_request=pull_request(commit),
        verdict="void",
    )
    try:
        revisions = _revisions(workspace.repo, commit)
        patch = Patch(workspace.repo, revisions, replace(options, today=commit.date.date()), workspace)
        return _record(patch, replace(change, remarks=_remarks(step)), step)
    except AuditError as error:
        obstacle = Obstacle(problem=error.problem, remedy=error.remedy)
    except Exception as error:
        remedy = f"This is a bug. `auditor check --base {commit.id[:12]}^ --head {commit.id[:12]}` shows the traceback."
        obstacle = Obstacle(problem=f"The auditor crashed: {error!r}.", remedy=remedy)
    workspace.start_afresh()
    return Record(replace(change, obstacles=(obstacle,)), lasting=False)


def _revisions(repo: Repository, commit: Commit) -> Revisions:
    if commit.id in repo.shallow:
        raise ShallowHistory("what came before this change is missing")
    if not commit.parents:
        return Revisions("", repo.empty_tree(), repo.empty_tree(), repo.tree(commit.id), commit.id, [commit], False)
    parent = commit.parents[0]
    commits = repo.commits(commit.id, f"^{parent}") if len(commit.parents) > 1 else [commit]
    if any(each.id in repo.shallow for each in commits):
        raise ShallowHistory("some of the patch's commits are missing")
    base = repo.tree(parent)
    return Revisions(parent, base, base, repo.tree(commit.id), commit.id, commits, False)


def _remarks(step: WalkStep) -> tuple[str, ...]:
    parents = len(step.commit.parents)
    if parents == 0:
        return ("A root commit, judged against an empty tree.",)
    if parents > 2:
        return (f"An octopus merge of {parents - 1} branches, judged as one change.",)
    return ("A merge with edits of its own, judged together with its branch.",) if step.repeats else ()


def _record(patch: Patch, change: Change, step: WalkStep) -> Record:
    audit = Audit(patch)
    report = report_on(audit, with_tests=False)
    written = [commit for commit in patch.revisions.commits if len(commit.parents) < 2]
    change = replace(
        change,
        author=written[-1].author_name if written else change.author,  # not whoever pressed the merge button
        agents=patch.authorship.identity.agents,
        processes=report.processes,
        folders=tuple(sorted({_folder(path) for path in patch.changed if patch.role(path) != "other"})),
        verdict=report.verdict,
        findings=report.findings,
        symbols=report.symbols,
        obstacles=report.obstacles,
    )
    lasting = not patch.repo.lacks_objects
    if step.repeats:
        return Record(change, lasting=lasting, repeats=True)
    test_changes = patch.test_changes
    born = [test for test, test_change in test_changes.items() if test_change.kind == "new" and not test_change.origins]
    altered = {
        test for test, test_change in test_changes.items() if test_change.kind != "kept" or test_change.gained_checks
    }
    return Record(
        change,
        lasting=lasting,
        born={test: test in audit.reaching_change for test in sorted(born)},
        moved={
            test: test_change.origins
            for test, test_change in test_changes.items()
            if test_change.origins and test_change.origins != (test,)
        },
        altered=tuple(sorted(altered.difference(born))),
        removed=_removed_meanings(patch, report.findings),
        new_code=tuple(
            (each.symbol.path, each.symbol.qualname)
            for each in patch.symbols
            if each.change == "added" and audit.evidence.by_symbol[each.symbol].evidence == "self-graded"
        ),
        renamed_code=tuple(sorted(patch.renames.items())),
    )


def _removed_meanings(patch: Patch, findings: Iterable[Finding]) -> dict[str, str]:
    removals = [each for each in findings if each.rule == "test-removed" and each.severity == "error"]
    tests = [patch.base.tests[test] for each in removals for test in each.tests if test in patch.base.tests]
    return {test.id: patch.base.forms.meaning(test) for test in tests}


def _folder(path: str) -> str:
    """Deep enough to tell a project's parts apart."""
    depth = _FOLDER_DEPTH + 1 if path.startswith("src/") else _FOLDER_DEPTH
    return "/".join(path.split("/")[:-1][:depth]) or "."
