"""The tests that don't run today: since when, where that is written, and the reason given."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.history.lives import Lives
from auditor.history.result import LifeEvent, Lineage, OpenItem
from auditor.history.source import line_of
from auditor.project.symbol import Symbol
from auditor.records.node_ids import path_of, qualname_of
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.syntax.nodes import Assign, Call, ClassDef, Expr, FunctionDef
from auditor.syntax.printing import show
from auditor.syntax.queries import dotted, final_name, keyword, walk
from auditor.syntax.tree import Node, Str

_ALWAYS = re.compile("skip|skipTest|SkipTest|xfail|expectedFailure")
_SOMETIMES = re.compile("skip[iI]f|skipUnless")
_REMEDY = "Let the test run and fix what it finds, or delete it if what it checks is gone."
_HIDDEN_REMEDY = "Have pytest collect it again, or delete it if what it checks is gone."


class _Skip(NamedTuple):
    call: Node
    home: Symbol  # where it is applied
    part: Node  # the decorator or statement there


def open_skips(today: AnalysedSuite, lives: Lives, lineages: Mapping[str, Lineage]) -> Iterator[OpenItem]:
    yield from _hidden(today, lives)
    for test in today.tests.values():
        silence = today.forms.silence(test)
        if silence and silence.kind == "skipped":
            skip = _find_skip(today, test)
            home = skip.home if skip else Symbol(test.path, test.qualname)
            yield OpenItem(
                kind="skip-not-lifted",
                subject=test.id,
                path=home.path,
                line=line_of(today, home, skip.part if skip else None),
                detail=silence.reason,
                remedy=_REMEDY,
                since=_since(lineages[test.id]),
                reason=_reason(skip.call) if skip else None,
            )


def _since(lineage: Lineage) -> LifeEvent | None:
    """A test that no change is seen to disable was born so, or was disabled before the walk."""
    disablings = (event for event in reversed(lineage.weakened) if event.loss and event.loss.rule == "test-disabled")
    return next(disablings, lineage.born)


def _hidden(today: AnalysedSuite, lives: Lives) -> Iterator[OpenItem]:
    """Tests that were disabled by hiding them from pytest, and are still written down."""
    latest = {past.setback.loss.test: past for past in lives.setbacks}
    for test_id, past in latest.items():
        if past.setback.loss.rule != "test-disabled" or test_id in today.tests:
            continue
        path, _, name = test_id.partition("::")
        if why := today.why_uncollected(path, name):
            yield OpenItem(
                kind="skip-not-lifted",
                subject=test_id,
                path=path,
                line=line_of(today, Symbol(path_of(test_id), qualname_of(test_id))),
                detail=why,
                remedy=_HIDDEN_REMEDY,
                since=past.event,
            )


def _find_skip(suite: AnalysedSuite, test: Test) -> _Skip | None:
    """The nearest, and one with no condition before one that has."""
    found = [
        _Skip(node, home, part)
        for home, part in _code_around(suite, test)
        for node in walk(_without_alias(suite, home.path, part))
    ]
    return next((each for names in (_ALWAYS, _SOMETIMES) for each in found if names.fullmatch(_name(each.call))), None)


def _code_around(suite: AnalysedSuite, test: Test) -> Iterator[tuple[Symbol, Node]]:
    own = test.function or Symbol(test.path, test.qualname)
    for symbol in (own, *reversed(test.classes)):
        for definition in suite.project.definitions(symbol):
            yield from ((symbol, part) for part in (*definition.decorators, *definition.body))
    for mark in suite.marks(test):
        body = suite.project.module(mark.path).body if not mark.scope else ()
        holders = (part for part in body if isinstance(part, Assign) and mark.node in walk(part))
        yield Symbol(mark.path, mark.scope), next(holders, mark.node)
    for symbol in sorted(suite.forms.form(test).symbols):
        yield from ((symbol, part) for definition in suite.project.definitions(symbol) for part in definition.body)
    if test.path.endswith(".py"):
        body = suite.project.module(test.path).body
        yield from ((Symbol(test.path, ""), part) for part in body if not isinstance(part, (FunctionDef, ClassDef)))


def _without_alias(suite: Suite, path: str, node: Node) -> Node:
    """The mark itself, for a decorator such as `@broken` that only names one."""
    names = dotted(node)
    symbol = suite.project.resolve(path, names).symbol if names else None
    definitions = suite.project.definitions(symbol) if symbol else ()
    return next((each.node.value for each in definitions if isinstance(each.node, Assign)), node)


def _name(node: Node) -> str:
    return final_name(node.function if isinstance(node, Call) else node)


def _reason(skip: Node) -> str | None:
    if not isinstance(skip, Call):
        return None
    given: Expr | None = keyword(skip, "reason", 1 if _SOMETIMES.fullmatch(_name(skip)) else 0)
    if given is None:
        return None
    return given.value if isinstance(given, Str) else show(given)
