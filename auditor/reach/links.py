"""The edges that leave each kind of vertex."""

from auditor.project.bindings import header, is_dead, only_binds
from auditor.project.decorators import reads_annotations
from auditor.project.layout import PROJECT_FILES, join
from auditor.project.memo import FILE_LIST
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.members import link_class_members, link_module_members
from auditor.reach.modules import link_command, link_import
from auditor.reach.protocols import PRINTS
from auditor.reach.references import link_decorator, link_nodes, link_uses, targets
from auditor.reach.vertices import COMPUTED, LOADS_PLUGINS, QUOTE, SHOWS, SPAWNS, Links, Step, Vertex, word
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition
from auditor.syntax.uses import Uses


def links_of(project: Project, vertex: Vertex) -> Links:
    links = Links()
    if isinstance(vertex, str):
        if vertex in (SPAWNS, LOADS_PLUGINS):
            _link_entry_points(project, links, scripts=vertex == SPAWNS)
        elif vertex.startswith(QUOTE) and vertex[1:].isidentifier():  # `getattr` may be given its name as a string
            links.gates.add((COMPUTED, vertex[1:]))
    elif isinstance(vertex, Step):
        _link_step(project, links, vertex)
    elif vertex.qualname:
        for definition in project.bindings(vertex):
            links.edges.add(vertex.parent)
            _link_definition(project, links, vertex, definition)
        if vertex.name == "__getattr__":  # it hands on a name that its caller has already spelled
            links.edges.discard(COMPUTED)
        if not links.edges.isdisjoint(PRINTS) and (vertex.name == "__repr__" or project.role(vertex.path) == "test"):
            links.edges.add(SHOWS)
    else:
        link_import(project, links, vertex)
    return links


def _link_step(project: Project, links: Links, step: Step) -> None:
    kind, symbol, name = step
    if kind == "held":
        (link_class_members if symbol.qualname else link_module_members)(project, links, symbol)
    elif kind == "name":
        links.edges.update(targets(project, symbol.path, (name,)))
    elif kind == "decorator":
        links.add(links_of(project, symbol))
    elif kind == "command":
        link_command(project, links, symbol)
    elif kind == "main":
        links.edges.add(symbol)
        link_import(project, links, symbol, as_main=True)
    elif kind == "doctest":
        from auditor.reach.doctests import doctest_uses

        link_uses(project, links, symbol.path, doctest_uses(project.store.cache, name))


def _link_definition(project: Project, links: Links, symbol: Symbol, definition: Definition) -> None:
    holder, node = symbol.parent, definition.node
    for decorator in definition.decorators:
        link_decorator(project, links, holder, decorator)
    if definition.kind == "function":
        is_method = bool(holder.qualname) and ("name", "staticmethod") not in definition.decorators
        link_uses(project, links, symbol.path, Uses(*definition.uses), holder if is_method else None)
        if definition.decorators and node[6] and reads_annotations(project, symbol, definition):
            link_nodes(project, links, holder, node[6])
    elif definition.members is not None:
        bases = [base for base in project.mro(symbol)[1:] if not isinstance(base, str)]
        links.edges.update(bases)
        hooks = (base.child("__init_subclass__") for base in bases)
        links.edges.update(hook for hook in hooks if project.kind(hook))
        link_nodes(project, links, holder, (*node[3], *(base for base in node[2] if base[0] == "call")))
        for statement, conditions in definition.members.statements():
            if not only_binds(statement) and not is_dead(conditions):
                link_nodes(project, links, symbol, header(statement))
    elif definition.kind == "import":  # rebound later, as by `fee = cached(fee)`
        links.edges.update(targets(project, symbol.path, (":" + import_target(node),)))
    else:
        link_nodes(project, links, holder, header(node))


def _link_entry_points(project: Project, links: Links, scripts: bool) -> None:
    from auditor.project.entry_points import SCRIPT_GROUPS, entry_points

    project.memo.note(FILE_LIST)
    for folder in project.layout.projects:
        project.memo.note(*(join(folder, name) for name in PROJECT_FILES))
        for group, name, target in entry_points(project.tree, folder):
            if (group in SCRIPT_GROUPS) == scripts:
                found = targets(project, join(folder, "setup.py"), (":" + target.replace(":", "."),))
                links.gates.update((word(name if scripts else group), each) for each in found)
