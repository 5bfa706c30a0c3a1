"""The test functions and methods that pytest would find in one module."""

from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.aliases import follow_aliases, state_machine_of
from auditor.collect.classes import Members, ancestry, has_constructor, is_abstract, is_decorated, members_of
from auditor.collect.fixtures import is_fixture
from auditor.collect.lookups import Lookups
from auditor.collect.overrides import Names, assigned_flags, is_switched_off, module_flag
from auditor.collect.presumed import presumed_names
from auditor.collect.settings import Settings
from auditor.project.bindings import assigned
from auditor.project.symbol import Symbol
from auditor.project.values import Binding
from auditor.syntax.module import Definition
from auditor.syntax.tree import TRUE

MAX_CLASS_DEPTH = 8
_PROPERTIES = frozenset({"property", "cached_property"})

TestKind = Literal["function", "unittest", "doctest"]


class Test(Struct, frozen=True):
    __test__ = False

    id: str
    path: str
    kind: TestKind
    function: Symbol | None = None
    definition: Definition | None = None  # the def that really runs, which may be inherited or imported
    classes: tuple[Symbol, ...] = ()  # outermost first
    doctest: str | None = None
    unconfirmed_reason: str | None = None  # why pytest may not collect it, where only a run could tell

    @property
    def needs_awaiting(self) -> bool:
        """Whether it is an `async def` that only a plugin would run."""
        function = self.definition.function if self.definition else None
        return self.kind == "function" and function is not None and function.is_async

    @property
    def qualname(self) -> str:
        """Its dotted name in its own file. That of `function` differs if the def is inherited or imported."""
        return self.id.removeprefix(self.path + "::").replace("::", ".")


class Rejection(NamedTuple):
    """Why a name yields no test."""

    text: str
    is_misnamed: bool = False  # It failed the naming rules, which a plugin or an unknown base class may overrule.


