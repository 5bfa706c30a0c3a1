"""The dotted names that an import statement, or a string handed to `getattr` or an importer, points at."""

import re

from auditor.syntax.nodes import BinaryOp, Expr, FString, Import, ImportFrom, Name
from auditor.syntax.tree import Str

_OWN_PACKAGE = (Name("__name__"), Name("__package__"))


def import_target(statement: Import | ImportFrom) -> str:
    """The dotted name that an import statement binds."""
    if isinstance(statement, Import):
        return statement.bound_module
    separator = "" if statement.module.endswith(".") else "."
    return statement.module + separator + statement.name


def import_loaded(statement: Import | ImportFrom) -> str:
    """The longest dotted name that an import statement may load as a module."""
    return statement.loaded_module if isinstance(statement, Import) else import_target(statement)


def text_pattern(node: Expr) -> str:
    """A string expression's text, or as much of its start as is known and "*"."""
    if isinstance(node, Str):
        return node.value
    if isinstance(node, FString):
        start = ""
        for part in node.parts:
            if isinstance(part, Str):
                start += part.value
            elif part.value not in _OWN_PACKAGE:
                return start + "*"
        return start
    if isinstance(node, BinaryOp) and node.op in ("+", "%"):
        start, *_ = re.split(r"[%*]", text_pattern(node.left))
        return start + "*"
    return "*"
