"""Read a record's bytes into a struct, keeping every good field and naming every bad one."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from auditor.records.spelling import closest

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 64

Shape = TypeVar("Shape", bound=Struct)
_Schema = dict[str, Any]  # as msgspec gives it


class Problem(Struct, frozen=True):
    """One thing wrong with a record."""

    field: str | None
    message: str
    remedy: str

    def describe(self, path: str) -> str:
        return f"{path}: {self.field}: {self.message}" if self.field else f"{path}: {self.message}"


class Unreadable(Exception):
    """The file as a whole is no record, so none of its fields can be trusted."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.problem = Problem(None, message, remedy)


def text_of(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise Unreadable(f"it is larger than {MAX_BYTES >> 20} MiB.", "Move large payloads into a fixture set.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start} is not UTF-8.", "Save the file as UTF-8.") from error


def parse_object(data: bytes) -> tuple[dict[str, object] | None, list[Problem]]:
    """A JSON object, or None. A repeated key is a problem too: a reviewer reads the first, and a parser the last."""
    repeated: list[str] = []

    def note_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        members = dict(pairs)
        if len(members) < len(pairs):
            repeated.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return members

    try:
        value = parse_json(text_of(data), note_repeats)
    except Unreadable as error:
        return None, [error.problem]
    if not isinstance(value, dict):
        return None, [Problem(None, "it is not a JSON object.", "Write one object, from { to }.")]
    return value, [Problem(key, "this key is written twice.", "Keep one of the two.") for key in repeated]


def parse_json(text: str, make_object: Callable[[list[tuple[str, object]]], object] = dict) -> object:
    too_deep = Unreadable(f"it nests more than {MAX_DEPTH} levels deep.", "Flatten it.")
    try:
        value = json.loads(text, object_pairs_hook=make_object)
        # Python's parser lets through NaN, infinities and half a surrogate pair, which no report could print.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except RecursionError as error:
        raise too_deep from error
    except ValueError as error:
        raise Unreadable(f"it is not valid JSON ({error}).", "Correct the JSON.") from error
    if _depth(value) > MAX_DEPTH:
        raise too_deep
    return value


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, (dict, list))]:
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth


def quoted_strings(data: bytes) -> list[str]:
    """What a broken record still names, which is the best guide left to what it was about."""
    return [found.decode("ascii", "replace") for found in re.findall(rb'"([^"\n]+)"', data[:MAX_BYTES])]


def line_of_key(data: bytes, field: str | None) -> int | None:
    """The line where a field such as "cases[0].id" starts, by its first step."""
    if field is None:
        return None
    key = field
    if "::" not in field:  # A test id is one key, whatever dots it has.
        key, *_ = re.split(r"[.\[]", field)
    offset = data.find(json.dumps(key, ensure_ascii=False).encode())
    return data.count(b"\n", 0, offset) + 1 if offset >= 0 else None


def salvage(members: dict[str, object], shape: type[Shape]) -> tuple[Shape, list[Problem]]:
    """`members` as a `shape`. A bad field takes its default, or "" if it is required. Null means absent."""
    values: dict[str, object] = {}
    problems = []
    for field in _fields(shape):
        name, given = field.name, members.get(field.name)
        if given is not None:
            try:
                values[name] = msgspec.convert(given, field.type)
            except msgspec.ValidationError as error:
                problems.append(_explain(error, name, field.type, given))
        elif field.required:
            problems.append(Problem(name, "this required field is missing.", "Add it."))
        if field.required:
            values.setdefault(name, "")
    return shape(**values), problems


def misspelt(members: object, shape: type[Struct], prefix: str = "") -> Iterator[Problem]:
    """Unknown keys that look like a field which is absent. Other unknown keys are the team's own."""
    if not isinstance(members, dict):
        return
    absent = [name for name in shape.__struct_fields__ if name not in members]
    for key in members:
        if key not in shape.__struct_fields__ and (meant := closest(key, absent)):
            yield Problem(prefix + key, "there is no such field.", f"Did you mean {meant}?")


@cache
def _fields(shape: type[Struct]) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(shape)


def _explain(error: msgspec.ValidationError, name: str, annotation: object, given: object) -> Problem:
    """Turn msgspec's complaint into the field's full name and what the schema says belongs there."""
    complaint, _, where = str(error).partition(" - at `$")
    where = where.removesuffix("`")
    schema = msgspec.json.schema(annotation)
    expected = _schema_at(schema, re.findall(r"\[[^]]*]|\w+", where))
    if " matching regex " in complaint:
        complaint = "It does not have the right form" if where else f"{given!r:.80} does not have the right form"
    if "enum" in expected:
        remedy = f"Write one of: {', '.join(expected['enum'])}."
    elif "description" in expected and "properties" not in expected:
        remedy = f"Expected: {expected['description']}"
    else:
        remedy = "Correct it; `auditor ledger schema` prints the formats."
    return Problem(name + where, f"{complaint[0].lower()}{complaint[1:200]}.", remedy)


def _schema_at(root: _Schema, steps: list[str]) -> _Schema:
    schema = root
    for step in [*steps, None]:
        for option in schema.get("anyOf", ()):
            if option.get("type") != "null":
                schema = option | schema
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"].removeprefix("#/$defs/")]
        if step is not None:
            inner = schema.get("properties", {}).get(step) or schema.get("items") or schema.get("additionalProperties")
            schema = inner or {}
    return schema
