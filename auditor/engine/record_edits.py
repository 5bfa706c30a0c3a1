"""What the patch itself did to the ledgers and freezes. An edit that the target already holds is not one."""

from msgspec import Struct

from auditor.engine.diff import Diff
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.records.freezes.freezes import Freeze
from auditor.records.ledgers.ledger import Ledger, LedgerFile
from auditor.records.ledgers.seals import members_of, seal_or_none


class LedgerEdit(Struct, frozen=True):
    path: str
    before: LedgerFile | None
    after: LedgerFile | None


class FreezeEdit(Struct, frozen=True):
    before: Freeze | None
    after: Freeze

    @property
    def widens(self) -> bool:
        """Whether it adds a freeze, or puts off the day when one ends."""
        if self.before is None:
            return True
        old, new = self.before.entry, self.after.entry
        later = old.freeze_until is not None and (new.freeze_until is None or new.freeze_until > old.freeze_until)
        if not old.repeat_required:
            return later
        runs_left = max(old.repeat_required - old.stable_runs, 0)
        return later or not new.repeat_required or new.repeat_required - new.stable_runs > runs_left


def ledger_edits(diff: Diff) -> list[LedgerEdit]:
    base, head, target = (
        {file.path: file for file in records.ledgers if file.path in diff.changed}
        for records in (diff.base_records, diff.head_records, diff.records)
    )
    return [
        LedgerEdit(path, base.get(path), head.get(path))
        for path in sorted(base.keys() | head.keys())
        if _content(head.get(path)) not in (_content(base.get(path)), _content(target.get(path)))
    ]


def written_ledgers(diff: Diff) -> list[LedgerFile]:
    """Head's version of each ledger that the patch added or changed."""
    return [edit.after for edit in ledger_edits(diff) if edit.after is not None]


def freeze_edits(diff: Diff) -> list[FreezeEdit]:
    base = {(freeze.path, freeze.subject): freeze for freeze in diff.base_records.freezes}
    settled = {*base.values(), *diff.records.freezes}
    return [
        FreezeEdit(base.get((freeze.path, freeze.subject)), freeze)
        for freeze in diff.head_records.freezes
        if freeze not in settled
    ]


def edited_fixtures(diff: Diff, ledger: Ledger) -> list[str]:
    """The files by which the patch moved a sealed set away from its seal. Restoring the set doesn't count."""
    fixture_set = ledger.fixture_set
    if not fixture_set or not ledger.fixture_sha256:
        return []
    base, head = diff.revisions.base, diff.revisions.head
    touched = diff.changed & {*members_of(base, fixture_set), *members_of(head, fixture_set)}
    edited = sorted(path for path in touched if base.files.get(path) != head.files.get(path))
    if not touched or seal_or_none(head, fixture_set) in (ledger.fixture_sha256, seal_or_none(base, fixture_set) or ""):
        return []
    return edited or sorted(touched)


def edited_check_code(diff: Diff, ledger: Ledger) -> list[tuple[Symbol, str]]:
    """The test-side definitions that a ledger's functions use and the patch changed, each with its new digest."""
    base, head = diff.base.project, diff.head.project
    named = [Symbol(*function.split("::")) for function in ledger.functions.values()]
    if ledger.check and not ledger.reset:
        named.append(Symbol(named[0].path, "reset"))
    starts = [symbol for symbol in named if symbol.path in head.tree.files and not diff.records.is_beside(symbol.path)]
    own_files = {symbol.path for symbol in starts}
    modules = [path for path in sorted(diff.changed) if starts and path.endswith(".py") and path in head.tree.files]
    edited = {
        symbol: _digests(head, symbol)
        for path in modules
        if path in own_files or head.role(path) != "production"
        for symbol in (Symbol(path, definition.qualname) for definition in head.module(path).definitions())
        if _digests(head, symbol) != _digests(base, symbol)
    }
    reached = diff.reach.reached_from(starts) if edited else ()
    return [(symbol, digest) for symbol, digest in edited.items() if symbol in starts or symbol in reached]


def _digests(project: Project, symbol: Symbol) -> str:
    found = project.module(symbol.path).find(symbol.qualname) if symbol.path in project.tree.files else []
    return "".join(definition.digest for definition in found)


def _content(file: LedgerFile | None) -> object:
    return None if file is None else file.content
