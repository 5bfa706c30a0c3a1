"""The test functions and methods that pytest would find in one module."""

from fnmatch import fnmatchcase
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.classes import Binding, ancestry, members_of, scope_of
from auditor.collect.fixtures import is_fixture
from auditor.collect.lookups import MAX_HOPS, Lookups, assigned, callee, in_force, spelled
from auditor.collect.presumed import presumed_names
from auditor.collect.settings import Settings
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import LITERALS, TRUE, Node, dotted

MAX_CLASS_DEPTH = 8
_MISNAMED = "does not match"
_GENERATES_INIT = {"dataclass", "define", "frozen", "mutable", "s", "attrs"}
_BASES_WITH_INIT = ("builtins.", "enum.", "typing.NamedTuple", "pydantic.BaseModel")
_NOT_CALLABLE = {"property", "cached_property"}


class Test(Struct, frozen=True):
    __test__ = False

    id: str
    path: str
    kind: Literal["function", "unittest", "doctest"]
    function: Symbol | None = None
    definition: Definition | None = None  # the def that really runs, which may be inherited or imported
    classes: tuple[Symbol, ...] = ()  # outermost first
    doctest: str | None = None
    doubt: str | None = None  # why pytest may not collect it, where only a run could tell


class Collector:
    """`tests` in source order, and `reasons`: why a qualname that is written in the module yields none."""

    def __init__(self, lookups: Lookups, path: str, settings: Settings, hook: str | None) -> None:
        """`hook` is a file whose plugin code may collect more than the settings do."""
        self._lookups, self._path, self._settings = lookups, path, settings
        self.tests: list[Test] = []
        self.reasons: dict[str, str] = {}
        self._passed_over: dict[str, Binding] = {}  # for their names alone
        self._classes: set[Symbol] = set()  # those collected, and their ancestors
        module = lookups.module(path)
        if _is_false(_own_value(module, "__test__")):
            self.reasons[""] = "its module sets __test__ = False"
            return
        self._flags = _test_flags(module)
        for name, symbol, definition in lookups.names(path, self._looks_like_test):
            if symbol.path == path or settings.flag("collect_imported_tests"):
                self._visit((name,), (symbol, definition), (), unittest=False)
        for name, doubt in presumed_names(lookups, path, self._passed_over, self._classes, hook).items():
            self._presume(name, doubt)

    def _presume(self, name: str, doubt: str) -> None:
        """Collect a class or function whatever it is called."""
        first, reason = len(self.tests), self.reasons.pop(name)
        self._flags[name,] = TRUE
        self._visit((name,), self._passed_over[name], (), unittest=False)
        self.tests[first:] = [replace(test, doubt=doubt) for test in self.tests[first:]]
        if first == len(self.tests):
            self.reasons[name] = reason

    def _looks_like_test(self, name: str) -> bool:
        return self._named(name, "python_functions") or self._named(name, "python_classes")

    def _named(self, name: str, key: str) -> bool:
        patterns = self._settings.get(key)
        return name.startswith(patterns) or any(fnmatchcase(name, pattern) for pattern in patterns)

    def _visit(self, names: tuple[str, ...], binding: Binding, classes: tuple[Symbol, ...], unittest: bool) -> None:
        name = names[-1]
        wanted = name.startswith("test") or name == "runTest" if unittest else self._named(name, "python_functions")
        flag = self._flags.get(names)
        symbol, definition = binding
        if definition.kind == "variable" and (wanted or self._named(name, "python_classes")):
            symbol, definition = self._unwrap(binding)
        reason = None
        if _is_false(flag):
            reason = f"{name}.__test__ is set to False"
        elif definition.kind == "class":
            reason = None if unittest else self._visit_class(names, symbol, classes, flag)
        elif definition.kind != "function":
            reason = f"{name} is later {'deleted' if definition.kind == 'deleted' else 'bound to something else'}"
            self._visit_state_machine(names, binding)
        elif not wanted and (unittest or flag != TRUE):
            reason = f"the name {name} {_MISNAMED} python_functions"
        elif is_fixture(self._lookups, symbol.path, definition):
            reason = f"{name} is a fixture"
        elif _decorated(definition, _NOT_CALLABLE):
            reason = f"{name} is a property"
        else:
            test_id = "::".join((self._path, *names))
            kind: Literal["function", "unittest"] = "unittest" if unittest else "function"
            self.tests.append(Test(test_id, self._path, kind, symbol, definition, classes))
        if reason:
            self.reasons[".".join(names)] = reason
            if not classes and _MISNAMED in reason and symbol == (self._path, name):
                self._passed_over[name] = symbol, definition

    def _unwrap(self, binding: Binding) -> Binding:
        """Follow `test_b = test_a` and `test_a = decorate(test_a)` to the def."""
        symbol, definition = binding
        for _ in range(MAX_HOPS):
            value = assigned(definition) if definition.kind == "variable" else None
            if value and value[0] == "call" and len(value[2]) == 1:
                value = value[2][0]
            if value is None or (parts := dotted(value)) is None:
                break
            scope = scope_of(self._lookups, symbol)
            earlier = scope.ordered[: scope.ordered.index(definition)]
            local = in_force([each for each in earlier if (each.name,) == parts and each.kind != "import"])
            found = (Symbol(symbol.path, local.qualname), local) if local else self._lookups.find(symbol.path, value)
            if found is None:
                break
            symbol, definition = found
        return symbol, definition

    def _visit_state_machine(self, names: tuple[str, ...], binding: Binding) -> None:
        """Hypothesis's `TestCart = CartMachine.TestCase`."""
        value = assigned(binding[1])
        if value and value[0] == "attr" and value[2] == "TestCase":
            machine = self._lookups.find(binding[0].path, value[1])
            if machine and machine[1].kind == "class":
                test_id = "::".join((self._path, *names, "runTest"))
                self.tests.append(Test(test_id, self._path, "unittest", machine[0], None, (machine[0],)))

    def _visit_class(
        self, names: tuple[str, ...], cls: Symbol, outer: tuple[Symbol, ...], flag: Node | None
    ) -> str | None:
        """Collect a class's tests, or say why it has none."""
        lineage, external = ancestry(self._lookups, cls)
        members = members_of(lineage)
        unittest = any(base.endswith("TestCase") for base in external)
        if flag is None and "__test__" in members:
            flag = assigned(members["__test__"][1])
        if _is_false(flag):
            return f"class {names[-1]} has __test__ = False"
        if not (unittest or flag == TRUE or self._named(names[-1], "python_classes")):
            return f"the class name {names[-1]} {_MISNAMED} python_classes"
        if self._is_abstract(lineage, external, members):
            return f"class {names[-1]} is abstract"
        if not unittest and _has_constructor(lineage, external, members):
            return f"class {names[-1]} has a constructor"
        if cls in outer or len(outer) >= MAX_CLASS_DEPTH:
            return f"class {names[-1]} is nested too deeply to follow"
        if unittest and any(name.startswith("test") and each[1].kind == "function" for name, each in members.items()):
            members.pop("runTest", None)
        self._classes.update(symbol for symbol, _ in lineage)
        for name, binding in members.items():
            self._visit((*names, name), binding, (*outer, cls), unittest)
        return None

    def _is_abstract(self, lineage: list[Binding], external: list[str], members: dict[str, Binding]) -> bool:
        if not any(_decorated(member, {"abstractmethod", "abstractproperty"}) for _, member in members.values()):
            return False
        return "abc.ABC" in external or any(
            key == "metaclass" and spelled(self._lookups.module(symbol.path), value) == "abc.ABCMeta"
            for symbol, definition in lineage
            for _, key, value in definition.node[3]
        )


