"""Whether an edit to a YAML, TOML, INI, JSON or .env file changes only its comments and layout."""

import configparser
import json
import posixpath
import re
import tomllib
from decimal import Decimal

from auditor.errors import AuditError
from auditor.git.tree import Tree

# Some programs act on a comment: a template engine, a shell, cloud-init or Hydra.
_LIVE_COMMENT = re.compile(r"[#;](?:!|cloud-config|include| *@\w|.*(?:\{[{%]|<%)).*")


def says_the_same(base: Tree, head: Tree, path: str) -> bool:
    """The text of a template is output, comments and all. A file that can't be parsed has changed."""
    _, suffix = posixpath.splitext(path)
    read = _dotenv if posixpath.basename(path).startswith(".env") else _READERS.get(suffix)
    if read is None or "template" in path or path not in head.files:
        return False
    try:
        old, new = (tree.read(path).decode() for tree in (base, head))
        return read(old) == read(new) and _LIVE_COMMENT.findall(old) == _LIVE_COMMENT.findall(new)
    except (ValueError, RecursionError, configparser.Error, AuditError):
        return False


# Values are compared as text, because a program can tell the order of keys, and 1 from 1.0.


def _toml(text: str) -> str:
    return repr(tomllib.loads(text, parse_float=Decimal))


def _json(text: str) -> str:
    return repr(json.loads(text, parse_float=Decimal))


def _ini(text: str) -> str:
    parser = configparser.RawConfigParser(default_section="", allow_no_value=True)
    parser.read_string(text)
    # The parser folds the case of keys, which the product's may not.
    return repr(([dict(section) for section in parser.values()], _live_lines(text, ("#", ";"))))


def _dotenv(text: str) -> str:
    lines = _live_lines(text, ("#",))
    if any(line.count(quote) % 2 for line in lines for quote in "\"'"):
        raise ValueError("a quoted value may span lines")
    return repr(lines)


def _live_lines(text: str, comment_marks: tuple[str, ...]) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith(comment_marks)]


def _yaml(text: str) -> str:
    # Few patches need PyYAML, which is slow to import.
    from auditor.collect.commands.yaml_values import yaml_events  # noqa: PLC0415

    return repr(yaml_events(text))


_READERS = {".toml": _toml, ".json": _json, ".ini": _ini, ".cfg": _ini, ".yaml": _yaml, ".yml": _yaml}
