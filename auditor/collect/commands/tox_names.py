"""The names of tox's environments. One line or table may generate many of them."""

import re
from collections.abc import Iterator
from itertools import chain, islice, product

MAX_ENVIRONMENTS = 200

# An open range ends at the versions of Python 3 that tox supports.
_OLDEST_MINOR = 10
_NEWEST_MINOR = 14

_PATTERN = re.compile(r"(?:\{[^{}]*\}|[\w.!-])+")
_BRACES = re.compile(r"\{(?P<choices>[^{}]*)\}")
_RANGE = re.compile(r"(?P<start>[0-9]{0,9})-(?P<stop>[0-9]{0,9})")


def listed_names(env_list: object) -> list[str]:
    """The environments in `env_list`, which is text in INI and a list in TOML."""
    if not isinstance(env_list, list):
        return _entry_names(env_list)
    names = chain.from_iterable(map(_entry_names, env_list))
    return list(islice(names, MAX_ENVIRONMENTS))


def names_in(text: str) -> list[str]:
    """`py3{11,12}, lint` names three environments, as does `py3{11-13}`."""
    names = chain.from_iterable(map(_expand_braces, _PATTERN.findall(text)))
    return list(islice(names, MAX_ENVIRONMENTS))


def _expand_braces(pattern: str) -> Iterator[str]:
    braces = _BRACES.search(pattern)
    if braces is None:
        yield pattern
        return
    for choice in braces["choices"].split(","):
        for text in _expand_range(choice.strip()):
            yield from _expand_braces(pattern.replace(braces.group(), text, 1))


def _expand_range(choice: str) -> list[str]:
    ends = _RANGE.fullmatch(choice)
    if ends is None or choice == "-":
        return [choice]
    return _numbers(ends["start"], ends["stop"])


def _entry_names(entry: object) -> list[str]:
    """A table in TOML takes one factor from each group of its `product`, or is itself a single group."""
    if not isinstance(entry, dict):
        return names_in(str(entry))
    groups = entry.get("product")
    if not isinstance(groups, list):
        groups = [entry]
    excluded = entry.get("exclude")
    if not isinstance(excluded, list):
        excluded = []
    combinations = islice(product(*map(_factors, groups)), MAX_ENVIRONMENTS)
    names = ["-".join(factors) for factors in combinations]
    return [name for name in names if name not in excluded]


def _factors(group: object) -> list[str]:
    match group:
        case list():
            return list(map(str, group))
        case {"prefix": prefix, **ends}:
            return [f"{prefix}{number}" for number in _numbers(ends.get("start"), ends.get("stop"))]
        case dict() if len(group) == 1:  # a list with a label
            return _factors(*group.values())
    return ["py"]  # whichever environment it stands for has at least the shared settings


def _numbers(start: object, stop: object) -> list[str]:
    """A range that includes both ends, which may come in either order."""
    low, high = sorted([_number(start, _OLDEST_MINOR), _number(stop, _NEWEST_MINOR)])
    return [str(number) for number in range(low, high + 1)[:MAX_ENVIRONMENTS]]


def _number(written: object, default: int) -> int:
    if str(written).isdecimal():
        return int(str(written))
    return default
