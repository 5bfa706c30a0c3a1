"""YAML in which every scalar stays a string."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import yaml

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # the first exists only if PyYAML was built with libyaml
_DEEP_NESTING = re.compile(r"(?:[\[{]\s*){200}|(?:- ){200}| {1000}")


@lru_cache(maxsize=64)
def parse_yaml(text: str) -> object:
    """Raises ValueError."""
    with _reading(text):
        return yaml.load(text, Loader=_LOADER)


def yaml_events(text: str) -> list[str]:
    """All that a loader is told: values, tags, anchors and what is quoted, but no comments. Raises ValueError."""
    with _reading(text):
        return list(map(repr, yaml.parse(text, Loader=_LOADER)))


@contextmanager
def _reading(text: str) -> Iterator[None]:
    if _DEEP_NESTING.search(text):  # libyaml recurses without a limit
        raise ValueError("it is nested too deeply")
    try:
        yield
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def as_list(value: object) -> list[object]:
    """The items of a value that may be one item or a list of them."""
    if isinstance(value, list):
        return value
    return [value]


def strings(value: object) -> list[str]:
    """The strings in a value that may be one string or a list of them."""
    return [item for item in as_list(value) if isinstance(item, str)]
