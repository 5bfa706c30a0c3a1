"""What follows from a claim about what a text holds: substrings, prefixes and regular expressions."""

import re

from auditor.symbolic.interpreter.expectations import REGEX_SIGNS
from auditor.symbolic.queries import last_name
from auditor.symbolic.terms import AttributeTerm, CallTerm, CompareTerm, External, SetTerm, Term
from auditor.syntax.tree import Str

_TEXT_NAMES = frozenset(
    "str repr output stdout stderr out err text read_text getvalue lower strip decode message sql schema".split()
)
_OPEN_GROUP = re.compile(r"(?<!\\)[(\[]")


def implies_containment(strong: Term, weak: Term) -> bool:
    match strong:
        case CompareTerm(op="in", left=Str(value=text), right=whole):
            return _follows_from_substring(text, whole, weak)
        case CompareTerm(op="not in", left=Str(value=text), right=whole):
            longer = _substring(weak, "not in", whole)
            return longer is not None and text in longer and _is_text(whole)
        case CompareTerm(op="==", left=subject, right=value):
            return _is_among_options(subject, value, weak)
        case CallTerm(
            function=AttributeTerm(name="startswith" | "endswith") as method, args=(Str(value=text),), keywords=()
        ):
            return _follows_from_affix(method, text, weak)
        case CallTerm(function=External(name="re.search"), args=(Str(value=pattern), whole), keywords=()):
            return _follows_from_search(pattern, whole, weak)
    return False


def extends_pattern(pattern: str, part: str) -> bool:
    """Whether a regular expression is another with more around it, none of which makes that part optional."""
    if not part:
        return True
    before, found, after = pattern.partition(part)
    if not found or _OPEN_GROUP.search(before) or before.endswith("\\"):
        return False
    return "|" not in before + after and not after.startswith(("?", "*", "{"))


def _follows_from_substring(text: str, whole: Term, weak: Term) -> bool:
    if (shorter := _substring(weak, "in", whole)) is not None:
        return shorter in text and _is_text(whole)
    pattern = _searched_pattern(weak, whole)
    return pattern is not None and pattern in text and REGEX_SIGNS.intersection(pattern) <= {"."}


def _follows_from_affix(method: AttributeTerm, text: str, weak: Term) -> bool:
    match weak:
        case CallTerm(args=(Str(value=shorter),)) if weak.function == method:
            return text.startswith(shorter) if method.name == "startswith" else text.endswith(shorter)
    part = _substring(weak, "in", method.value)
    return part is not None and part in text


def _follows_from_search(pattern: str, whole: Term, weak: Term) -> bool:
    if (text := _substring(weak, "in", whole)) is not None:
        return extends_pattern(pattern, text) and REGEX_SIGNS.isdisjoint(text)
    part = _searched_pattern(weak, whole)
    return part is not None and extends_pattern(pattern, part)


def _is_among_options(subject: Term, value: Term, weak: Term) -> bool:
    match weak:
        case CompareTerm(op="in", right=SetTerm(items=options)):
            return weak.left == subject and value in options
    return False


def _substring(claim: Term, op: str, whole: Term) -> str | None:
    """The text in a claim that it is `in`, or `not in`, `whole`."""
    match claim:
        case CompareTerm(left=Str(value=text)) if claim.op == op and claim.right == whole:
            return text
    return None


def _searched_pattern(claim: Term, whole: Term) -> str | None:
    match claim:
        case CallTerm(function=External(name="re.search"), args=(Str(value=pattern), searched), keywords=()):
            return pattern if searched == whole else None
    return None


def _is_text(term: Term) -> bool:
    """Whether `in` on this looks for a substring rather than a member."""
    return last_name(term.function if type(term) is CallTerm else term) in _TEXT_NAMES
