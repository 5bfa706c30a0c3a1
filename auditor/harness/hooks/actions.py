"""The kinds of thing that a statement can do to a run."""

from typing import Literal

from msgspec import Struct

from auditor.harness.searches import last_word
from auditor.project.flow_conditions import Condition
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call, Expr
from auditor.syntax.queries import keyword
from auditor.syntax.tree import FALSE, NONE, Int

Kind = Literal[
    "drop",  # a test is taken out of the run
    "skip",  # a test is skipped, or expected to fail
    "ignore",  # files may be kept from collection; the subject lists their patterns
    "rows",  # a test's parameter sets are supplied
    "outcome",  # a result is overridden
    "exit",
    "steer",  # pytest is told something else
    "replace",  # something in a module is bound anew
    "alter",  # other global state changes
    "check",  # a run may fail that otherwise would not
    "label",  # a mark is added, harmless unless something selects by it
    "option",  # an option is declared, harmless unless it replaces another
    "path",  # sys.path changes, harmless unless two modules share a name
    "profile",  # a Hypothesis profile is registered or loaded
    "warnings",  # warnings are silenced, harmless unless they were errors
    "write",  # a file is written, harmless unless it is tracked
]


class Action(Struct, frozen=True):
    kind: Kind
    does: str  # completes "the hook ..."
    subject: str = ""  # the name of an option, argument or library object
    mark: str = ""  # that it puts on tests
    entry: str = ""  # the warning filter that it adds, as the settings would spell it
    target: Symbol | None = None
    condition: Condition | None = None  # beyond those of its statement


REORDERING = Action("steer", "reorders the tests")


def exit_status(name: str, call: Call) -> Expr | None:
    """The status that a call exits with. `name` is the function's, one of those that end the process."""
    if "pytest" in name:
        return keyword(call, "returncode", 1)
    return keyword(call, "status", 0)


def is_success(status: Expr | None) -> bool:
    return status is None or status in (NONE, FALSE, Int(0)) or last_word(status) == "OK"
