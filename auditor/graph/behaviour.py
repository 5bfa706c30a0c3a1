"""A production symbol's code with names replaced by what they mean, and with whatever can't run left out."""

from collections.abc import Mapping
from typing import Any

from auditor.graph.bindings import header, is_dead, only_binds
from auditor.graph.decorators import decorator_chain, reads_annotations
from auditor.graph.mentions import chains_in, spells
from auditor.graph.project import Project
from auditor.graph.symbol import Resolved, Symbol
from auditor.source.module import Definition, Scope
from auditor.source.nodes import Node, dotted, walk
from auditor.source.uses import Uses, fixed_truth, import_target

_TYPING = ("typing.", "typing_extensions.", "collections.abc.")
_TYPE_MAKERS = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypeAliasType", "TypedDict")
_METADATA = frozenset(
    {"__all__", "__version__", "__version_info__", "__version_tuple__", "__author__", "__email__", "__license__"}
    | {"__copyright__", "__url__", "__doc__", "__docformat__", "VERSION", "version", "version_tuple"}
)
_CASTS = ("typing.cast", "typing_extensions.cast")
_LABELS = frozenset({"override", "final", "no_type_check", "type_check_only"})
_FIELD_KINDS = frozenset({"ClassVar", "InitVar", "KW_ONLY"})


