"""One term for a formatted string, however it was put together."""

import itertools
import re
import string
from collections.abc import Iterable, Mapping, Sequence

from auditor.symbolic.terms import CallTerm, DictTerm, External, FormatTerm, FStringTerm, StarredTerm, Term, TupleTerm
from auditor.syntax.tree import Bytes, Constant, Str

_EMPTY = Str("")
_CONVERSIONS = {"str": "s", "repr": "r"}
_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?([%sdr]|\.\d+f|0\d+d)")
_BRACE_SUFFIXES = {"s": "", "d": "", "r": "!r"}  # by the letter of a `%` field


def text(parts: Iterable[Term]) -> Term:
    """A string put together from parts, whether by an f-string, `format`, `%` or `+`."""
    merged: list[Str | FormatTerm] = []
    for part in parts:
        for piece in map(_as_piece, _flatten(part)):
            if type(piece) is Str and merged and type(previous := merged[-1]) is Str:
                merged[-1] = Str(previous.value + piece.value)
            elif piece != _EMPTY:
                merged.append(piece)
    match merged:
        case []:
            return _EMPTY
        case [Str() as literal]:
            return literal
    return FStringTerm(tuple(merged))


def _flatten(part: Term) -> tuple[Term, ...]:
    """The terms that a part puts in a string. `{x}` and `{x!s}` both give `x`, and an f-string gives its own parts."""
    part = _with_conversion(part)
    if type(part) is FormatTerm and part.conversion in (None, "s") and part.spec is None:
        part = part.value
    return part.parts if type(part) is FStringTerm else (part,)


def _with_conversion(part: Term) -> Term:
    """`{x!r}` for `repr(x)`, and `{x!s}` for `str(x)`."""
    value = part
    if type(part) is FormatTerm and part.conversion is None and part.spec is None:
        value = part.value
    match value:
        case CallTerm(function=External(name=name), args=(shown,), keywords=()) if name in _CONVERSIONS:
            return FormatTerm(shown, _CONVERSIONS[name], None)
    return part


def _as_piece(term: Term) -> Str | FormatTerm:
    if isinstance(term, Constant) and type(term) is not Bytes:
        return Str(str(term.value))
    if type(term) is FormatTerm:
        return term
    return FormatTerm(term, None, None)


def brace_format(template: str, args: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
    """`template.format(*args, **keywords)`, or None if a field's value can't be told."""
    if StarredTerm in map(type, args):
        return None
    parts: list[Term] = []
    positions = itertools.count()
    try:
        for literal, field, spec, conversion in string.Formatter().parse(template):
            parts.append(Str(literal))
            if field is None:
                continue
            value = keywords[field] if field.isidentifier() else args[int(field or next(positions))]
            parts.append(FormatTerm(value, conversion, Str(spec) if spec else None))
    except (ValueError, LookupError):
        return None
    return text(parts)


def percent_format(template: str, values: Term) -> Term | None:
    """`template % values`, or None unless every field is of a common kind."""
    if "%" in _PERCENT_FIELD.sub("", template):
        return None
    escaped = template.replace("{", "{{").replace("}", "}}")
    braces = _PERCENT_FIELD.sub(_brace_field, escaped)
    if "%(" not in template:
        return brace_format(braces, values.items if type(values) is TupleTerm else [values], {})
    pairs = values.pairs if type(values) is DictTerm else ()
    return brace_format(braces, (), {pair.key.value: pair.value for pair in pairs if type(pair.key) is Str})


def _brace_field(field: re.Match[str]) -> str:
    name, kind = field.groups("")
    if kind == "%":
        return "%"
    return "{" + name + _BRACE_SUFFIXES.get(kind, f":{kind}") + "}"
