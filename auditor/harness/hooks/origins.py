"""Whose object an expression refers to: pytest's, a library's, the repository's, or the code's own."""

from typing import Literal, NamedTuple

from auditor.collect.lookups import Lookups, assigned, spelled
from auditor.harness.hooks.flow import Body
from auditor.harness.hooks.vocabulary import COPIERS, LEADS_TO
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.import_targets import import_target, text_pattern
from auditor.syntax.nodes import Node, bound_names, dotted

ITEM: Node = ("name", "item")  # stands for the test at hand in a condition
_TOOLS = ("pytest", "_pytest", "unittest", "hypothesis", "pluggy")  # by these names even in their own repositories
_VIEWS = ("builtins.vars", "builtins.type", "inspect.getmodule", "inspect.unwrap")
_LIVE_STATE = ("decimal.getcontext", "hypothesis.settings.get_profile", "sys._getframe", "inspect.currentframe")


class Origin(NamedTuple):
    """`parts` are the attributes taken on the way, from `symbol` if there is one. "[]" is some element."""

    owner: Literal["pytest", "copy", "library", "repository"]  # "copy": a new list of pytest's items
    parts: tuple[str, ...] = ()
    symbol: Symbol | None = None

    @property
    def name(self) -> str:
        return ".".join(self.parts)


def from_pytest(parameter: str) -> Origin:
    return Origin("pytest", (LEADS_TO.get(parameter, parameter),))


