"""String literals: their values, and the joining of adjacent ones."""

import ast
from collections.abc import Iterable

from auditor.syntax.nodes import FormattedValue, FString
from auditor.syntax.tree import Bytes, Str

_TRIPLE_QUOTES = ('"""', "'''")


def string_literal(source: str) -> Str | Bytes:
    if source.startswith(("'", '"')) and "\\" not in source:  # Most need no evaluation.
        quotes = 3 if source.startswith(_TRIPLE_QUOTES) else 1
        return Str(source[quotes:-quotes])
    value = ast.literal_eval(source)
    return Bytes(value) if isinstance(value, bytes) else Str(value)


def fstring_text(source: str, is_raw: bool) -> Str:
    """The text between an f-string's replacement fields."""
    text = source.replace("{{", "{").replace("}}", "}")
    if "\\" in text and not is_raw:
        # The added space completes a backslash that stands just before a replacement field.
        text = (text + " ").encode("latin-1", "backslashreplace").decode("unicode_escape")[:-1]
    return Str(text)


def join_parts(parts: Iterable[Str | FormattedValue]) -> Str | FString:
    """An f-string with its adjacent texts merged, or a plain string if it has no fields."""
    merged: list[Str | FormattedValue] = []
    for part in parts:
        if isinstance(part, Str) and merged and isinstance(previous := merged[-1], Str):
            merged[-1] = Str(previous.value + part.value)
        elif part != Str(""):
            merged.append(part)
    match merged:
        case []:
            return Str("")
        case [Str() as only]:
            return only
    return FString(tuple(merged))


def concatenate(pieces: list[Str | Bytes | FString]) -> Str | Bytes | FString:
    data = [piece.value for piece in pieces if isinstance(piece, Bytes)]
    if len(data) == len(pieces):
        return Bytes(b"".join(data))
    parts: list[Str | FormattedValue] = []
    for piece in pieces:
        if isinstance(piece, Bytes):
            raise SyntaxError("cannot mix bytes and nonbytes literals")
        parts += piece.parts if isinstance(piece, FString) else [piece]
    return join_parts(parts)
