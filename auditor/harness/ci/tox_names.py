"""The names of tox's environments, which one line or table may give many of."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

MAX_ENVIRONMENTS = 200

_OLDEST_MINOR, _NEWEST_MINOR = 10, 14  # an open range ends at the Pythons that tox supports


def listed_names(env_list: object) -> list[str]:
    entries = env_list if isinstance(env_list, list) else [env_list]
    names = (
        name for entry in entries for name in (_combined(entry) if isinstance(entry, dict) else names_in(str(entry)))
    )
    return list(islice(names, MAX_ENVIRONMENTS))


def names_in(text: str) -> list[str]:
    """`py3{11,12}, lint` names three, as does `py3{11-13}`."""
    entries = re.findall(r"(?:\{[^{}]*\}|[\w.!-])+", text)
    return list(islice((name for entry in entries for name in _variants(entry)), MAX_ENVIRONMENTS))


def _variants(name: str) -> Iterator[str]:
    if not (group := re.search(r"\{([^{}]*)\}", name)):
        yield name
        return
    for choice in map(str.strip, group[1].split(",")):
        ends = re.fullmatch(r"([0-9]{0,9})-([0-9]{0,9})", choice)
        for each in _numbers(*ends.groups()) if ends and choice != "-" else [choice]:
            yield from _variants(name.replace(group[0], each, 1))


def _combined(entry: dict[str, Any]) -> Iterator[str]:
    """A table in TOML: one factor from each group of a `product`, or a single group."""
    groups, excluded = entry.get("product"), entry.get("exclude")
    choices = map(_factors, groups if isinstance(groups, list) else [entry])
    names = map("-".join, islice(product(*choices), MAX_ENVIRONMENTS))
    return (name for name in names if not isinstance(excluded, list) or name not in excluded)


def _factors(group: object) -> list[str]:
    match group:
        case list():
            return list(map(str, group))
        case {"prefix": prefix, **ends}:
            return [f"{prefix}{number}" for number in _numbers(ends.get("start"), ends.get("stop"))]
        case dict() if len(group) == 1:  # a list with a label
            return _factors(*group.values())
    return ["py"]  # whichever it stands for has at least the shared settings


def _numbers(start: object, stop: object) -> list[str]:
    first = int(str(start)) if str(start).isdecimal() else _OLDEST_MINOR
    last = int(str(stop)) if str(stop).isdecimal() else _NEWEST_MINOR
    return list(map(str, range(min(first, last), max(first, last) + 1)[:MAX_ENVIRONMENTS]))
