"""Which of a module's statements and bindings can run, and what each evaluates."""

from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.module import Conditions, Definition, Scope, Within
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Call,
    ClassDef,
    Compare,
    Delete,
    Expr,
    ExprStatement,
    Field,
    For,
    FunctionDef,
    If,
    Import,
    ImportFrom,
    ListDisplay,
    Match,
    Name,
    Statement,
    Subscript,
    Try,
    TupleDisplay,
    TypeAlias,
    While,
    With,
)
from auditor.syntax.queries import dotted, walk
from auditor.syntax.tree import Str, Tree

_MAIN_GUARDS = (Compare("==", Name("__name__"), Str("__main__")), Compare("==", Str("__main__"), Name("__name__")))
_DECLARATIONS = frozenset({FunctionDef, ClassDef, Field, TypeAlias, Import, ImportFrom})


def is_dead(conditions: Conditions) -> bool:
    """Whether module-level code under these conditions plainly never runs."""
    return any(not isinstance(condition, Within) and fixed_truth(condition) is False for condition in conditions)


def is_main(conditions: Conditions) -> bool:
    """Whether code under these conditions runs only when its file is run as a script."""
    return any(condition in _MAIN_GUARDS for condition in conditions)


def never_runs(conditions: Conditions) -> bool:
    """Whether importing the module plainly skips a statement under these conditions."""
    return bool(conditions) and (is_main(conditions) or is_dead(conditions))


def in_force(definitions: list[Definition]) -> Definition | None:
    """The last binding that may run. A bare annotation binds nothing."""
    for definition in reversed(definitions):
        is_bare_annotation = definition.kind == "variable" and _is_bare_annotation(definition.node)
        if not is_bare_annotation and not never_runs(definition.conditions):
            return definition
    return None


def _is_bare_annotation(statement: Statement) -> bool:
    return type(statement) is Field and statement.value is None


def final_bindings(scope: Scope) -> dict[str, Definition]:
    """The binding of each name that is in force once the scope has run."""
    return {name: last for name, each in scope.bindings.items() if name != "*" and (last := in_force(each))}


def assigned(definition: Definition) -> Expr | None:
    """The value in `name = value`. None for any other binding, unpacking included."""
    node = definition.heading
    if type(node) is Field:
        return node.value
    if type(node) is Assign and Name(definition.name) in node.targets:
        return node.value
    return None


def effective(scope: Scope, qualname: str) -> list[Definition]:
    """The live bindings of a name, and the earlier ones that a decorator or a later binding keeps hold of."""
    name, _, rest = qualname.partition(".")
    bindings = scope.bindings.get(name, [])
    if len(bindings) > 1 or (bindings and bindings[0].conditions):
        bindings = _without_superseded(bindings)
    if not rest:
        return bindings
    return [inner for outer in bindings if outer.members for inner in effective(outer.members, rest)]


def are_same(old: list[Definition], new: list[Definition]) -> bool:
    return [(found.node, found.conditions) for found in old] == [(found.node, found.conditions) for found in new]


def extends_path(scope: Scope) -> bool:
    """Whether a package changes its `__path__`, so that its modules may lie in other folders."""
    for statement, _ in scope.other_statements():
        match statement:
            case ExprStatement(value=Call(function=Attribute(value=Name(id="__path__")))):
                return True
    return "__path__" in scope.bindings


def header(statement: Statement) -> tuple[Expr | Statement, ...]:
    """What a statement evaluates, leaving out the blocks that it holds. A simple statement stands for itself."""
    match statement:
        case FunctionDef() | ClassDef() | Import() | ImportFrom() | Try():
            return ()
        case If() | While():
            return (statement.test,)
        case Match():
            return (statement.subject,)
        case For():
            return (statement.iterable,)
        case With():
            return tuple(item.manager for item in statement.items)
        case Field():
            return (statement.value,) if statement.value else ()
    return (statement,)


def only_binds(statement: Statement) -> bool:
    """Whether a statement does nothing but bind or unbind names."""
    if type(statement) is Assign:
        return all(isinstance(target, (Name, TupleDisplay, ListDisplay)) for target in statement.targets)
    if type(statement) is AugAssign:
        return isinstance(statement.target, Name)
    if type(statement) is Delete:
        return all(isinstance(target, Name) for target in statement.targets)
    return type(statement) in _DECLARATIONS


def right_hand_side(definition: Definition) -> Expr | None:
    """That of an assignment, even one that unpacks it among several names."""
    return definition.node.value if definition.kind == "variable" and type(definition.node) is Assign else None


def bound_code(statement: Statement) -> Tree:
    """The last part of a statement that binds a variable: its value, or failing that, its last block."""
    match statement:
        case Assign() | AugAssign() | TypeAlias() | Field():
            return statement.value or ()
        case For():
            return statement.otherwise
        case With():
            return statement.body
        case Delete():
            return statement.targets
    return ()


def without_type_arguments(base: Expr) -> Expr:
    """`Generic` for `Generic[T]`."""
    return base.value if isinstance(base, Subscript) else base


def _without_superseded(bindings: list[Definition]) -> list[Definition]:
    running = [found for found in bindings if not is_dead(found.conditions) and not _is_overload(found)]
    last_certain = max((index for index, found in enumerate(running) if not found.conditions), default=0)
    earlier, live = running[:last_certain], running[last_certain:]
    if any(map(_builds_on_earlier, live)):
        return running
    return [found for found in earlier if _may_be_kept(found)] + live


def _is_overload(definition: Definition) -> bool:
    chains = map(dotted, definition.decorators)
    return any(chain and chain[-1] == "overload" for chain in chains)


def _may_be_kept(definition: Definition) -> bool:
    """Whether a decorator may have registered it, or a statement may have read it, before its name was rebound."""
    return (definition.kind == "variable" or bool(definition.decorators)) and not definition.name.startswith("test")


def _builds_on_earlier(definition: Definition) -> bool:
    """Whether a binding uses the name's earlier value, as `x += 1`, `f = cached(f)` and `class A(A)` do."""
    match definition.heading:
        case AugAssign() | Delete():
            return True
        case Assign(value=value):
            return Name(definition.name) in walk(value)
        case ClassDef(bases=bases):
            return Name(definition.name) in walk(bases)
    return False
