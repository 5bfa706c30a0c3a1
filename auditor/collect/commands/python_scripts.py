"""The test runs that a Python script starts."""

import shlex
from collections.abc import Iterator

from auditor.collect.commands.context import Context
from auditor.syntax.nodes import Block, Call, ExprStatement, FunctionDef, ListDisplay
from auditor.syntax.queries import body_of, dotted, final_name, walk
from auditor.syntax.tree import Str

_DISCOVERING = ("DiscoverRunner", "get_runner", "execute_from_command_line", "discover")


def python_commands(body: Block) -> Iterator[tuple[str, Context]]:
    """Each run as a shell command. `pytest.main` returns its status, so a failure counts only if that is used."""
    function_bodies = [body_of(statement) for statement in body if isinstance(statement, FunctionDef)]
    nodes = list(walk((*body, *function_bodies)))
    for node in nodes:
        if isinstance(node, Call) and dotted(node.function) == ("pytest", "main"):
            context = Context()
            if ExprStatement(node) in nodes:
                context = context.excused("an unused result")
            yield shlex.join(["pytest", *_literal_arguments(node)]), context
        elif isinstance(node, Call) and final_name(node.function) in _DISCOVERING:
            yield "django-admin test", Context()


def _literal_arguments(call: Call) -> list[str]:
    """The strings in the lists that a call is given."""
    words = []
    for node in walk(call.args):
        if isinstance(node, ListDisplay):
            words += [item.value for item in node.items if isinstance(item, Str)]
    return words
