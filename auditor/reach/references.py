"""Turns what a piece of code uses into edges of the name graph."""

from collections.abc import Iterable

from auditor.project.decorators import decorator_chain
from auditor.project.layout import file_name, folder_of
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.reach.discovery import link_discovered, modules_starting
from auditor.reach.protocols import SIGNALS
from auditor.reach.vertices import COMPUTED, QUOTE, SPAWNS, Links, Step, Vertex, held, word
from auditor.syntax.nodes import Node
from auditor.syntax.use_scopes import CALL, Chain
from auditor.syntax.uses import Uses, uses_in


def link_uses(project: Project, links: Links, path: str, uses: Uses, cls: Symbol | None = None) -> None:
    """Add the edges for code in `path`. With `cls`, it is a method of that class."""
    edges = links.edges
    for chain in uses.names:
        edges.update(targets(project, path, chain))
    for chain in uses.types:
        edges.update(_as_type(target) for target in targets(project, path, chain))
    for name in uses.imports:
        edges.update(Symbol(file, "") for file in project.loaded_by(path, name))
    edges.update(map(attribute, uses.attributes if cls else uses.attributes + uses.own + uses.inherited))
    if cls:
        _link_own(project, links, cls, uses)
    for text in uses.strings:
        _link_string(project, links, path, text)
    link_discovered(project, links, path, uses)


def link_nodes(project: Project, links: Links, holder: Symbol, nodes: Iterable[Node]) -> None:
    """Add the edges for expressions that stand directly in a module or class body."""
    uses = uses_in(nodes)
    if holder.qualname:
        siblings = [chain for chain in uses.names if project.kind(holder.child(chain[0])) not in (None, "import")]
        links.edges.update(entered(project, holder.child(chain[0])) for chain in siblings)
    link_uses(project, links, holder.path, uses)


def link_decorator(project: Project, links: Links, holder: Symbol, decorator: Node) -> None:
    """`@app.route(...)` uses what `app` is made of, but must not reach `app` and so all its other routes."""
    chain = decorator_chain(decorator)
    symbol, _, rest = project.resolve(holder.path, chain)
    kind = project.kind(symbol) if symbol and symbol.qualname else None
    if symbol is None or not (kind == "variable" or (kind == "function" and rest)):
        link_nodes(project, links, holder, [decorator])
        return
    links.edges.update(rest)
    link_nodes(project, links, holder, decorator[2] + decorator[3] if decorator[0] == "call" else ())
    if kind == "variable":
        links.edges.add(Step("decorator", symbol))


def links_using(project: Project, symbols: Iterable[Symbol], attributes: Iterable[str]) -> Links:
    """The edges for code that is known only by the symbols, attributes and strings that it uses."""
    links = Links()
    links.edges.update(entered(project, symbol) for symbol in symbols)
    for name in attributes:
        if name.startswith(QUOTE):
            _link_string(project, links, "", name[1:])
        else:
            links.edges.add(attribute(name))
    return links


def targets(project: Project, path: str, chain: Chain) -> tuple[Vertex, ...]:
    """Everything that using a chain of names reaches at once."""
    return project.memo.recall((path, chain, "targets"), _targets, project, path, chain)


def attribute(name: str) -> str:
    """The vertex for an attribute. A computed one is known by its start, up to the first underscore."""
    if name[-1:] != "*":
        return SIGNALS.get(name, name)
    return family(name) or COMPUTED


def family(name: str) -> str | None:
    """`visit_*` for `visit_Call`."""
    end = name.find("_", 1)
    return name[: end + 1] + "*" if end > 1 else None


def _targets(project: Project, path: str, chain: Chain) -> tuple[Vertex, ...]:
    if chain[0] == COMPUTED:  # globals()
        return held(Symbol(path, "")), COMPUTED
    meanings = project.meanings(path, chain)
    found: list[Vertex] = [] if meanings else [attribute(name) for name in chain[1:]]
    for meaning in meanings:
        found += _external(meaning.external) if meaning.external else _internal(project, meaning)
        owner_chain = chain[: len(chain) - len(meaning.rest) - 1]
        if meaning.symbol and meaning.symbol.parent.qualname and owner_chain and _takes_class(project, meaning.symbol):
            found += targets(project, path, owner_chain)
    return tuple({*found} - {CALL})


