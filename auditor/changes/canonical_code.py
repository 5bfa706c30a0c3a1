"""Code as plain tuples, with each name replaced by what it means and dead branches left out.

Fingerprints are digests of these tuples, so their shape must not change.
"""

from collections.abc import Mapping, Set

from auditor.project.inert import external_name
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import Attribute, Call, If, Import, ImportFrom, Name
from auditor.syntax.queries import dotted
from auditor.syntax.tree import SCALARS, Float, Imaginary, Int, Node, Singleton, Tree, fields
from auditor.syntax.uses import Chain

_CASTS = ("typing.cast", "typing_extensions.cast")


class NameMeanings:
    """What names mean in one revision, told in head's names so that the two sides of a patch compare equal."""

    def __init__(self, project: Project, renames: Mapping[Symbol, Symbol], is_base: bool) -> None:
        self.project = project
        self._symbols = renames if is_base else {}
        # An attribute's class is unknown, so a renamed member's name is replaced wherever it occurs, on both sides.
        self._attributes = {old.name: new.name for old, new in renames.items() if old.parent.qualname}

    def at_head(self, symbol: Symbol) -> Symbol:
        return self._symbols.get(symbol, symbol)

    def attribute(self, name: str) -> str:
        return self._attributes.get(name, name)

    def meaning(self, path: str, chain: Chain) -> tuple[object, ...]:
        """An unbound chain stands for itself."""
        return tuple([self.identity(meaning) for meaning in self.project.meanings(path, chain)]) or chain

    def identity(self, meaning: Resolved) -> str | tuple[str, ...]:
        if meaning.symbol is None:
            return (meaning.external or "").replace("typing_extensions.", "typing.")
        symbol = self.at_head(meaning.symbol)
        return (symbol.path, symbol.qualname, *map(self.attribute, meaning.rest))


def canonical_code(names: NameMeanings, path: str, code: Tree, global_names: Set[str] | None = None) -> object:
    """For code in a function, `global_names` are the names that are not local."""
    return _Converter(names, path, global_names).convert(code)


def tag_of(node: Node) -> object:
    return node.__struct_config__.tag


class _Converter:
    def __init__(self, names: NameMeanings, path: str, global_names: Set[str] | None) -> None:
        self._names = names
        self._path = path
        self._global_names = global_names

    def convert(self, item: object) -> object:
        if type(item) in SCALARS:
            return item
        if isinstance(item, tuple):
            return tuple([self.convert(each) for each in item if not _never_runs(each)])
        assert isinstance(item, Node)
        if type(item) is Name or type(item) is Attribute:
            return self._reference(item)
        if type(item) is Call and (value := self._value_cast_by(item)):
            return self.convert(value)
        if isinstance(item, (Int, Float, Imaginary, Singleton)):
            tag, number = item.canonical()
            return tag, repr(number)  # Otherwise 1, 1.0 and True would be equal.
        if type(item) is ImportFrom or type(item) is Import:
            return item.bound_name, self._names.meaning(self._path, (":" + import_target(item),))
        return (tag_of(item), *map(self.convert, fields(item)))

    def _reference(self, node: Name | Attribute) -> object:
        chain = dotted(node)
        if chain and (self._global_names is None or chain[0] in self._global_names):
            return self._names.meaning(self._path, chain)
        if isinstance(node, Name):
            return tag_of(node), node.id
        return tag_of(node), self.convert(node.value), self._names.attribute(node.name)

    def _value_cast_by(self, call: Call) -> Node | None:
        """The `x` of `typing.cast(T, x)`."""
        match call.args:
            case (_, value) if external_name(self._names.project, self._path, call.function) in _CASTS:
                return value
        return None


def _never_runs(item: object) -> bool:
    return type(item) is If and not item.otherwise and fixed_truth(item.test) is False
