"""The edges that leave each kind of vertex."""

from auditor.project.bindings import header, is_dead, only_binds
from auditor.project.decorators import reads_annotations
from auditor.project.entry_points import SCRIPT_GROUPS, entry_points
from auditor.project.layout import PROJECT_FILES, join
from auditor.project.memo import FILE_LIST, Dependencies
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.doctests import doctest_uses
from auditor.reach.members import link_class_members, link_module_members
from auditor.reach.modules import link_command, link_import, link_script
from auditor.reach.protocols import PRINTS
from auditor.reach.references import link_decorator, link_nodes, link_uses
from auditor.reach.targets import families_spelled, is_static, targets
from auditor.reach.vertices import COMPUTED, LOADS_PLUGINS, QUOTE, SHOWS, SPAWNS, Access, Links, Vertex, word
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Call, ClassDef, FunctionDef, Import, ImportFrom, Name

_CONSTRUCTORS = ("__init__", "__post_init__", "__attrs_post_init__")


def cached_links(project: Project, vertex: Vertex) -> Links:
    return project.memo.recall((vertex, "links"), links_of, project, vertex)


def traced_links(project: Project, vertex: Vertex) -> tuple[Links, Dependencies]:
    """With what they depend on. They are not kept, but those that a walk has kept are used."""
    return project.memo.peek((vertex, "links"), links_of, project, vertex)


def links_of(project: Project, vertex: Vertex) -> Links:
    links = Links()
    if isinstance(vertex, str):
        _link_attribute(project, links, vertex)
    elif isinstance(vertex, Access):
        _link_access(project, links, vertex)
    elif vertex.qualname:
        _link_symbol(project, links, vertex)
    else:
        link_import(project, links, vertex)
    return links


def _link_attribute(project: Project, links: Links, vertex: str) -> None:
    if vertex in (SPAWNS, LOADS_PLUGINS):
        _link_entry_points(project, links, scripts=vertex == SPAWNS)
    elif vertex.startswith(QUOTE) and (text := vertex.removeprefix(QUOTE)).isidentifier():
        links.gates.add((COMPUTED, text))  # `getattr` may be given this string


def _link_access(project: Project, links: Links, access: Access) -> None:
    symbol = access.symbol
    match access.kind:
        case "held" if symbol.qualname:
            link_class_members(project, links, symbol)
        case "made":
            link_class_members(project, links, symbol, _CONSTRUCTORS)
        case "held":
            link_module_members(project, links, symbol)
        case "name":
            links.edges.update(targets(project, symbol.path, (access.name,)))
        case "decorator":
            links.add(links_of(project, symbol))
        case "command":
            link_command(project, links, symbol)
        case "main":
            link_script(project, links, symbol)
        case "doctest":
            link_uses(project, links, symbol.path, doctest_uses(project.store.cache, access.name))


def _link_symbol(project: Project, links: Links, symbol: Symbol) -> None:
    for definition in project.bindings(symbol):
        links.edges.add(symbol.parent)
        if symbol.name != "__all__":  # Code that goes through the list looks each name up, and runs none.
            _link_definition(project, links, symbol, definition)
    if symbol.name == "__getattr__":  # It only passes on a name that its caller has spelled out.
        links.edges.discard(COMPUTED)
    if not links.edges.isdisjoint(PRINTS) and (symbol.name == "__repr__" or project.role(symbol.path) == "test"):
        links.edges.add(SHOWS)


def _link_definition(project: Project, links: Links, symbol: Symbol, definition: Definition) -> None:
    holder, node = symbol.parent, definition.heading
    for decorator in definition.decorators:
        link_decorator(project, links, holder, decorator)
    if isinstance(node, FunctionDef):
        is_method = bool(holder.qualname) and not is_static(definition)
        link_uses(project, links, symbol.path, definition.uses, holder if is_method else None)
        if COMPUTED in links.edges:
            links.edges.update(families_spelled(definition))
        if holder.qualname and (defaults := [each.default for each in node.parameters if type(each.default) is Name]):
            link_nodes(project, links, holder, defaults)  # They may be the class's other members.
        if node.decorators and node.annotations and reads_annotations(project, symbol, definition):
            link_nodes(project, links, holder, node.annotations)
    elif isinstance(node, ClassDef) and definition.members is not None:
        _link_class_statement(project, links, symbol, node, definition.members)
    elif isinstance(node, (Import, ImportFrom)):  # rebound later, as by `fee = cached(fee)`
        links.edges.update(targets(project, symbol.path, (":" + import_target(node),)))
    else:
        link_nodes(project, links, holder, header(node))


def _link_class_statement(project: Project, links: Links, cls: Symbol, node: ClassDef, body: Scope) -> None:
    """What runs when a class is made."""
    for ancestor in project.ancestors(cls):
        links.edges.add(ancestor)
        if project.kind(hook := ancestor.child("__init_subclass__")):
            links.edges.add(hook)
    computed_bases = [base for base in node.bases if isinstance(base, Call)]
    link_nodes(project, links, cls.parent, (*node.keywords, *computed_bases))
    for statement, conditions in body.other_statements():
        if not only_binds(statement) and not is_dead(conditions):
            link_nodes(project, links, cls, header(statement))


def _link_entry_points(project: Project, links: Links, scripts: bool) -> None:
    """A script runs for code that spells its name, and a plugin for code that spells its group."""
    project.memo.note(FILE_LIST)
    for folder in project.layout.projects:
        project.memo.note(*(join(folder, name) for name in PROJECT_FILES))
        for entry in entry_points(project.tree, folder):
            if (entry.group in SCRIPT_GROUPS) != scripts:
                continue
            trigger = word(entry.name if scripts else entry.group)
            chain = (":" + entry.target.replace(":", "."),)
            links.gates.update((trigger, target) for target in targets(project, join(folder, "setup.py"), chain))
