"""What decorators and base classes do with the code that they are given."""

import sys

from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Node, dotted

# Libraries whose decorators wrap or label a function, and leave calling it to the code that names it.
_WRAPPING = frozenset({*sys.stdlib_module_names, "typing_extensions", "pytest", "hypothesis", "mock", "deprecated"})
_ACCESSORS = frozenset({"setter", "getter", "deleter"})
_PLAIN_BASES = ("builtins.", "typing.", "typing_extensions.", "abc.", "collections.", "enum.")


def decorator_chain(decorator: Node) -> tuple[str, ...]:
    """The names in a decorator, without its arguments."""
    while decorator[0] == "call":
        decorator = decorator[1]
    return dotted(decorator) or ("",)


def resolve_decorator(project: Project, path: str, decorator: Node) -> Resolved:
    return project.resolve(path, decorator_chain(decorator))


def is_from_framework(project: Project, path: str, decorator: Node) -> bool:
    """Whether a decorator belongs to a library that may call the function itself, as with a validator."""
    external = resolve_decorator(project, path, decorator).external
    return external is not None and (external.partition(".")[0] not in _WRAPPING or "stateful" in external)


def reads_annotations(project: Project, symbol: Symbol, definition: Definition) -> bool:
    """Whether something may act on the annotations of this function's parameters, or of this class's fields."""
    for decorator in definition.decorators:
        found = resolve_decorator(project, symbol.path, decorator)
        if decorator_chain(decorator)[-1] in _ACCESSORS or (found.external or "").startswith(("click.", "attr")):
            continue
        if found.rest or is_from_framework(project, symbol.path, decorator):
            return True
    if definition.kind != "class":
        return False
    return any(isinstance(base, str) and not base.startswith(_PLAIN_BASES) for base in project.mro(symbol))
