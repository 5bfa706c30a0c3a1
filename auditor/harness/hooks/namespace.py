"""The names in a body as it is read: whose object each expression refers to, and what it stands for."""

from collections.abc import Iterable

from msgspec.structs import replace

from auditor.collect.lookups import Lookups
from auditor.harness.hooks.flow import Body
from auditor.harness.hooks.origins import (
    Bindings,
    Origin,
    copied,
    from_pytest,
    library_origin,
    lists_tests,
    module_origin,
    resolved_origin,
)
from auditor.harness.hooks.vocabulary import LEADS_TO
from auditor.models.containers import COPIERS
from auditor.models.frameworks import RUNNER_PACKAGES
from auditor.models.imports import MODULE_GETTERS
from auditor.project.symbol import Symbol
from auditor.project.values import spelled
from auditor.syntax.import_targets import import_target, text_pattern
from auditor.syntax.nodes import (
    Attribute,
    Await,
    BoolOp,
    Call,
    Comprehension,
    Expr,
    FunctionDef,
    IfExp,
    Import,
    ImportFrom,
    Lambda,
    ListDisplay,
    Name,
    NamedExpr,
    Slice,
    Starred,
    Subscript,
    TupleDisplay,
    Yield,
)
from auditor.syntax.queries import bound_names, dotted
from auditor.syntax.tree import Node, map_children

ITEM = Name("item")  # stands for the test at hand in a condition
MAX_ALIASES = 3  # followed from one name
_VIEWS = ("builtins.vars", "builtins.type", "inspect.getmodule", "inspect.unwrap")
_LIVE_STATE = ("decimal.getcontext", "hypothesis.settings.get_profile", "sys._getframe", "inspect.currentframe")


