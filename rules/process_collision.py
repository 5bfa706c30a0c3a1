from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR
from auditor.engine.sample_records import PROPERTY, ledger
from auditor.git.commits import Commit

ID = "process-collision"
_COMMITS_SHOWN = 5
_REMEDY = "Read the change as if these tests were its own, and approve it if it is right."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    if not patch.authorship.can_collide:
        return
    yield from _ledgers(audit)
    groups: dict[tuple[str, bool], dict[str, Commit]] = {}
    for test_id in sorted(patch.authorship.suspects() & audit.reaching_change):
        test_change = patch.test_changes.get(test_id)
        if test_change and test_change.kind in ("new", "rewritten"):
            continue
        collision = patch.authorship.of_test(test_id)
        if collision and collision.commit:
            ledgered = any(prop.on_target for prop in patch.properties_of(test_id))
            groups.setdefault((collision.shared, ledgered), {})[test_id] = collision.commit
    for (shared, ledgered), commits in groups.items():
        yield _earlier_tests(patch, shared, commits, ledgered)


def _ledgers(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    for prop in patch.properties:
        collision = patch.authorship.of_ledger(prop)
        # An unreviewed candidate has no vote to lose, and may say truly who wrote it.
        if collision and (prop.on_target or prop.ledger.reviewed) and audit.is_judged_by(prop):
            tests = sorted(prop.tests & audit.reaching_change)
            name = prop.ledger.property_id + (f" ({tests[0]})" if tests else "")
            yield Finding(
                rule=ID,
                severity="error",
                message=f"The property {name} judges a patch by its own author_process: {collision.shared}.",
                remedy=_REMEDY,
                path=prop.path,
                tests=tuple(tests),
                field="author_process",
                evidence=(f"the patch's process: {patch.authorship.identity}",),
                fingerprint=fingerprint(ID, prop.ledger.property_id, collision.shared, patch.production_digest),
            )


def _earlier_tests(patch: Patch, shared: str, commits: dict[str, Commit], ledgered: bool) -> Finding:
    first, *others = commits
    path, _, name = first.partition("::")
    subject = (
        f"{first} and {len(others)} more reach the change, and were"
        if others
        else f"{first} reaches the change, and was"
    )
    newest = sorted(set(commits.values()), key=lambda commit: (commit.date, commit.id), reverse=True)
    return Finding(
        rule=ID,
        severity="error" if ledgered else "note",
        message=f"{subject} written earlier by {shared}.",
        remedy=_REMEDY if ledgered else "Nothing, if other tests reach the change. These do not vote.",
        path=path,
        line=patch.line(path, name.replace("::", ".")),
        tests=tuple(commits),
        evidence=tuple(f"{commit.id[:8]} {commit.subject}" for commit in newest[:_COMMITS_SHOWN]),
        fingerprint=fingerprint(ID, first, others, shared, patch.production_digest),
    )


RULE = Rule(
    id=ID,
    summary="A test that reaches the change was written by the patch's own process.",
    severity="error if the test is ledgered, else note",
    what=(
        "A test or ledger from the patch's session or label. The policy's `independence` can widen that to the same "
        "agent or author. Such a test is in bucket C."
    ),
    why="A process that lands its tests in one pull request and its code in the next still grades its own work.",
    fix=_REMEDY,
    examples=(
        Example(
            title="The ledger's author writes the patch",
            base={**PROPERTY, **ledger()},
            patch={**REFACTOR},
            args=("--patch-process", "Review-Desk"),
            severity="error",
            says="the same label, review-desk",
        ),
        Example(
            title="Another process writes the patch",
            base={**PROPERTY, **ledger()},
            patch={**REFACTOR},
            args=("--patch-process", "night-shift"),
            severity=None,
        ),
    ),
    check=check,
)