class Frame:
    """The names in one module or function body, bound as its steps are read in order."""

    def __init__(self, lookups: Lookups, body: Body, known: dict[str, Origin | None], in_hook: bool = False) -> None:
        self.lookups, self.body, self.path, self.in_hook = lookups, body, body.path, in_hook
        self.known = known
        self.values: dict[str, Node | None] = {}  # what a local was assigned, if only once
        self.nested: dict[str, Node] = {}  # defs and imports
        self.shared: set[str] = set()  # declared global

    def bind(self, target: Node, origin: Origin | None, value: Node | None = None) -> None:
        for name in bound_names(target):
            self.values[name] = value if name not in self.values and target[0] == "name" else None
            self.nested.pop(name, None)
            # A module's own variables are left to `resolve`, which gives them their symbol.
            if origin or not (self.body.is_module or self.known.get(name) or name in self.shared):
                self.known[name] = origin

    def iterate(self, target: Node, iterable: Node) -> None:
        """Bind a loop's variable."""
        if iterable[0] in ("list", "tuple"):
            self.bind(target, next(filter(None, map(self.origin, iterable[1])), None))
        else:
            source = self.origin(iterable)
            self.bind(target, self.element(source) if source and source.owner in ("pytest", "copy") else None)

    def origin(self, node: Node | None, depth: int = 0) -> Origin | None:
        match node:
            case ("name", name):
                return self._named(name, depth)
            case ("attr", value, name):
                return self.attribute(self.origin(value, depth), name)
            case ("index", value, ("slice", *_)):
                return _copy(self.origin(value, depth))
            case ("index", value, key):
                return self.element(self.origin(value, depth), key)
            case ("call", function, args, _):
                return self._returned(function, args, depth)
            case ("yield", _):
                return from_pytest("outcome")
            case ("await", value) | ("walrus", _, value) | ("star", value):
                return self.origin(value, depth)
            case ("bool", _, values):
                return next(filter(None, (self.origin(value, depth) for value in values)), None)
            case ("ifexp", _, then, otherwise):
                return self.origin(then, depth) or self.origin(otherwise, depth)
            case ("comp", _, _, clauses):
                return _copy(self.origin(clauses[0][2], depth))
        return None

    def _named(self, name: str, depth: int) -> Origin | None:
        if name in self.known:
            return self.known[name]
        statement = self.nested.get(name)
        if statement and statement[0] in ("import", "from"):
            return self.imported(import_target(statement))
        if statement:
            return None
        if name == "__builtins__":
            return Origin("library", ("builtins",))
        spelling = spelled(self.lookups.module(self.path), ("name", name)).split(".")
        if spelling[0] in _TOOLS:
            return Origin("library", tuple(spelling))
        found = self._resolved(self.lookups.resolve(self.path, (name,)))
        definition = self.lookups.definition(found.symbol) if found and found.symbol and not found.parts else None
        if found and found.symbol and definition and depth < 3 and (value := assigned(definition)):
            home = Frame(self.lookups, Body(found.symbol.path, []), {})
            return home.origin(value, depth + 1) or found
        return found

    def imported(self, name: str) -> Origin | None:
        if name.partition(".")[0] in _TOOLS:
            return Origin("library", tuple(name.split(".")))
        return self._resolved(self.lookups.resolve_import(self.path, name))

    @staticmethod
    def _resolved(found: Resolved) -> Origin | None:
        if found.symbol:
            return Origin("repository", found.rest, found.symbol)
        return Origin("library", tuple(found.external.split("."))) if found.external else None

    def attribute(self, owner: Origin | None, name: str) -> Origin | None:
        if owner is None or owner.owner == "copy":
            return None
        if name == "__dict__":
            return owner
        if owner.owner == "pytest" and name in LEADS_TO and (name != "items" or owner.parts == ("session",)):
            return from_pytest(name)
        if owner.symbol and not owner.symbol.qualname and not owner.parts:
            inner = self.lookups.resolve(owner.symbol.path, (name,))
            if inner.symbol and not inner.rest:
                return Origin("repository", (), inner.symbol)
            is_package = owner.symbol.path.endswith("__init__.py")
            if is_package and (submodule := self.lookups.module_path(owner.symbol.path, "." + name)):
                return Origin("repository", (), Symbol(submodule, ""))
        return owner._replace(parts=(*owner.parts, name))

    def element(self, owner: Origin | None, key: Node | None = None) -> Origin | None:
        if owner is None:
            return None
        if owner.owner == "copy" or owner == from_pytest("items"):
            return from_pytest("item")
        name = self.text(key) if key else "*"
        if owner.name == "sys.modules" and key == ("name", "__name__"):
            return Origin("repository", (), Symbol(self.path, ""))
        if owner.name == "sys.modules" and "*" not in name:
            return self.imported(name)
        if owner.owner == "pytest" or "*" in name:
            return owner._replace(parts=(*owner.parts, "[]"))
        return self.attribute(owner, name)

    def text(self, node: Node) -> str:
        """A string's text, or its known start and "*"."""
        return text_pattern(self.expanded(node))

    def _returned(self, function: Node, args: tuple[Node, ...], depth: int) -> Origin | None:
        called = self.origin(function, depth)
        if called is None or called.owner == "pytest":
            return None if called and called.parts[-1].startswith("pytest_") else called  # a hook returns plain data
        name = called.name
        if name in ("builtins.globals", "builtins.locals", "builtins.vars") and not args:
            return Origin("repository", (), Symbol(self.path, "")) if self.body.is_module or "glob" in name else None
        if name in _LIVE_STATE:
            return called
        if not args:
            return None
        if name in ("importlib.import_module", "builtins.__import__", "pytest.importorskip", "sys.modules.get"):
            return self.element(Origin("library", ("sys", "modules")), args[0])
        if name == "builtins.getattr" and args[1:]:
            return self.attribute(self.origin(args[0], depth), self.text(args[1]))
        if name in _VIEWS:
            return self.origin(args[0], depth)
        if name == "builtins.next":
            return self.element(self.origin(args[0], depth))
        return _copy(self.origin(args[-1], depth)) if name.removeprefix("builtins.") in COPIERS else None

    def expanded(self, node: Node, depth: int = 0) -> Node:
        """An expression with constants and once-assigned locals filled in, and pytest's item under one name."""
        if dotted(node) and self.origin(node) == from_pytest("item"):
            return ITEM
        if node[0] == "name" and depth < 3 and not (self.known.get(node[1]) and node[1] not in self.values):
            steps = self.body.feeding.get(node[1], ())
            if len(steps) == 1 and (value := self.values.get(node[1])):
                return self.expanded(value, depth + 1)
            if not steps and node[1] not in self.known:
                return self.constant(node)
        if node[0] == "comp" and node[3][0][2][0] == "call":  # only its first iterable is read in this scope
            (tag, target, iterable, tests), *others = node[3]
            return (*node[:3], ((tag, target, self.expanded(iterable, depth), tests), *others))
        if node[0] in ("lambda", "comp", "within"):
            return node
        return tuple(self.expanded(part, depth) if part and type(part) is tuple else part for part in node)

    def constant(self, node: Node) -> Node:
        """A module-level name's value, unless other statements add to it."""
        found = self.lookups.find(self.path, node)
        if found is None or (value := assigned(found[1])) is None:
            return node
        is_extended = len(Body.of_module(self.lookups, found[0].path).feeding.get(found[1].name, ())) > 1
        return node if is_extended else value


def _copy(origin: Origin | None) -> Origin | None:
    return Origin("copy") if origin and (origin.owner == "copy" or origin == from_pytest("items")) else None
