"""The fields of named tuples and dataclasses, which tests use for their rows."""

from auditor.source.nodes import Node, keyword
from auditor.suite.checks.terms import expand, items, library_call

_NO_DEFAULT: Node = ("var", "field")


def field_of(record: Node, name: str) -> Node | None:
    """The value that a record was built with, or None if it is no record with that field."""
    fields = _fields(expand(record[1])) if record[0] == "call" else {}
    if name not in fields or any(each[0] == "star" for each in record[2]) or any(kw[1][0] == "*" for kw in record[3]):
        return None
    value = keyword(record, name, list(fields).index(name)) or fields[name]
    return None if value == _NO_DEFAULT or library_call(value) == "dataclasses.field" else expand(value)


def _fields(cls: Node) -> dict[str, Node]:
    """Each field, with its default."""
    if library_call(cls) == "collections.namedtuple" and len(cls[2]) == 2:
        texts = [each[1] for each in items(cls[2][1]) or cls[2][1:] if each[0] == "str"]
        return dict.fromkeys(" ".join(texts).replace(",", " ").split(), _NO_DEFAULT)
    is_dataclass = cls[0] == "call" and "dataclasses.dataclass" in (library_call(cls), library_call(cls[1]))
    cls = expand(cls[2][0]) if is_dataclass and cls[2] else cls
    if cls[0] != "type" or len(cls) < 4 or cls[1] != (() if is_dataclass else (("ext", "typing.NamedTuple"),)):
        return {}
    members = {name: value for _, name, value in cls[2]}
    return {} if "__post_init__" in members else {name: each for name, each in members.items() if each[0] != "function"}
