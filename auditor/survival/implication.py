"""Whether one claim is at least as strong as another."""

import builtins
import re
from collections.abc import Iterator

from auditor.collect.lookups import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.blocks import REGEX_SIGNS
from auditor.symbolic.normalise import folding
from auditor.symbolic.normalise.folding import number
from auditor.symbolic.terms import ANY, CONTAINERS, combine, expand, items, last_name, library_call, truth
from auditor.syntax.nodes import LITERALS, NONE, TRUE, Node

_MAX_SPINE = 8
_TEXT_NAMES = frozenset(
    "str repr output stdout stderr out err text read_text getvalue lower strip decode message sql schema".split()
)
_NEED_A_FILE = ("is_file", "is_dir", "read_text", "read_bytes")
_WIDER = {"is": ("==",), "==": ("<=", ">="), "<": ("<=", "!="), ">": (">=", "!="), "!=": ("is not",)}


def spine(claim: Node, depth: int = 0) -> Iterator[Node]:
    """The things that a claim is about, from the outside in: `len(f(x).a)`, `f(x).a`, `f(x)`."""
    claim = expand(claim)
    match claim:
        case ("compare", "in" | "not in", left, right):
            parts = [right, left]
        case ("compare", _, left, right):
            parts = [left, right]
        case ("bool", _, values):
            parts = list(values)
        case ("raises" | "warns", _, _, subjects):
            parts = list(subjects[-1:])
        case ("approx" | "runs" | "attr" | "index" | "await", inner, *_) | ("unary", _, inner):
            parts = [inner]
        case ("binary", _, left, right):
            parts = [left, right]
        case ("call", ("attr", owner, _), _, _):
            parts = [owner]
        case ("call", ("ext", _), args, _):
            parts = list(args[:2])
        case _:
            parts = []
    if claim[0] not in LITERALS and claim[0] not in CONTAINERS and claim[0] != "ext":
        yield claim
    for part in parts if depth < _MAX_SPINE else ():
        yield from spine(part, depth + 1)


def implies(strong: Node, weak: Node, project: Project) -> bool:
    if strong == weak:
        return True
    if strong[0] == "compare" and (value := _constant(strong[3], project)):
        return implies((*strong[:3], value), weak, project)
    if strong[0] == "bool":
        return (all if strong[1] == "or" else any)(implies(each, weak, project) for each in strong[2])
    if weak[0] == "bool":
        return (any if weak[1] == "or" else all)(implies(strong, each, project) for each in weak[2])
    if strong[0] in ("raises", "warns"):
        return strong[0] == weak[0] and _catches_less(strong, weak, project)
    if weak[0] == "approx":
        return _is_closer(strong, weak)
    if _fixes_value(strong) and truth(_with_value(weak, strong[2], strong[3])) is True:
        return True
    if weak[:2] == ("compare", "is not") and weak[3] == NONE and _rules_out_none(strong, weak[2]):
        return True
    return (
        _presupposes(strong, weak)
        or _orders(strong, weak)
        or _contains(strong, weak)
        or _narrows_type(strong, weak, project)
    )


def _constant(term: Node, project: Project) -> Node | None:
    """The literal that a production constant holds at head."""
    found = project.definitions(Symbol(*term[1:])) if term[0] == "ref" and "." not in term[2] else []
    value = assigned(found[0]) if len(found) == 1 and found[0].kind == "variable" else None
    return value if value and value[0] in LITERALS else None


def _fixes_value(claim: Node) -> bool:
    return claim[0] == "compare" and claim[1] in ("==", "is") and (claim[3][0] in LITERALS or claim[3][0] in CONTAINERS)


def _with_value(term: Node, subject: Node, value: Node) -> Node:
    """A claim as it reads once its subject is known to have this value."""
    if expand(term) == subject:
        return value

    def known(part: Node) -> Node:
        return _with_value(part, subject, value)

    if subject not in spine(term):
        return term
    match term:
        case ("compare", op, left, right):
            sides = known(left), known(right)
            if op == "==" and _matches(*sides):
                return TRUE
            return TRUE if op == "in" and sides[0] in (items(sides[1]) or ()) else folding.compare(op, *sides)
        case ("binary", op, left, right):
            return folding.binary(op, known(left), known(right))
        case ("unary", op, inner):
            return folding.unary(op, known(inner))
        case ("bool", op, parts):
            return combine(op, map(known, parts))
        case ("index", whole, key):
            return folding.index(known(whole), key)
        case ("call", function, args, ()):
            callee = ("attr", known(function[1]), function[2]) if function[0] == "attr" else function
            return folding.pure_call(callee, list(map(known, args)), {}) or term
    return term


