"""The tables, apps and hooks that keep a function or class when its module is imported, to call it later."""

from collections.abc import Iterable, Iterator

from auditor.project.bindings import right_hand_side
from auditor.project.decorators import decorator_chain, decorator_name
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.targets import entered, targets
from auditor.reach.vertices import Vertex
from auditor.syntax.nodes import Assign, Attribute, Call, ClassDef, Expr, ExprStatement, Statement, Subscript
from auditor.syntax.queries import dotted, keyword
from auditor.syntax.tree import Str
from auditor.syntax.use_finder import uses_in
from auditor.syntax.uses import Chain

_SUBSCRIBES = ("receiver", "listens_for", "connect", "connect_via", "subscribe", "register")


def filled_by(project: Project, path: str, statement: Statement) -> list[Vertex]:
    """The objects that a statement hands its arguments to, as `TABLE["a"] = f` and `cli.add_command(f)` do."""
    match statement:
        case Assign():
            owners = [dotted(each.value) for each in statement.targets if isinstance(each, (Attribute, Subscript))]
            return [entered(project, owner) for owner in _definitions_named(project, path, owners)]
        case ExprStatement(value=Call() as call) if uses_in((*call.args, *call.keywords)).names:
            return _filled_by_calling(project, path, decorator_chain(call))
    return []


def decorator_triggers(project: Project, symbol: Symbol, decorator: Expr) -> list[Vertex]:
    """What other code must use in order to run a symbol that has this decorator."""
    path, chain, name = symbol.path, decorator_chain(decorator), decorator_name(decorator)
    registries = project.memo.recall((path, chain, "registries"), _filled_by_calling, project, path, chain)
    if "hook" in name.lower():  # pluggy calls an implementation by its name
        if "spec" in name:
            return []
        given = keyword(decorator, "specname") if isinstance(decorator, Call) else None
        return [given.value if isinstance(given, Str) else symbol.name]
    if not registries and name in _SUBSCRIBES and isinstance(decorator, Call):
        events = (event for named in uses_in(decorator.args).names for event in targets(project, path, named))
        return [event for event in events if not isinstance(event, str)]
    return registries


def subclass_registries(project: Project, cls: Symbol) -> Iterator[Vertex]:
    """What finds a class through its bases: `__subclasses__`, or a table that a base or a metaclass keeps."""
    yield "__subclasses__"
    for base in project.ancestors(cls):
        for hook in (base.child("__init_subclass__"), *_metaclass_hooks(project, base)):
            yield from _filled_in(project, hook)
            yield from _class_tables(project, hook, base)


def _filled_by_calling(project: Project, path: str, chain: Chain) -> list[Vertex]:
    """Where calling `chain` may keep its argument."""
    symbol, _, rest = project.resolve(path, chain)
    if symbol is None or not symbol.qualname:
        return []
    if rest:  # a method of some object
        return [entered(project, symbol)]
    if symbol.parent.qualname:  # a class method
        return [*_filled_in(project, symbol), *targets(project, path, chain[:-1] or chain)]
    kind = project.kind(symbol)
    if kind == "class":
        methods = (project.member(symbol, name) for name in ("__init__", "__call__"))
        return [registry for method in methods if method for registry in _filled_in(project, method)]
    if kind == "function":
        return list(_filled_in(project, symbol))
    # A variable, perhaps a bound method as in `register = TABLE.register`.
    aliased = [dotted(value) for value in map(right_hand_side, project.definitions(symbol)) if value]
    meanings = [project.resolve(symbol.path, alias) for alias in aliased if alias]
    return [entered(project, meaning.symbol) for meaning in meanings if meaning.symbol and meaning.rest] or [symbol]


def _filled_in(project: Project, function: Symbol, follow_calls: bool = True) -> Iterator[Vertex]:
    """The module-level objects that a function adds to, itself or through one call."""
    for uses in (definition.uses for definition in project.bindings(function) if definition.kind == "function"):
        yield from (entered(project, owner) for owner in _definitions_named(project, function.path, uses.stores))
        if not follow_calls:
            continue
        for chain in uses.names:
            symbol, _, rest = project.resolve(function.path, chain)
            if symbol is None or not symbol.qualname:
                continue
            if not rest:
                yield from _filled_in(project, symbol, follow_calls=False)
            elif rest[0].startswith(("register", "add")):
                yield entered(project, symbol)


def _class_tables(project: Project, hook: Symbol, base: Symbol) -> Iterator[Symbol]:
    """The class variables that a hook reads from its first parameter, as in `cls.registry`."""
    for definition in project.bindings(hook):
        for name in definition.uses.own:
            members = (project.member(owner, name) for owner in (base, hook.parent))
            yield from (member for member in members if member and project.kind(member) == "variable")


def _metaclass_hooks(project: Project, cls: Symbol) -> list[Symbol]:
    statements = [
        definition.heading for definition in project.bindings(cls) if isinstance(definition.heading, ClassDef)
    ]
    chains = [dotted(argument.value) for statement in statements for argument in statement.keywords]
    metaclasses = _definitions_named(project, cls.path, chains)
    return [metaclass.child(name) for metaclass in metaclasses for name in ("__new__", "__init__")]


def _definitions_named(project: Project, path: str, chains: Iterable[Chain | None]) -> list[Symbol]:
    """The repository's functions, classes and variables that some chains lead to."""
    symbols = (project.resolve(path, chain).symbol for chain in chains if chain)
    return [symbol for symbol in symbols if symbol and symbol.qualname]