class Behaviour:
    """One revision's side of a comparison. Equal answers from both sides mean the code does the same."""

    def __init__(self, project: Project, renames: Mapping[Symbol, Symbol] | None = None, is_base: bool = False) -> None:
        renames = renames or {}
        self.project = project
        self._renames = renames if is_base else {}
        self._attributes = {old.name: new.name for old, new in renames.items() if old.parent.qualname}

    def of(self, symbol: Symbol) -> list[object]:
        """Empty where the symbol does not exist, or has no behaviour."""
        if not symbol.qualname:
            return self._effects(symbol, self.project.module(symbol.path))
        return [
            (self._expression(symbol.path, found.conditions), self._definition(symbol, found))
            for found in self.project.bindings(symbol)
            if found.kind in ("function", "class", "variable") and not self._is_inert(symbol, found)
        ]

    def meaning(self, path: str, chain: tuple[str, ...]) -> object:
        meanings = self.project.meanings(path, chain)
        return tuple([self._identity(meaning) for meaning in meanings]) or chain

    def is_type_alias(self, symbol: Symbol) -> bool:
        return all(self._is_type(symbol.path, found.node) for found in self.project.bindings(symbol))

    def _identity(self, meaning: Resolved) -> object:
        if meaning.symbol is None:
            return (meaning.external or "").replace("typing_extensions.", "typing.")
        rest = (self._attributes.get(name, name) for name in meaning.rest)
        return (*self._renames.get(meaning.symbol, meaning.symbol), *rest)

    def _definition(self, symbol: Symbol, definition: Definition) -> object:
        path, node = symbol.path, definition.node
        decorators = tuple(each for each in definition.decorators if decorator_chain(each)[-1] not in _LABELS)
        if definition.kind == "function":
            names = {chain[0] for chain in chains_in(definition)}
            annotations = node[6] if decorators and reads_annotations(self.project, symbol, definition) else ()
            outside = self._expression(path, (decorators, annotations))
            return outside, self._expression(path, (node[2], definition.body), names), node[5]
        if definition.members is not None:
            plain = (base[1] if base[0] == "index" else base for base in node[2])
            bases = tuple(base for base in plain if not self._external(path, base).endswith(".Generic"))
            fields = [found.name for found in definition.members.ordered if found.node[0] == "field"]
            order = [self._attributes.get(name, name) for name in fields] if self._has_fields(symbol) else []
            return (
                self._expression(path, (bases, node[3], decorators)),
                order,
                self._effects(symbol, definition.members),
            )
        if node[0] == "field":
            return self._expression(path, (self._annotation(symbol, node[2]), node[3]))
        is_plain = node[0] == "assign" and node[1] == (("name", definition.name),)
        return self._expression(path, ((), node[2]) if is_plain else header(node))

    def _effects(self, holder: Symbol, scope: Scope) -> list[object]:
        """The statements that do more than bind a name."""
        effects = [
            (conditions, header(statement))
            for statement, conditions in scope.statements()
            if _acts(statement) and not is_dead(conditions) and ("name", "__all__") not in walk(header(statement))
        ]
        return [self._expression(holder.path, effect) for effect in effects]

    def _is_inert(self, symbol: Symbol, definition: Definition) -> bool:
        node = definition.node
        if definition.kind == "function":
            is_abstract = any("abstract" in decorator_chain(each)[-1] for each in definition.decorators)
            is_declared = is_abstract or self._is_typing_class(symbol.parent)
            body = definition.body if is_declared or b"NotImplementedError" in node[4][1] else None
            return body is not None and all(statement[0] == "raise" for statement in body)
        if definition.members is not None:
            return self._is_typing_class(symbol)
        if symbol.parent.qualname:
            is_bare = node[0] == "field" and node[3] is None
            return is_bare and (self._is_typing_class(symbol.parent) or not self._has_fields(symbol.parent))
        is_literal = all(each[0] not in ("call", "lambda") for each in walk(node))
        return definition.name == "__all__" or (definition.name in _METADATA and is_literal)

    def _is_typing_class(self, cls: Symbol) -> bool:
        """A Protocol or a TypedDict, which only describes other objects."""
        if not cls.qualname:
            return False
        classes = (found.node for found in self.project.bindings(cls) if found.kind == "class")
        bases = (base[1] if base[0] == "index" else base for node in classes for base in node[2])
        if any(self._external(cls.path, base).endswith(".Protocol") for base in bases):
            return True
        return any(isinstance(base, str) and base.endswith(".TypedDict") for base in self.project.mro(cls))

    def _has_fields(self, cls: Symbol) -> bool:
        outside = [base for base in self.project.mro(cls) if isinstance(base, str) and base.endswith(".NamedTuple")]
        return bool(outside) or any(
            found.decorators or reads_annotations(self.project, cls, found) for found in self.project.bindings(cls)
        )

    def _annotation(self, field: Symbol, annotation: Node) -> Node:
        if any(reads_annotations(self.project, field.parent, found) for found in self.project.bindings(field.parent)):
            return annotation
        if not self._has_fields(field.parent):
            return ()
        return tuple(node for node in walk(annotation) if node[0] in ("name", "attr") and node[-1] in _FIELD_KINDS)

    def _is_type(self, path: str, node: Node) -> bool:
        tag = node[0]
        if tag == "assign":
            return node[2][0] != "const" and self._is_type(path, node[2])
        if tag == "binary":
            return node[1] == "|" and self._is_type(path, node[2]) and self._is_type(path, node[3])
        if tag == "call":
            return self._external(path, node[1]).endswith(_TYPE_MAKERS)
        if tag == "index":
            return self._is_type(path, node[1])
        found = self.project.resolve(path, dotted(node) or ("",))
        if found.symbol and found.symbol.qualname and not found.rest:
            return self.project.kind(found.symbol) == "class"
        return tag in ("typealias", "const") or (found.external or "").startswith((*_TYPING, "builtins."))

    def _external(self, path: str, node: Node) -> str:
        return self.project.resolve(path, dotted(node) or ("",)).external or ""

    def _expression(self, path: str, item: Any, names: set[str] | None = None) -> Any:
        """`names` are those that are not local, where the code is in a function."""
        if type(item) is not tuple or not item:
            return item
        tag = item[0]
        if tag in ("name", "attr"):
            chain = dotted(item)
            if chain and (names is None or chain[0] in names):
                return self.meaning(path, chain)
            if tag == "attr":
                return tag, self._expression(path, item[1], names), self._attributes.get(item[2], item[2])
        elif tag in ("import", "from"):
            return item[1], self.meaning(path, (":" + import_target(item),))
        elif tag == "call" and len(item[2]) == 2 and self._external(path, item[1]) in _CASTS:
            return self._expression(path, item[2][1], names)
        elif tag in ("int", "float", "const"):
            return tag, repr(item[1])  # 1 == 1.0 == True
        elif type(tag) is tuple:
            item = tuple(node for node in item if not _never_runs(node))
        return tuple([self._expression(path, part, names) for part in item])


def plainly_differs(base: Project, head: Project, symbol: Symbol) -> bool:
    """A shortcut for the common case: a function's body now holds other strings, operators or attributes."""
    old, new = base.bindings(symbol), head.bindings(symbol)
    if len(old) != 1 or len(new) != 1 or not old[0].kind == new[0].kind == "function":
        return False
    before, after = (Uses(*found.uses) for found in (old[0], new[0]))
    differs = (before.attributes, before.own, before.strings) != (after.attributes, after.own, after.strings)
    return differs and not spells((old[0].node[4], new[0].node[4]), ("cast", "from", "import"))


def _never_runs(node: Any) -> bool:
    return bool(node) and node[0] == "if" and not node[3] and fixed_truth(node[1]) is False


def _acts(statement: Node) -> bool:
    """What a block's header tests is counted with the statements and bindings inside it."""
    return not only_binds(statement) and statement[0] not in ("if", "try")
