"""The steps of a body, and the conditions under which each runs."""

import textwrap

import pytest

from auditor.harness.hooks.flow import Body
from auditor.project.flow import calls_in, steps_of
from auditor.project.flow_conditions import Opaque
from auditor.syntax.parse import parse_source
from auditor.syntax.printing import show


def steps(source):
    return list(steps_of(parse_source(textwrap.dedent(source)).body))


def conditions_of_target(source):
    """Those of each statement `target()` that can run."""
    wanted = parse_source("target()").body
    return [
        [type(each).__name__ if isinstance(each, Opaque) else show(each) for each in step.conditions]
        for step in steps(source)
        if (step.node,) == wanted
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("target()", [[]]),
        ("if a:\n target()\nelse:\n target()", [["a"], ["not a"]]),
        ("for x in xs:\n if x: continue\n target()", [["xs", "not x"]]),
        ("if a:\n if b: raise E\ntarget()", [["(not a) or (not b)"]]),
        ("while a:\n break\ntarget()", [[]]),
        ("try:\n target()\nexcept E:\n target()\nfinally:\n target()", [[], ["InHandler"], []]),
        ("match a:\n case 1: target()", [["InCase"]]),
        ("raise E\ntarget()", []),
        ("if False:\n target()", []),
        ("if __name__ == '__main__':\n target()", []),
    ],
)
def test_conditions(source, expected):
    assert conditions_of_target(source) == expected


def test_a_header_knows_its_statement():
    (statement,) = parse_source("with a as b, c:\n pass").body
    assert [step.statement for step in steps_of((statement,))] == [statement, statement]


def test_a_variable_is_fed_by_bindings_and_changes_in_place():
    body = Body("a.py", steps("xs = []\nxs.append(1)\nxs[0] = 2\nxs.count(1)\nys = xs"))
    assert [show(step.node) for step in body.feeding["xs"]] == ["xs = []", "xs.append(1)", "xs[0] = 2"]


def test_calls_in_a_lambda_are_not_made():
    assert sorted(show(call.function) for call in calls_in(parse_source("f(g(), k=lambda: h())").body)) == ["f", "g"]
