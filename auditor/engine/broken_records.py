"""Records that were already broken on the target. They void only the patches that they were meant to judge."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from auditor.engine.audit import Audit
from auditor.engine.frozen import seen_on_target, tests_frozen_by
from auditor.engine.lineage import successors
from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.git.failures import ShallowHistory
from auditor.records.freezes.freezes import FREEZE_FILE, read_freezes
from auditor.records.ledgers.ledger import LedgerFile, read_ledger
from auditor.records.paths import matches_any
from auditor.records.reading import Problem

VERSIONS_SEARCHED = 20  # how far back to look for what an unreadable record used to guard


class Breakage(Struct, frozen=True):
    kind: Literal["invalid", "stale"]
    path: str
    problem: Problem
    bearing: str | None  # what ties it to this patch, if anything does
    tests: tuple[str, ...] = ()


def breakages(audit: Audit) -> list[Breakage]:
    patch = audit.patch
    return [*_of_policy(patch), *_of_ledgers(patch), *_of_freezes(audit), *_of_unread_records(patch)]


def record_obstacles(audit: Audit) -> list[Obstacle]:
    first = {found.path: found for found in reversed(breakages(audit)) if found.bearing}
    obstacles = [
        Obstacle(
            problem=f"On the target, {found.problem.describe(path)} {found.bearing}.",
            remedy=f"{found.problem.remedy} Land that repair on its own first.",
            path=path,
        )
        for path, found in sorted(first.items())
    ]
    return [*obstacles, *_unseen_ledgers(audit.patch), *_uncheckable_freezes(audit)]


def _of_policy(patch: Patch) -> Iterator[Breakage]:
    for problem in patch.policy.problems:
        bearing = "The policy governs every production change" if patch.changes_production else None
        yield Breakage("invalid", patch.policy.path or "", problem, bearing)


def _of_unread_records(patch: Patch) -> Iterator[Breakage]:
    for path, problem, governs in patch.unread_records:
        yield Breakage("invalid", path, problem, _governing(patch, governs) if governs else None)


def _governing(patch: Patch, pattern: str) -> str | None:
    for changed in patch.symbols:
        if matches_any([pattern], changed.symbol.path.lower()):
            return f"It is meant to govern {changed.symbol.path}, which the patch changes"
    return None


def _of_ledgers(patch: Patch) -> Iterator[Breakage]:
    for found in patch.properties:
        if found.on_target and (found.problems or found.stale):
            guarded, tests = _changed_path_guarded(patch, found.file), tuple(sorted(found.tests))
            bearing = f"It guards {guarded}, which the patch changes" if guarded else None
            yield from (Breakage("invalid", found.path, problem, bearing, tests) for problem in found.problems)
            if found.stale:
                yield Breakage("stale", found.path, found.stale, bearing, tests)


def _changed_path_guarded(patch: Patch, file: LedgerFile) -> str | None:
    patterns = file.ledger.touches_production_paths
    if file.members is None and patch.records.held_out is None:
        earlier = (read_ledger(file.path, data) for data in _earlier_versions(patch, file.path))
        patterns += next((old.ledger.touches_production_paths for old in earlier if old.members is not None), ())
    # A pattern as wide as "." must not stand in the way of the repair itself.
    repair = (file.path, *filter(None, [file.ledger.fixture_set]))
    changed = (path for path in sorted(patch.changed) if not patch.policy.excludes(path))
    return next((path for path in changed if matches_any(patterns, path) and not matches_any(repair, path)), None)


def _of_freezes(audit: Audit) -> Iterator[Breakage]:
    patch = audit.patch
    file = patch.records.freeze_file
    if file.problems:
        earlier = (read_freezes(data) for data in _earlier_versions(patch, FREEZE_FILE))
        last_sound = next((old.freezes for old in earlier if not old.problems), ())
        tests = successors(patch, {*file.named, *(freeze.test for freeze in last_sound)})
        yield from (Breakage("invalid", FREEZE_FILE, problem, _judging(audit, tests)) for problem in file.problems)
    for freeze in file.freezes:
        for problem in freeze.problems:
            bearing = _judging(audit, tests_frozen_by(patch, freeze))
            yield Breakage("invalid", FREEZE_FILE, problem, bearing, (freeze.test,))


def _judging(audit: Audit, tests: frozenset[str]) -> str | None:
    reaching = tests and tests & audit.reaching_change
    return f"It is about {min(reaching)}, which reaches the change" if reaching else None


def _earlier_versions(patch: Patch, path: str) -> Iterator[bytes]:
    target = patch.revisions.target.commit or "HEAD"
    for commit in patch.repo.commits(f"--max-count={VERSIONS_SEARCHED}", target, "--", path):
        tree = patch.repo.tree(commit.id)
        if path in tree.files:
            yield tree.read(path)


def _unseen_ledgers(patch: Patch) -> Iterator[Obstacle]:
    """`--ledgers` may name a folder that git ignores. It has ledgers on disk, but none that the audit can read."""
    records = patch.records
    if patch.options.ledgers and records.held_out is None and not records.ledgers and not patch.head_records.ledgers:
        yield Obstacle(
            problem=f"--ledgers names {records.folder}, inside the repository, where git holds no ledger.",
            remedy="Commit the ledgers to the target, or keep the folder outside the repository.",
        )


def _uncheckable_freezes(audit: Audit) -> Iterator[Obstacle]:
    patch = audit.patch
    if not patch.repo.shallow:
        return
    for freeze in patch.records.freezes:
        sha = freeze.entry.first_seen_sha
        is_unknown = sha and freeze.holds(patch.options.today) and seen_on_target(patch, freeze) is None
        if is_unknown and tests_frozen_by(patch, freeze) & audit.reaching_change:
            error = ShallowHistory(f"it can't show whether the freeze of {freeze.subject} predates the patch")
            yield Obstacle(problem=error.problem, remedy=error.remedy, path=freeze.path)
