"""The tree that each shell construct is parsed into."""

import pytest

from auditor.collect.commands.grammar import parse_script
from auditor.collect.commands.shell_tree import (
    AndOrLink,
    AndOrList,
    BackgroundJob,
    CommandList,
    IfClause,
    LoopClause,
    NegatedPipeline,
    Pipeline,
    ShellFunction,
    SimpleCommand,
    Subshell,
)

A, B, C = (SimpleCommand((name,)) for name in "abc")


def block(*commands):
    return CommandList(commands)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a 'x y' <in >out 2>&1 # note", SimpleCommand(("a", "'x y'"), outputs=("out",))),
        ("a <<END | b\nc\nEND", Pipeline((A, B))),
        ("! a | b", NegatedPipeline(Pipeline((A, B)))),
        ("(a; b) &", BackgroundJob(Subshell(block(A, B)))),
        ("a &&\n b", AndOrList(A, (AndOrLink("&&", B, text="&& b", text_before="a"),))),
        ("if a; then b; else c; fi", IfClause(block(A), "a", block(B), block(C))),
        ("case $1 in x) a;; esac", block(IfClause(SimpleCommand(("test",)), "$1 is x", block(A), block()))),
        ("while a; do b; done", LoopClause(block(A), block(B))),
        ("f() { a; }", ShellFunction("f", block(A))),
        ("function f { a; }", ShellFunction("f", block(A))),
        ("if a; then b", IfClause(block(A), "a", block(B), block())),
    ],
)
def test_a_construct_has_its_own_node(script, expected):
    assert parse_script(script) == block(expected)
