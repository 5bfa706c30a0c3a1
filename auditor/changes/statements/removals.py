"""Removed guards and effects with nothing in their place. Any other removal is judged by the code that replaces it."""

from collections.abc import Iterator, Set

from auditor.changes.statements.code_pool import CodePool
from auditor.changes.statements.effects import called_by, containers_set, effects_of, name_of, only_computes
from auditor.changes.statements.forms import GlobalName
from auditor.changes.statements.ordering import targets_of
from auditor.changes.statements.symbol_edit import SymbolEdit
from auditor.changes.statements.units import BARE_RETURNS, Unit
from auditor.syntax.dead_code import JUMPS
from auditor.syntax.nodes import (
    Assert,
    Assign,
    Attribute,
    AugAssign,
    BoolOp,
    Call,
    ClassDef,
    Compare,
    Comprehension,
    Continue,
    ExprStatement,
    ForClause,
    Handler,
    If,
    IfExp,
    MatchCase,
    Name,
    NamedExpr,
    Raise,
    Subscript,
    TupleDisplay,
    While,
    With,
)
from auditor.syntax.queries import bound_names, walk
from auditor.syntax.tree import Node

_CHOICES = (If, IfExp, BoolOp, Compare, Subscript, Handler, MatchCase, While, Assert)
_MANAGED = frozenset({"close", "aclose", "acquire", "release", "cleanup", "shutdown"})  # A `with` calls these.


