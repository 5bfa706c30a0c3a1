"""Where a definition stands. Facts carry no positions, so this is worked out only for findings."""

import re


def line_of(source: bytes, qualname: str) -> int:
    """The line that defines "name" or "Class.name": that of its nearest enclosing part, or 1, if none does."""
    position, indent = 0, b""
    for name in filter(None, qualname.split(".")):
        word = re.escape(name.encode())
        defines = rb"(?:(?:async +)?def|class) +" + word + rb"\b|" + word + rb" *[:=]"
        found = re.compile(rb"^(" + indent + rb")(?:" + defines + rb")", re.MULTILINE).search(source, position)
        found = found or re.compile(rb"^([ \t]+)(?:" + defines + rb")", re.MULTILINE).search(source, position)
        if found is None:
            break
        position, indent = found.start(), rb"[ \t]+"
    return source.count(b"\n", 0, position) + 1
