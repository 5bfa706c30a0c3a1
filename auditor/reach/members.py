"""The members that a class or module offers once it is in use, and what it takes to reach each."""

from typing import NamedTuple

from auditor.project.decorators import decorator_chain, is_from_framework, reads_annotations, resolve_decorator
from auditor.project.memo import content
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder
from auditor.reach.protocols import FILE_METHODS, INTROSPECTS, TRIGGERS, base_may_call, is_file_like
from auditor.reach.references import link_nodes
from auditor.reach.targets import attribute, entered, family
from auditor.reach.vertices import COMPUTED, Access, Links, Vertex
from auditor.syntax.module import Definition
from auditor.syntax.nodes import ClassDef, Expr, Field, Subscript
from auditor.syntax.queries import final_name

_PASSIVE_BASES = ("builtins.", "abc.", "typing.Generic", "typing.Protocol")  # These read no class attribute.


class _Member(NamedTuple):
    owner: Symbol
    target: Vertex
    annotations: list[Expr]
    is_method: bool
    is_implicit: bool  # Python or a framework uses it unasked, whatever its class's bases
    names: tuple[str, ...]  # by which code asks for it
    triggers: tuple[str, ...]  # those names, and the operations that call it


class _ClassBody(NamedTuple):
    """What one class statement gives to every class that inherits from it."""

    members: dict[str, _Member]
    asked_of_self: set[str]  # by its methods; a name too many only makes a gate that never opens
    asked_of_super: set[str]


def link_module_members(project: Project, links: Links, module: Symbol) -> None:
    project.memo.note(content(*module))
    links.edges.add(module)
    links.gates.add((COMPUTED, module.child("__getattr__")))
    for name in project.module(module.path).bindings:
        member = Access("name", module, name)
        if name.startswith("pytest_"):
            links.edges.add(member)
        else:
            links.gates.update((trigger, member) for trigger in (name, family(name)) if trigger)


def link_class_members(project: Project, links: Links, cls: Symbol, left_out: tuple[str, ...] = ()) -> None:
    links.edges.add(cls)
    lineage = (cls, *project.ancestors(cls))
    bodies = {each: project.memo.recall((each, "body"), _read_body, project, each) for each in lineage}
    members: dict[str, _Member] = {}
    for body in reversed(bodies.values()):
        members |= {name: member for name, member in body.members.items() if name not in left_out}
    _link_annotations(project, links, cls, members)
    _link_super_calls(links, bodies)
    implicit = _used_implicitly(project, cls, members)
    self_calls = _self_calls(bodies)
    is_test_class = project.role(cls.path) == "test"
    for name, member in members.items():
        triggers: list[Vertex] = [access for each in member.names for access in self_calls.get(each, ())]
        if not (is_test_class and name.startswith("test")):  # A test runs for another only if that one calls it.
            if name in implicit:
                links.edges.add(member.target)
                continue
            triggers += member.triggers
        links.gates.update([(trigger, member.target) for trigger in triggers])


def _link_annotations(project: Project, links: Links, cls: Symbol, members: dict[str, _Member]) -> None:
    statements = [definition for definition in project.bindings(cls) if definition.kind == "class"]
    are_all_read = any(reads_annotations(project, cls, definition) for definition in statements)
    for member in members.values():
        for annotation in member.annotations:
            if are_all_read or (isinstance(annotation, Subscript) and final_name(annotation.value) == "Annotated"):
                link_nodes(project, links, member.owner, [annotation])


def _used_implicitly(project: Project, cls: Symbol, members: dict[str, _Member]) -> set[str]:
    """The members that Python or a library may use without any code here naming them."""
    external_bases = project.external_bases(cls)
    statements = [
        definition.heading for definition in project.bindings(cls) if isinstance(definition.heading, ClassDef)
    ]
    has_reading_base = not all(base.startswith(_PASSIVE_BASES) for base in external_bases)
    may_have_fields = has_reading_base or any(each.decorators or each.keywords for each in statements)
    is_file = is_file_like(members.keys())

    def is_used(name: str, member: _Member) -> bool:
        if not member.is_method:
            return may_have_fields
        return (is_file and name in FILE_METHODS) or any(base_may_call(base, name) for base in external_bases)

    return {name for name, member in members.items() if member.is_implicit or is_used(name, member)}


def _self_calls(bodies: dict[Symbol, _ClassBody]) -> dict[str, list[Access]]:
    """By name, the calls on `self` that an instance's own methods make."""
    calls: dict[str, list[Access]] = {}
    for cls, body in bodies.items():
        for name in body.asked_of_self:
            calls.setdefault(name, []).append(Access("own", cls, name))
    return calls


def _link_super_calls(links: Links, bodies: dict[Symbol, _ClassBody]) -> None:
    """Where a mixin's `super()` leads depends on the class that it is mixed into."""
    order = list(bodies)
    for position, cls in enumerate(order):
        for name in bodies[cls].asked_of_super:
            providers = (later for later in order[position + 1 :] if name in bodies[later].members)
            if provider := next(providers, None):
                links.gates.add((Access("own", cls, f"super.{name}"), provider.child(name)))


def _read_body(project: Project, cls: Symbol) -> _ClassBody:
    body = _ClassBody({}, set(), set())
    for scope in (definition.members for definition in project.bindings(cls) if definition.members):
        for name, bindings in scope.bindings.items():
            body.members[name] = _read_member(project, cls, name, bindings)
        for method in (definition for definition in scope.ordered if definition.kind == "function"):
            body.asked_of_self.update(map(attribute, method.asked_of_self))
            if method.may_spell("super"):
                body.asked_of_super.update(method.uses.inherited)
    return body


def _read_member(project: Project, cls: Symbol, name: str, bindings: list[Definition]) -> _Member:
    symbol, kind = cls.child(name), bindings[-1].kind
    is_method = kind == "function"
    names = [each for each in (name, family(name)) if each]
    operations = list(TRIGGERS.get(name, ()))
    is_implicit = is_dunder(name) and not (is_method and operations)
    for decorator in (each for definition in bindings for each in definition.decorators):
        is_implicit |= is_method and is_from_framework(project, cls.path, decorator)
        match decorator_chain(decorator):
            case (dispatcher, "register"):  # singledispatchmethod
                names.append(dispatcher)
            case _ if resolve_decorator(project, cls.path, decorator).symbol:  # perhaps a label to search for
                operations += INTROSPECTS
    variables = [definition.heading for definition in bindings if definition.kind == "variable"]
    return _Member(
        owner=cls,
        target=entered(project, symbol) if kind == "class" else symbol,
        annotations=[each.annotation for each in variables if isinstance(each, Field)],
        is_method=is_method,
        is_implicit=is_implicit,
        names=tuple(names),
        triggers=(*names, *operations),
    )
