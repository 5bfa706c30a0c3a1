"""Variable expansion, in the syntax of a shell or of make."""

import re

MAX_EXPANSION = 100_000  # characters
MAX_VARIABLES = 200  # in one word

BALANCED = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+"  # text whose braces pair up
_VARIABLE = re.compile(
    r"""  "?\$\{?(?P<array>[@*]|\w+(?=\[[@*]\]))(?:\[.\])?\}?"?  # the arguments, or an array
    | \$(?P<bare>\w+|\?)
    | \$[({](?P<name>[\w-]+(?:\[0\])?)(?::?-(?P<default>BALANCED))?[)}]
    """.replace("BALANCED", BALANCED),
    re.VERBOSE,
)
_TOO_LARGE = "its variables expand to too much text"


def expand(text: str, variables: dict[str, str]) -> str:
    """Fill in the variables that are known. Any other becomes its default, or stays as `$name`. Raises ValueError."""

    def value(reference: re.Match[str]) -> str:
        if array := reference["array"]:
            return variables.get(array.replace("*", "@"), "")
        name = reference["name"] or reference["bare"]
        if reference["default"] is None:
            return variables.get(name, f"${name}")
        return variables.get(name, expand(reference["default"], variables))

    if "$" not in text and len(text) <= MAX_EXPANSION:
        return text
    if text.count("$") > MAX_VARIABLES:
        raise ValueError(_TOO_LARGE)
    expanded = _VARIABLE.sub(value, text)
    if len(expanded) > MAX_EXPANSION:
        raise ValueError(_TOO_LARGE)
    return expanded
