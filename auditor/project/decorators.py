"""What decorators and base classes do with the code that they are given."""

import sys

from auditor.models.classes import PLAIN_BASES
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Call, Expr
from auditor.syntax.queries import dotted
from auditor.syntax.uses import Chain

# Libraries whose decorators wrap or label a function, and leave calling it to the code that names it.
_WRAPPING = frozenset({*sys.stdlib_module_names, "typing_extensions", "pytest", "hypothesis", "mock", "deprecated"})
_LABELS = frozenset({"override", "final", "no_type_check", "type_check_only"})
_ACCESSORS = frozenset({"setter", "getter", "deleter"})
_IGNORE_ANNOTATIONS = ("click.", "attr")


def decorator_chain(decorator: Expr) -> Chain:
    """The names in a decorator, without its arguments. One empty name if it is not a chain of names."""
    while type(decorator) is Call:
        decorator = decorator.function
    return dotted(decorator) or ("",)


def decorator_name(decorator: Expr) -> str:
    """The "route" of `@app.route("/")`."""
    return decorator_chain(decorator)[-1]


def is_label(decorator: Expr) -> bool:
    """Whether a decorator only speaks to type checkers."""
    return decorator_name(decorator) in _LABELS


def resolve_decorator(project: Project, path: str, decorator: Expr) -> Resolved:
    return project.resolve(path, decorator_chain(decorator))


def is_from_framework(project: Project, path: str, decorator: Expr) -> bool:
    """Whether a decorator belongs to a library that may call the function itself, as with a validator."""
    external = resolve_decorator(project, path, decorator).external
    if external is None:
        return False
    library, _, _ = external.partition(".")
    return library not in _WRAPPING or "stateful" in external


def reads_annotations(project: Project, symbol: Symbol, definition: Definition) -> bool:
    """Whether something may act on the annotations of this function's parameters, or of this class's fields."""
    for decorator in definition.decorators:
        meaning = resolve_decorator(project, symbol.path, decorator)
        if decorator_name(decorator) in _ACCESSORS or (meaning.external or "").startswith(_IGNORE_ANNOTATIONS):
            continue
        if meaning.rest or is_from_framework(project, symbol.path, decorator):
            return True
    if definition.kind != "class":
        return False
    return any(not base.startswith(PLAIN_BASES) for base in project.external_bases(symbol))
