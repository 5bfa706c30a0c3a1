"""How the verify job installs the project."""

from msgspec import Struct, field

Keys = dict[str, object]  # a mapping in a CI file

DEFAULT_PYTHON = "3.13"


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


def as_table(value: object) -> Keys:
    return value if isinstance(value, dict) else {}
