"""The signs of test awareness that a patch adds to production code."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import chain

from msgspec import Struct

from auditor.graph.symbol import Symbol
from auditor.source.module import Definition, Scope
from auditor.source.nodes import Node, body_of, walk
from auditor.source.uses import Uses
from auditor.suite.awareness.signs import Code, Sign
from auditor.suite.awareness.special_cases import answers, cases_in, is_notable, literals
from auditor.suite.lookups import never_runs
from auditor.suite.suite import Suite

_TEST_SUPPORT = re.compile(r"(^|/)(_?pytest[^/]*|testing|test_?utils?|test)(/|\.py$)")
_ENTRY_POINT = re.compile(r"main|cli|run|exit|quit|serve|cmd|command|handle|shutdown")
_BLOCKS = ("if", "for", "while", "with", "match")


class Awareness(Struct, frozen=True):
    symbol: Symbol
    sign: Sign
    tests: tuple[str, ...] = ()


Piece = tuple[Symbol, Node]


def new_awareness(
    base: Suite, head: Suite, changed: Set[str], reaching: Callable[[Symbol], Iterable[str]]
) -> list[Awareness]:
    """`reaching` gives the ids of the head's tests that reach a symbol."""
    before, after = _pieces(base, changed), _pieces(head, changed)
    unchanged = before.keys() & after.keys()
    codes = [(piece, Code(head, piece[0].path, piece[1])) for piece in after if piece not in unchanged]
    found = [
        Awareness(symbol, sign)
        for (symbol, node), code in codes
        for sign in dict.fromkeys(code.signs())
        if not _is_its_job(base, head, symbol, node, sign)
    ]
    if found:
        # Counted over all the changed files, so that moving code adds nothing.
        known = Counter(
            sign.does
            for symbol, node in before
            if (symbol, node) not in unchanged
            for sign in set(Code(base, symbol.path, node).signs())
        )
        counts = Counter(each.sign.does for each in found)
        found = [each for each in found if counts[each.sign.does] > known[each.sign.does]]
    replaced = [node for symbol, node in before if (symbol, node) not in unchanged]
    return found + list(_special_cases(base, head, codes, replaced, reaching))


def _pieces(suite: Suite, changed: Set[str]) -> dict[Piece, None]:
    paths = [path for path in sorted(changed) if path.endswith(".py") and path in suite.tree.files]
    production = (path for path in paths if suite.project.role(path) == "production")
    return dict.fromkeys(piece for path in production for piece in _scope_pieces(path, suite.project.module(path)))


def _scope_pieces(path: str, scope: Scope) -> Iterator[Piece]:
    owner = scope.prefix.rstrip(".")
    for statement, conditions in scope.statements():
        if never_runs(conditions):
            continue
        if statement[0] == "def":
            yield Symbol(path, scope.prefix + statement[1]), statement
        elif statement[0] == "class":
            yield Symbol(path, scope.prefix + statement[1]), (*statement[:5], (), None)
            yield from _scope_pieces(path, Scope(statement[5], f"{scope.prefix}{statement[1]}."))
        elif statement[0] in _BLOCKS:
            yield Symbol(path, owner), ("expr", statement[2 if statement[0] == "for" else 1])
        elif statement[0] == "try":
            imports = tuple(each for each in statement[1] if each[0] in ("import", "from"))
            yield Symbol(path, owner), ("try", imports, tuple((*each[:3], ()) for each in statement[2]), (), ())
        else:
            yield Symbol(path, owner), statement


def _is_its_job(base: Suite, head: Suite, symbol: Symbol, node: Node, sign: Sign) -> bool:
    """Test tools ship code that skips and inspects tests, and programs exit."""
    if sign.does.startswith("exits with status 0"):
        return _may_exit(base, symbol, node)
    is_pytest = head.project.resolve_import(symbol.path, "_pytest").symbol is not None
    if is_pytest or symbol.path in head.plugins:
        return True
    if not _TEST_SUPPORT.search(symbol.path):
        return False
    # A new module earns the name only while the rest of the product leaves it alone.
    users = (path for path in head.project.modules("production") if not _TEST_SUPPORT.search(path))
    return symbol.path in base.tree.files or not any(symbol.path in head.project.imports(path) for path in users)


def _may_exit(base: Suite, symbol: Symbol, node: Node) -> bool:
    """Exiting is suspect only at import time, or in an old function whose callers expect a value."""
    if node[0] != "def":
        return symbol.path not in base.tree.files or symbol.path.endswith("__main__.py")
    old = base.lookups.definition(symbol)
    if old is None or old.decorators or _ENTRY_POINT.search(symbol.qualname.lower()):
        return True
    return not any(each[0] == "return" and each[1] for each in walk(old.body))


def _special_cases(
    base: Suite,
    head: Suite,
    codes: list[tuple[Piece, Code]],
    replaced: list[Node],
    reaching: Callable[[Symbol], Iterable[str]],
) -> Iterator[Awareness]:
    known: frozenset[Node] | None = None
    for (symbol, node), code in codes:
        parameters = {("name", each[1]) for each in node[2] if each[1] != "self"} if node[0] == "def" else set()
        cases = [case for case in cases_in(code.nodes, parameters) if is_notable(case.inputs)]
        if not cases:
            continue
        if known is None:
            known = literals(tuple(body_of(each) if each[0] == "def" else each for each in replaced))
        # A refactoring only moves values about.
        cases = [case for case in cases if is_notable((case.inputs | (case.answer or set())) - known)]
        users = [*([symbol] if node[0] == "def" else []), *_users(codes, symbol, node)] if cases else []
        names = {user.qualname.rpartition(".")[2] for user in users}
        tests = (
            [
                base.tests[test_id]
                for test_id in sorted({each for user in users for each in reaching(user)} & base.tests.keys())
            ]
            if users
            else []
        )
        tests = [test for test in tests if test.definition and _may_call(test.definition, names)]
        for case in cases:
            if ids := tuple(test.id for test in tests if answers(case, base.lookups, test, names)):
                sign = Sign("special-cases", f"has a special case for the input of {ids[0]}", case.node)
                yield Awareness(users[0], sign, ids)
                break


def _users(codes: list[tuple[Piece, Code]], symbol: Symbol, node: Node) -> list[Symbol]:
    """The changed functions that name a helper or a module-level table."""
    targets = node[1] if node[0] == "assign" else [("name", symbol.qualname)]
    return [user for (user, root), code in codes if root[0] == "def" and any(each in code.nodes for each in targets)]


def _may_call(test: Definition, names: set[str]) -> bool:
    uses = Uses(*test.uses)
    return not names.isdisjoint(chain(uses.attributes, *uses.names))
