"""Error paths: handlers, and branches that raise or exit. Tests take them far less often than other paths."""

from auditor.changes.model import ANY_ERROR
from auditor.changes.statements.forms import GlobalName, caught_by
from auditor.changes.statements.symbol_code import SymbolCode
from auditor.changes.statements.units import Unit, is_exit
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call, Handler, Raise
from auditor.syntax.tree import Node

_ROUTINE = frozenset({"KeyError", "IndexError", "StopIteration"})  # Catching one of these is only a way to write `if`.


class ErrorPaths:
    def __init__(self, code: SymbolCode) -> None:
        self._project = code.side.project
        self._endings = [(unit, names) for unit in code.units if (names := self._raised_by(unit))]

    def errors_at(self, unit: Unit) -> frozenset[str]:
        """The names of the exceptions that are caught on the way to a unit, or that its branch goes on to raise."""
        headers = (branch.header.form for branch in unit.position.branches)
        caught = (each for header in headers if isinstance(header, Handler) for each in caught_by(header) or [header])
        names = {each.name if isinstance(each, GlobalName) else ANY_ERROR for each in caught} - _ROUTINE
        for ending, raised in self._endings:
            if _leads_to(unit, ending):
                names.update(raised)
        return frozenset(names)

    def _raised_by(self, unit: Unit) -> list[str]:
        match unit.form:
            case Raise(exception=Call(function=error) | error):
                return self._classes_of(error)
        return ["SystemExit"] if is_exit(unit.node) else []

    def _classes_of(self, error: Node | None) -> list[str]:
        """A test may expect an exception by any of the project's classes that it inherits from."""
        match error:
            case GlobalName(symbol=Symbol() as cls) if self._project.kind(cls) == "class":
                return [each.name for each in (cls, *self._project.ancestors(cls))]
            case GlobalName(symbol=None, name=name) if name[:1].isupper():
                return [name]
        return [ANY_ERROR]


def _leads_to(unit: Unit, ending: Unit) -> bool:
    """Whether it is the ending or shares its branch. A function that always raises has no path that is rare."""
    if unit is ending:
        return bool(unit.position.facts)
    return bool(unit.position.branches) and unit.position.facts == ending.position.facts
