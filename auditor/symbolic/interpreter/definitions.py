"""The test code's functions and classes, prepared once for following."""

from typing import NamedTuple

from auditor.project.project import Project
from auditor.symbolic.interpreter.values import Frame
from auditor.symbolic.normalise.additions import Versions, without_additions
from auditor.symbolic.normalise.outside_uses import OutsideUses
from auditor.syntax.nodes import Block, ClassDef, FunctionDef, Lambda, Name, PackedBody, Yield, YieldFrom
from auditor.syntax.queries import body_of
from auditor.syntax.tree import children

STATICMETHOD = Name("staticmethod")
_OWN_SCOPES = frozenset({FunctionDef, Lambda, ClassDef})


class _OpenedFunction(NamedTuple):
    node: FunctionDef  # Holding it keeps its id from being reused.
    body: Block
    is_generator: bool


class _PreparedClass(NamedTuple):
    node: ClassDef  # Holding it keeps its id from being reused.
    versions: Versions


class Definitions:
    def __init__(self, project: Project, other_side: Project) -> None:
        self._project = project
        self._other_side = other_side  # of the patch
        self._outside_uses = OutsideUses(project, other_side)
        self._functions: dict[int, _OpenedFunction] = {}
        self._classes: dict[int, _PreparedClass] = {}

    def forget_bodies(self) -> None:
        self._functions = {}

    def body(self, function: FunctionDef) -> Block:
        """The very same statements each time, since a `Site` goes by their ids."""
        return self._open(function).body

    def is_generator(self, function: FunctionDef) -> bool:
        return self._open(function).is_generator

    def versions(self, cls: ClassDef, frame: Frame) -> Versions:
        """A class that was defined in `frame`, as it is compared with itself on the other side of the patch."""
        if frame.parent is not None or self._other_side is self._project:
            return Versions(cls, cls)
        if id(cls) not in self._classes:
            symbol = frame.owner.child(cls.name)
            versions = without_additions(symbol, cls, self._project, self._other_side, self._outside_uses)
            self._classes[id(cls)] = _PreparedClass(cls, versions)
        return self._classes[id(cls)].versions

    def _open(self, function: FunctionDef) -> _OpenedFunction:
        opened = self._functions.get(id(function))
        if opened is None:
            body = body_of(function)
            may_yield = not isinstance(function.body, PackedBody) or "yield" in function.body.words
            opened = self._functions[id(function)] = _OpenedFunction(function, body, may_yield and _yields(body))
        return opened


def _yields(body: Block) -> bool:
    pending = children(body)
    while pending:
        node = pending.pop()
        if type(node) is Yield or type(node) is YieldFrom:
            return True
        if type(node) not in _OWN_SCOPES:
            pending += children(node)
    return False
