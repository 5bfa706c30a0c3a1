"""The freezes that are past their date, and still in the records."""

from collections.abc import Iterator

from auditor.engine.options import Options
from auditor.git.repository import Repository
from auditor.git.tree import Tree
from auditor.history.result import LifeEvent, OpenItem
from auditor.records.freezes.freezes import Freeze
from auditor.records.policy import load_policy
from auditor.records.records import load_records

_REMEDY = "Fix the test and remove the freeze. If it needs more time, run `auditor flake freeze --renew`."


def overdue_freezes(repo: Repository, tip: str, options: Options) -> Iterator[OpenItem]:
    tree = repo.tree(tip)
    for freeze in load_records(repo, tree, load_policy(tree), options.ledgers).freezes:
        if freeze.state(options.today) == "expired":
            is_committed = freeze.path in tree.files  # A held-out ledger is not.
            yield OpenItem(
                kind="freeze-overdue",
                subject=freeze.subject,
                path=freeze.path,
                line=_line(tree, freeze) if is_committed else None,
                detail=f"its freeze ended on {freeze.entry.freeze_until}",
                remedy=_REMEDY,
                since=_frozen_in(repo, tip, freeze) if is_committed else None,
                reason=freeze.entry.reason or None,
            )


def _key(freeze: Freeze) -> str:
    return '"freeze_until"' if freeze.from_ledger else f'"{freeze.subject}"'


def _line(tree: Tree, freeze: Freeze) -> int | None:
    lines = tree.read(freeze.path).decode(errors="replace").split("\n")
    return next((number for number, line in enumerate(lines, 1) if _key(freeze) in line), None)


def _frozen_in(repo: Repository, tip: str, freeze: Freeze) -> LifeEvent | None:
    """The commit since which the file has held the entry."""
    entry = str(freeze.entry.freeze_until) if freeze.from_ledger else _key(freeze)
    event = None
    for commit in repo.commits("--first-parent", tip, "--", freeze.path):
        tree = repo.tree(commit.id)
        if freeze.path not in tree.files or entry not in tree.read(freeze.path).decode(errors="replace"):
            break
        event = LifeEvent(commit=commit.id, date=commit.date, author=commit.author_name, detail=commit.subject)
    return event
