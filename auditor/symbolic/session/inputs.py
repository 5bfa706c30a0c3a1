"""The rows that a test runs on: from parametrize, fixture params, and Hypothesis."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from auditor.symbolic.interpreter import storage
from auditor.symbolic.interpreter.marks import mark_name
from auditor.symbolic.interpreter.objects import as_tuple
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import call, items, library_call
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import NONE, TRUE, Node, keyword

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

MAX_ROWS = 1500  # beyond this, the longest tables are compared as sets of rows rather than run


class Row(NamedTuple):
    values: dict[str, Node]
    fixture_params: dict[str, Node]
    marks: tuple[Node, ...] = ()
    guards: tuple[Guard, ...] = ()


Table = list[Row]


def parametrized(interpreter: "Interpreter", mark: Node) -> Table:
    listed, rows = keyword(mark, "argnames", 0) or NONE, keyword(mark, "argvalues", 1) or NONE
    texts = [each[1] for each in items(listed) or (listed,) if each[0] == "str"]
    names = [name.strip() for text in texts for name in text.split(",") if name.strip()]
    is_bare = listed[0] == "str" and "," not in listed[1]
    indirect = keyword(mark, "indirect", 2) or NONE
    through_fixtures = names if indirect == TRUE else [each[1] for each in items(indirect) or ()]
    return table(interpreter, names, rows, is_bare, through_fixtures)


def table(
    interpreter: "Interpreter", names: list[str], rows: Node, is_bare: bool, through_fixtures: list[str]
) -> Table:
    found = []
    for item, guards in storage.turns(interpreter, rows):
        row, marks = interpreter.to_term(item), NONE
        if library_call(row) == "pytest.param":
            row, marks = ("tuple", row[2]), keyword(row, "marks") or NONE
        elif is_bare:
            row = ("tuple", (row,))
        row = as_tuple(row)
        values = {name: folding.index(row, ("int", at)) for at, name in enumerate(names)}
        params = {name: values.pop(name) for name in through_fixtures if name in values}
        listed = items(marks)
        found.append(Row(values, params, () if marks == NONE else (marks,) if listed is None else listed, guards))
    if not found:  # pytest skips a test that has no rows
        unknown = {name: ("var", name) for name in names}
        found.append(Row(unknown, unknown, guards=(Guard("empty"),)))
    return found


def drawn(given: Node, examples: list[Node], parameters: list[str]) -> Table:
    """One row that stands for all that Hypothesis draws, and one for each explicit example."""
    strategies = _by_name(given, parameters)
    order = [name for name in parameters if name in strategies] + sorted(strategies.keys() - set(parameters))
    variables = {name: ("var", f"drawn{at}") for at, name in enumerate(order)}
    guards = tuple(Guard("drawn", ("pair", variables[name], strategies[name])) for name in order)
    found = [Row(dict(variables), {}, guards=guards)]
    for example in examples:
        marks = []
        while example[1][0] == "attr":  # example(...).xfail(...) or .via(...)
            if example[1][2] == "xfail":
                marks.append(call("pytest.mark.xfail", *example[2][:1]))
            example = example[1][1]
        found.append(Row(_by_name(example, parameters), {}, marks=tuple(marks)))
    return found


def is_example(decorator: Node) -> bool:
    while decorator[0] == "call" and decorator[1][0] == "attr":
        decorator = decorator[1][1]
    return decorator[0] == "call" and mark_name(decorator) == "hypothesis.example"


def combinations(tables: list[Table]) -> Iterator[Row]:
    tables = sorted(tables, key=len)
    for at in reversed(range(len(tables))):
        if math.prod(map(len, tables)) > MAX_ROWS:
            tables[at] = [_stand_in(tables[at])]
    return (
        Row(
            {name: value for row in rows for name, value in row.values.items()},
            {name: value for row in rows for name, value in row.fixture_params.items()},
            tuple(mark for row in rows for mark in row.marks),
            tuple(guard for row in rows for guard in row.guards),
        )
        for rows in itertools.product(*tables)
    )


def _stand_in(rows: Table) -> Row:
    written = [("tuple", (*row.values.values(), *row.fixture_params.values(), *row.marks)) for row in rows]
    values, params = ({name: ("var", name) for name in names} for names in rows[0][:2])
    return Row(values, params, guards=(Guard("over", ("list", tuple(written))),))


def _by_name(decorator: Node, parameters: list[str]) -> dict[str, Node]:
    """Hypothesis fills positional arguments from the right."""
    positional = dict(zip(reversed(parameters), reversed(decorator[2]), strict=False))
    return positional | {name: value for _, name, value in decorator[3]}
