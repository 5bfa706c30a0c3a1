"""A production symbol's code with names replaced by what they mean, and with whatever can't run left out."""

from collections.abc import Mapping
from typing import Any

from auditor.project.bindings import header, is_dead, only_binds
from auditor.project.decorators import decorator_chain, reads_annotations
from auditor.project.inert import external_name, has_fields, is_inert
from auditor.project.mentions import chains_in, spells
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Node, dotted, walk
from auditor.syntax.uses import Uses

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
            if found.kind != "import" and not is_inert(self.project, symbol, found)
        ]

    def meaning(self, path: str, chain: tuple[str, ...]) -> object:
        meanings = self.project.meanings(path, chain)
        return tuple([self._identity(meaning) for meaning in meanings]) or chain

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
            bases = tuple(base for base in plain if not external_name(self.project, path, base).endswith(".Generic"))
            fields = [found.name for found in definition.members.ordered if found.node[0] == "field"]
            order = [self._attributes.get(name, name) for name in fields] if has_fields(self.project, symbol) else []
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

    def _annotation(self, field: Symbol, annotation: Node) -> Node:
        if any(reads_annotations(self.project, field.parent, found) for found in self.project.bindings(field.parent)):
            return annotation
        if not has_fields(self.project, field.parent):
            return ()
        return tuple(node for node in walk(annotation) if node[0] in ("name", "attr") and node[-1] in _FIELD_KINDS)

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
        elif tag == "call" and len(item[2]) == 2 and external_name(self.project, path, item[1]) in _CASTS:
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