def _matches(value: Node, pattern: Node) -> bool:
    """Whether two terms are alike, but for wildcards in the second."""
    if value == pattern or pattern == ANY or library_call(pattern).startswith("dirty_equals.Any"):
        return True
    value, pattern = expand(value), expand(pattern)
    if len(value) != len(pattern):
        return False
    parts = zip(value, pattern, strict=True)
    return all(_matches(a, b) if type(a) is tuple and type(b) is tuple else a == b for a, b in parts)


def _orders(strong: Node, weak: Node) -> bool:
    if strong[0] != "compare":
        return False
    _, op, subject, bound = strong
    if weak == subject:
        return (op in (">", ">=") and (number(bound) or 0) > 0) or (op, number(bound)) == (">", 0)
    if library_call(subject) == "len" and subject[2] == (weak,):
        return op in ("==", ">=") and (number(bound) or 0) > 0
    if weak[0] != "compare" or weak[2] != subject:
        return weak[:2] == ("unary", "not") and strong == (
            "compare",
            "==",
            ("call", ("ext", "len"), (weak[2],), ()),
            ("int", 0),
        )
    if weak[3] == bound or (op == weak[1] == "==" and _matches(bound, weak[3])):
        return weak[1] == op or weak[1] in _WIDER.get(op, ())
    if op == weak[1] == "in" and (options := items(bound)) is not None:
        return set(options) <= set(items(weak[3]) or ())
    first, second = number(bound), number(weak[3])
    if first is None or second is None or op[0] != weak[1][0]:
        return False
    return first > second if op[0] == ">" else op[0] == "<" and first < second


def _contains(strong: Node, weak: Node) -> bool:
    match strong, weak:
        case (("compare", "in", ("str", more), whole), ("compare", "in", ("str", less), same)):
            return bool(whole == same and less in more and _is_text(whole))
        case (("compare", "not in", ("str", less), whole), ("compare", "not in", ("str", more), same)):
            return bool(whole == same and less in more and _is_text(whole))
        case (("call", ("attr", whole, "startswith" | "endswith"), (("str", more),), ()), _):
            if weak[:2] == ("compare", "in"):
                return bool(weak[3] == whole and weak[2][0] == "str" and weak[2][1] in more)
            is_alike = weak[:2] == strong[:2] and len(weak[2]) == 1 and weak[2][0][0] == "str"
            return bool(is_alike and getattr(more, strong[1][2])(weak[2][0][1]))
        case (("call", ("ext", "re.search"), (pattern, whole), ()), ("compare", "in", less, same)):
            return bool(whole == same and _extends(pattern, less) and not REGEX_SIGNS.intersection(less[1]))
        case (("compare", "in", ("str", text), whole), ("call", ("ext", "re.search"), (("str", pattern), same), ())):
            return bool(whole == same and pattern in text and REGEX_SIGNS.intersection(pattern) <= {"."})
        case (("call", ("ext", "re.search"), (pattern, whole), ()), ("call", ("ext", "re.search"), (less, same), ())):
            return bool(whole == same and _extends(pattern, less))
        case (("compare", "==", *sides), ("compare", "in", item, ("set", options))):
            return bool(item == sides[0] and sides[1] in options)
    return False


def _extends(pattern: Node, part: Node) -> bool:
    """Whether a regular expression is another with more around it, none of which makes that part optional."""
    if not (pattern[0] == part[0] == "str" and part[1] in pattern[1]):
        return False
    before, _, after = pattern[1].partition(part[1])
    is_grouped = re.search(r"(?<!\\)[(\[]", before) is not None or before.endswith("\\")
    return not (is_grouped or "|" in before + after or after.startswith(("?", "*", "{")))


def _is_text(term: Node) -> bool:
    """Whether `in` on this looks for a substring rather than a member."""
    return last_name(term[1] if term[0] == "call" else term) in _TEXT_NAMES


