"""The skips that importing a module can raise."""

from auditor.graph.symbol import Symbol
from auditor.source.nodes import Node, pack, walk
from auditor.suite.checks.machine import Machine
from auditor.suite.checks.trace import Guard
from auditor.suite.checks.values import Frame
from auditor.suite.checks.vocabulary import may_skip


def module_level_guards(machine: Machine, path: str) -> frozenset[Guard]:
    module = machine.project.module(path)
    machine.reset()
    for statement in module.body:
        if statement[0] not in ("def", "class", "import", "from") and _is_suspect(machine, path, statement):
            machine.run((statement,), Frame(Symbol(path, "")))
    return frozenset(guard for guard in machine.trace.guards if guard.kind in ("skip", "xfail", "tolerant"))


def _is_suspect(machine: Machine, path: str, statement: Node) -> bool:
    """Whether a statement names a way to skip, or calls a function of its module that does."""
    module = machine.project.module(path)
    called = [module.live(node[1][1]) for node in walk(statement) if node[0] == "call" and node[1][0] == "name"]
    return may_skip(pack((statement, *(each.node for found in called for each in found))))
