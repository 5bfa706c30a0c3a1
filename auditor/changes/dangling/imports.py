"""The imports that a module can't do without."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.changes.dangling.sites import pieces_of
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Within
from auditor.syntax.nodes import Import, ImportFrom, Statement
from auditor.syntax.words import words_in

_FOR_SOME_PYTHONS = frozenset({"version_info", "platform", "system", "find_spec"})


class NeededImport(NamedTuple):
    user: Symbol
    dotted: str
    statement: Statement


def needed_imports(project: Project, path: str) -> Iterator[NeededImport]:
    """Those that have no fallback, and are made on every platform."""
    for piece in pieces_of(Symbol(path, ""), project.module(path)):
        imports = piece.imports
        if not imports or Within("except") in piece.conditions:
            continue
        if not _FOR_SOME_PYTHONS.isdisjoint(piece.words | words_in(piece.conditions)):
            continue
        for node, statement, is_tried in imports:
            assert isinstance(node, (Import, ImportFrom))
            if not is_tried:
                yield NeededImport(piece.symbol, import_loaded(node), statement)
