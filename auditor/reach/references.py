"""Turns what a piece of code uses into edges of the name graph."""

from collections.abc import Iterable

from auditor.project.decorators import decorator_chain
from auditor.project.layout import file_name, folder_of
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.discovery import link_discovered, modules_starting
from auditor.reach.protocols import SIGNALS
from auditor.reach.targets import attribute, entered, targets
from auditor.reach.vertices import COMPUTED, QUOTE, SPAWNS, Access, Links, Vertex, word
from auditor.syntax.nodes import Call, Expr, Keyword, Statement
from auditor.syntax.use_finder import uses_in
from auditor.syntax.uses import Uses


def link_uses(project: Project, links: Links, path: str, uses: Uses, cls: Symbol | None = None) -> None:
    """Add the edges for code in `path`. With `cls`, it is a method of that class."""
    edges = links.edges
    for chain in uses.names:
        edges.update(targets(project, path, chain))
    for chain in uses.types:
        edges.update(map(_as_type, targets(project, path, chain)))
    for name in uses.imports:
        edges.update(Symbol(file, "") for file in project.loaded_by(path, name))
    edges.update(map(attribute, uses.attributes))
    if cls:
        _link_self_and_super(project, links, cls, uses)
    else:
        edges.update(map(attribute, uses.own + uses.inherited))
    for text in uses.strings:
        _link_string(project, links, path, text)
    link_discovered(project, links, path, uses)


def link_nodes(project: Project, links: Links, holder: Symbol, nodes: Iterable[Expr | Keyword | Statement]) -> None:
    """Add the edges for code that stands directly in a module or class body."""
    uses = uses_in(nodes)
    if holder.qualname:  # A class body sees the class's other members by their bare names.
        siblings = (holder.child(first) for first, *_ in uses.names)
        links.edges.update(entered(project, each) for each in siblings if project.kind(each) not in (None, "import"))
    link_uses(project, links, holder.path, uses)


def link_decorator(project: Project, links: Links, holder: Symbol, decorator: Expr) -> None:
    """`@app.route(...)` uses what `app` is made of, but must not reach `app` and so all its other routes."""
    symbol, _, rest = project.resolve(holder.path, decorator_chain(decorator))
    kind = project.kind(symbol) if symbol and symbol.qualname else None
    is_on_object = kind == "variable" or (kind == "function" and rest)
    if symbol is None or not is_on_object:
        link_nodes(project, links, holder, [decorator])
        return
    links.edges.update(rest)
    if isinstance(decorator, Call):
        link_nodes(project, links, holder, (*decorator.args, *decorator.keywords))
    if kind == "variable":
        links.edges.add(Access("decorator", symbol))


def links_using(project: Project, symbols: Iterable[Symbol], attributes: Iterable[str]) -> Links:
    """The edges for code that is known only by the symbols, attributes and strings that it uses."""
    links = Links()
    links.edges.update(entered(project, symbol) for symbol in symbols)
    for name in attributes:
        if name.startswith(QUOTE):
            _link_string(project, links, "", name.removeprefix(QUOTE))
        else:
            links.edges.add(attribute(name))
    return links


def _as_type(target: Vertex) -> Vertex:
    """A class that is only tested against is not in use as an object."""
    return target.symbol if isinstance(target, Access) else target


def _link_self_and_super(project: Project, links: Links, cls: Symbol, uses: Uses) -> None:
    for name in uses.own:
        if name == COMPUTED:
            links.edges.add(COMPUTED)
            continue
        links.edges.add(Access("own", cls, attribute(name)))
        if name in SIGNALS and not project.member(cls, name):  # such as `self.assertEqual`
            links.edges.add(SIGNALS[name])
    for name in uses.inherited:
        candidates = (ancestor.child(name) for ancestor in project.ancestors(cls))
        if nearest := next(filter(project.kind, candidates), None):
            links.edges.add(nearest)
        links.edges.add(Access("own", cls, f"super.{name}"))


def _link_string(project: Project, links: Links, path: str, text: str) -> None:
    """A string may name a command, a script or a dotted target. One that is given to an importer starts with ":"."""
    is_import = text.startswith(":")
    if not is_import:
        links.edges.add(word(text))
    name = text.removeprefix(":")
    dotted = name.replace(":", ".")
    first, _, _ = dotted.partition(".")
    project.memo.note(first)
    is_relative = not first and name.strip(".")
    if name.endswith(".py"):
        _link_script_path(project, links, name)
    elif first in project.layout.named or is_relative:
        if not dotted.endswith("*"):
            _link_dotted(project, links, path, dotted, is_import)
        elif is_import:
            _link_computed_import(project, links, path, dotted.removesuffix("*"))


def _link_script_path(project: Project, links: Links, script: str) -> None:
    stem = file_name(script).removesuffix(".py")
    project.memo.note(stem)
    ending = "/" + script.lstrip("./")
    for file in project.layout.named.get(stem, ()):
        if f"/{file}".endswith(ending):
            links.gates.add((SPAWNS, Access("main", Symbol(file, ""))))


def _link_computed_import(project: Project, links: Links, path: str, known_start: str) -> None:
    package, _, prefix = known_start.rpartition(".")
    found = project.locate(path, package or ".")
    if found.innermost.endswith("/__init__.py"):
        links.edges.update(modules_starting(project, "/".join((folder_of(found.innermost), *found.left, prefix))))


def _link_dotted(project: Project, links: Links, path: str, dotted: str, is_import: bool) -> None:
    symbol, _, rest = project.resolve_import(path, dotted)
    if symbol is None or (rest and not symbol.qualname):
        return
    if not symbol.qualname:  # perhaps given to `python -m`
        main = project.resolve_import(path, f"{dotted}.__main__")
        script = main.symbol if main.symbol and not main.rest else symbol
        links.gates.add((SPAWNS, Access("main", script)))
    if is_import or "." in dotted:
        links.edges.update(targets(project, path, (":" + dotted,)))