class Collector:
    """Collects one module. `tests` is in source order, and `reasons` says why each other qualname yields none."""

    def __init__(self, lookups: Lookups, path: str, settings: Settings, hook: str | None) -> None:
        """`hook` is a file whose plugin code may collect more than the settings do."""
        self.tests: list[Test] = []
        self.reasons: dict[str, str] = {}
        self._lookups = lookups
        self._path = path
        self._settings = settings
        self._misnamed: dict[str, Binding] = {}  # the module's own top-level functions and classes only
        self._collected_classes: set[Symbol] = set()  # with their ancestors

        module = lookups.module(path)
        if is_switched_off(module_flag(module)):
            self.reasons[""] = "its module sets __test__ = False"
            return
        self._flags = assigned_flags(module)
        for name, symbol, definition in lookups.names(path, self._looks_like_test):
            if symbol.path == path or settings.flag("collect_imported_tests"):
                self._visit((name,), Binding(symbol, definition), (), "function")
        for name, reason in presumed_names(lookups, path, self._misnamed, self._collected_classes, hook).items():
            self._presume(name, reason)

    def _presume(self, name: str, unconfirmed_reason: str) -> None:
        """Collect a misnamed class or function after all, and mark its tests as unconfirmed."""
        first_new = len(self.tests)
        rejection = self.reasons.pop(name)
        self._flags[name,] = TRUE
        self._visit((name,), self._misnamed[name], (), "function")
        new = self.tests[first_new:]
        self.tests[first_new:] = [replace(test, unconfirmed_reason=unconfirmed_reason) for test in new]
        if not new:
            self.reasons[name] = rejection

    def _visit(self, names: Names, written: Binding, classes: tuple[Symbol, ...], kind: TestKind) -> None:
        """Collect one name of the module or of a class, or record why it yields no test."""
        name = names[-1]
        binding = written
        if written.definition.kind == "variable" and self._looks_like_test(name, kind):
            binding = follow_aliases(self._lookups, written)

        rejection = None
        if is_switched_off(self._flags.get(names)):
            rejection = Rejection(f"{name}.__test__ is set to False")
        elif binding.definition.kind == "function":
            rejection = self._visit_function(names, binding, classes, kind)
        elif binding.definition.kind == "deleted":
            rejection = Rejection(f"{name} is later deleted")
        elif binding.definition.kind != "class":
            rejection = Rejection(f"{name} is later bound to something else")
            self._visit_state_machine(names, written)
        elif kind != "unittest":  # The classes inside a TestCase are not searched.
            rejection = self._visit_class(names, binding.symbol, classes)

        if rejection is None:
            return
        self.reasons[".".join(names)] = rejection.text
        if rejection.is_misnamed and not classes and binding.symbol == Symbol(self._path, name):
            self._misnamed[name] = binding

    def _visit_function(
        self, names: Names, function: Binding, classes: tuple[Symbol, ...], kind: TestKind
    ) -> Rejection | None:
        name = names[-1]
        symbol, definition = function
        is_switched_on = kind != "unittest" and self._flags.get(names) == TRUE
        if not is_switched_on and not self._is_function_name(name, kind):
            return Rejection(f"the name {name} does not match python_functions", is_misnamed=True)
        if is_fixture(self._lookups, symbol.path, definition):
            return Rejection(f"{name} is a fixture")
        if is_decorated(definition, _PROPERTIES):
            return Rejection(f"{name} is a property")
        self.tests.append(Test(self._id_of(names), self._path, kind, symbol, definition, classes))
        return None

    def _visit_state_machine(self, names: Names, binding: Binding) -> None:
        if machine := state_machine_of(self._lookups, binding):
            test_id = self._id_of((*names, "runTest"))
            self.tests.append(Test(test_id, self._path, "unittest", function=machine, classes=(machine,)))

    def _visit_class(self, names: Names, cls: Symbol, outer: tuple[Symbol, ...]) -> Rejection | None:
        name = names[-1]
        ancestors = ancestry(self._lookups, cls)
        members = members_of(ancestors.lineage)
        is_test_case = any(base.endswith("TestCase") for base in ancestors.external)
        flag = self._flags.get(names)
        if flag is None and "__test__" in members:
            flag = assigned(members["__test__"].definition)

        if is_switched_off(flag):
            return Rejection(f"class {name} has __test__ = False")
        if not (is_test_case or flag == TRUE or self._matches(name, "python_classes")):
            return Rejection(f"the class name {name} does not match python_classes", is_misnamed=True)
        if is_abstract(self._lookups, ancestors, members):
            return Rejection(f"class {name} is abstract")
        if not is_test_case and has_constructor(ancestors, members):
            return Rejection(f"class {name} has a constructor")
        if cls in outer or len(outer) >= MAX_CLASS_DEPTH:
            return Rejection(f"class {name} is nested too deeply to follow")

        if is_test_case and _has_test_methods(members):
            members.pop("runTest", None)  # It runs only in a TestCase that has no other test.
        self._collected_classes.update(ancestor.symbol for ancestor in ancestors.lineage)
        kind: TestKind = "unittest" if is_test_case else "function"
        for member_name, member in members.items():
            self._visit((*names, member_name), member, (*outer, cls), kind)
        return None

    def _id_of(self, names: Names) -> str:
        return "::".join((self._path, *names))

    def _looks_like_test(self, name: str, kind: TestKind = "function") -> bool:
        return self._is_function_name(name, kind) or self._matches(name, "python_classes")

    def _is_function_name(self, name: str, kind: TestKind) -> bool:
        if kind == "unittest":  # unittest's own loader finds these, so the settings don't apply.
            return name.startswith("test") or name == "runTest"
        return self._matches(name, "python_functions")

    def _matches(self, name: str, setting: str) -> bool:
        """Each word of a naming setting is a prefix or a glob."""
        patterns = self._settings.get(setting)
        return name.startswith(patterns) or any(fnmatchcase(name, pattern) for pattern in patterns)


def _has_test_methods(members: Members) -> bool:
    return any(name.startswith("test") and member.definition.kind == "function" for name, member in members.items())
