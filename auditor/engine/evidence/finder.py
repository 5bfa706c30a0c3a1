"""The evidence for each changed statement and symbol: measured where a run did so, and otherwise inferred."""

from collections.abc import Set
from functools import cached_property

from auditor.changes.model import ChangedStatement
from auditor.engine.evidence.inferred import InferredEvidence
from auditor.engine.evidence.measured import measured_support
from auditor.engine.evidence.support import Support, weakest
from auditor.engine.evidence.votes import Votes
from auditor.engine.finding import SourceLine
from auditor.engine.patch import Patch
from auditor.engine.quotes import Quoter
from auditor.engine.result import StatementRow, SymbolRow
from auditor.engine.run_results import Measurement, RunResults
from auditor.engine.symbols import ChangedSymbol
from auditor.project.symbol import Symbol

_NEEDS_NONE = Support("guarded", "nothing in it that needs evidence changed")


class EvidenceFinder:
    def __init__(self, patch: Patch, run: RunResults | None, votes: Votes) -> None:
        self._patch = patch
        self._votes = votes
        self._measurements = run.measured if run else {}

    @cached_property
    def by_statement(self) -> dict[ChangedStatement, Support]:
        return {statement: self._support(statement) for statement in self._patch.statements}

    @cached_property
    def rows(self) -> tuple[StatementRow, ...]:
        ids = {each.symbol: each.id for each in self._patch.symbols}
        quoter = Quoter(self._patch)
        return tuple(
            _statement_row(ids[statement.symbol], statement, support, quoter.statement(statement))
            for statement, support in self.by_statement.items()
        )

    @cached_property
    def by_symbol(self) -> dict[Symbol, SymbolRow]:
        return {changed.symbol: self._row(changed, self._weakest_in(changed)) for changed in self._patch.symbols}

    def of_symbol(self, subject: ChangedSymbol) -> SymbolRow:
        """For a symbol that the patch leaves alone, the evidence that a plain edit to it would have."""
        return self.by_symbol.get(subject.symbol) or self._row(subject, self._inferred.of_reach(subject.symbol))

    def statements_of(self, symbol: Symbol) -> list[ChangedStatement]:
        return self._statements_by_symbol.get(symbol, [])

    def reaching(self, symbol: Symbol) -> Set[str]:
        """The tests that reach a symbol, voting or not. Under `verify`, those that ran what changed in it."""
        if not (measurements := self._measurements_of(symbol)):
            return self._votes.reaching(symbol)
        return {
            test for each in measurements for test in each.voters | each.non_voters if test in self._patch.head.tests
        }

    def count_voters(self, symbol: Symbol, voting: Set[str]) -> int:
        if not (measurements := self._measurements_of(symbol)):
            return self._votes.count_voters(symbol, voting)
        tests = {test for each in measurements for test in each.voters}
        executing = {name for each in measurements for name in each.properties}
        return len(tests) + sum(
            prop.row.id in executing and tests.isdisjoint(prop.tests) for prop in self._patch.properties
        )

    @cached_property
    def _inferred(self) -> InferredEvidence:
        return InferredEvidence(self._patch, self._votes)

    @cached_property
    def _statements_by_symbol(self) -> dict[Symbol, list[ChangedStatement]]:
        found: dict[Symbol, list[ChangedStatement]] = {}
        for statement in self._patch.statements:
            found.setdefault(statement.symbol, []).append(statement)
        return found

    def _measurements_of(self, symbol: Symbol) -> list[Measurement]:
        found = map(self._measurements.get, self.statements_of(symbol)) if self._measurements else ()
        return [each for each in found if each and each.unmeasured != "unseen"]

    def _support(self, statement: ChangedStatement) -> Support:
        measurement = self._measurements.get(statement)
        return (measurement and measured_support(statement, measurement)) or self._inferred.support(statement)

    def _weakest_in(self, changed: ChangedSymbol) -> Support:
        """Code that reads a changed variable has the variable's evidence, and a new class has that of its members."""
        holders = [changed.symbol]
        if changed.through:
            holders = [each.symbol for each in self._patch.symbols if each.id == changed.through]
        elif changed.kind == "class" and changed.change == "added" and not self.statements_of(changed.symbol):
            holders = [symbol for symbol in self._statements_by_symbol if symbol.parent == changed.symbol]
        supports = (self.by_statement[statement] for holder in holders for statement in self.statements_of(holder))
        return weakest(supports) or _NEEDS_NONE

    def _row(self, changed: ChangedSymbol, support: Support) -> SymbolRow:
        chain: list[str] = []
        if support.test and changed.change != "deleted" and self._patch.options.with_chains:
            chain = self._patch.reach.chain(support.test, changed.symbol)
        return SymbolRow(
            id=changed.id,
            path=changed.symbol.path,
            evidence=support.evidence,
            change=changed.change,
            chain=tuple(chain),
        )


def _statement_row(
    symbol_id: str, statement: ChangedStatement, support: Support, lines: tuple[SourceLine, ...]
) -> StatementRow:
    return StatementRow(
        symbol=symbol_id,
        path=statement.path,
        line=statement.line,
        change=statement.change,
        evidence=support.evidence,
        measured=support.measured,
        reason=support.reason,
        text=lines[0].text.strip() if lines else "",
        lines=lines,
        test=support.test,
        unnoticed=support.unnoticed,
    )
