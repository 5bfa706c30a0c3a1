"""The calls of `pytest.main` in a script."""

import shlex
from collections.abc import Iterator

from auditor.collect.commands.context import Context
from auditor.syntax.nodes import Block, Call, ExprStatement, FunctionDef, ListDisplay
from auditor.syntax.queries import body_of, dotted, walk
from auditor.syntax.tree import Str


def python_commands(body: Block) -> Iterator[tuple[str, Context]]:
    """Each call as a shell command. `pytest.main` returns its status, so a failure counts only if that is used."""
    function_bodies = [body_of(statement) for statement in body if isinstance(statement, FunctionDef)]
    nodes = list(walk((*body, *function_bodies)))
    for node in nodes:
        if isinstance(node, Call) and dotted(node.function) == ("pytest", "main"):
            context = Context()
            if ExprStatement(node) in nodes:
                context = context.excused("an unused result")
            yield shlex.join(["pytest", *_literal_arguments(node)]), context


def _literal_arguments(call: Call) -> list[str]:
    """The strings in the lists that a call is given."""
    words = []
    for node in walk(call.args):
        if isinstance(node, ListDisplay):
            words += [item.value for item in node.items if isinstance(item, Str)]
    return words
