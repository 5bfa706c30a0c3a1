"""The calls of `pytest.main` in a script."""

import shlex
from collections.abc import Iterator

from auditor.harness.ci.context import Context
from auditor.syntax.nodes import Node, body_of, walk


def python_commands(body: tuple[Node, ...]) -> Iterator[tuple[str, Context]]:
    nodes = list(walk((*body, *(body_of(each) for each in body if each[0] == "def"))))
    for call in (node for node in nodes if node[:2] == ("call", ("attr", ("name", "pytest"), "main"))):
        lists = (node[1] for node in walk(call[2]) if node[0] == "list")
        words = [item[1] for items in lists for item in items if item[0] == "str"]
        yield shlex.join(["pytest", *words]), Context(excuse="an unused result" if ("expr", call) in nodes else "")
