"""One term for a formatted string, however it was put together."""

import itertools
import re
import string
from collections.abc import Sequence

from auditor.symbolic.terms import library_call
from auditor.syntax.nodes import LITERALS, Node

_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?([%sdr]|\.\d+f|0\d+d)")


def text(parts: Sequence[Node]) -> Node:
    """A string put together from parts, whether by an f-string, `format`, `%` or `+`."""
    merged: list[Node] = []
    for given in map(_with_conversion, parts):
        plain = given[1] if given[0] == "format" and given[2] in (None, "s") and given[3] is None else given
        for part in plain[1] if plain[0] == "fstring" else (plain,):
            piece = ("str", str(part[1])) if part[0] in LITERALS and part[0] != "bytes" else part
            if piece[0] == "str" and merged and merged[-1][0] == "str":
                merged[-1] = ("str", merged[-1][1] + piece[1])
            elif piece != ("str", ""):
                merged.append(piece if piece[0] in ("str", "format") else ("format", piece, None, None))
    if all(part[0] == "str" for part in merged):
        return merged[0] if merged else ("str", "")
    return ("fstring", tuple(merged))


def _with_conversion(part: Node) -> Node:
    """`{x!r}` for `repr(x)`."""
    value = part[1] if part[0] == "format" and part[2:] == (None, None) else part
    name = library_call(value)
    return (
        ("format", value[2][0], name[0], None)
        if name in ("str", "repr") and len(value[2]) == 1 and not value[3]
        else part
    )


def brace_format(template: str, args: Sequence[Node], keywords: dict[str, Node]) -> Node | None:
    parts: list[Node] = []
    position = itertools.count()
    try:
        for literal, field, spec, conversion in string.Formatter().parse(template):
            parts.append(("str", literal))
            if field is not None:
                value = keywords[field] if field.isidentifier() else args[int(field or next(position))]
                parts.append(("format", value, conversion, ("str", spec) if spec else None))
    except (ValueError, LookupError):
        return None
    return None if any(each[0] == "star" for each in args) else text(parts)


def percent_format(template: str, values: Node) -> Node | None:
    if "%" in _PERCENT_FIELD.sub("", template):
        return None
    braces = _PERCENT_FIELD.sub(_brace_field, template.replace("{", "{{").replace("}", "}}"))
    if "%(" not in template:
        return brace_format(braces, values[1] if values[0] == "tuple" else [values], {})
    pairs = values[1] if values[0] == "dict" else ()
    return brace_format(braces, (), {key[1]: value for _, key, value in pairs if key and key[0] == "str"})


def _brace_field(field: re.Match[str]) -> str:
    name, kind = field.groups("")
    return "%" if kind == "%" else "{" + name + {"s": "", "d": "", "r": "!r"}.get(kind, f":{kind}") + "}"
