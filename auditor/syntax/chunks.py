"""Cut a file into definitions, so that a version of it costs only the definitions that are new.

A wrong cut, inside a string or bracket, leaves a chunk that does not parse. The caller then reads the file whole.
"""

import re
from collections.abc import Iterable

from auditor.syntax.nodes import Node

# A method is parsed inside this stand-in, and later joined to the class before it.
_STAND_IN = "_continued_class_"
_LANDMARK = re.compile(
    r'''"""[^"]*(?:"(?!"")[^"]*)*"""|\'\'\'[^']*(?:'(?!'')[^']*)*\'\'\''''
    r"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|#.*"""
    r"|\n(?:(?P<indent> {4})?(?P<opens>@|def |async def |class )|(?P<statement>[A-Za-z_])|(?P<shallow> {1,3}[^\s#]))"
)

ModuleIR = tuple[tuple[Node, ...], str | None]  # statements and doctest


def cut(text: str) -> list[str]:
    text = "\n" + text
    chunks, start, prefix = [], 1, ""
    in_class = in_definition = decorated = False
    for found in _LANDMARK.finditer(text):
        kind, opens, member = found.lastgroup, found["opens"], found["indent"] is not None
        if kind == "shallow":
            in_class = False  # indented by less than four, so a definition at four is no method
        if kind in (None, "shallow") or (member and not in_class) or (kind == "statement" and not in_definition):
            continue
        if not decorated:
            end = found.start() + 1
            chunks.append(prefix + text[start:end] + ("    pass\n" if member else ""))
            start, prefix = end, f"class {_STAND_IN}:\n" if member else ""
        decorated, in_definition = opens == "@", opens is not None
        in_class = member or opens == "class "
    chunks.append(prefix + text[start:])
    return chunks


def join(chunks: Iterable[ModuleIR]) -> ModuleIR:
    """Put the facts of a file's chunks together again."""
    body: list[Node] = []
    members: dict[int, list[Node]] = {}
    doctests = []
    for statements, doctest in chunks:
        doctests.append(doctest)
        if statements and statements[0][:2] == ("class", _STAND_IN) and body and body[-1][0] == "class":
            members.setdefault(len(body) - 1, []).extend(statements[0][5])
            statements = statements[1:]
        body += statements
    for index, added in members.items():
        header = body[index]
        body[index] = (*header[:5], (*header[5], *added), header[6])
    return tuple(body), doctests[0]
