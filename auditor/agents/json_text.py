"""Add to a JSON document and leave every other character as it is, comments included."""

import json
import re
from collections.abc import Sequence

_STRING_OR_COMMENT = re.compile(r'(?P<string>"(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_PUNCTUATION = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"^[ \t]+(?=\S)", re.MULTILINE)
_DECODER = json.JSONDecoder()


def parse(text: str) -> object:
    """Raises ValueError if it is not JSON. Gemini CLI allows comments."""
    return json.loads(_without_comments(text))


def add_member(text: str, path: Sequence[str], key: str, value: object) -> str:
    """Add to the end of the object that `path` leads to."""
    return _append(text, path, f"{json.dumps(key)}: ", value)


def add_element(text: str, path: Sequence[str], value: object) -> str:
    """Add to the end of the array that `path` leads to."""
    return _append(text, path, "", value)


def _append(text: str, path: Sequence[str], label: str, value: object) -> str:
    code = _without_comments(text)
    container, end = _DECODER.raw_decode(code, _start_of(code, path))
    bracket = end - 1
    after_code, after_comments = len(code[:bracket].rstrip()), len(text[:bracket].rstrip())
    newline = "\r\n" if "\r\n" in text else "\n"
    found = _INDENT.search(code)
    indent = found.group() if found else "  "
    margin = indent * len(path)
    lines = (label + json.dumps(value, indent=indent)).split("\n")
    return "".join(
        [
            text[:after_code],
            "," if container else "",
            text[after_code:after_comments],
            *(newline + margin + indent + line for line in lines),
            newline + margin,
            text[bracket:],
        ]
    )


def _start_of(code: str, path: Sequence[str]) -> int:
    start = _skip(code, 0)
    for wanted in path:
        position = _skip(code, start + 1)
        while code[position] != "}":
            key, position = _DECODER.raw_decode(code, position)
            position = _skip(code, position)
            if key == wanted:  # Of several, the last one counts.
                start = position
            _, position = _DECODER.raw_decode(code, position)
            position = _skip(code, position)
    return start


def _skip(code: str, position: int) -> int:
    found = _PUNCTUATION.match(code, position)
    return found.end() if found else position


def _without_comments(text: str) -> str:
    """Of the same length, so that a position in one is a position in the other."""
    return _STRING_OR_COMMENT.sub(lambda found: found["string"] or re.sub(r"[^\r\n]", " ", found.group()), text)
