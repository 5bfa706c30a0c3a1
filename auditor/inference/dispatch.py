"""Looking one key up in a module's table of functions, which leaves the other entries out of the run."""

from auditor.inference.machine import Machine
from auditor.inference.values import Frame, Table, Value
from auditor.project.symbol import Resolved, Symbol
from auditor.symbolic.terms import Ref
from auditor.syntax.nodes import DictDisplay, Expr
from auditor.syntax.queries import dotted
from auditor.syntax.tree import AnyConstant


def narrowed_to(machine: Machine, table: Expr, key: Value, frame: Frame) -> Table | None:
    """The table with only that key's entry. None unless it has the key, and is still as its module wrote it."""
    variable = _variable(machine, table, frame) if isinstance(key, AnyConstant) else None
    return variable and variable_narrowed_to(machine, variable, key)


def variable_narrowed_to(machine: Machine, variable: Symbol, key: Value, is_read: bool = True) -> Table | None:
    """Without `is_read`, only the key matters, and its entry isn't worked out."""
    if not isinstance(key, AnyConstant) or not is_unread_table(machine, variable):
        return None
    written = _written_entry(machine, variable, key)
    entry = machine.entries.get(variable, {}).get(key)
    if entry is None and written:
        entry = machine.evaluate(written, Frame(variable)) if is_read else key
    elif entry is None and (registered := machine.program.registered(variable).get(key)):
        entry = machine.passed_on(Ref(*registered)) if is_read else key
    if entry is None:
        return None
    machine.record.used.add(variable)
    return Table({key: entry})


def is_unread_table(machine: Machine, variable: Symbol) -> bool:
    if variable in machine.variables or variable in machine.patches or variable.parent.qualname:
        return False
    return isinstance(machine.program.initial_value(variable), DictDisplay)


def _written_entry(machine: Machine, variable: Symbol, key: AnyConstant) -> Expr | None:
    display = machine.program.initial_value(variable)
    if not isinstance(display, DictDisplay) or machine.program.is_altered(variable):
        return None
    entries = {pair.key: pair.value for pair in display.pairs}
    return entries[key] if None not in entries and key in entries and dotted(entries[key]) else None


def _variable(machine: Machine, node: Expr, frame: Frame) -> Symbol | None:
    match dotted(node):
        case (first, *_) as chain if not frame.binds(first):
            match machine.program.meanings(frame.symbol.path, chain):
                case [Resolved(symbol=Symbol() as symbol, rest=())] if symbol.qualname:
                    return symbol
    return None