class Removals:
    """For one symbol. `arrived` is the code that the patch adds to it, or to anything that it may have moved to.

    `extracted` names the new helpers that hold nothing but its old code. Calling one replaces nothing else.
    """

    def __init__(self, edit: SymbolEdit, removed: list[Unit], arrived: CodePool, extracted: Set[str]) -> None:
        self._edit = edit
        self._alignment = edit.alignment
        self._removed = removed
        self._arrived = arrived
        self._extracted = extracted
        self._added = [unit for unit in self._alignment.added if called_by(unit.form) not in extracted]
        self._edited = [unit for unit in self._alignment.origins if self._alignment.is_edited(unit)]
        self._old = CodePool(self._alignment.old)

    def unreplaced(self) -> Iterator[Unit]:
        lost = {unit for unit in self._removed if not self._is_replaced(unit)}
        # A branch is kept or lost whole: whatever took the place of its header took that of its statements.
        replaced_headers = set(self._removed) - lost
        for unit in self._removed:
            is_covered = any(branch.header in replaced_headers for branch in unit.position.branches)
            if unit in lost and (isinstance(unit.form, Raise) or not is_covered):
                yield unit

    def _is_replaced(self, unit: Unit) -> bool:
        form = unit.form
        if unit.kind == "default":  # A call that relied on it now fails at once.
            return True
        if self._only_made_constructor(form):
            return True
        if unit.kind == "decorator":
            return any(other.kind == "decorator" for other in self._added)
        if self._is_merged(unit):
            return True
        match form:
            case Assign(targets=(target,), value=value) if self._arrived.holds(NamedExpr(target, value)):
                return True
            case Handler(types=Node() as types) if self._arrived.names("suppress") and self._arrived.holds(types):
                return True
            case Handler(types=Node() as types) if self._arrived.holds(types) and self._has_twin_body(unit):
                return True
            case Raise() | Assert():
                return self._is_check_replaced(unit)
            case If(test=Compare(op="not in")) if self._arrived.names("defaultdict"):
                return True
            case If():
                return (
                    self._arrived.decides(form.test) or self._arrived.holds(form.test) or self._has_other_choice(unit)
                )
            case Handler() | MatchCase() | With() | ClassDef():
                return self._has_other_logic(unit)
        if isinstance(form, JUMPS):
            return self._has_other_logic(unit) or self._is_needless_jump(unit)
        return self._is_effect_replaced(unit)

    def _only_made_constructor(self, form: Node) -> bool:
        """Whether it is `NamedTuple` or a plain `@dataclass`, on a class that now has an `__init__` of its own."""
        match form:
            case GlobalName(name="dataclass") | ClassDef(bases=(GlobalName(name="NamedTuple"),), keywords=()):
                new = self._edit.new
                return new.side.project.kind(new.symbol.child("__init__")) == "function"
        return False

    def _is_merged(self, unit: Unit) -> bool:
        """Whether a copy of it has moved out of its own branch, and now runs on this path too."""
        for new, old in self._alignment.origins.items():
            has_moved_out = new.position.facts < old.position.facts and new.position.facts <= unit.position.facts
            if new.form == unit.form and has_moved_out:
                return True
        return False

    def _has_twin_body(self, header: Unit) -> bool:
        """Whether head has each statement of a removed branch, as when two handlers are merged."""
        kept = {unit.form for unit in self._alignment.new}
        return all(unit.form in kept for unit in self._removed if unit.position.header is header)

    def _is_check_replaced(self, unit: Unit) -> bool:
        """Another `raise` or `assert`, or a call that may be one."""
        if isinstance(unit.form, Raise) and (error := name_of(unit.form.exception)) and self._arrived.names(error):
            return True
        if isinstance(unit.form, Assert) and self._arrived.decides(unit.form.test):
            return True
        if isinstance(unit.form, Raise) and name_of(unit.form.exception) == "KeyError" and self._has_new_lookup():
            return True
        neighbours = self._alignment.beside(unit, self._added)
        return any(_may_check(other.form, unit) for other in neighbours)

    def _has_new_lookup(self) -> bool:
        parts = walk(tuple(unit.form for unit in self._alignment.arrived))
        return any(isinstance(part, Subscript) and not self._old.holds(part) for part in parts)

    def _is_effect_replaced(self, unit: Unit) -> bool:
        places = list(effects_of(unit.form))
        if all(self._is_private(place) or self._arrived.names(name_of(place)) for place in places):
            return True
        if all(self._is_stored_into(place) for place in places):
            return True
        if all(name_of(place) in _MANAGED for place in places) and any(
            isinstance(each.form, With) for each in self._added
        ):
            return True
        return self._has_other_logic(unit) and not self._is_lost_call(unit)

    def _is_lost_call(self, unit: Unit) -> bool:
        """Whether it was a call for its effect, and the code in its place only works out values from other objects."""
        if not isinstance(unit.form, ExprStatement) or self._is_deleted_helper(called_by(unit.form)):
            return False
        neighbours = self._alignment.beside(unit, (*self._added, *self._edited))
        receivers = {place.value for place in effects_of(unit.form) if isinstance(place, Attribute)} - {Name("self")}
        return all(only_computes(other) and receivers.isdisjoint(walk(other.form)) for other in neighbours)

    def _is_deleted_helper(self, name: str) -> bool:
        """Then its work may have been inlined."""
        old, new = (code.side.project.kind(code.symbol.parent.child(name)) for code in (self._edit.old, self._edit.new))
        return old == "function" and not new

    def _is_stored_into(self, place: Node) -> bool:
        """Whether an effect is on a container whose items the changed code has begun to assign."""
        if not isinstance(place, (Attribute, Subscript)):
            return False
        origins = [self._alignment.origins[unit] for unit in self._edited]
        return place.value in containers_set(self._alignment.arrived) - containers_set(origins)

    def _is_private(self, place: Node) -> bool:
        """Whether an effect is on a local that nothing uses any more, or that changed statements now work out."""
        if isinstance(place, TupleDisplay):
            return all(self._is_private(item) for item in place.items)
        local = place
        while isinstance(local, (Attribute, Subscript)):
            local = local.value
        if not isinstance(local, Name) or (local is not place and local.id in self._edit.old.parameters):
            return False
        users = [other for other in self._alignment.new if local in walk(other.form)]
        rewritten = [other.form for other in users if other in self._added or other in self._edited]
        if not users:
            return local is place or not self._is_inlined(local)
        targets = (target for form in rewritten if not isinstance(form, AugAssign) for target in targets_of(form))
        return any(local.id in bound_names(target) for target in targets)

    def _is_inlined(self, local: Name) -> bool:
        """Whether the call that gave a local its object is still made, so that the object outlives the local."""
        values = (
            unit.form.value for unit in self._removed if isinstance(unit.form, Assign) and local in unit.form.targets
        )
        return any(isinstance(value, Call) and self._arrived.holds(value) for value in values)

    def _has_other_logic(self, unit: Unit) -> bool:
        """Whether a new statement stands where it stood, or one next to it makes a new call or choice."""
        if not all(map(self._only_names_a_value, self._alignment.beside(unit, self._added))):
            return True
        for other in self._alignment.beside(unit, self._edited):
            for part in walk(other.form):
                if self._is_new_call(part):
                    return True
                if isinstance(part, (BoolOp, Comprehension, IfExp)) and not self._old.holds(part):
                    return True
        return False

    def _is_new_call(self, part: Node) -> bool:
        name = name_of(part)
        return isinstance(part, Call) and not self._old.names(name) and name not in self._extracted

    def _only_names_a_value(self, unit: Unit) -> bool:
        """Whether it gives a new local a value that was part of a statement which is still there."""
        match unit.form:
            case Assign(targets=(Name(id=name),), value=value) if name not in self._edit.old.local_names:
                return CodePool(self._alignment.origins[each] for each in self._edited).holds(value)
        return False

    def _has_other_choice(self, unit: Unit) -> bool:
        """Whether new code in place of an `if` can choose: by a condition, a table, or a call that it didn't make."""
        neighbours = self._alignment.beside(unit, (*self._added, *self._edited))
        for part in walk(tuple(other.form for other in neighbours)):
            if self._is_new_call(part):
                return True
            if isinstance(part, _CHOICES) and not self._old.holds(part):
                return True
            if isinstance(part, ForClause) and part.conditions:
                return True
        return False

    def _is_needless_jump(self, unit: Unit) -> bool:
        """A `return` or `continue` that ended a guard clause whose condition is still tested."""
        header = unit.position.header and unit.position.header.form
        is_bare = unit.form in BARE_RETURNS or isinstance(unit.form, Continue)
        return is_bare and isinstance(header, If) and self._arrived.decides(header.test)


def _may_check(form: Node, check: Unit) -> bool:
    """Whether a new statement may do the job of an old check. A call has to be given something that it looked at."""
    if not isinstance(form, ExprStatement):
        return isinstance(form, (Raise, Assert))
    tested = (check.form, *(branch.header.form for branch in check.position.branches))
    names = {part for part in walk(tested) if isinstance(part, Name)}
    return not names or not names.isdisjoint(walk(form))
