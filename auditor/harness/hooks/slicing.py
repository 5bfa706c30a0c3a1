"""Everything that decides what one statement does: its conditions, and the values and helpers that it draws on."""

from msgspec import Struct

from auditor.collect.lookups import Lookups, assigned
from auditor.harness.hooks.flow import Body, Step, steps_of
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import Node, body_of, digest, walk

_FILTERING = frozenset(
    "any all len filter filterfalse difference difference_update discard remove pop get dict".split()
)


class BackwardSlice(Struct, frozen=True):
    digest: str  # the same after renaming variables, or editing code that the statement doesn't draw on
    strings: frozenset[str]
    sources: dict[Symbol, Node]  # the module-level variables and helpers behind it, as written
    filters: frozenset[Symbol | str]  # the sources and strings that may take items away, so that more can mean fewer


def essence_of(lookups: Lookups, sites: list[tuple[Body, Step]]) -> BackwardSlice:
    """`sites` are a step and the calls that led to it."""
    slicer = _Slicer(lookups)
    forms = [slicer.form(body, tuple(step)) for body, step in sites]
    values: dict[int, list[Node]] = {}
    for number, body, source in slicer.pending:
        forms.append(slicer.form(body, source))
        values.setdefault(number, []).append(forms[-1])
    behind = _nodes_behind(slicer.filters, values)
    symbols = (symbol for symbol in slicer.sources if ("variable", slicer.numbers[symbol]) in behind)
    filters = frozenset({*symbols, *(node[1] for node in behind if node[0] == "str")})
    return BackwardSlice(digest(forms), frozenset(slicer.strings), slicer.sources, filters)


def _nodes_behind(forms: list[Node], values: dict[int, list[Node]]) -> set[Node]:
    """The variables and strings in some forms, and in those variables' values."""
    found: set[Node] = set()
    pending = list(forms)
    while pending:
        new = {node for node in walk(pending.pop()) if node[0] in ("variable", "str")} - found
        found |= new
        pending += [value for node in new for value in values.get(node[1], ())]
    return found


def _filter_in(form: Node) -> Node:
    """The part of an expression that decides what is left out, if any."""
    match form:
        case ("compare", "in" | "not in", _, tuple() as part) | ("binary" | "augassign", "-", _, tuple() as part):
            return part
        case ("clause", _, _, tuple() as conditions):
            return conditions
        case ("del", _) | ("comp", "dict", *_) | ("assign", (("index", *_),), _):  # a later key replaces an earlier one
            return form
        case ("call", (*_, str() as name), *_) if name in _FILTERING:
            return form
    return ()


class _Slicer:
    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups
        self.numbers: dict[object, int] = {}
        self._modules: dict[str, Body] = {}
        self.strings: set[str] = set()
        self.sources: dict[Symbol, Node] = {}
        self.pending: list[tuple[int, Body, Node]] = []
        self.filters: list[Node] = []

    def form(self, body: Body, node: Node) -> Node:
        if node and node[0] == "str":
            self.strings.add(node[1])
            return node
        match node:
            case ("name", str() as name):
                return self._name(body, name)
            case ("def", _, params, decorators, *_):
                inner = Body(body.path, list(steps_of(body_of(node))))
                return self.form(inner, (params, decorators, body_of(node)))
            case ("assert", test, _):
                return self.form(body, test)
            case ("call", ("attr", _, "parametrize") as method, args, keywords):
                node = ("call", method, args, tuple(each for each in keywords if each[1] != "ids"))
            case ("attr", ("name", name), attribute) if self._is_module(body, name):
                found = self._lookups.find(body.path, node)
                return self._symbol(found[0]) if found else self._attribute(self._name(body, name), attribute)
        form = tuple(self.form(body, part) if type(part) is tuple else part for part in node)
        if part := _filter_in(form):
            self.filters.append(part)
        return form

    @staticmethod
    def _attribute(owner: Node, name: str) -> Node:
        """`os.environ` has one form, however it was imported."""
        return ("name", f"{owner[1]}.{name}") if owner[0] == "name" else ("attr", owner, name)

    def _is_module(self, body: Body, name: str) -> bool:
        return any(each.kind == "import" for each in self._lookups.module(body.path).bindings.get(name, ()))

    def _name(self, body: Body, name: str) -> Node:
        if name not in body.feeding and not body.is_module:
            body = self._module(body.path)
        steps = body.feeding.get(name, [])
        if steps and steps[-1].node[0] in ("import", "from"):
            found = self._lookups.resolve_import(body.path, import_target(steps[-1].node))
            if found.symbol and found.symbol.qualname:
                return self._symbol(found.symbol)
            return ("name", import_target(steps[-1].node))
        return self._variable(body, name) if steps else ("name", name)

    def _variable(self, body: Body, name: str) -> Node:
        key = (body.path if body.is_module else body, name)
        if key not in self.numbers:
            steps = [tuple(step) for step in body.feeding.get(name, ())]
            self.pending += [(len(self.numbers), body, step) for step in steps]
            if body.is_module:
                self.sources[Symbol(body.path, name)] = tuple(steps)
        return ("variable", self.numbers.setdefault(key, len(self.numbers)))

    def _symbol(self, symbol: Symbol) -> Node:
        if not self._lookups.is_production(symbol.path):
            return self._variable(self._module(symbol.path), symbol.qualname.partition(".")[0])
        # Production functions are what the tests judge, but a production constant can be a switch.
        definition = self._lookups.definition(symbol)
        return ("symbol", symbol.qualname, definition and assigned(definition))

    def _module(self, path: str) -> Body:
        if path not in self._modules:
            self._modules[path] = Body.of_module(self._lookups, path)
        return self._modules[path]
