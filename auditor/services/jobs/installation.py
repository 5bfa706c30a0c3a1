"""How the verify job installs the project."""

import re

from msgspec import Struct, field

Keys = dict[str, object]  # a mapping in a CI file

DEFAULT_PYTHON = "3.13"

_PYTEST_LINE = re.compile(
    r"(?P<launcher>(uv|poetry|pdm|pipenv|hatch) run (.*? )??|[\w./-]*/bin/)?"
    r"(python[\d.]* (-\w+ )*?-\w*m )?(coverage run (\S+ )*?-m )?(pytest|py\.test)(\s.*)?"
)
_LINTERS = re.compile(
    r"((uv|poetry|pdm|pipenv|hatch) run |uvx |python[\d.]* -m )?"
    r"(ruff|flake8|black|isort|pylint|mypy|pyright|ty|pre-commit|cog|codespell)(\s.*)?"
)


class Installation(Struct, frozen=True, kw_only=True):
    origin: str  # where it was read, for the user to check
    script: list[str]  # the last commands, after which `launcher` + "python" is the project's Python
    launcher: str = ""
    python_version: str | None = None  # set if the job must provide a Python first
    steps: list[Keys] = field(default_factory=list)  # on GitHub, what comes before the script
    checkout_keys: Keys = field(default_factory=dict)  # on GitHub, more inputs for the checkout
    script_keys: Keys = field(default_factory=dict)  # on GitHub, more keys for the script's step
    job_keys: Keys = field(default_factory=dict)  # such as its services and variables
    left_out: list[str] = field(default_factory=list)  # what needed a secret


class TestScript(Struct, frozen=True):
    before: list[str]  # the commands that come before pytest
    launcher: str


def split_at_pytest(commands: list[str]) -> TestScript | None:
    """None unless one of the commands is plainly pytest. An indented one is inside a block that can't be cut."""
    for index, command in enumerate(commands):
        if found := _PYTEST_LINE.fullmatch(command.rstrip()):
            launcher = found["launcher"] or ""
            if "--with" in launcher or "--isolated" in launcher:  # Its environment is gone when the command ends.
                return None
            return TestScript([each for each in commands[:index] if not is_linter(each)], launcher)
    return None


def is_linter(command: str) -> bool:
    """A linter installs nothing, and its failure would leave the patch unmeasured."""
    return bool(_LINTERS.fullmatch(command.rstrip()))


def as_table(value: object) -> Keys:
    return value if isinstance(value, dict) else {}
