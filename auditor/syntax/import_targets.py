"""The dotted names that an import statement, or a string handed to `getattr` or an importer, points at."""

import re

from auditor.syntax.nodes import Node

IMPORTERS = frozenset({"import_module", "__import__"})


def import_target(statement: Node) -> str:
    """The dotted name that an "import" or "from" statement binds."""
    module: str = statement[2]
    if statement[0] == "import":
        return module
    return f"{module}{statement[3]}" if module.endswith(".") else f"{module}.{statement[3]}"


def import_loaded(statement: Node) -> str:
    """The longest dotted name that an import statement may load as a module."""
    return statement[3] if statement[0] == "import" else import_target(statement)


def text_pattern(node: Node) -> str:
    """A string expression's text, or as much of its start as is known and "*"."""
    if node[0] == "str":
        return str(node[1])
    if node[0] == "fstring":
        start = ""
        for part in node[1]:
            if part[0] != "str" and part[1] not in (("name", "__name__"), ("name", "__package__")):
                return start + "*"
            start += part[1] if part[0] == "str" else ""
        return start
    if node[0] == "binary" and node[1] in ("+", "%"):
        return re.split(r"[%*]", text_pattern(node[2]))[0] + "*"
    return "*"
