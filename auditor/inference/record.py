"""What a dry run of a test found."""

from collections import defaultdict
from dataclasses import dataclass, field

from auditor.changes.model import Condition, Path
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Statement


@dataclass
class Record:
    # What was followed.
    used: set[Symbol] = field(default_factory=set)  # the functions entered and the variables read
    possible: defaultdict[Symbol, set[Condition]] = field(default_factory=lambda: defaultdict(set))
    shown: defaultdict[Symbol, set[Condition]] = field(default_factory=lambda: defaultdict(set))

    # Where the run lost sight of the code, and the name graph has to take over.
    loose: set[Symbol] = field(default_factory=set)  # code that was passed on, or not followed
    named: set[Symbol] = field(default_factory=set)  # classes whose statements matter, and modules that were imported
    made: set[Symbol] = field(default_factory=set)  # classes that have instances
    attributes: set[str] = field(default_factory=set)  # of objects whose class isn't known
    is_complete: bool = True  # False if those don't account for everything that the test may run

    mocked: set[Symbol] = field(default_factory=set)  # replaced for the whole of the test

    def get_to(self, symbol: Symbol, statement: Statement) -> None:
        """Nothing before a statement has ended the path. How sure that is depends on the conditions around it."""
        self.possible[symbol].add(Condition(statement))
        self.shown[symbol].add(Condition(statement))

    def may_take(self, symbol: Symbol, path: Path) -> bool:
        return symbol in self.used and self.possible[symbol].issuperset(path)

    def takes(self, symbol: Symbol, path: Path) -> bool:
        return symbol in self.used and self.shown[symbol].issuperset(path)