def _has_constructor(lineage: list[Binding], external: list[str], members: dict[str, Binding]) -> bool:
    return (
        "__init__" in members
        or "__new__" in members
        or any(_decorated(definition, _GENERATES_INIT) for _, definition in lineage)
        or any(base.startswith(_BASES_WITH_INIT) and base != "builtins.object" for base in external)
    )


def _decorated(definition: Definition, names: set[str]) -> bool:
    chains = (dotted(callee(decorator)) for decorator in definition.decorators)
    return any(chain and chain[-1] in names and "mark" not in chain for chain in chains)


def _own_value(scope: Scope, name: str) -> Node | None:
    definition = in_force(scope.bindings.get(name, []))
    return assigned(definition) if definition else None


def _is_false(node: Node | None) -> bool:
    return node is not None and node[0] in LITERALS and not node[1]


def _test_flags(scope: Scope, prefix: tuple[str, ...] = ()) -> dict[tuple[str, ...], Node]:
    """What `name.__test__ = value` statements assign, by the names of their target."""
    flags = {}
    for statement, _ in scope.statements():
        for target in statement[1] if statement[0] == "assign" else ():
            if target[0] == "attr" and target[2] == "__test__" and (parts := dotted(target[1])):
                flags[prefix + parts] = statement[2]
    for definition in scope.ordered:
        if definition.members is not None:
            flags |= _test_flags(definition.members, (*prefix, definition.name))
    return flags
