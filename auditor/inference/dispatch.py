"""Looking one key up in a module's table of functions, which leaves the other entries out of the run."""

from auditor.inference.machine import Machine
from auditor.inference.values import Frame, Table, Value
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.nodes import DictDisplay, Expr
from auditor.syntax.queries import dotted
from auditor.syntax.tree import AnyConstant


def narrowed_to(machine: Machine, table: Expr, key: Value, frame: Frame) -> Table | None:
    """The table with only that key's entry. None unless it has the key, and is still as its module wrote it."""
    if not isinstance(key, AnyConstant):
        return None
    variable = _variable(machine, table, frame)
    if variable is None or variable in machine.variables or variable in machine.patches:
        return None
    display = machine.program.initial_value(variable)
    if not isinstance(display, DictDisplay) or machine.program.is_altered(variable):
        return None
    entries = {pair.key: pair.value for pair in display.pairs}
    if None in entries or key not in entries or not dotted(entries[key]):
        return None
    machine.record.used.add(variable)
    return Table({key: machine.evaluate(entries[key], Frame(variable))})


def _variable(machine: Machine, node: Expr, frame: Frame) -> Symbol | None:
    match dotted(node):
        case (first, *_) as chain if not frame.binds(first):
            match machine.program.meanings(frame.symbol.path, chain):
                case [Resolved(symbol=Symbol() as symbol, rest=())] if symbol.qualname and not symbol.parent.qualname:
                    return symbol
    return None
