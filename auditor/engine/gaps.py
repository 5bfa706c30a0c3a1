"""Changed code that no voter stands behind, gathered into one finding for each file or new feature."""

from collections.abc import Iterator

from auditor.changes.behaviour import Behaviour
from auditor.changes.model import ChangedStatement
from auditor.engine.audit import Audit
from auditor.engine.excused import reported_elsewhere
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.result import Evidence
from auditor.engine.symbols import ChangedSymbol
from auditor.syntax.encoding import digest
from auditor.syntax.words import words_in

_NAMED = 3


class Gap:
    """Symbols with the same weak evidence, in one file or tied together by new code."""

    def __init__(self, audit: Audit, evidence: Evidence, files: list[list[ChangedSymbol]]) -> None:
        self._patch = audit.patch
        self._files = files
        self.symbols = [each for symbols in files for each in symbols]
        supports = audit.evidence.by_statement
        every = [statement for each in self.symbols for statement in audit.evidence.statements_of(each.symbol)]
        self.statements = [each for each in every if supports[each].evidence == evidence]

    @property
    def subject(self) -> str:
        """Such as "the new function shop.book.tax", or the names if there are several."""
        only, *others = self._outermost()
        if others:
            return self.names
        kind = "data file" if only.kind == "data" else only.kind
        return f"the {'new' if only.change == 'added' else only.change} {kind} {only.id}"

    @property
    def names(self) -> str:
        """Such as "shop.book.fee, shop.book.tax and 2 more"."""
        names = [each.id for each in self._outermost()]
        if len(names) > _NAMED:
            names = [*names[: _NAMED - 1], f"{len(names) - _NAMED + 1} more"]
        *leading, last = names
        return f"{', '.join(leading)} and {last}" if leading else last

    def finding(self, rule: str, message: str, remedy: str) -> Finding:
        first = self.statements[0]
        parts = [code_fingerprint(self._patch, rule, symbols) for symbols in self._files]
        return Finding(
            rule=rule,
            severity="warning",
            message=message,
            remedy=remedy,
            path=first.path,
            line=self._line(first),
            symbols=tuple(each.id for each in self.symbols if not each.through),
            fingerprint=parts[0] if len(parts) == 1 else fingerprint(rule, "", sorted(parts)),
            parts=tuple(parts) if len(parts) > 1 else (),
        )

    def _line(self, statement: ChangedStatement) -> int | None:
        if statement.change == "deleted":  # Its own line is on the base.
            return self._patch.line(*statement.symbol)
        return statement.line or None

    def _outermost(self) -> list[ChangedSymbol]:
        """Leave out the members of a class that is new as a whole. Functions and classes come first."""
        new_classes = {each.symbol for each in self.symbols if each.kind == "class" and each.change == "added"}
        shown = [each for each in self.symbols if each.symbol.parent not in new_classes and not each.through]
        return sorted(shown, key=lambda each: each.kind not in ("function", "class"))


def gaps(audit: Audit, evidence: Evidence) -> Iterator[Gap]:
    reported = reported_elsewhere(audit.patch)
    files: dict[str, list[ChangedSymbol]] = {}
    for changed in audit.patch.symbols:
        if audit.evidence.by_symbol[changed.symbol].evidence == evidence and changed.symbol not in reported:
            files.setdefault(changed.symbol.path, []).append(changed)
    mentions = {path: _mentions(audit, symbols) for path, symbols in files.items()}
    offers = {path: _offers(symbols) for path, symbols in files.items()}

    def are_one_feature(path: str, other: str) -> bool:
        if mentions[path].isdisjoint(offers[other]) and mentions[other].isdisjoint(offers[path]):
            return False
        return audit.patch.required(path) == audit.patch.required(other)

    waiting = list(files)
    while waiting:
        feature = [waiting.pop(0)]
        for path in feature:
            linked = [other for other in waiting if are_one_feature(path, other)]
            feature += linked
            waiting = [other for other in waiting if other not in linked]
        gap = Gap(audit, evidence, [files[path] for path in sorted(feature)])
        if gap.statements:  # The readers of a changed variable have none of their own.
            yield gap


def _mentions(audit: Audit, symbols: list[ChangedSymbol]) -> set[str]:
    statements = [statement for each in symbols for statement in audit.evidence.statements_of(each.symbol)]
    words = words_in(tuple(statement.node for statement in statements))
    return {*words, *(each.through for each in symbols if each.through)}


def _offers(symbols: list[ChangedSymbol]) -> set[str]:
    """The names by which other files use what is new here, and the ids of the variables that they may read."""
    new_names = {each.symbol.name for each in symbols if each.change == "added"}
    return new_names | {each.id for each in symbols if each.kind == "variable"}


def code_fingerprint(patch: Patch, rule: str, symbols: list[ChangedSymbol]) -> str:
    """It changes if these symbols of one file are edited again, or a changed variable that they read is."""
    causes = {each.through for each in symbols}
    covered = [*symbols, *(each for each in patch.symbols if each.id in causes)]
    behaviour = Behaviour(patch.head.project)
    contents = [
        (each.id, patch.head.tree.files[each.symbol.path] if each.kind == "data" else digest(behaviour.of(each.symbol)))
        for each in covered
    ]
    return fingerprint(rule, symbols[0].symbol.path, contents)