def _external(dotted: str) -> list[Vertex]:
    parts = dotted.split(".")
    end = parts.index(CALL) if CALL in parts else len(parts)
    # What a function returns could be ours. An instance of another library's class is not.
    unknown = parts[end + 2 :] if parts[end - 1][:1].isupper() else parts[end + 1 :]
    return [*(SIGNALS[part] for part in parts if part in SIGNALS), *map(attribute, unknown)]


def _internal(project: Project, meaning: Resolved) -> list[Vertex]:
    symbol, _, rest = meaning
    if symbol is None:
        return []
    found = [entered(project, symbol)]
    if not symbol.qualname and rest:
        found.append(symbol.child("__getattr__"))
        if rest[0] == "__path__":  # as given to pkgutil
            found += modules_starting(project, folder_of(symbol.path) + "/")
    if rest[:1] == (CALL,) and rest[1:] and project.kind(symbol) == "class":
        member = project.member(symbol, rest[1])
        if member and not project.member(symbol, "__new__"):
            return [*found, entered(project, member), *map(attribute, rest[2:])]
    return [*found, *map(attribute, rest)]


def entered(project: Project, symbol: Symbol) -> Vertex:
    """The vertex for using a symbol as a value."""
    return held(symbol) if not symbol.qualname or project.kind(symbol) == "class" else symbol


def _takes_class(project: Project, member: Symbol) -> bool:
    """Whether using `Class.member` puts the class itself to use, unlike a constant or a static method."""
    if project.kind(member) == "function":
        return all(("name", "staticmethod") not in found.decorators for found in project.definitions(member))
    return any(isinstance(base, str) for base in project.mro(member.parent))  # as with an enumeration


def _as_type(target: Vertex) -> Vertex:
    return target.symbol if isinstance(target, Step) else target


def _link_own(project: Project, links: Links, cls: Symbol, uses: Uses) -> None:
    for name in uses.own:
        if name == "*":
            links.edges.add(COMPUTED)
        else:
            links.edges.add(Step("own", cls, attribute(name)))
            if name in SIGNALS and not project.member(cls, name):  # such as `self.assertEqual`
                links.edges.add(SIGNALS[name])
    for name in uses.inherited:
        above = (base.child(name) for base in project.mro(cls)[1:] if not isinstance(base, str))
        links.edges.update([member for member in above if project.kind(member)][:1])
        links.edges.add(Step("own", cls, f"super.{name}"))


def _link_string(project: Project, links: Links, path: str, text: str) -> None:
    is_import = text[0] == ":"
    name = text.removeprefix(":")
    if not is_import:
        links.edges.add(word(text))
    first = name.replace(":", ".").partition(".")[0]
    project.memo.note(first)
    if name.endswith(".py"):
        stem = file_name(name).removesuffix(".py")
        project.memo.note(stem)
        scripts = (file for file in project.layout.named.get(stem, ()) if f"/{file}".endswith(f"/{name.lstrip('./')}"))
        links.gates.update((SPAWNS, Step("main", Symbol(file, ""))) for file in scripts)
    elif first in project.layout.named or (not first and name.strip(".")):
        _link_dotted(project, links, path, name.replace(":", "."), is_import)


def _link_dotted(project: Project, links: Links, path: str, name: str, is_import: bool) -> None:
    if name.endswith("*"):
        package, _, start = name[:-1].rpartition(".")
        files, left = project.locate(path, package or ".")
        if is_import and files and files[-1].endswith("/__init__.py"):
            links.edges.update(modules_starting(project, "/".join((folder_of(files[-1]), *left, start))))
        return
    symbol, _, rest = project.resolve_import(path, name)
    if symbol is None or (rest and not symbol.qualname):
        return
    if not symbol.qualname:
        main = project.resolve_import(path, f"{name}.__main__")
        links.gates.add((SPAWNS, Step("main", main.symbol if main.symbol and not main.rest else symbol)))
    if is_import or "." in name:
        links.edges.update(targets(project, path, (":" + name,)))
