"""The members that a class or module offers once it is in use, and what it takes to reach each."""

from auditor.graph.decorators import decorator_chain, is_from_framework, reads_annotations, resolve_decorator
from auditor.graph.memo import content
from auditor.graph.project import Project
from auditor.graph.protocols import FILE_METHODS, INTROSPECTS, TRIGGERS, base_may_call, is_file_like
from auditor.graph.references import entered, family, link_nodes, roots
from auditor.graph.symbol import Symbol, is_dunder
from auditor.graph.vertices import COMPUTED, Links, Step, Vertex
from auditor.source.module import Definition


def link_module_members(project: Project, links: Links, module: Symbol) -> None:
    project.memo.note(content(*module))
    links.edges.add(module)
    links.gates.add((COMPUTED, module.child("__getattr__")))
    for name in project.module(module.path).bindings:
        member = Step("name", module, name)
        if name.startswith("pytest_"):
            links.edges.add(member)
        else:
            links.gates.update((trigger, member) for trigger in (name, family(name)) if trigger)


def link_class_members(project: Project, links: Links, cls: Symbol) -> None:
    links.edges.add(cls)
    order = project.mro(cls)
    outside = [base for base in order if isinstance(base, str)]
    tops = roots(project, cls)
    members: dict[str, tuple[Symbol, list[Definition]]] = {}
    for ancestor in reversed([base for base in order if not isinstance(base, str)]):
        for definition in project.bindings(ancestor):
            for name, bindings in definition.members.bindings.items() if definition.members else ():
                members[name] = ancestor.child(name), bindings
                if len(tops) > 1:  # a mixin's `super()` leads to classes that it knows nothing of
                    links.gates.update((Step("own", top, f"super.{name}"), ancestor.child(name)) for top in tops)
    own = [definition for definition in project.bindings(cls) if definition.kind == "class"]
    has_fields = bool(outside) or any(definition.decorators or definition.node[3] for definition in own)
    is_typed = any(reads_annotations(project, cls, definition) for definition in own)
    is_file = is_file_like(set(members))
    is_test = project.role(cls.path) == "test"
    for name, (member, bindings) in members.items():
        target = entered(project, member) if bindings[-1].kind == "class" else member
        for annotation in (found.node[2] for found in bindings if found.node[0] == "field"):
            if is_typed or (annotation[0] == "index" and annotation[1][-1] == "Annotated"):
                link_nodes(project, links, member.parent, [annotation])
        if bindings[-1].kind != "function":
            unasked = has_fields or is_dunder(name)
        else:
            unasked = (is_file and name in FILE_METHODS) or _is_called_unasked(project, member, bindings, outside)
        if is_test and name.startswith("test"):  # it runs for another test only if that one calls it
            links.gates.update((Step("own", top, name), target) for top in tops)
        elif unasked:
            links.edges.add(target)
        else:
            links.gates.update((trigger, target) for trigger in _triggers(project, member, bindings, tops))


def _is_called_unasked(project: Project, method: Symbol, bindings: list[Definition], outside: list[str]) -> bool:
    name = method.name
    if is_dunder(name) and name not in TRIGGERS:
        return True
    if any(base_may_call(base, name) for base in outside):
        return True
    return any(is_from_framework(project, method.path, each) for found in bindings for each in found.decorators)


def _triggers(project: Project, member: Symbol, bindings: list[Definition], tops: list[Symbol]) -> list[Vertex]:
    names = [member.name]
    if group := family(member.name):
        names.append(group)
    others = list(TRIGGERS.get(member.name, ()))
    for decorator in (each for found in bindings for each in found.decorators):
        chain = decorator_chain(decorator)
        if chain[1:] == ("register",):  # singledispatchmethod
            names.append(chain[0])
        elif resolve_decorator(project, member.path, decorator).symbol:  # perhaps a label to search for
            others += INTROSPECTS
    return [*names, *others, *(Step("own", top, name) for top in tops for name in names)]
