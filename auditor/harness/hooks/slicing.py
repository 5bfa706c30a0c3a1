"""Everything that decides what one statement does: its conditions, and the values and helpers that it draws on.

A slice is written as "forms": syntax in which each variable is replaced by a number, in order of first use. Its digest
goes into fingerprints, so neither the forms nor the order in which they are made may change.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.lookups import Lookups
from auditor.harness.hooks.flow import Body
from auditor.harness.hooks.vocabulary import word_set
from auditor.project.flow import StepNode, steps_of
from auditor.project.flow_conditions import Condition
from auditor.project.symbol import Symbol
from auditor.syntax.encoding import digest
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import (
    Assert,
    Assign,
    Attribute,
    AugAssign,
    BinaryOp,
    Call,
    Compare,
    Comprehension,
    Delete,
    Expr,
    ForClause,
    FunctionDef,
    Import,
    ImportFrom,
    Name,
    Parameter,
    Subscript,
)
from auditor.syntax.queries import body_of, final_name, keyword, walk
from auditor.syntax.tree import Node, Str, Tree, canonical, fields, map_children

_FILTERING = word_set("any all len filter filterfalse difference difference_update discard remove pop get dict")

Writes = tuple[tuple[StepNode, tuple[Condition, ...]], ...]  # the steps that set a variable, with their conditions


class BackwardSlice(Struct, frozen=True):
    digest: str  # the same after renaming variables, or editing code that the statement doesn't draw on
    strings: frozenset[str]
    sources: dict[Symbol, Writes]  # the module-level variables and helpers behind it, as written
    filters: frozenset[Symbol | str]  # the sources and strings that may take items away, so that more can mean fewer


class Fragment(NamedTuple):
    """Some code, the body that gives its names their meaning, and the conditions under which it runs."""

    body: Body
    code: Node | tuple[Node, ...]
    conditions: tuple[Condition, ...]


class NumberedVariable(Node, frozen=True, tag="variable"):
    number: int


class ProductionSymbol(Node, frozen=True, tag="symbol"):
    """Production functions are what the tests judge, so only the name counts. But a constant can be a switch."""

    qualname: str
    value: Expr | None


class FunctionForm(Node, frozen=True):
    parameters: tuple[Node, ...]
    decorators: tuple[Node, ...]
    body: tuple[Node, ...]

    def canonical(self) -> tuple[object, ...]:
        return tuple(map(canonical, fields(self)))


def backward_slice(lookups: Lookups, fragments: list[Fragment]) -> BackwardSlice:
    """`fragments` are the calls that led to a statement, and then the statement."""
    slicer = _Slicer(lookups)
    forms = [slicer.fragment_form(fragment) for fragment in fragments]
    values: dict[Node, list[Tree]] = {}
    for variable, fragment in slicer.pending:  # The list grows as new variables are met.
        form = slicer.fragment_form(fragment)
        forms.append(form)
        values.setdefault(variable, []).append(form)
    behind = _leaves_behind(slicer.filters, values)
    calls = list(_calls_of_helpers(forms, values))
    while more := _leaves_behind(list(_filtering_arguments(calls, behind)), values) - behind:
        behind |= more
    filters: set[Symbol | str] = {symbol for symbol in slicer.sources if slicer.variables[symbol] in behind}
    filters.update(leaf.value for leaf in behind if isinstance(leaf, Str))
    return BackwardSlice(digest(forms), frozenset(slicer.strings), slicer.sources, frozenset(filters))


def _leaves_behind(forms: list[Tree], values: dict[Node, list[Tree]]) -> set[Node]:
    """The variables, parameters and strings in some forms, and in those variables' values."""
    found: set[Node] = set()
    pending = list(forms)
    while pending:
        for node in walk(pending.pop()):
            if isinstance(node, (NumberedVariable, Name, Str)) and node not in found:
                found.add(node)
                pending += values.get(node, ())
    return found


def _calls_of_helpers(forms: list[Tree], values: dict[Node, list[Tree]]) -> Iterator[tuple[Call, FunctionForm]]:
    @cache
    def helpers_in(variable: Node) -> list[FunctionForm]:
        return [node for node in walk(tuple(values.get(variable, ()))) if isinstance(node, FunctionForm)]

    for call in walk(tuple(forms)):
        if type(call) is Call and isinstance(call.function, NumberedVariable):
            yield from ((call, helper) for helper in helpers_in(call.function))