class Namespace:
    """The names in one module or function body, bound as its steps are read in order."""

    def __init__(self, lookups: Lookups, body: Body, known: Bindings, in_hook: bool = False) -> None:
        self.lookups = lookups
        self.body = body
        self.path = body.path
        self.in_hook = in_hook
        self.known = known
        self.nested: dict[str, FunctionDef | Import | ImportFrom] = {}
        self.globals: set[str] = set()  # those declared so
        self._values: dict[str, Expr | None] = {}  # what a local was assigned, if only once

    @property
    def place(self) -> Symbol:
        return Symbol(self.path, self.body.qualname)

    def bind(self, target: Expr, origin: Origin | None, value: Expr | None = None) -> None:
        for name in bound_names(target):
            is_first_value = name not in self._values and isinstance(target, Name)
            self._values[name] = value if is_first_value else None
            self.nested.pop(name, None)
            # A module's own variables are left to `resolve`, which gives them their symbol.
            if origin or not (self.body.is_module or self.known.get(name) or name in self.globals):
                self.known[name] = origin

    def bind_loop_variable(self, target: Expr, iterable: Expr) -> None:
        if isinstance(iterable, (ListDisplay, TupleDisplay)):
            self.bind(target, self._first_origin(iterable.items, 0))
            return
        source = self.origin(iterable)
        is_from_pytest = source is not None and source.owner in ("pytest", "copy")
        self.bind(target, self._element(source) if is_from_pytest else None)

    def origin(self, node: Expr | None, depth: int = 0) -> Origin | None:
        match node:
            case Name():
                return self._named(node, depth)
            case Attribute():
                return self.attribute(self.origin(node.value, depth), node.name)
            case Call():
                return self._returned(node, depth)
            case Subscript(index=Slice()):
                return copied(self.origin(node.value, depth))
            case Subscript():
                return self._element(self.origin(node.value, depth), node.index)
            case Yield():
                return from_pytest("outcome")
            case Await() | NamedExpr() | Starred():
                return self.origin(node.value, depth)
            case BoolOp():
                return self._first_origin(node.values, depth)
            case IfExp():
                return self._first_origin((node.then, node.otherwise), depth)
            case Comprehension(clauses=(first, *_)):
                return copied(self.origin(first.iterable, depth))
        return None

    def _first_origin(self, candidates: Iterable[Expr], depth: int) -> Origin | None:
        return next(filter(None, (self.origin(each, depth) for each in candidates)), None)

    def _named(self, name: Name, depth: int) -> Origin | None:
        if name.id in self.known:
            return self.known[name.id]
        if statement := self.nested.get(name.id):
            return None if isinstance(statement, FunctionDef) else self.imported(import_target(statement))
        if name.id == "__builtins__":
            return library_origin("builtins")
        spelling = spelled(self.lookups.module(self.path), name)
        if _is_test_tool(spelling):
            return library_origin(spelling)
        found = resolved_origin(self.lookups.resolve(self.path, (name.id,)))
        if found and found.symbol and not found.parts:
            return self._aliased(found.symbol, depth) or found
        return found

    def _aliased(self, variable: Symbol, depth: int) -> Origin | None:
        """The origin of the value that a module's variable was assigned."""
        if depth < MAX_ALIASES and (value := self.lookups.assigned_to(variable)):
            return Namespace(self.lookups, Body(value.path, []), {}).origin(value.node, depth + 1)
        return None

    def imported(self, name: str) -> Origin | None:
        if _is_test_tool(name):
            return library_origin(name)
        return resolved_origin(self.lookups.resolve_import(self.path, name))

    def attribute(self, owner: Origin | None, name: str) -> Origin | None:
        if owner is None or owner.owner == "copy":
            return None
        if name == "__dict__":
            return owner
        if owner.owner == "pytest" and name in LEADS_TO and (name != "items" or owner.parts == ("session",)):
            return from_pytest(name)
        if owner.symbol and not owner.symbol.qualname and not owner.parts:
            return self._module_member(owner.symbol.path, name) or owner.child(name)
        return owner.child(name)

    def _module_member(self, path: str, name: str) -> Origin | None:
        member = self.lookups.resolve(path, (name,))
        if member.symbol and not member.rest:
            return Origin("repository", (), member.symbol)
        if path.endswith("__init__.py") and (submodule := self.lookups.module_path(path, "." + name)):
            return module_origin(submodule)
        return None

    def _element(self, owner: Origin | None, key: Expr | None = None) -> Origin | None:
        if owner is None:
            return None
        if lists_tests(owner):
            return from_pytest("item")
        name = self.text(key) if key else "*"
        if owner.name == "sys.modules" and key == Name("__name__"):
            return module_origin(self.path)
        if owner.name == "sys.modules" and "*" not in name:
            return self.imported(name)
        if owner.owner == "pytest" or "*" in name:
            return owner.child("[]")
        return self.attribute(owner, name)

    def _returned(self, call: Call, depth: int) -> Origin | None:
        called = self.origin(call.function, depth)
        if called is None:
            return None
        if called.owner == "pytest":
            is_hook = called.parts[-1].startswith("pytest_")  # which returns plain data
            return None if is_hook else called
        name = called.name
        if name in _LIVE_STATE:
            return called
        match call.args:
            case ():
                gives_globals = self.body.is_module and name in ("builtins.locals", "builtins.vars")
                return module_origin(self.path) if gives_globals or name == "builtins.globals" else None
            case (module, *_) if name in MODULE_GETTERS:
                return self._element(library_origin("sys.modules"), module)
            case (owner, attribute, *_) if name == "builtins.getattr":
                return self.attribute(self.origin(owner, depth), self.text(attribute))
            case (viewed, *_) if name in _VIEWS:
                return self.origin(viewed, depth)
            case (iterator, *_) if name == "builtins.next":
                return self._element(self.origin(iterator, depth))
            case (*_, source) if name.removeprefix("builtins.") in COPIERS:
                return copied(self.origin(source, depth))
        return None

    def text(self, node: Expr) -> str:
        """A string's text, or its known start and "*"."""
        return text_pattern(self.expanded(node))

    def expanded(self, node: Expr, depth: int = 0) -> Expr:
        """An expression with constants and once-assigned locals filled in, and pytest's item under one name."""
        if dotted(node) and self.origin(node) == from_pytest("item"):
            return ITEM
        if isinstance(node, Name):
            return self._expanded_name(node, depth)
        if isinstance(node, Lambda):
            return node
        if isinstance(node, Comprehension):
            first, *others = node.clauses  # Only the first iterable is evaluated in this scope.
            if isinstance(first.iterable, Call):
                first = replace(first, iterable=self.expanded(first.iterable, depth))
            return replace(node, clauses=(first, *others))

        def expand(part: Node) -> Node:
            return self.expanded(part, depth) if isinstance(part, Expr) else map_children(part, expand)

        return map_children(node, expand)

    def _expanded_name(self, name: Name, depth: int) -> Expr:
        is_given = self.known.get(name.id) and name.id not in self._values
        if is_given or depth >= MAX_ALIASES:
            return name
        steps = self.body.feeding.get(name.id, ())
        if len(steps) == 1 and (value := self._values.get(name.id)):
            return self.expanded(value, depth + 1)
        if not steps and name.id not in self.known:
            return self._constant(name)
        return name

    def _constant(self, name: Name) -> Expr:
        """A module-level name's value, unless other statements add to it."""
        variable = self.lookups.symbol(self.path, name)
        if variable is None or (value := self.lookups.assigned_to(variable)) is None:
            return name
        writes = Body.of_module(self.lookups, variable.path).feeding.get(variable.name, ())
        return name if len(writes) > 1 else value.node


def _is_test_tool(name: str) -> bool:
    package, _, _ = name.partition(".")
    return package in RUNNER_PACKAGES  # by these names even in their own repositories
