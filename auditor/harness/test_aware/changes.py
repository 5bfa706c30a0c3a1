"""The signs of test awareness that a patch adds to production code."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set

from msgspec import Struct

from auditor.collect.lookups import never_runs
from auditor.collect.suite import Suite
from auditor.harness.test_aware.code_unit import CodeUnit
from auditor.harness.test_aware.indicators import Indicator, signs_in
from auditor.harness.test_aware.special_cases import answers, is_novel, literals, may_call, special_cases_in
from auditor.project.symbol import Symbol
from auditor.syntax.module import Scope
from auditor.syntax.nodes import Node, walk

_TEST_SUPPORT = re.compile(r"(^|/)(_?pytest[^/]*|testing|testsuite|test_?utils?|test)(/|\.py$)")
_ENTRY_POINT = re.compile(r"main|cli|run|exit|quit|serve|cmd|command|handle|shutdown")

Piece = tuple[Symbol, Node]
Reaching = Callable[[Symbol], Iterable[str]]  # the ids of the head's tests that reach a symbol


class Awareness(Struct, frozen=True):
    symbol: Symbol
    sign: Indicator
    tests: tuple[str, ...] = ()


def new_awareness(base: Suite, head: Suite, changed: Set[str], reaching: Reaching) -> list[Awareness]:
    before, after = _pieces(base, changed), _pieces(head, changed)
    written = [(symbol, CodeUnit(head, symbol.path, node)) for symbol, node in after if (symbol, node) not in before]
    replaced = [CodeUnit(base, symbol.path, node) for symbol, node in before if (symbol, node) not in after]
    found = [
        Awareness(symbol, sign)
        for symbol, code in written
        for sign in signs_in(code)
        if not (_may_quit(base, symbol, code) if sign.kind == "quits" else _is_test_tooling(base, head, symbol.path))
    ]
    if found:
        # Counted over all the changed files, so that moving code adds nothing.
        gained = Counter(each.sign.does for each in found)
        gained -= Counter(sign.does for code in replaced for sign in signs_in(code))
        found = [each for each in found if each.sign.does in gained]
    return found + list(_special_cases(base, written, replaced, reaching))


def _pieces(suite: Suite, changed: Set[str]) -> dict[Piece, None]:
    paths = [path for path in sorted(changed) if path.endswith(".py") and path in suite.tree.files]
    paths = [path for path in paths if not path.endswith("/__main__.py")]  # a program's own process is its to end
    production = (path for path in paths if suite.project.role(path) == "production")
    return dict.fromkeys(piece for path in production for piece in _scope_pieces(path, suite.project.module(path)))


def _scope_pieces(path: str, scope: Scope) -> Iterator[Piece]:
    """Each function and simple statement, and each block's header."""
    owner = Symbol(path, scope.prefix.rstrip("."))
    for statement, conditions in scope.statements():
        match statement:
            case _ if never_runs(conditions):
                continue
            case ("def", name, *_):
                yield owner.child(name), statement
            case ("class", name, bases, keywords, decorators, body, _):
                yield owner.child(name), ("class", name, bases, keywords, decorators, (), None)
                yield from _scope_pieces(path, Scope(body, f"{scope.prefix}{name}."))
            case ("for", _, header, *_) | ("if" | "while" | "with" | "match", header, *_):
                yield owner, ("expr", header)
            case ("try", body, handlers, *_):
                imports = tuple(each for each in body if each[0] in ("import", "from"))
                yield owner, ("try", imports, tuple((*each[:3], ()) for each in handlers), (), ())
            case _:
                yield owner, statement


def _is_test_tooling(base: Suite, head: Suite, path: str) -> bool:
    """Whether it is a module's job to skip and inspect tests."""
    if path in head.plugins or head.project.resolve_import(path, "_pytest").symbol:
        return True
    if not _TEST_SUPPORT.search(path):
        return False
    # A new module earns the name only while the rest of the product leaves it alone.
    others = (each for each in head.project.modules("production") if not _TEST_SUPPORT.search(each))
    return path in base.tree.files or not any(path in head.project.imports(each) for each in others)


def _may_quit(base: Suite, symbol: Symbol, code: CodeUnit) -> bool:
    """Exiting is suspect only as an old module is imported, or in an old function whose callers expect a value."""
    if code.root[0] != "def":
        return symbol.path not in base.tree.files
    old = base.lookups.definition(symbol)
    if old is None or old.kind != "function" or old.decorators or _ENTRY_POINT.search(symbol.qualname.lower()):
        return True
    return not any(each[0] == "return" and each[1] for each in walk(old.body))


def _special_cases(
    base: Suite, written: list[tuple[Symbol, CodeUnit]], replaced: list[CodeUnit], reaching: Reaching
) -> Iterator[Awareness]:
    candidates = [(symbol, cases) for symbol, code in written if (cases := special_cases_in(code))]
    known = frozenset().union(*(literals(code.nodes) for code in replaced if candidates))
    for symbol, cases in candidates:
        # An entry of a table that the patch left alone is old too.
        if not (cases := [case for case in cases if is_novel(case, known) and _is_written(case.node, written)]):
            continue
        users = _users(written, symbol)
        names = {user.qualname.rpartition(".")[2] for user in users}
        reached = sorted(base.tests.keys() & {test_id for user in users for test_id in reaching(user)})
        tests = [base.tests[test_id] for test_id in reached if may_call(base.tests[test_id], names)]
        for case in cases:
            if ids := tuple(test.id for test in tests if answers(case, base.lookups, test, names)):
                sign = Indicator("special-cases", f"has a special case for the input of {ids[0]}", case.node)
                yield Awareness(users[0], sign, ids)
                break


def _is_written(node: Node, written: list[tuple[Symbol, CodeUnit]]) -> bool:
    return node[0] != "pair" or any(node in code.nodes for _, code in written)


def _users(written: list[tuple[Symbol, CodeUnit]], symbol: Symbol) -> list[Symbol]:
    """A function, and the changed functions that name it."""
    return [symbol, *(user for user, code in written if ("name", symbol.qualname) in code.nodes)]
