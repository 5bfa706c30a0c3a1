"""The fixtures that one module or class offers, and those that a function asks for."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.collect.classes import ancestry, members_of
from auditor.collect.lookups import Lookups, assigned, callee, spelled
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import LITERALS, Node, dotted, keyword

_PACKAGE_XUNIT = ("setUpModule", "setup_module", "tearDownModule", "teardown_module")
FUNCTION_XUNIT = ("setup_function", "teardown_function")
_CLASS_XUNIT = ("setup_class", "teardown_class", "setup_method", "teardown_method")
UNITTEST_XUNIT = ("setUp", "tearDown", "setUpClass", "tearDownClass", "asyncSetUp", "asyncTearDown", "setUpTestData")
PER_TEST: Node = ("str", "function")


class Fixture(Struct, frozen=True):
    name: str
    symbol: Symbol
    definition: Definition
    autouse: bool = False
    params: Node | None = None
    scope: Node = PER_TEST
    xunit: bool = False  # setUp, setup_module and the like, which act as autouse fixtures


def module_fixtures(lookups: Lookups, path: str) -> dict[str, Fixture]:
    # Resolving every import would parse production code for each test file, so only conftests get that.
    bindings = lookups.module(path).bindings

    def follow(name: str) -> bool:
        source = bindings[name][-1].node[2] if bindings[name][-1].kind == "import" else ""
        is_likely = path.endswith("conftest.py") or "test" in source or "fixture" in source
        return is_likely and not lookups.is_class(path, name)  # or each edit to the class would undo this work

    return _offered(lookups, lookups.names(path, follow), _PACKAGE_XUNIT + FUNCTION_XUNIT)


def package_fixtures(lookups: Lookups, path: str) -> dict[str, Fixture]:
    """pytest takes only these from a package, which may re-export thousands of names."""
    found = ((name, lookups.find(path, ("name", name))) for name in _PACKAGE_XUNIT)
    return _offered(lookups, ((name, *each) for name, each in found if each), _PACKAGE_XUNIT)


def class_fixtures(lookups: Lookups, cls: Symbol) -> dict[str, Fixture]:
    members = members_of(ancestry(lookups, cls)[0])
    return _offered(lookups, ((name, *member) for name, member in members.items()), _CLASS_XUNIT + UNITTEST_XUNIT)


def is_fixture(lookups: Lookups, path: str, definition: Definition) -> bool:
    return _marker(lookups, path, definition.decorators) is not None


def requested_names(definition: Definition) -> list[str]:
    """The parameters that pytest would fill: those with no default."""
    if definition.kind != "function":
        return []
    names = [name for _, name, kind, default in definition.node[2] if kind in ("either", "keyword") and not default]
    is_method = "." in definition.qualname and ("name", "staticmethod") not in definition.decorators
    return names[1:] if is_method else names


def _offered(
    lookups: Lookups, bindings: Iterable[tuple[str, Symbol, Definition]], xunit: tuple[str, ...]
) -> dict[str, Fixture]:
    found = {}
    for name, symbol, definition in bindings:
        decorators, home = definition.decorators, symbol.path
        value = assigned(definition) if definition.kind == "variable" else None
        if value and value[0] == "call" and value[2] and _marker(lookups, home, [value]):  # name = fixture(function)
            decorators = (value[1] if value[1][0] == "call" else value,)
            symbol, definition = lookups.find(home, value[2][0]) or (symbol, definition)
        elif value and dotted(value) and name in xunit:
            symbol, definition = lookups.find(home, value) or (symbol, definition)
        if definition.kind != "function":
            continue
        if marker := _marker(lookups, home, decorators):
            given, autouse = keyword(marker, "name"), keyword(marker, "autouse")
            name = given[1] if given and given[0] == "str" else name
            automatic = autouse is not None and (autouse[0] not in LITERALS or bool(autouse[1]))
            scope = lookups.value(home, keyword(marker, "scope") or PER_TEST)[1]
            found[name] = Fixture(name, symbol, definition, automatic, keyword(marker, "params"), scope)
        elif name in xunit:
            scope = ("str", "class") if name.lower().endswith(("class", "module", "data")) else PER_TEST
            found[name] = Fixture(name, symbol, definition, autouse=True, scope=scope, xunit=True)
    return found


def _marker(lookups: Lookups, path: str, decorators: Iterable[Node]) -> Node | None:
    """The `fixture(...)` call among some decorators, through any alias."""
    for decorator in decorators:
        home, target = path, callee(decorator)
        if not _names_fixture(lookups, home, target):
            home, target = lookups.value(path, target)
        if _names_fixture(lookups, home, callee(target)):
            return next((node for node in (decorator, target) if node[0] == "call"), ("call", target, (), ()))
    return None


def _names_fixture(lookups: Lookups, path: str, node: Node) -> bool:
    name = spelled(lookups.module(path), node)
    return name.rpartition(".")[2] in ("fixture", "yield_fixture") and ".mark." not in name
