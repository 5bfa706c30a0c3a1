"""What one run of a test has made or changed, outside its frames."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.values import Cell, Closure, Value


@dataclass(slots=True)
class Heap:
    globals: dict[Symbol, Value] = field(default_factory=dict)  # the module-level values that it has used
    memoised: dict[Hashable, Value] = field(default_factory=dict)  # what cached functions have returned
    has_altered_globals: bool = False
    has_exposed_locals: bool = False  # it has made a term of a function or class that may hold local state

    def load_global(self, symbol: Symbol, value: Value) -> None:
        self.globals[symbol] = value

    def assign_global(self, symbol: Symbol, value: Value) -> None:
        self.globals[symbol] = value
        self.has_altered_globals = True

    def note_alteration(self, cell: Cell) -> None:
        self.has_altered_globals |= any(value is cell for value in self.globals.values())

    def may_hold(self, cell: Cell) -> bool:
        """Whether a container may be reached in some other way than by its name."""
        kept = (*self.globals.values(), *self.memoised.values())
        return cell.is_shared or cell.is_iterator or any(value is cell for value in kept)

    def note_exposure(self, closure: Closure) -> None:
        self.has_exposed_locals |= closure.frame.parent is not None

    def memoise(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self.memoised:
            self.memoised[key] = compute()
        return self.memoised[key]
