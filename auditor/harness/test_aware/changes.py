"""The indications of test awareness that a patch adds to production code."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Set

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.suite import Suite
from auditor.harness.test_aware.code_unit import CodeUnit
from auditor.harness.test_aware.compared_fields import uncompared_fields
from auditor.harness.test_aware.indicators import indicators_in
from auditor.harness.test_aware.model import Indicator
from auditor.harness.test_aware.old_values import OldValues
from auditor.harness.test_aware.special_cases import SpecialCase, special_cases_in
from auditor.harness.test_aware.tailoring import OldTests
from auditor.project.bindings import never_runs
from auditor.project.symbol import Symbol
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.syntax.module import Scope
from auditor.syntax.nodes import (
    ClassDef,
    ExprStatement,
    For,
    FunctionDef,
    If,
    Import,
    ImportFrom,
    Match,
    Name,
    Pair,
    Return,
    Statement,
    Try,
    TupleDisplay,
    While,
    With,
)
from auditor.syntax.queries import walk

_TEST_SUPPORT = re.compile(r"(^|/)(_?pytest[^/]*|testing|testsuite|test_?utils?|test)(/|\.py$)")
_ENTRY_POINT = re.compile(r"main|cli|run|exit|quit|serve|cmd|command|handle|shutdown")

Pieces = dict[tuple[Symbol, Statement], Statement]  # each statement as written, by its owner and its header
Reaching = Callable[[Symbol], Set[str]]  # the ids of the head's tests that reach a symbol


class Awareness(Struct, frozen=True):
    symbol: Symbol
    indicator: Indicator
    tests: tuple[str, ...] = ()


def new_awareness(base: AnalysedSuite, head: Suite, changed: Set[str], reaching: Reaching) -> list[Awareness]:
    before, after = _pieces(base, changed), _pieces(head, changed)
    added, removed = _units(head, after, without=before), _units(base, before, without=after)
    found = [
        Awareness(code.symbol, indicator)
        for code in added
        for indicator in indicators_in(code)
        if not _is_expected(base, head, code, indicator)
    ]
    if found:
        # Counted over all the changed files, so that moving code adds nothing.
        gained = Counter(each.indicator.does for each in found)
        gained -= Counter(indicator.does for code in removed for indicator in indicators_in(code))
        found = [each for each in found if each.indicator.does in gained]
    return [*found, *_special_cases(base, added, removed, reaching), *_narrowed_equality(base, head, changed, reaching)]


def _units(suite: Suite, pieces: Pieces, without: Pieces) -> list[CodeUnit]:
    return [CodeUnit(suite, *piece, written) for piece, written in pieces.items() if piece not in without]


def _pieces(suite: Suite, changed: Set[str]) -> Pieces:
    pieces: Pieces = {}
    for path in sorted(changed):
        is_program = path.endswith("/__main__.py")  # It may end its own process.
        is_module = path.endswith(".py") and path in suite.tree.files
        if is_module and not is_program and suite.project.role(path) == "production":
            _add_pieces(pieces, Symbol(path, ""), suite.project.module(path))
    return pieces


def _add_pieces(pieces: Pieces, owner: Symbol, scope: Scope) -> None:
    """Add each function and simple statement of a module or class, and each block's header."""
    for statement, conditions in scope.statements():
        if never_runs(conditions):
            continue
        symbol = owner.child(statement.name) if isinstance(statement, (FunctionDef, ClassDef)) else owner
        pieces.setdefault((symbol, _without_blocks(statement)), statement)
        if isinstance(statement, ClassDef):
            _add_pieces(pieces, symbol, Scope(statement.body))


def _without_blocks(statement: Statement) -> Statement:
    match statement:
        case ClassDef():
            return replace(statement, body=(), doctest=None)
        case If(test=header) | While(test=header) | For(iterable=header) | Match(subject=header):
            return ExprStatement(header)
        case With():
            return With(statement.items, ())
        case Try():
            imports = tuple(each for each in statement.body if isinstance(each, (Import, ImportFrom)))
            return Try(imports, tuple(replace(handler, body=()) for handler in statement.handlers), (), ())
    return statement


def _is_expected(base: Suite, head: Suite, code: CodeUnit, indicator: Indicator) -> bool:
    if indicator.kind == "quits":
        return _may_quit(base, code)
    return _is_test_tooling(base, head, code.symbol.path)


def _is_test_tooling(base: Suite, head: Suite, path: str) -> bool:
    """Whether it is a module's job to skip and inspect tests."""
    if path in head.plugins or head.project.resolve_import(path, "_pytest").symbol:
        return True
    if not _TEST_SUPPORT.search(path):
        return False
    # A new module earns the name only while the rest of the product leaves it alone.
    others = (each for each in head.project.modules("production") if not _TEST_SUPPORT.search(each))
    return path in base.tree.files or not any(path in head.project.imports(each) for each in others)


def _may_quit(base: Suite, code: CodeUnit) -> bool:
    """Exiting is suspect only as an old module is imported, or in an old function whose callers expect a value."""
    symbol = code.symbol
    if not isinstance(code.root, FunctionDef):
        return symbol.path not in base.tree.files
    old = base.lookups.definition(symbol)
    if old is None or old.kind != "function" or old.decorators or _ENTRY_POINT.search(symbol.qualname.lower()):
        return True
    return not any(isinstance(node, Return) and node.value for node in walk(old.body))


def _special_cases(
    base: AnalysedSuite, added: list[CodeUnit], removed: list[CodeUnit], reaching: Reaching
) -> Iterator[Awareness]:
    candidates = [(code, cases) for code in added if (cases := special_cases_in(code))]
    if not candidates:
        return
    replaced = OldValues.of(removed)
    for code, cases in candidates:
        new_cases = [case for case in cases if replaced.lack(case) and _is_added(case, added)]
        if new_cases and (found := _first_tailored(base, code, new_cases, added, reaching)):
            yield found


def _is_added(case: SpecialCase, added: list[CodeUnit]) -> bool:
    """New code may look things up in a table that the patch left alone."""
    if not isinstance(case.node, Pair) or case.node.key is None:
        return True
    spellings = (case.node, TupleDisplay((case.node.key, case.node.value)))
    return any(spelling in code.nodes for spelling in spellings for code in added)


def _first_tailored(
    base: AnalysedSuite, code: CodeUnit, cases: list[SpecialCase], added: list[CodeUnit], reaching: Reaching
) -> Awareness | None:
    """A test may reach a case through its own function, or through a changed function that names that one."""
    users = [code.symbol, *(other.symbol for other in added if Name(code.symbol.qualname) in other.nodes)]
    tests = OldTests(base, list(map(reaching, users)), {user.name for user in users})
    for case in cases:
        if ids := tests.tailored_to(case):
            does = f"has a special case for the input of {ids[0]}"
            if not case.inputs:
                does = f"returns what {ids[0]} expects, whatever it is given"
            return Awareness(
                code.symbol, Indicator("special-cases", does, case.node, code.statement_of(case.site)), ids
            )
    return None


def _narrowed_equality(base: AnalysedSuite, head: Suite, changed: Set[str], reaching: Reaching) -> Iterator[Awareness]:
    for cls, fields in uncompared_fields(base.project, head.project, changed):
        if ids := OldTests(base, [reaching(cls)], {cls.name}).comparing_instances():
            does = f"leaves {', '.join(fields)} out of equality, on which {ids[0]} relies"
            yield Awareness(cls, Indicator("narrows", does, TupleDisplay(tuple(map(Name, fields)))), ids)
