"""Auditing one past change, and noting what it did to each test."""

from msgspec.structs import replace

from auditor.engine.audit import Audit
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
from auditor.history.edits import find_edits, gone_tests
from auditor.history.record import CodeChange, Record, folder_name
from auditor.history.result import Change
from auditor.history.setbacks import find_setbacks
from auditor.history.steps import WalkStep, pull_request, title
from auditor.project.symbol import Symbol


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
    report = report_on(audit)
    setbacks = find_setbacks(patch, report.findings)
    written = [commit for commit in patch.revisions.commits if len(commit.parents) < 2]
    change = replace(
        change,
        author=written[-1].author_name if written else change.author,  # not whoever pressed the merge button
        agents=patch.authorship.identity.agents,
        processes=report.processes,
        folders=_folders(patch),
        production_folders=_folders(patch, "production"),
        verdict=report.verdict,
        findings=report.findings,
        losses=tuple(each.loss for each in setbacks),
        symbols=report.symbols,
        statements=report.statements,
        obstacles=report.obstacles,
    )
    lasting = not patch.repo.lacks_objects
    if step.repeats:
        return Record(change, lasting=lasting, repeats=True)
    gone = gone_tests(patch)
    return Record(
        change,
        lasting=lasting,
        edits=find_edits(audit, gone),
        gone=tuple(sorted(gone)),
        setbacks=tuple(each for each in setbacks if each.loss.rule != "expectation-rewritten"),
        code=tuple(
            CodeChange(each.id, each.symbol, each.change == "added" and _is_self_graded(audit, each.symbol))
            for each in patch.symbols
            if each.change != "deleted"
        ),
        renamed_code=tuple(sorted(patch.renames.items())),
    )


def _is_self_graded(audit: Audit, symbol: Symbol) -> bool:
    return audit.evidence.by_symbol[symbol].evidence == "self-graded"


def _folders(patch: Patch, *roles: str) -> tuple[str, ...]:
    audited = (path for path in patch.changed if patch.role(path) != "other" and not patch.policy.excludes(path))
    return tuple(sorted({folder_name(path) for path in audited if not roles or patch.role(path) in roles}))
