"""The skips that importing a module can raise."""

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.library import may_skip
from auditor.symbolic.interpreter.values import Frame
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Node, pack, walk


def module_level_guards(interpreter: Interpreter, path: str) -> frozenset[Guard]:
    module = interpreter.project.module(path)
    interpreter.reset()
    for statement in module.body:
        if statement[0] not in ("def", "class", "import", "from") and _is_suspect(interpreter, path, statement):
            interpreter.run((statement,), Frame(Symbol(path, "")))
    return frozenset(guard for guard in interpreter.trace.guards if guard.kind in ("skip", "xfail", "tolerant"))


def _is_suspect(interpreter: Interpreter, path: str, statement: Node) -> bool:
    """Whether a statement names a way to skip, or calls a function of its module that does."""
    module = interpreter.project.module(path)
    called = [module.live(node[1][1]) for node in walk(statement) if node[0] == "call" and node[1][0] == "name"]
    return may_skip(pack((statement, *(each.node for found in called for each in found))))