def _filtering_arguments(calls: list[tuple[Call, FunctionForm]], behind: set[Node]) -> Iterator[Node]:
    """What calls give to the parameters by which a helper leaves items out."""
    for call, helper in calls:
        for position, parameter in enumerate(helper.parameters):
            if isinstance(parameter, Parameter) and Name(parameter.name) in behind:
                yield from filter(None, (keyword(call, parameter.name, position), parameter.default))


def _filter_in(form: Node) -> Tree:
    """The part of a form that decides what is left out. Empty if there is none."""
    match form:
        case Compare(op="in" | "not in") | BinaryOp(op="-"):
            return form.right
        case AugAssign(op="-"):
            return form.value
        case ForClause():
            return form.conditions
        case Delete() | Comprehension(kind="dict") | Assign(targets=(Subscript(),)):
            return form  # In a dictionary, a later key replaces an earlier one.
        case Call() if final_name(form.function) in _FILTERING:
            return form
    return ()


class _Slicer:
    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups
        self._modules: dict[str, Body] = {}
        self.variables: dict[Symbol | tuple[Body, str], NumberedVariable] = {}
        self.pending: list[tuple[NumberedVariable, Fragment]] = []  # the steps that set each variable
        self.strings: set[str] = set()
        self.sources: dict[Symbol, Writes] = {}
        self.filters: list[Tree] = []

    def fragment_form(self, fragment: Fragment) -> Tree:
        body, code, conditions = fragment
        form = self._forms(body, code) if isinstance(code, tuple) else self._form(body, code)
        return form, self._forms(body, conditions)

    def _forms(self, body: Body, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(self._form(body, node) for node in nodes)

    def _form(self, body: Body, node: Node) -> Node:
        match node:
            case Str():
                self.strings.add(node.value)
                return node
            case Name():
                return self._name(body, node.id)
            case FunctionDef():
                return self._function(body.path, node)
            case Assert():
                return self._form(body, node.test)
            case Call(function=Attribute(name="parametrize")):
                node = replace(node, keywords=tuple(each for each in node.keywords if each.name != "ids"))
            case Attribute(value=Name(id=owner)) if self._is_imported(body.path, owner):
                return self._imported_attribute(body, owner, node)
        form = map_children(node, lambda child: self._form(body, child))
        if part := _filter_in(form):
            self.filters.append(part)
        return form

    def _function(self, path: str, function: FunctionDef) -> FunctionForm:
        statements = body_of(function)
        inner = Body(path, list(steps_of(statements)))
        parameters = self._forms(inner, function.parameters)
        decorators = self._forms(inner, function.decorators)
        return FunctionForm(parameters, decorators, self._forms(inner, statements))

    def _imported_attribute(self, body: Body, owner: str, attribute: Attribute) -> Node:
        if found := self._lookups.find(body.path, attribute):
            symbol, _ = found
            return self._symbol(symbol)
        owner_form = self._name(body, owner)
        if isinstance(owner_form, Name):
            return Name(f"{owner_form.id}.{attribute.name}")  # `os.environ` has one form, however it was imported.
        return map_children(attribute, lambda _: owner_form)

    def _is_imported(self, path: str, name: str) -> bool:
        return any(each.kind == "import" for each in self._lookups.module(path).bindings.get(name, ()))

    def _name(self, body: Body, name: str) -> Node:
        if name not in body.feeding and not body.is_module:
            body = self._module(body.path)
        if name not in body.feeding:
            return Name(name)
        last = body.feeding[name][-1].node
        if not isinstance(last, (Import, ImportFrom)):
            return self._variable(body, name)
        symbol = self._lookups.resolve_import(body.path, import_target(last)).symbol
        if symbol and symbol.qualname:
            return self._symbol(symbol)
        return Name(import_target(last))

    def _variable(self, body: Body, name: str) -> NumberedVariable:
        symbol = Symbol(body.path, name)
        key = symbol if body.is_module else (body, name)
        if key not in self.variables:
            variable = self.variables[key] = NumberedVariable(len(self.variables))
            writes = tuple((step.node, step.conditions) for step in body.feeding.get(name, ()))
            self.pending += [(variable, Fragment(body, node, conditions)) for node, conditions in writes]
            if body.is_module:
                self.sources[symbol] = writes
        return self.variables[key]

    def _symbol(self, symbol: Symbol) -> Node:
        if self._lookups.is_production(symbol.path):
            value = self._lookups.assigned_to(symbol)
            return ProductionSymbol(symbol.qualname, value.node if value else None)
        outermost, _, _ = symbol.qualname.partition(".")
        return self._variable(self._module(symbol.path), outermost)

    def _module(self, path: str) -> Body:
        if path not in self._modules:
            self._modules[path] = Body.of_module(self._lookups, path)
        return self._modules[path]
