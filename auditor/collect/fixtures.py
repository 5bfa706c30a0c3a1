"""The fixtures that one module or class offers, and those that a function asks for."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.collect.classes import ancestry, members_of
from auditor.collect.lookups import Lookups, callee
from auditor.project.bindings import assigned
from auditor.project.symbol import Symbol
from auditor.project.values import Binding, spelled
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Call, Expr, Import, ImportFrom, Name
from auditor.syntax.queries import dotted, keyword
from auditor.syntax.tree import Constant, Str

_PACKAGE_XUNIT = ("setUpModule", "setup_module", "tearDownModule", "teardown_module")
FUNCTION_XUNIT = ("setup_function", "teardown_function")
_CLASS_XUNIT = ("setup_class", "teardown_class", "setup_method", "teardown_method")
UNITTEST_XUNIT = ("setUp", "tearDown", "setUpClass", "tearDownClass", "asyncSetUp", "asyncTearDown", "setUpTestData")
PER_TEST = Str("function")
_SHARED = Str("class")
_STATIC_METHOD = Name("staticmethod")


class Fixture(Struct, frozen=True):
    name: str
    symbol: Symbol
    definition: Definition
    autouse: bool = False
    params: Expr | None = None
    scope: Expr = PER_TEST
    xunit: bool = False  # setUp, setup_module and the like, which act as autouse fixtures


Offered = dict[str, Fixture]  # by one module or class, by name


def module_fixtures(lookups: Lookups, path: str) -> Offered:
    bindings = lookups.module(path).bindings

    def may_be_fixture(imported: str) -> bool:
        # Resolving every import would parse production code for each test file, so only conftests get that.
        source = _source_module(bindings[imported][-1])
        is_likely = path.endswith("conftest.py") or "test" in source or "fixture" in source
        # Reading a class would make the cached answer depend on every edit to that class.
        return is_likely and not lookups.is_class(path, imported)

    return _offered(lookups, lookups.names(path, may_be_fixture), _PACKAGE_XUNIT + FUNCTION_XUNIT)


def package_fixtures(lookups: Lookups, path: str) -> Offered:
    """pytest takes only module set-up and tear-down from a package, which may re-export thousands of names."""
    bindings = [(name, *found) for name in _PACKAGE_XUNIT if (found := lookups.find(path, Name(name)))]
    return _offered(lookups, bindings, _PACKAGE_XUNIT)


def class_fixtures(lookups: Lookups, cls: Symbol) -> Offered:
    members = members_of(ancestry(lookups, cls).lineage)
    bindings = [(name, *member) for name, member in members.items()]
    return _offered(lookups, bindings, _CLASS_XUNIT + UNITTEST_XUNIT)


def is_fixture(lookups: Lookups, path: str, definition: Definition) -> bool:
    return _fixture_call(lookups, path, definition.decorators) is not None


def requested_names(definition: Definition) -> list[str]:
    """The parameters that pytest would fill: those with no default."""
    function = definition.function
    if function is None:
        return []
    names = [each.name for each in function.parameters if each.kind in ("either", "keyword") and each.default is None]
    takes_self = "." in definition.qualname and _STATIC_METHOD not in function.decorators
    return names[1:] if takes_self else names


def _source_module(definition: Definition) -> str:
    """The module that an import takes a name from. "" for any other binding."""
    if type(definition.node) is ImportFrom:
        return definition.node.module
    if type(definition.node) is Import:
        return definition.node.bound_module
    return ""


def _offered(
    lookups: Lookups, bindings: Iterable[tuple[str, Symbol, Definition]], xunit_names: tuple[str, ...]
) -> Offered:
    offered = {}
    for name, symbol, definition in bindings:
        if fixture := _as_fixture(lookups, name, Binding(symbol, definition), name in xunit_names):
            offered[fixture.name] = fixture
    return offered


def _as_fixture(lookups: Lookups, name: str, binding: Binding, is_xunit: bool) -> Fixture | None:
    path = binding.symbol.path
    decorators = binding.definition.decorators
    value = assigned(binding.definition)
    if isinstance(value, Call) and value.args and _fixture_call(lookups, path, [value]):
        # `name = fixture(function)` or `name = fixture(...)(function)`
        function, *_ = value.args
        decorators = (value.function if isinstance(value.function, Call) else value,)
        binding = lookups.find(path, function) or binding
    elif is_xunit and value and dotted(value):  # `setup_method = other_function`
        binding = lookups.find(path, value) or binding

    if binding.definition.kind != "function":
        return None
    if call := _fixture_call(lookups, path, decorators):
        return _declared_fixture(lookups, path, name, binding, call)
    if is_xunit:
        scope = _SHARED if name.lower().endswith(("class", "module", "data")) else PER_TEST
        return Fixture(name, binding.symbol, binding.definition, autouse=True, scope=scope, xunit=True)
    return None


def _declared_fixture(lookups: Lookups, path: str, name: str, function: Binding, call: Call) -> Fixture:
    """The fixture that a `fixture(...)` call in `path` makes of a function."""
    given_name = keyword(call, "name")
    autouse = keyword(call, "autouse")
    is_on_request = autouse is None or (isinstance(autouse, Constant) and not autouse.value)
    return Fixture(
        name=given_name.value if isinstance(given_name, Str) else name,
        symbol=function.symbol,
        definition=function.definition,
        autouse=not is_on_request,
        params=keyword(call, "params"),
        scope=lookups.value(path, keyword(call, "scope") or PER_TEST).node,
    )


def _fixture_call(lookups: Lookups, path: str, decorators: Iterable[Expr]) -> Call | None:
    """The `fixture(...)` call among some decorators, through any alias. A bare `fixture` counts as `fixture()`."""
    for decorator in decorators:
        target = callee(decorator)
        if not _names_fixture(lookups, path, target):
            home, target = lookups.value(path, target)
            if not _names_fixture(lookups, home, callee(target)):
                continue
        if isinstance(decorator, Call):
            return decorator
        if isinstance(target, Call):
            return target
        return Call(target, (), ())
    return None


def _names_fixture(lookups: Lookups, path: str, node: Expr) -> bool:
    name = spelled(lookups.module(path), node)
    _, _, last = name.rpartition(".")
    return last in ("fixture", "yield_fixture") and ".mark." not in name
