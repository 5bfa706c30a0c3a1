"""The value of something that a module or class defines, found by running only the statements that shape it."""

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.alterations import later_alterations, shaping_positions
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.values import Cell, Frame, Pending, Value
from auditor.symbolic.queries import items
from auditor.symbolic.terms import Changed, Ref, Variable
from auditor.syntax.encoding import digest
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Block
from auditor.syntax.tree import Str


def symbol_value(interpreter: BaseInterpreter, symbol: Symbol, as_test_code: bool = False) -> Value:
    """Production code is only referred to, unless `as_test_code` is set."""
    if known := interpreter.heap.globals.get(symbol):
        return known
    project = interpreter.project
    is_test_code = as_test_code or project.role(symbol.path) == "test"
    definition = project.definition(symbol) if is_test_code else None
    if definition is None:
        return reference(interpreter, symbol)

    statements = _shaping_statements(interpreter, symbol, definition)
    value, trace = interpreter.settle(
        key=(symbol, *map(id, statements)),
        work=lambda: _run_definition(interpreter, symbol, statements),
        stand_in=Variable(symbol.name),
    )
    interpreter.trace.adopt(trace)
    interpreter.trace.note_symbol(symbol)
    if isinstance(value, Cell):
        value = _copy_for_test(interpreter, symbol, value)
    interpreter.heap.load_global(symbol, value)
    return value


def reference(interpreter: BaseInterpreter, symbol: Symbol) -> Ref:
    """Production code, by its name at head."""
    renamed = interpreter.naming.symbol(symbol)
    return Ref(renamed.path, renamed.qualname)


def _copy_for_test(interpreter: BaseInterpreter, symbol: Symbol, original: Cell) -> Cell:
    """Each test starts with a container as the module left it, but an empty one is there to be filled."""
    cell = Cell(original.term, depth=0)
    cell.is_shared = original.is_shared or items(original.term) == ()
    if alterations := later_alterations(interpreter.project.module(symbol.path)).get(symbol.qualname):
        cell.term = Changed(cell.term, Str(digest(alterations)))
    return cell


def _shaping_statements(interpreter: BaseInterpreter, symbol: Symbol, definition: Definition) -> Block:
    if definition.kind != "variable" and not definition.conditions:
        return (definition.node,)
    module = interpreter.project.module(symbol.path)
    owners = module.find(symbol.parent.qualname) if symbol.parent.qualname else []
    scope = next((owner.members for owner in reversed(owners) if owner.members), module)
    positions = shaping_positions(scope, symbol.name)

    test = interpreter.mode.defining
    if test and test.path == symbol.path and scope is module:  # Its decorators see only what stands above it.
        outermost_name, _, _ = test.qualname.partition(".")
        defined_at = min(shaping_positions(module, outermost_name), default=len(module.body))
        positions = [at for at in positions if at < defined_at] or positions
    return tuple(scope.body[at] for at in positions)


def _run_definition(interpreter: BaseInterpreter, symbol: Symbol, statements: Block) -> Value:
    frame = Frame(symbol.parent)
    interpreter.run(statements, frame)
    value = frame.names.get(symbol.name, Variable(symbol.name))
    frame.names = {}  # Only some statements have run, so functions defined here must look names up afresh.
    return interpreter.to_term(value) if isinstance(value, Pending) else value
