"""The members that a class or module offers once it is in use, and what it takes to reach each."""

from typing import NamedTuple

from auditor.project.decorators import decorator_chain, is_from_framework, reads_annotations, resolve_decorator
from auditor.project.memo import content
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder
from auditor.reach.protocols import FILE_METHODS, INTROSPECTS, TRIGGERS, base_may_call, is_file_like
from auditor.reach.references import attribute, entered, family, link_nodes
from auditor.reach.vertices import COMPUTED, Links, Step, Vertex
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Node
from auditor.syntax.uses import Uses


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


class _Member(NamedTuple):
    target: Vertex
    fields: list[Node]  # its annotations
    is_method: bool
    is_unasked: bool  # called by Python or a framework, whatever its class's bases
    names: tuple[str, ...]  # by which code asks for it
    triggers: tuple[str, ...]


class _Body(NamedTuple):
    """What one class statement gives to every class that inherits from it."""

    members: dict[str, _Member]
    own: set[str]  # what its methods ask of `self`
    inherited: set[str]  # and of `super()`


def link_class_members(project: Project, links: Links, cls: Symbol) -> None:
    links.edges.add(cls)
    order = project.mro(cls)
    outside = [base for base in order if isinstance(base, str)]
    bodies = {
        base: project.memo.recall((base, "body"), _body, project, base) for base in order if not isinstance(base, str)
    }
    members = {name: (base, each) for base in reversed(bodies) for name, each in bodies[base].members.items()}
    own = [definition for definition in project.bindings(cls) if definition.kind == "class"]
    has_fields = bool(outside) or any(definition.decorators or definition.node[3] for definition in own)
    is_typed = any(reads_annotations(project, cls, definition) for definition in own)
    is_file = is_file_like(set(members))
    is_test = project.role(cls.path) == "test"
    askers = _askers(bodies)
    for name, (base, member) in members.items():
        for annotation in member.fields:
            if is_typed or (annotation[0] == "index" and annotation[1][-1] == "Annotated"):
                link_nodes(project, links, base, [annotation])
        if member.is_method:
            is_unasked = (is_file and name in FILE_METHODS) or any(base_may_call(each, name) for each in outside)
        else:
            is_unasked = has_fields
        triggers: list[Vertex] = [step for each in member.names for step in askers.get(each, ())]
        if not (is_test and name.startswith("test")):  # It runs for another test only if that one calls it.
            if is_unasked or member.is_unasked:
                links.edges.add(member.target)
                continue
            triggers += member.triggers
        links.gates.update([(trigger, member.target) for trigger in triggers])
    _link_super_calls(links, bodies)


def _askers(bodies: dict[Symbol, _Body]) -> dict[str, list[Step]]:
    """By name, the calls on `self` that an instance's own methods make."""
    found: dict[str, list[Step]] = {}
    for base, body in bodies.items():
        for name in body.own:
            found.setdefault(name, []).append(Step("own", base, name))
    return found


def _link_super_calls(links: Links, bodies: dict[Symbol, _Body]) -> None:
    """A mixin's `super()` leads to classes that it knows nothing of."""
    order = list(bodies)
    for at, base in enumerate(order):
        for name in bodies[base].inherited:
            if above := next((each for each in order[at + 1 :] if name in bodies[each].members), None):
                links.gates.add((Step("own", base, f"super.{name}"), above.child(name)))


def _body(project: Project, cls: Symbol) -> _Body:
    body = _Body({}, set(), set())
    for scope in (definition.members for definition in project.bindings(cls) if definition.members):
        body.members.update({name: _member(project, cls.child(name), each) for name, each in scope.bindings.items()})
        for uses in (Uses(*each.uses) for each in scope.ordered if each.kind == "function"):
            body.own.update(map(attribute, uses.own))
            body.inherited.update(uses.inherited)
    return body


def _member(project: Project, symbol: Symbol, bindings: list[Definition]) -> _Member:
    name, is_method = symbol.name, bindings[-1].kind == "function"
    names = [name, *filter(None, [family(name)])]
    others = list(TRIGGERS.get(name, ()))
    is_unasked = is_dunder(name) and not (is_method and others)
    for decorator in (each for found in bindings for each in found.decorators):
        is_unasked |= is_method and is_from_framework(project, symbol.path, decorator)
        chain = decorator_chain(decorator)
        if chain[1:] == ("register",):  # singledispatchmethod
            names.append(chain[0])
        elif resolve_decorator(project, symbol.path, decorator).symbol:  # perhaps a label to search for
            others += INTROSPECTS
    target = entered(project, symbol) if bindings[-1].kind == "class" else symbol
    fields = [found.node[2] for found in bindings if found.node[0] == "field"]
    return _Member(target, fields, is_method, is_unasked, tuple(names), (*names, *others))
