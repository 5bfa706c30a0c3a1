"""Which tests and properties reach a symbol in the name graph, and which of those vote on it."""

import posixpath
from collections.abc import Iterator, Set
from functools import cache, cached_property
from itertools import chain

from msgspec.structs import replace

from auditor.changes.model import ANY_ERROR
from auditor.collect.lookups import body_words
from auditor.engine.buckets import Standings
from auditor.engine.patch import Patch
from auditor.engine.properties import Property
from auditor.engine.result import PropertyRow
from auditor.engine.run_results import RunResults
from auditor.project.symbol import Symbol, is_dunder

_EXPECTING = ("raises", "assertRaises", "assertRaisesRegex")


class Votes:
    def __init__(self, patch: Patch, run: RunResults | None, standings: Standings) -> None:
        self._patch = patch
        self._run = run
        self._standings = standings
        self._words = cache(self._words_in_body)
        self._closest = cache(self._closest_by_likelihood)
        self._own_near = cache(self._own_by_likelihood)

    def reaching(self, symbol: Symbol) -> Set[str]:
        """The tests that reach a symbol, whether or not they vote."""
        return self._patch.statically_reaching(symbol)

    def nearby(self, symbol: Symbol) -> Iterator[str]:
        """The ledgered ones, and then tests from which a chain of names leads to it, which need not reach it."""
        ledgered = self._patch.ledgered
        yield from sorted(ledgered & self.reaching(symbol))
        seen = set(ledgered)
        for test in chain(self._closest(symbol), self._patch.reach.around(symbol).outwards()):
            if test not in seen:
                seen.add(test)
                yield test

    def near(self, symbol: Symbol) -> Iterator[str]:
        """Those of them that do."""
        return (test for test in self.nearby(symbol) if test in self.reaching(symbol))

    def far(self, symbol: Symbol) -> Iterator[str]:
        """The others. Listing them may take the whole suite's graph."""
        yield from self._by_likelihood(sorted(set(self.reaching(symbol)).difference(self.nearby(symbol))), symbol)

    def votes_on(self, test_id: str, symbol: Symbol) -> bool:
        """For a test that reaches the symbol."""
        return self.has_vote(test_id) and self._old_checks_reach(test_id, symbol)

    def expecting(self, symbol: Symbol, errors: Set[str]) -> Iterator[str]:
        """The near tests that name one of some exceptions. One of unknown class may be any that a test expects."""
        words = {*errors, *_EXPECTING} if ANY_ERROR in errors else errors
        naming = (test for test in self.nearby(symbol) if not self._words(test).isdisjoint(words))
        return (test for test in naming if test in self.reaching(symbol))

    def has_vote(self, test_id: str) -> bool:
        return self._standings.of(test_id).votes

    def voters(self, symbol: Symbol) -> Iterator[str]:
        """The tests that vote on a symbol, likeliest first."""
        return (test for test in chain(self.near(symbol), self.far(symbol)) if self.votes_on(test, symbol))

    def written(self, symbol: Symbol) -> Iterator[str]:
        """The tests that reach a symbol, and that the patch wrote or gave new checks. The likeliest come first."""
        return (test for test in self._own_near(symbol) if test in self.reaching(symbol))

    def _closest_by_likelihood(self, symbol: Symbol) -> list[str]:
        return self._by_likelihood(self._patch.reach.around(symbol).closest, symbol)

    def _own_by_likelihood(self, symbol: Symbol) -> list[str]:
        closest = [test for test in self._closest(symbol) if test in self._own_tests]
        return closest + self._by_likelihood(sorted(self._own_tests.difference(closest)), symbol)

    @cached_property
    def _own_tests(self) -> set[str]:
        changes = self._patch.test_changes
        return {test for test, change in changes.items() if change.kind != "kept" or change.gained_checks}

    def count_voters(self, symbol: Symbol, voting: Set[str]) -> int:
        """How many of the `voting` tests vote on a symbol, plus the voting ledger checks that cover no test."""
        tests = set(self.reaching(symbol)) & voting
        edited = tests & self._patch.test_changes.keys()
        only_new_checks = [test for test in edited if not self._old_checks_reach(test, symbol)]
        checks = [prop for prop in self.checks_reaching(symbol) if not prop.tests]
        return len(tests) - len(only_new_checks) + sum(self.property_row(prop).votes for prop in checks)

    def checks_reaching(self, symbol: Symbol) -> list[Property]:
        return [prop for prop in self._patch.properties if self._check_reaches(prop, symbol)]

    def is_property(self, voter: str) -> bool:
        return self._patch.is_ledgered(voter) and self._standings.of(voter).bucket == "A"

    def property_row(self, prop: Property) -> PropertyRow:
        """The ledger's own row, corrected for the run, the ledger's authorship and its tests' buckets."""
        row = prop.row
        probe = self._run.probe(row.id) if self._run else None
        if probe:
            votes = prop.on_target and not (prop.objection or prop.drifted or probe.objection)
            gained_vote = votes and not row.votes
            reason = "" if gained_vote else row.reason
            row = replace(row, verdict=probe.verdict, votes=votes, reason=probe.objection or reason)
        if not row.votes:
            return row
        if collision := self._patch.authorship.of_ledger(prop):
            return replace(row, votes=False, reason=f"its author_process is the patch's: {collision.shared}")
        check_was_run = probe and prop.check
        if prop.tests and not check_was_run and not any(self._standings.of(test).votes for test in sorted(prop.tests)):
            first = self._standings.of(min(prop.tests))
            return replace(row, votes=False, reason=f"{first.id} has no vote: {first.reason}")
        return replace(row, bits=1) if probe and probe.witness else row

    def _by_likelihood(self, test_ids: list[str], symbol: Symbol) -> list[str]:
        """First those that mention it and its class, or are named after it or its module. Ties keep their order."""
        name = symbol.name.strip("_").lower()
        module, _, _ = posixpath.basename(symbol.path).partition(".")
        spelled = symbol.parent.name if is_dunder(symbol.name) else symbol.name

        def hints(test: str) -> tuple[bool, ...]:
            is_named_after = bool(name) and name in test
            words = self._words(test)
            return spelled in words, symbol.parent.name in words, is_named_after, module.strip("_") in test

        return sorted(test_ids, key=hints, reverse=True)

    def _words_in_body(self, test_id: str) -> frozenset[str]:
        test = self._patch.head.tests.get(test_id)
        return body_words(test.definition) if test and test.definition else frozenset()

    def _old_checks_reach(self, test_id: str, symbol: Symbol) -> bool:
        """A test that gained checks votes with its old ones alone."""
        test_change = self._patch.test_changes.get(test_id)
        footing = test_change.footing if test_change else None
        return footing is None or symbol in self._patch.reach.reached_from(footing.symbols, footing.attributes)

    def _check_reaches(self, prop: Property, symbol: Symbol) -> bool:
        """pytest never runs a ledger's `check`, so it counts only under `verify`."""
        if self._run is None or self._run.probe(prop.row.id) is None:
            return False
        if symbol in self._run.held_out_reach.get(prop.row.id, ()):
            return True
        return prop.check is not None and symbol in self._patch.reach.reached_from([prop.check])
