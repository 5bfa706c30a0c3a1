"""Which definitions mention a name."""

from collections.abc import Iterable, Iterator, Set

from auditor.project.bindings import header
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import ClassDef, FunctionDef, ImportFrom
from auditor.syntax.use_finder import uses_in
from auditor.syntax.uses import Chain, Uses
from auditor.syntax.words import words_in

_MANY_NAMES = 100  # beyond this, every definition is taken to mention one


def uses_by(definition: Definition) -> Uses:
    """What a function's body, a class's header or a variable's value uses."""
    node = definition.heading
    if isinstance(node, FunctionDef):
        return definition.uses
    if isinstance(node, ClassDef):
        return uses_in((*node.bases, *node.keywords))
    return uses_in(header(node))


def chains_in(definition: Definition) -> tuple[Chain, ...]:
    """The chains of module-level names that a definition and its decorators use."""
    uses = uses_by(definition)
    chains = uses.names + uses.types + uses.stores
    if definition.decorators:
        chains += uses_in(definition.decorators).names
    return chains


def names_in(definition: Definition) -> set[str]:
    """Every identifier that a definition reads, whether as a name or as an attribute."""
    uses = uses_by(definition)
    names = {name for chain in chains_in(definition) for part in chain for name in part.lstrip(":").split(".")}
    return names.union(uses.attributes, uses.own, uses.inherited)


def any_word_contains(words: Iterable[str], fragments: Iterable[str]) -> bool:
    """Like a look-up in the word index, but it also finds a name inside a dotted name or a path."""
    text = "\n".join(words)
    return any(fragment in text for fragment in fragments)


def mentioning(module: Module, names: Set[str]) -> list[Definition]:
    """The definitions, other than imports, that may use one of these names, perhaps imported under another."""
    if len(names) > _MANY_NAMES:
        return [found for found in module.definitions() if found.kind != "import"]
    imports = (found for found in module.ordered if found.kind == "import")
    spellings = {
        *names,
        *(found.name for found in imports if type(found.node) is ImportFrom and found.node.name in names),
    }
    definitions = module.definitions_spelling(list(spellings))
    return [
        found for found in definitions if found.kind != "import" and not words_in(found.meaning).isdisjoint(spellings)
    ]


def users_of(project: Project, symbol: Symbol, paths: list[str]) -> Iterator[Symbol]:
    """The definitions in some files that name `symbol` directly, or as an attribute of `self`."""
    for path in paths:
        for definition in mentioning(project.module(path), {symbol.name}):
            user = Symbol(path, definition.qualname)
            cls = user.parent
            is_asked_of_self = cls.qualname and symbol.name in uses_by(definition).own
            meanings = (meaning for chain in chains_in(definition) for meaning in project.meanings(path, chain))
            is_member = is_asked_of_self and project.member(cls, symbol.name) == symbol
            if is_member or any(meaning.symbol == symbol for meaning in meanings):
                yield user
