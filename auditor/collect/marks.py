"""The marks that reach one test."""

from collections.abc import Iterator
from functools import lru_cache

from auditor.collect.applied_marks import Mark, NamedMark, applied_marks, read_mark, split_marks
from auditor.collect.classes import ancestry
from auditor.collect.collector import Test
from auditor.collect.lookups import Lookups
from auditor.collect.selection import Labels
from auditor.project.symbol import Symbol
from auditor.project.values import spelled
from auditor.syntax.nodes import Call, Expr, Keyword
from auditor.syntax.queries import walk
from auditor.syntax.tree import Str

DJANGO_TAG = ("django.test.tag", "django.test.utils.tag")


def marked_symbols(lookups: Lookups, test: Test) -> list[Symbol]:
    """Everything whose marks reach a test: its module, its classes and their bases, and its function."""
    symbols = [Symbol(test.path, "")]
    for cls in test.classes:
        symbols += [ancestor.symbol for ancestor in ancestry(lookups, cls).lineage]
    symbols.append(Symbol(test.path, test.qualname))
    if test.function:
        symbols.append(test.function)
    return list(dict.fromkeys(symbols))


def outer_marks(lookups: Lookups, test: Test) -> list[Mark]:
    """Marks and decorators from outside the def: its module's, its classes', and those applied after it."""
    if test.kind == "doctest":
        return []
    return [
        mark
        for path, qualname in marked_symbols(lookups, test)
        for mark in lookups.once(applied_marks, path).get(qualname, ())
    ]


def named_marks(lookups: Lookups, test: Test) -> list[NamedMark]:
    """Every `pytest.mark.NAME` on a test, its own decorators first."""
    every = [*_own_decorators(test), *outer_marks(lookups, test)]
    return [named for mark in every if (named := read_mark(lookups, mark))]


def labels_of(lookups: Lookups, test: Test) -> Labels:
    named = named_marks(lookups, test)
    tables = [mark for name, mark in named if name == "parametrize"]
    return Labels(
        marks=frozenset(name for name, _ in named).union(_django_tags(lookups, test)),
        row_marks=frozenset(name for table in tables for name in _row_marks(lookups, table)),
        parametrized=bool(tables),
    )


def _django_tags(lookups: Lookups, test: Test) -> Iterator[str]:
    """Django's runner selects by these as pytest does by marks."""
    if test.kind != "unittest":
        return
    for mark in (*_own_decorators(test), *outer_marks(lookups, test)):
        if isinstance(mark.node, Call) and spelled(lookups.module(mark.path), mark.node.function) in DJANGO_TAG:
            tags = (lookups.value(mark.path, argument).node for argument in mark.node.args)
            yield from (tag.value for tag in tags if isinstance(tag, Str))


def _own_decorators(test: Test) -> list[Mark]:
    if test.function is None or test.definition is None or test.kind == "doctest":
        return []
    return [Mark(test.function.path, decorator) for decorator in test.definition.decorators]


def _row_marks(lookups: Lookups, parametrize: Mark) -> Iterator[str]:
    """The names of the marks on single rows of a `parametrize`."""
    call = parametrize.node
    if not isinstance(call, Call):
        return
    positional_rows = call.args[1:2]
    for argument in (*positional_rows, *(given.value for given in call.keywords)):
        path, rows = lookups.value(parametrize.path, argument)
        for marks in _marks_arguments(rows):
            for mark in split_marks(lookups, Mark(path, marks)):
                if named := read_mark(lookups, mark):
                    yield named.name


@lru_cache(maxsize=4096)  # Tables are long, and outlive many changes to their file.
def _marks_arguments(rows: Expr) -> list[Expr]:
    """The value of each `marks=` in a table."""
    return [node.value for node in walk(rows) if type(node) is Keyword and node.name == "marks"]
