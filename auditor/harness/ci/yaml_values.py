"""YAML in which every scalar stays a string."""

import re
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=64)
def parse_yaml(text: str) -> Any:
    """Raises ValueError."""
    import yaml

    if re.search(r"(?:[\[{]\s*){200}|(?:- ){200}| {1000}", text):  # libyaml recurses without a limit
        raise ValueError("it is nested too deeply")
    try:
        return yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def strings(value: Any) -> list[str]:
    """A YAML value that may be one string, or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
