"""How other code can get to a definition: the name graph's edges, seen from their far end.

`tests/reach/test_outward.py` holds this to the graph. An answer may list too much, and never too little.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.project.bindings import is_dead, is_main
from auditor.project.decorators import decorator_chain, resolve_decorator
from auditor.project.entry_points import entry_points
from auditor.project.layout import PROJECT_FILES, join
from auditor.project.memo import FILE_LIST
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder
from auditor.reach.links import cached_links
from auditor.reach.registries import decorator_triggers, filled_by, subclass_registries
from auditor.reach.vertices import Access, Vertex, held
from auditor.syntax.module import Conditions, Definition
from auditor.syntax.nodes import Call, ClassDef, Statement
from auditor.syntax.queries import keyword
from auditor.syntax.tree import Str
from auditor.syntax.words import words_in

_RUN_UNASKED = ("pytest_", "setup", "teardown", "asyncsetup", "asyncteardown", "__getattr__")  # in lower case
_MAX_HEIR_FILES = 20


class WaysIn(NamedTuple):
    names: tuple[str, ...] = ()  # code that spells one of these
    symbols: tuple[Symbol, ...] = ()  # code that gets to one of these
    is_open: bool = False  # there are others, which no name gives away


def of_symbol(project: Project, symbol: Symbol) -> WaysIn:
    """For a member, `is_used_unasked` has the last word."""
    return project.memo.recall((symbol, "ways in"), _of_symbol, project, symbol)


def _of_symbol(project: Project, symbol: Symbol) -> WaysIn:
    if not symbol.qualname:
        return WaysIn(is_open=True)
    definitions = project.bindings(symbol)
    decorators = tuple(each for definition in definitions for each in definition.decorators)
    given = (keyword(each, "name") for each in decorators if isinstance(each, Call))  # as for a fixture
    names = (symbol.name, *(each.value for each in given if isinstance(each, Str)))
    is_open = "autouse" in words_in(decorators)
    if symbol.parent.qualname:
        if is_dunder(symbol.name) or symbol.name == "format":  # An f-string counts as a use of that.
            return WaysIn(symbols=(symbol.parent,))
        return WaysIn(names, (symbol.parent,) if _needs_no_name(project, symbol, definitions) else (), is_open)
    is_open |= symbol.name.lower().startswith(_RUN_UNASKED) or symbol.name in _entry_point_words(project)
    registries = [trigger for each in decorators for trigger in decorator_triggers(project, symbol, each)]
    if any(isinstance(each.heading, ClassDef) and each.heading.bases for each in definitions):
        registries += subclass_registries(project, symbol)
    through = _through(registries)
    return WaysIn(names + through.names, through.symbols, is_open)


def of_statement(project: Project, path: str, statement: Statement, conditions: Conditions) -> WaysIn:
    """For one at the top of a module that does more than bind a name."""
    if is_dead(conditions):
        return WaysIn()
    registries = filled_by(project, path, statement)
    return _through(registries)._replace(is_open=not registries or is_main(conditions))


def is_used_unasked(project: Project, member: Symbol) -> bool:
    """Whether a library may use a member, on its own class or on one that inherits it. True if there's no telling."""
    classes, files = [member.parent], set[str]()
    for cls in classes:
        if not cached_links(project, held(cls)).edges.isdisjoint((member, held(member))):
            return True
        spelling = project.files_spelling([cls.name])
        name = re.escape(cls.name).encode()
        if project.files_matching(re.compile(rb"%s as |= *[\w.]*\b%s *[\[\r\n#]" % (name, name)), spelling):
            return True  # It has another name.
        deriving = project.files_matching(re.compile(rb"class \w+(?:\[.*\])? *\([^:]*\b%s\b" % name), spelling)
        files |= deriving
        if len(files) > _MAX_HEIR_FILES:
            return True
        classes += (each for each in _heirs_in(project, deriving, cls) if each not in classes)
    return False


def _heirs_in(project: Project, paths: Iterable[str], cls: Symbol) -> Iterator[Symbol]:
    for path in sorted(paths):
        for definition in project.module(path).definitions():
            heir = Symbol(path, definition.qualname)
            if definition.kind == "class" and cls in project.ancestors(heir):
                yield heir


def _needs_no_name(project: Project, member: Symbol, definitions: list[Definition]) -> bool:
    """Whether having its class in use may be enough to run a member."""
    if member.name.startswith("test"):
        return project.role(member.path) != "test"
    for decorator in (each for definition in definitions for each in definition.decorators):
        if decorator_chain(decorator)[-1] == "register" or resolve_decorator(project, member.path, decorator).symbol:
            return True
    if member.name.lower().startswith(_RUN_UNASKED):
        return True
    return not cached_links(project, held(member.parent)).edges.isdisjoint((member, held(member)))


def _through(triggers: Iterable[Vertex]) -> WaysIn:
    names, symbols = set(), set()
    for trigger in triggers:
        if isinstance(trigger, str):
            names.add(trigger)
        else:
            symbols.add(trigger.symbol if isinstance(trigger, Access) else trigger)
    return WaysIn(tuple(sorted(names)), tuple(sorted(symbols)))


def _entry_point_words(project: Project) -> set[str]:
    return project.memo.recall("entry point words", _read_entry_points, project)


def _read_entry_points(project: Project) -> set[str]:
    project.memo.note(FILE_LIST, *(join(folder, name) for folder in project.layout.projects for name in PROJECT_FILES))
    targets = (entry.target for folder in project.layout.projects for entry in entry_points(project.tree, folder))
    return set(re.findall(r"\w+", " ".join(targets)))
