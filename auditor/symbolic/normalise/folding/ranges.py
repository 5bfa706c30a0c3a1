"""A short range becomes a list. A long one stays a call, always with three arguments."""

from collections.abc import Sequence

from auditor.symbolic.queries import library_call
from auditor.symbolic.terms import CallTerm, ListTerm, Term, call
from auditor.syntax.tree import Int

MAX_RANGE = 32  # items


def range_of(args: Sequence[Term]) -> Term | None:
    """The term for `range(*args)`, if the arguments are integers."""
    match args:
        case [Int(value=stop)]:
            start, step = 0, 1
        case [Int(value=start), Int(value=stop)]:
            step = 1
        case [Int(value=start), Int(value=stop), Int(value=step)]:
            pass
        case _:
            return None
    whole = call("range", Int(start), Int(stop), Int(step))
    if step == 0 or range(start, stop, step)[MAX_RANGE:]:
        return whole
    return ListTerm(first_items(whole))


def known_range(term: Term) -> range | None:
    """The value of a range that stayed a call."""
    if type(term) is CallTerm and library_call(term) == "range":
        match term.args:
            case (Int(value=start), Int(value=stop), Int(value=step)) if step != 0:
                return range(start, stop, step)
    return None


def first_items(term: Term) -> tuple[Term, ...]:
    """The start of a long range, which lets it be compared with a short one."""
    numbers = known_range(term) or range(0)
    return tuple(map(Int, numbers[:MAX_RANGE]))
