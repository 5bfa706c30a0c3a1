"""What a patch's production changes mean for old tests: subjects that are gone, and constants that moved."""

from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from auditor.collect.lookups import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder
from auditor.survival.located_check import LocatedCheck
from auditor.symbolic.naming import Naming
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.terms import items, last_name, subterms, words
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import LITERALS, Node, pack, walk


class ProductionChange:
    def __init__(self, base: Project, head: Project, changed: Set[str], naming: Naming) -> None:
        self._base, self._head, self._naming = base, head, naming
        python = sorted(path for path in changed if path.endswith(".py"))
        self._old = [path for path in python if path in base.tree.files and base.role(path) != "test"]
        self._new = [path for path in python if path in head.tree.files and head.role(path) != "test"]
        self._taken: dict[Symbol, set[str]] = {}

    @cached_property
    def constants(self) -> dict[Node, tuple[Node, Node]]:
        """Each literal constant whose value changed, with both values."""
        found: dict[Node, tuple[Node, Node]] = {}
        for path in self._old:
            before, after = dict(_constants(self._base.module(path))), dict(_constants(self._head.module(path)))
            found |= {
                ("ref", path, name): (before[name], after[name])
                for name in before
                if after.get(name, before[name]) != before[name]
            }
        return found

    @cached_property
    def names(self) -> set[str]:
        """What an untouched test would have to name to be affected: a changed constant, or a deleted module."""
        deleted = [Symbol(path, "") for path in self._old if path not in self._head.tree.files]
        constants = (term for term in self.constants if self._may_be_imported(term[1]))
        return {*map(last_name, constants), *map(self._base.dotted_name, deleted)}

    def _may_be_imported(self, path: str) -> bool:
        """Settings in docs and scripts have common names, which would make a suspect of every test."""
        project = self._base
        if project.role(path) == "production":
            return True
        return any(path in project.imports(each) for each in project.modules("test"))

    def bears_on(self, form: NormalForm) -> bool:
        """Whether a test uses a constant that changed, or code that was renamed."""
        terms = subterms(form.terms) if self.constants or self._naming.renames else ()
        return any(self._naming.is_renamed(term) or (term[0] == "ref" and term in self.constants) for term in terms)

    def moved_expectation(self, held: LocatedCheck) -> tuple[Node, Node] | None:
        """A changed constant that a check takes its expected value, inputs or condition from, as before and after."""
        claim = held.check.claim
        expected = claim[2:] if claim[0] == "approx" else claim[3:] if claim[0] == "compare" else claim[2:3]
        if claim[:2] in (("compare", "in"), ("compare", "not in")):
            expected = claim[2:3]
        is_judging = claim[0] in ("approx", "compare", "raises") and not any(
            each[0] in ("call", "index", "type") for each in subterms(expected)
        )
        conditions = tuple(guard.term for guard in held.check.guards)
        for term in subterms((expected if is_judging else (), conditions)):
            if term[0] == "ref" and term in self.constants:
                old, new = self.constants[term]
                only_grew = set(items(old) or [old]) <= set(items(new) or ())
                if not only_grew or (is_judging and term in subterms(expected)):
                    name = ("ext", term[2])
                    return ("store", name, old), ("store", name, new)
        return None

    def is_subject_gone(self, held: LocatedCheck) -> bool:
        """Whether a check, or its set-up, uses production code that the patch deletes."""
        claim = held.check.claim
        if claim[0] == "warns" and "Deprecat" in last_name(claim[1]) and self._ends_a_deprecation:
            return True
        if not self._old:
            return False
        terms = (
            held.check.claim,
            *held.run.terms_at(held.run.setup.behind(held.check)),
            *(guard.term for guard in held.check.guards),
        )
        nodes = list(subterms(terms))
        if any(node[0] == "ref" and node[1] in self._old and self._is_deleted(Symbol(*node[1:])) for node in nodes):
            return True
        used = {node[-1] if node[0] == "attr" else node[1] for node in nodes if node[0] in ("attr", "kw")}
        used |= {node[2][1] for node in nodes if node[0] == "index" and last_name(node[1]) == "parameters"}
        options = {word.partition("=")[0] for text in words(terms) for word in text.split() if word.startswith("--")}
        commands = {node[1][0][1] for node in nodes if node[0] == "list" and node[1] and node[1][0][0] == "str"}
        if not self._vanished.isdisjoint({*used, *options, *(each.replace("-", "_") for each in commands)}):
            return True
        refs = (Symbol(*node[1:]) for node in nodes if node[0] == "ref")
        return any(not used.isdisjoint(self._taken_from(each)) for each in refs)

    @cached_property
    def _ends_a_deprecation(self) -> bool:
        before, after = (
            sum(pack(project.module(path).body).count(b"DeprecationWarning") for path in paths)
            for project, paths in ((self._base, self._old), (self._head, self._new))
        )
        return after < before

    def _taken_from(self, symbol: Symbol) -> set[str]:
        """The members and parameters that one class or function lost, though others may have some by those names."""
        if symbol not in self._taken:
            before, after = (_offered_by(project, symbol) for project in (self._base, self._head))
            self._taken[symbol] = {name for name in before - after if self._naming.attribute(name) == name}
        return self._taken[symbol]

    def _is_deleted(self, symbol: Symbol) -> bool:
        if not symbol.qualname:
            return symbol.path not in self._head.tree.files
        return self._base.kind(symbol) is not None and self._head.kind(symbol) is None

    @cached_property
    def _vanished(self) -> set[str]:
        """The names, parameters and command-line options that no changed production file offers any more."""
        before = {name for path in self._old for name in _offered(self._base.module(path).definitions())}
        after = {name for path in self._new for name in _offered(self._head.module(path).definitions())}
        return {name for name in before - after if self._naming.attribute(name) == name}


def _constants(module: Module) -> Iterator[tuple[str, Node]]:
    for definition in module.definitions():
        value = assigned(definition) if definition.kind == "variable" else None
        is_version = is_dunder(definition.name) or "version" in definition.name.lower()
        is_constant = "." not in definition.qualname or definition.name.isupper()
        if value and is_constant and not is_version and (value[0] in LITERALS or items(value) is not None):
            yield definition.qualname, value


def _offered_by(project: Project, symbol: Symbol) -> set[str]:
    owners = project.mro(symbol) if project.kind(symbol) == "class" else [symbol]
    found = [each for owner in owners if not isinstance(owner, str) for each in project.definitions(owner)]
    return set(_offered([*found, *(member for each in found if each.members for member in each.members.ordered)]))


def _offered(definitions: Iterable[Definition]) -> Iterator[str]:
    for definition in definitions:
        if definition.kind != "import":
            yield definition.name
        is_function = definition.kind == "function"
        if is_function:
            yield from (parameter[1] for parameter in definition.node[2])
        if definition.name == "__init__" and is_function:
            yield from (node[2] for node in walk(definition.body) if node[0] == "attr")
        if b"--" in pack(definition.meaning):
            texts = (
                node[1]
                for node in walk((definition.meaning, definition.body if is_function else ()))
                if node[0] == "str"
            )
            yield from (option for text in texts if text.startswith("--") for option in text.split("/"))
