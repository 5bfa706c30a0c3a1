"""What the two versions of a production function show when they are set side by side."""

from collections import Counter
from typing import NamedTuple

from auditor.survival.following.results import deciding_words
from auditor.syntax.module import Definition
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Await,
    BinaryOp,
    Compare,
    DictDisplay,
    Expr,
    Name,
    Return,
    Subscript,
    TupleDisplay,
    With,
)
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Constant, Singleton, Str


class EditedDefinition(NamedTuple):
    old: Definition
    new: Definition

    @property
    def is_made_async(self) -> bool:
        return _is_async(self.new) and not _is_async(self.old)

    @property
    def has_new_result_shape(self) -> bool:
        """By its annotation, or by the tuples and dicts that it writes out."""
        return _result_shapes(self.old) != _result_shapes(self.new)

    @property
    def is_made_property(self) -> bool:
        return _is_property(self.new) and not _is_property(self.old)

    @property
    def new_special_methods(self) -> set[str]:
        """Those that it calls more often, by `with` or `await`."""
        return set(_special_methods(self.new) - _special_methods(self.old))

    @property
    def new_required_parameters(self) -> set[str]:
        if self.old.function is None or self.new.function is None:
            return set()
        required = {each.name for each in self.new.function.parameters if each.default is None}
        return required - {each.name for each in self.old.function.parameters}

    @property
    def new_required_keys(self) -> set[str]:
        """The keys that it starts to read as `data["key"]`, which fails where one is missing."""
        return _keys_read(self.new) - _keys_read(self.old)

    @property
    def renamed_attributes(self) -> set[tuple[str, str]]:
        """The old and new name of each attribute that gives its place to another, among those that it sets."""
        before, after = attributes_set(self.old), attributes_set(self.new)
        if len(before) != len(after):
            return set()
        return {(old, new) for old, new in zip(before, after, strict=True) if old not in after and new not in before}

    @property
    def deciding_words(self) -> set[str]:
        """Those that may decide what it returns, or what it stores where it used to."""
        return deciding_words(self.new, results=set(attributes_set(self.old)))

    def may_hand_over_to(self, helper: Definition) -> bool:
        """Whether a function has some of the workings that this one lost, as when code is extracted."""
        lost = _workings(self.old) - _workings(self.new)
        return not lost.keys().isdisjoint(_workings(helper))


def _is_async(definition: Definition) -> bool:
    return definition.function is not None and definition.function.is_async


def _is_property(definition: Definition) -> bool:
    return any(final_name(each) in ("property", "cached_property") for each in definition.decorators)


def _special_methods(definition: Definition) -> Counter[str]:
    found = Counter[str]()
    for node in walk(definition.body):
        if type(node) is With:
            found.update(("__enter__", "__exit__", "__aenter__", "__aexit__"))
        elif type(node) is Await:
            found["__await__"] += 1
    return found


def _result_shapes(definition: Definition) -> set[object]:
    annotations = definition.function.annotations if definition.function else ()
    declared = {each.value for each in annotations if each.name == "return"}
    written = {_shape_of(node.value) for node in walk(definition.body) if type(node) is Return}
    return (written | declared) - {None}


def _shape_of(result: Expr | None) -> object:
    match result:
        case TupleDisplay(items=items):
            return len(items)
        case DictDisplay(pairs=pairs):
            return frozenset(pair.key for pair in pairs)
    return None


def attributes_set(definition: Definition) -> list[str]:
    targets: list[Expr] = []
    for node in walk(definition.body):
        if type(node) is Assign:
            targets += node.targets
        elif type(node) is AugAssign:
            targets.append(node.target)
    return [target.name for target in targets if type(target) is Attribute]


def _keys_read(definition: Definition) -> set[str]:
    nodes = list(walk(definition.body))
    written = {target for node in nodes if type(node) is Assign for target in node.targets}
    read = (node.index for node in nodes if type(node) is Subscript and node not in written)
    return {key.value for key in read if type(key) is Str}


def _workings(definition: Definition) -> Counter[object]:
    """Its operators, literals and members, and the names that it takes from outside."""
    outside = {name for chain in definition.uses.names for name in chain}
    found = Counter[object]()
    for node in walk(definition.body):
        match node:
            case BinaryOp(op=word) | Compare(op=word) | Attribute(name=word):
                found[word] += 1
            case Name(id=word) if word in outside:
                found[word] += 1
            case Constant() if type(node) is not Singleton:
                found[node] += 1
    return found
