"""Cut a file into definitions, so that a new version of it costs only the definitions that changed.

A wrong cut, inside a string or bracket, leaves a chunk that does not parse. The caller then reads the file whole.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from auditor.syntax.module import Module
from auditor.syntax.nodes import Block, ClassDef, Statement

# A method is parsed inside a class of this name, and later joined to the class before it.
CONTINUED_CLASS = "_continued_class_"
CLASS_OPENING = f"class {CONTINUED_CLASS}:\n"
CLASS_CLOSING = "    pass\n"  # A class's header needs a body.
STRING_OR_COMMENT = (
    r'''"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"""'''
    r"""|'''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*'''"""
    r"""|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'|#.*"""
)
# Strings and comments, which are skipped, and the starts of lines.
_LANDMARK = re.compile(
    STRING_OR_COMMENT
    + r"|\n(?:(?P<indent> {4})?(?P<opens>@|def |async def |class )|(?P<statement>[A-Za-z_])|(?P<shallow> {1,3}[^\s#]))"
)


class Chunk(NamedTuple):
    text: str  # valid Python by itself
    first_line: int  # the line of the file on which the first line of `text` would stand


class ParsedChunk(Struct, frozen=True, array_like=True):
    body: Block = ()
    doctest: str | None = None
    error: str | None = None  # why it does not parse


def cut(text: str) -> list[Chunk]:
    text = "\n" + text
    chunks = []
    start, line, opening = 1, 1, ""  # of the chunk in hand
    in_class = in_definition = is_decorated = False
    for found in _LANDMARK.finditer(text):
        kind, opens, is_member = found.lastgroup, found["opens"], found["indent"] is not None
        if kind == "shallow":
            in_class = False  # Its body is indented by less than four, so a definition at four is no method.
        if kind in (None, "shallow") or (is_member and not in_class):
            continue
        if kind == "statement" and (is_decorated or not in_definition):  # After a decorator, it is an argument.
            continue
        if not is_decorated:
            end = found.start() + 1
            closing = CLASS_CLOSING if is_member else ""
            chunks.append(Chunk(opening + text[start:end] + closing, line - bool(opening)))
            line += text.count("\n", start, end)
            start, opening = end, CLASS_OPENING if is_member else ""
        is_decorated, in_definition = opens == "@", opens is not None
        in_class = is_member or opens == "class "
    chunks.append(Chunk(opening + text[start:], line - bool(opening)))
    return chunks


def join(chunks: Sequence[ParsedChunk]) -> Module:
    """Put a file's parsed chunks together again."""
    if error := next((chunk.error for chunk in chunks if chunk.error), None):
        return Module((), error=error)
    return Module(_with_whole_classes(statement for chunk in chunks for statement in chunk.body), chunks[0].doctest)


def _with_whole_classes(statements: Iterable[Statement]) -> Block:
    body: list[Statement] = []
    members: dict[int, list[Statement]] = {}  # by their class's place in `body`
    for statement in statements:
        if type(statement) is ClassDef and statement.name == CONTINUED_CLASS and body and type(body[-1]) is ClassDef:
            members.setdefault(len(body) - 1, []).extend(statement.body)
        else:
            body.append(statement)
    for index, added in members.items():
        if isinstance(header := body[index], ClassDef):
            body[index] = replace(header, body=(*header.body, *added))
    return tuple(body)
