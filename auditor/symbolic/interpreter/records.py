"""The fields of the test code's named tuples and dataclasses."""

from auditor.symbolic.condensing import expand
from auditor.symbolic.interpreter.values import NO_DEFAULT
from auditor.symbolic.queries import argument, items, library_call
from auditor.symbolic.terms import FUNCTIONS, CallTerm, ClassSummary, External, StarredTerm, Term, TupleTerm
from auditor.syntax.tree import Str

_NAMED_TUPLE = External("typing.NamedTuple")


def as_tuple(term: Term) -> Term:
    """A named tuple of the test code as a plain one. Any other term stays as it is."""
    if not isinstance(term, CallTerm):
        return term
    cls = expand(term.function)
    if without_dataclass(cls) is not cls:
        return term
    names = _defaults(cls)
    values = tuple([value for name in names if (value := field_value(term, name))])
    return TupleTerm(values) if names and len(values) == len(names) else term


def field_value(record: CallTerm, name: str) -> Term | None:
    """The value that a named tuple or dataclass was built with."""
    defaults = _defaults(expand(record.function))
    if name not in defaults or not has_plain_arguments(record):
        return None
    value = argument(record, name, list(defaults).index(name)) or defaults[name]
    if value == NO_DEFAULT or library_call(value) == "dataclasses.field":
        return None
    return expand(value)


def without_dataclass(cls: Term) -> Term:
    """The class that `dataclass` or `dataclass(...)` was applied to. Any other term is only expanded."""
    cls = expand(cls)
    match cls:
        case CallTerm(function=decorator, args=(decorated, *_)):
            if "dataclasses.dataclass" in (library_call(cls), library_call(decorator)):
                return expand(decorated)
    return cls


def has_plain_arguments(term: CallTerm) -> bool:
    """Whether a call has no unknown `*args` or `**keywords`."""
    if any(isinstance(each, StarredTerm) for each in term.args):
        return False
    return not any(each.name is None or each.name.startswith("*") for each in term.keywords)


def _defaults(cls: Term) -> dict[str, Term]:
    """Each field of a record class, in order, with its default. Empty for any other term."""
    match cls:
        case CallTerm(function=External(name="collections.namedtuple"), args=(_, listed)):
            texts = [each.value for each in items(listed) or (listed,) if isinstance(each, Str)]
            return dict.fromkeys(" ".join(texts).replace(",", " ").split(), NO_DEFAULT)
    summary = without_dataclass(cls)
    is_dataclass = summary is not cls
    bases = () if is_dataclass else (_NAMED_TUPLE,)
    if not isinstance(summary, ClassSummary) or summary.header != bases:
        return {}
    members = {member.name: member.value for member in summary.members if member.name}
    if "__post_init__" in members:
        return {}
    return {name: value for name, value in members.items() if not isinstance(value, FUNCTIONS)}
