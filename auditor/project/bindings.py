"""Which of a module's statements and bindings can run."""

from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Node, dotted, walk

_NAME = ("name", "__name__")
_MAIN_GUARDS = (("compare", "==", _NAME, ("str", "__main__")), ("compare", "==", ("str", "__main__"), _NAME))


def is_dead(conditions: tuple[Node, ...]) -> bool:
    """Whether module-level code under these conditions plainly never runs."""
    return any(fixed_truth(condition) is False for condition in conditions)


def is_main(conditions: tuple[Node, ...]) -> bool:
    return any(condition in _MAIN_GUARDS for condition in conditions)


def effective(scope: Scope, qualname: str) -> list[Definition]:
    """The live bindings of a name, and the earlier ones that a decorator or a later binding keeps hold of."""
    name, _, rest = qualname.partition(".")
    every = scope.bindings.get(name, [])
    if len(every) > 1 or (every and every[0].conditions):
        every = [found for found in every if not is_dead(found.conditions) and not _is_overload(found)]
        last = max((index for index, found in enumerate(every) if not found.conditions), default=0)
        if not any(_builds_on_earlier(found) for found in every[last:]):
            every = [found for found in every[:last] if _may_be_kept(found)] + every[last:]
    if not rest:
        return every
    return [inner for outer in every if outer.members for inner in effective(outer.members, rest)]


def are_same(old: list[Definition], new: list[Definition]) -> bool:
    return [(found.node, found.conditions) for found in old] == [(found.node, found.conditions) for found in new]


def extends_path(scope: Scope) -> bool:
    """Whether a package changes its `__path__`, so that its modules may lie in other folders."""
    calls = (node[1][1] for node, _ in scope.statements() if node[0] == "expr" and node[1][0] == "call")
    return "__path__" in scope.bindings or any(called[:2] == ("attr", ("name", "__path__")) for called in calls)


def header(statement: Node) -> tuple[Node, ...]:
    """What a statement evaluates, leaving out the blocks that it holds."""
    tag = statement[0]
    if tag in ("if", "while", "match"):
        return (statement[1],)
    if tag == "for":
        return (statement[2],)
    if tag == "with":
        return tuple(item[1] for item in statement[1])
    if tag == "field":
        return statement[3:] if statement[3] else ()
    return () if tag in ("try", "def", "class", "import", "from") else (statement,)


def only_binds(statement: Node) -> bool:
    """Whether a statement belongs to the name that it makes, and has no effect of its own."""
    if statement[0] == "assign":
        return all(target[0] in ("name", "tuple", "list") for target in statement[1])
    if statement[0] == "augassign":
        return bool(statement[2][0] == "name")
    if statement[0] == "del":
        return all(target[0] == "name" for target in statement[1])
    return statement[0] in ("def", "class", "field", "typealias", "import", "from")


def _is_overload(definition: Definition) -> bool:
    return any((dotted(decorator) or ("",))[-1] == "overload" for decorator in definition.decorators)


def _may_be_kept(definition: Definition) -> bool:
    """A decorator may have registered it, and a statement in between may have read it."""
    return (definition.kind == "variable" or bool(definition.decorators)) and not definition.name.startswith("test")


def _builds_on_earlier(definition: Definition) -> bool:
    node = definition.node
    if node[0] in ("augassign", "del"):
        return True
    return ("name", definition.name) in walk(node[2] if node[0] in ("assign", "class") else ())
