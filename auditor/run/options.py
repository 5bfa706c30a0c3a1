"""How the command line wants the project run."""

from collections.abc import Sequence

from msgspec import Struct

DEFAULT_TIMEOUT = 60.0
DEFAULT_PROBE_TIMEOUT = 10.0
DEFAULT_REPEATS = 2
MAX_DEFAULT_JOBS = 8


class RunOptions(Struct, frozen=True, kw_only=True):
    python: str | None = None
    setup: str | None = None  # None leaves it to the policy
    timeout: float | None = None  # likewise
    probe_timeout: float = DEFAULT_PROBE_TIMEOUT
    repeats: int = DEFAULT_REPEATS
    budget: float | None = None  # for the breaks; None leaves it to the policy, and then to the suite's length
    jobs: int | None = None  # None leaves it to the policy, and then to the number of cores
    affected: bool = False
    fixes: tuple[str, ...] = ()
    redact: bool = False
    pytest_args: Sequence[str] = ()
    measures: bool = True  # run the patch's own tests, and break its statements
    clean: bool = False  # keep credentials and prompts out of the environment
