"""The ledgers and freezes that one tree holds."""

from msgspec import Struct
from msgspec.structs import replace

from auditor.git.repository import Repository
from auditor.git.tree import Tree
from auditor.records.freezes.freezes import FREEZE_FILE, Freeze, FreezeFile, freeze_of, read_freezes
from auditor.records.ledgers.heldout import Files, Folder, find_ledgers, is_ledger_name
from auditor.records.ledgers.ledger import LedgerFile, read_ledger
from auditor.records.policy import Policy


class Records(Struct, frozen=True, kw_only=True):
    tree: Tree
    folder: str
    held_out: Tree | Folder | None  # where the ledgers are, when it is not `tree`
    ledgers: tuple[LedgerFile, ...]  # sound and broken alike, by path
    freeze_file: FreezeFile

    @property
    def freezes(self) -> list[Freeze]:
        """Those in the freeze file, then those in ledgers."""
        return [*self.freeze_file.freezes, *filter(None, map(freeze_of, self.ledgers))]

    def is_beside(self, path: str) -> bool:
        """Whether a file or folder that a ledger names is kept with the held-out ledgers."""
        return self.held_out is not None and (path in self.held_out.files or bool(self.held_out.under(path)))

    def home_of(self, path: str) -> Files:
        """Where to read a file or folder that a ledger names."""
        return self.held_out if self.held_out is not None and self.is_beside(path) else self.tree

    def at(self, tree: Tree) -> "Records":
        """The records that another tree keeps in the same places."""
        if tree is self.tree:
            return self
        ledgers = self.ledgers if self.held_out else _ledgers_in(tree, self.folder)
        return replace(self, tree=tree, ledgers=ledgers, freeze_file=_freezes_in(tree))


def load_records(repo: Repository, tree: Tree, policy: Policy, ledgers: str | None) -> Records:
    """The records in `tree`, with the ledgers from wherever `--ledgers` says. Broken ones load with their problems."""
    held_out, folder = find_ledgers(repo, tree, policy.ledgers, ledgers)
    if isinstance(held_out, Folder):
        files = tuple(read_ledger(path, data) for path, data in held_out.ledgers().items())
    else:
        files = _ledgers_in(held_out or tree, folder)
    return Records(tree=tree, folder=folder, held_out=held_out, ledgers=files, freeze_file=_freezes_in(tree))


def is_ledger_path(path: str, folder: str) -> bool:
    prefix = "" if folder == "." else folder + "/"
    return path.startswith(prefix) and is_ledger_name(path.removeprefix(prefix)) and path != FREEZE_FILE


def _ledgers_in(tree: Tree, folder: str) -> tuple[LedgerFile, ...]:
    return tuple(read_ledger(path, tree.read(path)) for path in tree.under(folder) if is_ledger_path(path, folder))


def _freezes_in(tree: Tree) -> FreezeFile:
    return read_freezes(tree.read(FREEZE_FILE)) if FREEZE_FILE in tree.files else FreezeFile()
