"""Constants that hold nothing but the wording of a message."""

from auditor.changes.statements.messages import is_prose
from auditor.changes.statements.symbol_code import SymbolCode
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Assign
from auditor.syntax.queries import walk
from auditor.syntax.tree import fields
from auditor.syntax.words import words_in


def is_message_constant(edit: SymbolEdit) -> bool:
    """Whether it is a module's sentence on both sides, which is used in messages and nowhere else."""
    symbol, side = edit.new.symbol, edit.new.side
    nodes = [unit.node for unit in (*edit.old.units, *edit.new.units)]
    if symbol.parent.qualname or not symbol.qualname or not edit.new.units:
        return False
    if not all(isinstance(node, Assign) and is_prose(node.value) for node in nodes):
        return False
    paths = side.project.spelling([symbol.name], "production")
    mentions = [
        (path, definition)
        for path in paths
        for definition in side.project.module(path).definitions()
        if definition.name != symbol.name and symbol.name in words_in(definition.node)
    ]
    if not mentions or any(definition.kind == "import" for _, definition in mentions):  # It may have an alias.
        return False
    users = {Symbol(path, definition.qualname) for path, definition in mentions} | {Symbol(path, "") for path in paths}
    forms = tuple(unit.form for user in users for unit in SymbolCode(side, user).units)  # These hold no messages.
    return not any(isinstance(text, str) and symbol.name in text for part in walk(forms) for text in fields(part))
