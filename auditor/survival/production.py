"""What a patch's production changes mean for old tests: subjects that are gone, and constants that moved."""

from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.changed_constants import ChangedConstant, changed_constants
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.located_check import LocatedCheck
from auditor.survival.trees import walk_with_bodies
from auditor.symbolic.naming import Naming
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import last_name, subterms, words
from auditor.symbolic.terms import AttributeTerm, KeywordTerm, ListTerm, Ref, SubscriptTerm, Term, Warns
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Attribute
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node, Str, fields
from auditor.syntax.words import words_in


class ProductionChange:
    def __init__(self, base: Project, head: Project, changed: Set[str], naming: Naming) -> None:
        self._base, self._head, self._naming = base, head, naming
        python = sorted(path for path in changed if path.endswith(".py"))
        self._old_files = [path for path in python if path in base.tree.files and base.role(path) != "test"]
        self._new_files = [path for path in python if path in head.tree.files and head.role(path) != "test"]
        self._dropped: dict[Symbol, set[str]] = {}

    @cached_property
    def constants(self) -> dict[Ref, ChangedConstant]:
        return changed_constants(self._base, self._head, self._old_files)

    @cached_property
    def interface(self) -> InterfaceChange | None:
        """None if no production code changed."""
        return InterfaceChange(self._naming, self._old_files, self._new_files) if self._new_files else None

    @cached_property
    def names(self) -> set[str]:
        """What an untouched test would have to name to be affected: a changed constant, or a deleted module."""
        deleted = [Symbol(path, "") for path in self._old_files if path not in self._head.tree.files]
        constants = (constant for constant in self.constants if self._may_be_imported(constant.path))
        return {*map(last_name, constants), *map(self._base.dotted_name, deleted)}

    def bears_on(self, form: NormalForm) -> bool:
        """Whether a test uses a constant that changed, or code that was renamed."""
        if not self.constants and not self._naming.renames:
            return False
        return any(
            self._naming.is_renamed(term) or (type(term) is Ref and term in self.constants)
            for term in subterms(form.terms)
        )

    def is_subject_gone(self, located: LocatedCheck) -> bool:
        """Whether a check, or its set-up, uses production code that the patch deletes."""
        claim = located.claim
        if type(claim) is Warns and "Deprecat" in last_name(claim.expected) and self._ends_a_deprecation:
            return True
        if not self._old_files:
            return False
        setup = located.run.terms_at(located.run.setup.behind(located.check))
        terms = (claim, *setup, *(guard.term for guard in located.check.guards))
        nodes = list(subterms(terms))
        symbols = [Symbol(node.path, node.qualname) for node in nodes if type(node) is Ref]
        if any(map(self._is_deleted, symbols)):
            return True
        members = set(filter(None, map(_member_or_parameter, nodes)))
        if not self._vanished.isdisjoint({*members, *_options_given(terms), *_commands_given(nodes)}):
            return True
        return any(not members.isdisjoint(self._dropped_from(symbol)) for symbol in symbols)

    def _may_be_imported(self, path: str) -> bool:
        """Settings in docs and scripts have common names, which nearly every test would seem to use."""
        if self._base.role(path) == "production":
            return True
        return any(self._base.role(each) == "test" for each in self._base.importers(path, self._base.roles.named_aside))

    @cached_property
    def _ends_a_deprecation(self) -> bool:
        return _deprecations(self._head, self._new_files) < _deprecations(self._base, self._old_files)

    def _is_deleted(self, symbol: Symbol) -> bool:
        if symbol.path not in self._old_files:
            return False
        if not symbol.qualname:
            return symbol.path not in self._head.tree.files
        return self._base.kind(symbol) is not None and self._head.kind(symbol) is None

    def _dropped_from(self, symbol: Symbol) -> set[str]:
        """The members and parameters that one class or function lost, though others may have some by those names."""
        if symbol not in self._dropped:
            gone = _offered_by(self._base, symbol) - _offered_by(self._head, symbol)
            self._dropped[symbol] = self._not_renamed(gone)
        return self._dropped[symbol]

    @cached_property
    def _vanished(self) -> set[str]:
        """The names, parameters and command-line options that no changed production file offers any more."""
        before = _offered(each for path in self._old_files for each in self._base.module(path).definitions())
        after = _offered(each for path in self._new_files for each in self._head.module(path).definitions())
        return self._not_renamed(before - after)

    def _not_renamed(self, names: Set[str]) -> set[str]:
        return {name for name in names if self._naming.attribute(name) == name}


def _member_or_parameter(node: Node) -> str | None:
    match node:
        case AttributeTerm(name=name) | KeywordTerm(name=name):
            return name
        case SubscriptTerm(value=mapping, index=Str(value=key)) if last_name(mapping) == "parameters":
            return key  # `signature(f).parameters["key"]`
    return None


def _options_given(terms: tuple[Term, ...]) -> set[str]:
    arguments = (argument for text in words(terms) for argument in text.split())
    return {argument.partition("=")[0] for argument in arguments if argument.startswith("--")}


def _commands_given(nodes: Iterable[Node]) -> Iterator[str]:
    """The functions that lists of arguments may stand for: `show_all` for `["show-all", ...]`."""
    for node in nodes:
        match node:
            case ListTerm(items=(Str(value=command), *_)):
                yield command.replace("-", "_")


def _deprecations(project: Project, paths: Iterable[str]) -> int:
    """How many names and strings in these files mention a DeprecationWarning."""
    parts = (part for path in paths for node in walk_with_bodies(project.module(path).body) for part in fields(node))
    return sum(isinstance(part, str) and "DeprecationWarning" in part for part in parts)


def _offered_by(project: Project, symbol: Symbol) -> set[str]:
    owners = project.mro(symbol) if project.kind(symbol) == "class" else [symbol]
    found = [each for owner in owners if not isinstance(owner, str) for each in project.definitions(owner)]
    members = [member for each in found if each.members for member in each.members.ordered]
    return _offered([*found, *members])


def _offered(definitions: Iterable[Definition]) -> set[str]:
    """The names, parameters, instance attributes and command-line options that some definitions give their users."""
    found = set()
    for definition in definitions:
        if definition.kind != "import":
            found.add(definition.name)
        if definition.function:
            found.update(parameter.name for parameter in definition.function.parameters)
        if definition.name == "__init__":
            found.update(node.name for node in walk(definition.body) if type(node) is Attribute)
        for word in words_in(definition.meaning):
            if word.startswith("--"):
                found.update(word.partition("=")[0].split("/"))  # as in "--color/--no-color" and "--user="
    return found
