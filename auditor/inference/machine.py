"""The state of a dry run, and how it deals with code that may or may not run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from auditor.changes.model import Condition
from auditor.inference.imitations.surroundings import usual_environment
from auditor.inference.program import Program
from auditor.inference.record import Record
from auditor.inference.values import (
    UNKNOWN,
    Arguments,
    Closure,
    Frame,
    Instance,
    Key,
    Method,
    Mutable,
    Table,
    Unknown,
    Value,
    Wrapped,
    derived_from,
    forget,
    join,
    symbol_of,
    tick,
)
from auditor.project.symbol import Symbol
from auditor.symbolic.terms import Ref
from auditor.syntax.nodes import Block, Expr

RESERVE = 150  # statements that may be followed beyond the budget, near the change

JumpKind = Literal["return", "break", "continue"]


class Thrown(Exception):
    """The path that is being followed ends in an exception."""

    def __init__(self, error: Value) -> None:
        self.error = error


class Jump(Exception):
    def __init__(self, kind: JumpKind) -> None:
        self.kind = kind


class PossibleRaise(NamedTuple):
    error: Value
    path: tuple[tuple[Symbol, Condition], ...]  # the undecided conditions that lead to it


class Machine(ABC):
    def __init__(self, program: Program, record: Record, budget: int) -> None:
        self.program = program
        self.project = program.project
        self.record = record
        self.budget = budget  # statements left to follow
        self.stack: list[Symbol] = []
        self.variables: dict[Symbol, Value] = {}  # of modules and classes, once read or set
        self.patches: dict[Symbol | str, Value] = {}  # a string names something in a library
        self.entries: dict[Symbol, dict[Key, Value]] = {}  # patched into a module's table that is yet to be read
        self.wrapped: dict[Symbol, Wrapped | None] = {}
        self.mocked: set[Symbol] = set()  # patched, and not put back before a later step
        self.instances: list[Instance] = []
        self.closures: list[Closure] = []  # that code out of sight may call
        self.passed: list[Symbol | Closure] = []  # used as values since the run last lost sight of the code
        self.assumed: list[tuple[Symbol, Condition]] = []  # the undecided conditions in force
        self.raises: list[PossibleRaise] = []  # that no handler has caught yet
        self.doubts = 0  # counts the operations that were not worked out, any of which may have raised
        self.writes = 0  # counts the changes to objects that were made in uncertain code
        self.uncertain_since = tick()  # Objects older than this may or may not get the changes that are made now.
        self.environment = usual_environment()
        self.files = Table({})  # the text of each that the test has written in its temporary folder

    @abstractmethod
    def evaluate(self, node: Expr, frame: Frame) -> Value: ...

    @abstractmethod
    def run(self, block: Block, frame: Frame) -> None: ...

    @abstractmethod
    def call(self, function: Value, arguments: Arguments) -> Value: ...

    @property
    def is_spent(self) -> bool:
        return self.budget <= -RESERVE

    def take(self, frame: Frame, condition: Condition, is_decided: bool = True) -> None:
        self.record.possible[frame.symbol].add(condition)
        if is_decided and frame.is_sure:
            self.record.shown[frame.symbol].add(condition)

    def unknown(self, *sources: Value) -> Unknown:
        """The result of an operation that can't be worked out."""
        self.doubts += 1
        return derived_from(sources) if sources else UNKNOWN

    def passed_on(self, value: Value) -> Value:
        """Note that some code is used as a value. If the run loses sight of the code, it may be called."""
        if isinstance(value, Ref):
            self.passed.append(symbol_of(value))
        elif isinstance(value, Method):
            self.passed.append(value.function)
        return value

    def lose_sight(self) -> None:
        """Code that is not followed runs now, and may call anything that has been passed on."""
        for code in self.passed:
            if isinstance(code, Closure):
                self.closures.append(code)
            else:
                self.record.loose.add(code)
        self.passed.clear()

    def leave_unfollowed(self, code: Symbol) -> None:
        """For the project's own code, which may run now."""
        self.record.loose.add(code)
        self.lose_sight()

    def unfollowed(self, arguments: Arguments) -> Unknown:
        """The result of calling code that may do anything with its arguments."""
        self.lose_sight()
        return self.stored(arguments)

    def stored(self, arguments: Arguments) -> Unknown:
        """The result of an operation that may keep or change its arguments, but calls none of them."""
        for each in arguments.every:
            forget(each)
        return self.unknown()

    def can_overwrite(self, target: Mutable) -> bool:
        """Whether a change to an object is certain, given that the object exists."""
        if target.born > self.uncertain_since:
            return True
        self.writes += 1
        return False

    def set_field(self, target: Mutable, fields: dict[str, Value], name: str, value: Value) -> None:
        fields[name] = value if self.can_overwrite(target) else join(fields.get(name, UNKNOWN), value)

    @contextmanager
    def uncertainly(self) -> Iterator[None]:
        """Follow code that may not run. If it raises, the run goes on without it."""
        since, self.uncertain_since = self.uncertain_since, tick()
        try:
            yield
        except Thrown:
            self.doubts += 1
        finally:
            self.uncertain_since = since

    @contextmanager
    def assuming(self, frame: Frame, condition: Condition) -> Iterator[None]:
        """Follow one arm of a condition that could not be decided."""
        was_sure, frame.is_sure = frame.is_sure, False
        self.take(frame, condition)
        self.assumed.append((frame.symbol, condition))
        try:
            with self.uncertainly():
                yield
        finally:
            self.assumed.pop()
            frame.is_sure = was_sure

    def throw(self, error: Value) -> Thrown:
        self.raises.append(PossibleRaise(error, tuple(self.assumed)))
        return Thrown(error)
