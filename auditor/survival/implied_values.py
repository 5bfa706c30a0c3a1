"""What follows from knowing a subject's value, or merely from having been able to evaluate a claim."""

from auditor.survival.subjects import subjects
from auditor.survival.trees import have_same_shape, is_tree, parts_of
from auditor.symbolic.condensing import expand
from auditor.symbolic.logic import combine, truth
from auditor.symbolic.normalise import folding
from auditor.symbolic.queries import items, last_name, library_call
from auditor.symbolic.terms import (
    ANY,
    CONTAINERS,
    AttributeTerm,
    BinaryTerm,
    BoolTerm,
    CallTerm,
    CompareTerm,
    External,
    Large,
    SubscriptTerm,
    Term,
    UnaryTerm,
)
from auditor.syntax.tree import NONE, TRUE, Constant, Int, Node, Str

_NEED_A_FILE = ("is_file", "is_dir", "read_text", "read_bytes")


def follows_from_value(strong: Term, weak: Term) -> bool:
    """As `len(x) == 2` follows from `x == [a, b]`."""
    if type(strong) is not CompareTerm or strong.op not in ("==", "is"):
        return False
    if not isinstance(strong.right, (Constant, *CONTAINERS)):
        return False
    if truth(_substitute(weak, strong.left, strong.right)) is True:
        return True
    match strong.left:
        case CallTerm(function=External(name="set" | "sorted"), args=(collection,), keywords=()):
            return _follows_from_members(weak, expand(collection), strong.right)
    return False


def _follows_from_members(weak: Term, collection: Term, members: Term) -> bool:
    """Knowing a collection's members settles whether it has one of them, or none at all, but not their order."""
    known = items(members)
    match weak:
        case CompareTerm(op="in", left=member, right=whole) if expand(whole) == collection:
            return member in (known or ())
        case CompareTerm(op="==", left=CallTerm(function=External(name="len"), args=(whole,)), right=Int(value=0)):
            return known == () and expand(whole) == collection
    return False


def is_presupposed(strong: Term, weak: Term) -> bool:
    """Whether evaluating a claim would raise, or give false, unless an object, a key or a file is there."""
    match weak:
        case CompareTerm(op="is not", left=subject) if weak.right == NONE:
            return _rules_out_none(strong, subject)
        case CompareTerm(op="in", left=Str() as key, right=mapping):
            return SubscriptTerm(mapping, key) in subjects(strong)
        case CallTerm(function=AttributeTerm(value=path, name="exists"), args=(), keywords=()):
            return _needs_file(strong, path)
    return False


def fits_pattern(value: object, pattern: object) -> bool:
    """Whether two terms are alike, but for wildcards in the second."""
    if value == pattern or _is_wildcard(pattern):
        return True
    if type(value) is Large:
        value = expand(value)
    if type(pattern) is Large:
        pattern = expand(pattern)
    if not is_tree(value) or not is_tree(pattern) or not have_same_shape(value, pattern):
        return False
    return all(map(fits_pattern, parts_of(value), parts_of(pattern)))


def _is_wildcard(pattern: object) -> bool:
    return isinstance(pattern, Node) and (pattern == ANY or library_call(pattern).startswith("dirty_equals.Any"))


def _substitute(term: Term, subject: Term, value: Term) -> Term:
    """A claim as it reads once its subject is known to have this value."""
    if expand(term) == subject:
        return value
    if subject not in subjects(term):
        return term

    def known(part: Term) -> Term:
        return _substitute(part, subject, value)

    match term:
        case CompareTerm():
            return _compare(term.op, known(term.left), known(term.right))
        case BinaryTerm():
            return folding.binary(term.op, known(term.left), known(term.right))
        case UnaryTerm():
            return folding.unary(term.op, known(term.operand))
        case BoolTerm():
            return combine(term.op, map(known, term.values))
        case SubscriptTerm():
            return folding.index(known(term.value), term.index)
        case CallTerm(function=function, keywords=()):
            if type(function) is AttributeTerm:
                function = AttributeTerm(known(function.value), function.name)
            return folding.pure_call(function, list(map(known, term.args)), {}) or term
    return term


def _compare(op: str, left: Term, right: Term) -> Term:
    if op == "==" and fits_pattern(left, right):
        return TRUE
    if op == "in" and left in (items(right) or ()):
        return TRUE
    return folding.compare(op, left, right)


def _rules_out_none(claim: Term, subject: Term) -> bool:
    if claim == subject:
        return True
    match claim:
        case CallTerm(function=External(name="isinstance"), args=(first, *_)) if first == subject:
            return True
        case CompareTerm(op="==") if claim.left == subject:
            return type(claim.right) is CallTerm
    needed = filter(None, map(_object_needed, subjects(claim)))
    return subject in map(expand, needed)


def _object_needed(term: Term) -> Term | None:
    """The object that must not be None if evaluating a term is to succeed."""
    match term:
        case AttributeTerm(value=needed) | SubscriptTerm(value=needed) | CompareTerm(op="in", right=needed):
            return needed
        case CallTerm(function=AttributeTerm(value=needed)):
            return needed
        case CallTerm(function=External(name="len"), args=(needed, *_)):
            return needed
    return None


def _needs_file(claim: Term, path: Term) -> bool:
    """Whether a claim reads a file, or is itself that the path is a file or folder."""
    for term in subjects(claim):
        match term:
            case CallTerm(function=AttributeTerm() as method) if method.value == path and method.name in _NEED_A_FILE:
                if term is claim or "read" in last_name(method):
                    return True
    return False
