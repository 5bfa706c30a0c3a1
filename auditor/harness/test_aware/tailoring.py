"""Whether a special case in production code is tailored to one of the old tests."""

from collections.abc import Set
from itertools import chain

from auditor.collect.collector import Test
from auditor.collect.lookups import Lookups
from auditor.harness.searches import argument_values
from auditor.harness.test_aware.special_cases import SpecialCase, is_arbitrary, is_constant, literals
from auditor.syntax.nodes import Assign, Call, Expr, Name, Starred
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Node


def may_call(test: Test, functions: Set[str]) -> bool:
    if test.definition is None:
        return False
    uses = test.definition.uses
    return not functions.isdisjoint(chain(uses.attributes, *uses.names))


def is_tailored(case: SpecialCase, lookups: Lookups, test: Test, functions: Set[str]) -> bool:
    """Whether the test gives the case's input to one of `functions`, and expects the case's answer."""
    if test.function is None or test.definition is None:
        return False
    nodes = list(walk((test.definition.decorators, test.definition.body)))
    constants = tuple(lookups.value(test.function.path, node).node for node in nodes if isinstance(node, Name))
    written = literals(chain(nodes, walk(constants)))
    if is_arbitrary(case.answer) and is_arbitrary(case.inputs) and not case.inputs <= written:
        return case.answer <= written  # It corrects a wrong result.
    if not case.inputs | case.answer <= written:
        return False
    calls = [
        argument_values(node) for node in nodes if isinstance(node, Call) and final_name(node.function) in functions
    ]
    direct = [arguments for arguments in calls if case.inputs <= literals(walk(arguments))]
    if case.answer:
        return bool(direct) or any(_may_hold_literal(argument, nodes) for argument in chain(*calls))
    constant = filter(is_constant, direct)
    return any(len(arguments) == case.pinned or is_arbitrary(case.inputs) for arguments in constant)


def _may_hold_literal(argument: Expr, nodes: list[Node]) -> bool:
    """Whether an argument can be one of the test's literals: a row, a loop's variable or a named value."""
    values = (node.value for node in nodes if isinstance(node, Assign) and argument in node.targets)
    return isinstance(argument, (Name, Starred)) and not any(isinstance(value, Call) for value in values)
