"""The rows that a test runs on: from parametrize, fixture params, and Hypothesis."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.containers import guards_of, turns
from auditor.symbolic.interpreter.marks import mark_name
from auditor.symbolic.interpreter.records import as_tuple
from auditor.symbolic.normalise import folding
from auditor.symbolic.queries import argument, items, library_call
from auditor.symbolic.terms import AttributeTerm, CallTerm, ListTerm, PairTerm, Term, TupleTerm, Variable, call
from auditor.symbolic.trace import Guard
from auditor.syntax.tree import NONE, TRUE, Int, Str

MAX_ROWS = 1500  # beyond this, the longest tables are compared as sets of rows rather than run


class Row(NamedTuple):
    values: dict[str, Term]  # by parameter
    fixture_params: dict[str, Term]  # by fixture, which gets it as `request.param`
    marks: tuple[Term, ...] = ()
    guards: tuple[Guard, ...] = ()


Table = list[Row]


class ExplicitExample(NamedTuple):
    """One of Hypothesis's explicit examples."""

    arguments: CallTerm
    marks: tuple[Term, ...]


def parametrized(interpreter: BaseInterpreter, mark: CallTerm) -> Table:
    listed = argument(mark, "argnames", 0) or NONE
    rows = argument(mark, "argvalues", 1) or NONE
    indirect = argument(mark, "indirect", 2) or NONE
    names = [name.strip() for text in strings_among(items(listed) or (listed,)) for name in text.split(",")]
    names = [name for name in names if name]
    is_bare = isinstance(listed, Str) and "," not in listed.value
    through_fixtures = names if indirect == TRUE else strings_among(items(indirect) or ())
    return table(interpreter, names, rows, is_bare, through_fixtures)


def table(
    interpreter: BaseInterpreter, names: list[str], rows: Term, is_bare: bool, through_fixtures: list[str]
) -> Table:
    """With `is_bare`, each item of `rows` is the value of the only name, rather than a tuple of values."""
    found = []
    for turn in turns(interpreter, rows):
        cells, marks = _cells_and_marks(interpreter.to_term(turn.item), is_bare)
        values = {name: folding.index(cells, Int(at)) for at, name in enumerate(names)}
        params = {name: values.pop(name) for name in through_fixtures if name in values}
        found.append(Row(values, params, marks, guards_of(turn)))
    if not found:  # pytest skips a test that has no rows
        unknown = _as_variables(names)
        found.append(Row(unknown, unknown, guards=(Guard("empty"),)))
    return found


def drawn(given: CallTerm, examples: list[ExplicitExample], parameters: list[str]) -> Table:
    """One row that stands for all that Hypothesis draws, and one for each explicit example."""
    strategies = _by_parameter(given, parameters)
    order = [name for name in parameters if name in strategies] + sorted(strategies.keys() - set(parameters))
    variables: dict[str, Term] = {name: Variable(f"drawn{at}") for at, name in enumerate(order)}
    guards = tuple(Guard("drawn", PairTerm(variables[name], strategies[name])) for name in order)
    explicit = [Row(_by_parameter(example.arguments, parameters), {}, example.marks) for example in examples]
    return [Row(variables, {}, guards=guards), *explicit]


def as_example(decorator: Term) -> ExplicitExample | None:
    """For `example(...)`, perhaps followed by `.xfail(...)` or `.via(...)`."""
    marks = []
    while isinstance(decorator, CallTerm) and isinstance(decorator.function, AttributeTerm):
        if decorator.function.name == "xfail":
            marks.append(call("pytest.mark.xfail", *decorator.args[:1]))
        decorator = decorator.function.value
    if isinstance(decorator, CallTerm) and mark_name(decorator) == "hypothesis.example":
        return ExplicitExample(decorator, tuple(marks))
    return None


def combinations(tables: list[Table]) -> Iterator[Row]:
    """Each way to take one row from every table."""
    tables = sorted(tables, key=len)
    for at in reversed(range(len(tables))):
        if math.prod(map(len, tables)) > MAX_ROWS:
            tables[at] = [_stand_in(tables[at])]
    return map(_joined, itertools.product(*tables))


def strings_among(terms: Iterable[Term]) -> list[str]:
    return [term.value for term in terms if isinstance(term, Str)]


def _cells_and_marks(item: Term, is_bare: bool) -> tuple[Term, tuple[Term, ...]]:
    if isinstance(item, CallTerm) and library_call(item) == "pytest.param":
        marks = argument(item, "marks") or NONE
        if marks == NONE:
            return TupleTerm(item.args), ()
        listed = items(marks)
        return TupleTerm(item.args), (marks,) if listed is None else listed
    return (TupleTerm((item,)) if is_bare else as_tuple(item)), ()


def _joined(rows: tuple[Row, ...]) -> Row:
    return Row(
        values={name: value for row in rows for name, value in row.values.items()},
        fixture_params={name: value for row in rows for name, value in row.fixture_params.items()},
        marks=tuple(mark for row in rows for mark in row.marks),
        guards=tuple(guard for row in rows for guard in row.guards),
    )


def _stand_in(rows: Table) -> Row:
    """One row of variables that range over a whole table."""
    written = tuple(TupleTerm((*row.values.values(), *row.fixture_params.values(), *row.marks)) for row in rows)
    first, *_ = rows
    return Row(
        _as_variables(first.values), _as_variables(first.fixture_params), guards=(Guard("over", ListTerm(written)),)
    )


def _as_variables(names: Iterable[str]) -> dict[str, Term]:
    return {name: Variable(name) for name in names}


def _by_parameter(decorator: CallTerm, parameters: list[str]) -> dict[str, Term]:
    """Hypothesis fills positional arguments from the right."""
    positional = dict(zip(reversed(parameters), reversed(decorator.args), strict=False))
    return positional | {each.name: each.value for each in decorator.keywords if each.name}