def _rules_out_none(claim: Node, subject: Node) -> bool:
    if claim == subject or (library_call(claim) == "isinstance" and claim[2][:1] == (subject,)):
        return True
    if claim[:3] == ("compare", "==", subject):
        return bool(claim[3][0] == "call")
    uses = (each for each in spine(claim) if each[0] in ("attr", "index", "call") or each[:2] == ("compare", "in"))
    return claim[0] != "bool" and any(expand(_used(each) or NONE) == subject for each in uses)


def _presupposes(strong: Node, weak: Node) -> bool:
    """Whether working a claim out would fail, or give false, unless a key or a file is there."""
    match weak:
        case ("compare", "in", ("str", _) as key, mapping):
            return ("index", mapping, key) in spine(strong)
        case ("call", ("attr", path, "exists"), (), ()):
            reads = (
                each[1]
                for each in spine(strong)
                if each[0] == "call" and (each is strong or "read" in last_name(each[1]))
            )
            return any(each[:2] == ("attr", path) and each[2] in _NEED_A_FILE for each in reads)
    return False


def _used(term: Node) -> Node | None:
    """The object that evaluating a term would fail without."""
    if term[0] == "call":
        return term[1][1] if term[1][0] == "attr" else term[2][0] if library_call(term) == "len" and term[2] else None
    used: Node = term[3] if term[0] == "compare" else term[1]
    return used


def _narrows_type(strong: Node, weak: Node, project: Project) -> bool:
    if library_call(weak) != "isinstance" or len(weak[2]) != 2:
        return False
    subject, kinds = weak[2]
    if strong[:3] == ("compare", "is", ("call", ("ext", "type"), (subject,), ())):
        return _is_subclass(strong[3], kinds, project)
    if strong[:3] == ("compare", "==", subject) and strong[3][0] == "call":
        return _is_subclass(strong[3][1], kinds, project)
    is_alike = library_call(strong) == "isinstance" and len(strong[2]) == 2 and strong[2][0] == subject
    return is_alike and _is_subclass(strong[2][1], kinds, project)


def _catches_less(strong: Node, weak: Node, project: Project) -> bool:
    pattern, looser = strong[2], weak[2]
    has_same_subject = strong[3] == weak[3][len(weak[3]) - len(strong[3]) :] and bool(strong[3]) == bool(weak[3])
    is_open = looser == NONE or (looser[0] == "str" and looser[1] in ("", ".*"))
    return (
        has_same_subject
        and (is_open or pattern == looser or _extends(pattern, looser))
        and _is_subclass(strong[1], weak[1], project)
    )


def _is_subclass(kinds: Node, others: Node, project: Project) -> bool:
    allowed = set(items(others) or [others])
    return all(not allowed.isdisjoint(_ancestors(each, project)) for each in items(kinds) or [kinds])


def _ancestors(kind: Node, project: Project) -> Iterator[Node]:
    yield from (kind, ("ext", "object"), ("ext", "BaseException"))
    found = project.mro(Symbol(*kind[1:])) if kind[0] == "ref" and project.kind(Symbol(*kind[1:])) == "class" else []
    yield from (("ref", *each) for each in found if not isinstance(each, str))
    for name in [kind[1]] if kind[0] == "ext" else [each for each in found if isinstance(each, str)]:
        builtin = getattr(builtins, name.removeprefix("builtins."), Exception)
        yield from (("ext", each.__name__) for each in getattr(builtin, "__mro__", ()))


def _is_closer(strong: Node, weak: Node) -> bool:
    _, subject, expected, _, _, is_default = weak
    if strong[:3] == ("compare", "==", subject):
        values, margin = (number(strong[3]), number(expected)), _margin(weak)
        is_inside = values[0] is not None and values[1] is not None and abs(values[0] - values[1]) <= (margin or 0)
        return is_inside or strong[3] == expected
    if strong[0] != "approx" or strong[1] != subject or (strong[2] != expected and strong[2][1:] != expected[1:]):
        return False
    margins = _margin(strong), _margin(weak)
    if is_default and strong[5]:  # each library's idea of "equal but for rounding"
        return True
    if margins[0] is not None and margins[1] is not None:
        return margins[0] <= margins[1]
    return all(
        a == b or (number(a) is not None and a[1] <= (number(b) or 0))
        for a, b in zip(strong[3:5], weak[3:5], strict=True)
    )


def _margin(claim: Node) -> float | None:
    expected, relative, absolute = map(number, claim[2:5])
    if relative is None or absolute is None or (expected is None and relative):
        return None
    return max(relative * abs(expected or 0), absolute)
