"""The state of a dry run, and how it deals with code that may or may not run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from auditor.changes.model import Condition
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
        self.closures: list[Closure] = []
        self.assumed: list[tuple[Symbol, Condition]] = []  # the undecided conditions in force
        self.raises: list[PossibleRaise] = []  # that no handler has caught yet
        self.doubts = 0  # counts the operations that were not worked out, any of which may have raised
        self.writes = 0  # counts the changes to objects that were made in uncertain code
        self.uncertain_since = tick()  # Objects older than this may or may not get the changes that are made now.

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
        """Note that some code is used as a value. Whatever gets it may call it."""
        if isinstance(value, Ref):
            self.record.loose.add(symbol_of(value))
        elif isinstance(value, Method):
            self.record.loose.add(value.function)
        return value

    def unfollowed(self, arguments: Arguments) -> Unknown:
        """The result of calling code that may do anything with its arguments."""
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
