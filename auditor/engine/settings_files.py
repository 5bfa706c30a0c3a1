"""Whether an edit to a YAML, TOML, INI or JSON file changes only its comments and layout."""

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
    read = _READERS.get(suffix)
    if read is None or "template" in path:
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
    words = [line.split() for line in text.splitlines() if line.strip() and not line.lstrip().startswith(("#", ";"))]
    return repr(([dict(section) for section in parser.values()], words))


def _yaml(text: str) -> str:
    # Few patches need PyYAML, which is slow to import.
    from auditor.collect.commands.yaml_values import yaml_events  # noqa: PLC0415

    return repr(yaml_events(text))


_READERS = {".toml": _toml, ".json": _json, ".ini": _ini, ".cfg": _ini, ".yaml": _yaml, ".yml": _yaml}
