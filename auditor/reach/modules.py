"""What importing a module does. It runs statements and fills registries, and calls none of its functions."""

from auditor.project.bindings import header, is_dead, is_main, only_binds
from auditor.project.decorators import decorator_chain
from auditor.project.memo import content
from auditor.project.project import Project
from auditor.project.roles import is_test_named
from auditor.project.symbol import Symbol
from auditor.reach.references import entered, link_nodes, targets
from auditor.reach.vertices import Links, Step, Vertex, word
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Node, dotted, keyword
from auditor.syntax.uses import Uses, uses_in

_COMMANDS = ("command", "group")
_SUBSCRIBES = ("receiver", "listens_for", "connect", "connect_via", "subscribe", "register")


def link_import(project: Project, links: Links, module: Symbol, as_main: bool = False) -> None:
    """With `as_main`, what running it as a script does besides."""
    project.memo.note(content(*module))
    scope = project.module(module.path)
    for statement, conditions in scope.statements():
        if conditions and is_dead(conditions):
            continue
        if statement[0] in ("import", "from"):
            if is_main(conditions) == as_main:
                links.edges.update(
                    Symbol(file, "") for file in project.loaded_by(module.path, import_loaded(statement))
                )
        elif as_main:
            link_nodes(project, links, module, header(statement))
        elif not only_binds(statement) and not is_main(conditions):
            _link_statement(project, links, module, statement)
    if not as_main:
        _link_registrations(project, links, module, scope)


def link_command(project: Project, links: Links, function: Symbol) -> None:
    """A subcommand runs only for code that also spells its name."""
    name = function.name
    names = {name, name.replace("_", "-"), name.rpartition("_")[0].replace("_", "-") or name}  # click drops "_cmd"
    for decorator in (each for found in project.bindings(function) for each in found.decorators):
        is_naming = decorator[0] == "call" and decorator_chain(decorator)[-1] in _COMMANDS
        if is_naming and (given := keyword(decorator, "name", 0)):
            if given[0] != "str":
                links.edges.add(function)
            names = {given[1]} if given[0] == "str" else names
    links.gates.update((word(each), function) for each in names)


def _link_statement(project: Project, links: Links, module: Symbol, statement: Node) -> None:
    own = Links()
    link_nodes(project, own, module, header(statement))
    holders = _filled_by(project, module.path, statement)
    for holder in holders:
        links.gate(holder, own)
    # What a test file calls while it is being collected belongs to none of its tests.
    if not holders and not (project.role(module.path) == "test" and is_test_named(project, module.path)):
        links.add(own)


def _filled_by(project: Project, path: str, statement: Node) -> list[Vertex]:
    """The objects that a statement hands its arguments to, as `TABLE["a"] = f` and `cli.add_command(f)` do."""
    if statement[0] == "assign":
        chains = [dotted(target[1]) for target in statement[1] if target[0] in ("attr", "index")]
        owners = (project.resolve(path, chain).symbol for chain in chains if chain)
        return [entered(project, owner) for owner in owners if owner and owner.qualname]
    if statement[0] == "expr" and statement[1][0] == "call" and uses_in(statement[1][2] + statement[1][3]).names:
        return _registries(project, path, decorator_chain(statement[1]))
    return []


def _registries(project: Project, path: str, chain: tuple[str, ...]) -> list[Vertex]:
    """Where calling `chain` may keep its argument."""
    symbol, _, rest = project.resolve(path, chain)
    if symbol is None or not symbol.qualname:
        return []
    if rest:
        return [entered(project, symbol)]
    if symbol.parent.qualname:  # a class method
        return [*_stored_in(project, symbol), *targets(project, path, chain[:-1] or chain)]
    if project.kind(symbol) == "class":
        methods = (project.member(symbol, name) for name in ("__init__", "__call__"))
        return [found for method in methods if method for found in _stored_in(project, method)]
    if project.kind(symbol) == "function":
        return _stored_in(project, symbol)
    aliased = [dotted(found.node[2]) for found in project.definitions(symbol) if found.node[0] == "assign"]
    owners = [project.resolve(symbol.path, alias) for alias in aliased if alias]  # register = TABLE.register
    return [entered(project, owner.symbol) for owner in owners if owner.symbol and owner.rest] or [symbol]


def _stored_in(project: Project, function: Symbol, depth: int = 1) -> list[Vertex]:
    found: list[Vertex] = []
    for definition in project.bindings(function):
        if definition.kind != "function":
            continue
        uses = Uses(*definition.uses)
        owners = (project.resolve(function.path, chain).symbol for chain in uses.stores)
        found += [entered(project, owner) for owner in owners if owner and owner.qualname]
        for chain in uses.names if depth else ():
            symbol, _, rest = project.resolve(function.path, chain)
            if symbol and symbol.qualname and rest[:1] and rest[0].startswith(("register", "add")):
                found.append(entered(project, symbol))
            elif symbol and symbol.qualname and not rest:
                found += _stored_in(project, symbol, depth - 1)
    return found


def _link_registrations(project: Project, links: Links, module: Symbol, scope: Scope) -> None:
    for definition in scope.ordered:
        if definition.kind not in ("function", "class") or is_dead(definition.conditions):
            continue
        symbol = module.child(definition.name)
        if definition.name == "__getattr__" or definition.name.startswith("test"):
            continue
        for decorator in definition.decorators:
            _link_decorated(project, links, symbol, decorator)
        if definition.kind == "class" and definition.node[2]:
            links.gates.update((trigger, entered(project, symbol)) for trigger in _subclass_lists(project, symbol))


def _link_decorated(project: Project, links: Links, symbol: Symbol, decorator: Node) -> None:
    chain = decorator_chain(decorator)
    triggers = project.memo.recall((symbol.path, chain, "registries"), _registries, project, symbol.path, chain)
    if "hook" in chain[-1].lower():  # pluggy calls an implementation by its name
        given = keyword(decorator, "specname") if decorator[0] == "call" else None
        triggers = [] if "spec" in chain[-1] else [given[1] if given and given[0] == "str" else symbol.name]
    elif not triggers and chain[-1] in _SUBSCRIBES and decorator[0] == "call":
        events = (found for name in uses_in(decorator[2]).names for found in targets(project, symbol.path, name))
        triggers = [event for event in events if not isinstance(event, str)]
    target = Step("command", symbol) if chain[-1] in _COMMANDS else entered(project, symbol)
    links.gates.update((trigger, target) for trigger in triggers)


def _subclass_lists(project: Project, cls: Symbol) -> list[Vertex]:
    """What finds a class through its bases: `__subclasses__`, or a table that a base or a metaclass keeps."""
    found: list[Vertex] = ["__subclasses__"]
    for base in project.mro(cls)[1:]:
        if isinstance(base, str):
            continue
        hooks = [base.child("__init_subclass__"), *_metaclass_hooks(project, base, project.bindings(base))]
        for hook in hooks:
            found += _stored_in(project, hook)
            for definition in project.bindings(hook):
                tables = Uses(*definition.uses).own if definition.kind == "function" else ()
                members = (project.member(owner, name) for name in tables for owner in (base, hook.parent))
                found += [member for member in members if member and project.kind(member) == "variable"]
    return found


def _metaclass_hooks(project: Project, cls: Symbol, bindings: list[Definition]) -> list[Symbol]:
    chains = [dotted(value) for found in bindings if found.kind == "class" for _, _, value in found.node[3]]
    metaclasses = [project.resolve(cls.path, chain).symbol for chain in chains if chain]
    return [meta.child(name) for meta in metaclasses if meta and meta.qualname for name in ("__new__", "__init__")]
