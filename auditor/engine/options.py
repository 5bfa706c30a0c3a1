"""What the command line, which is trusted, adds to an audit."""

from datetime import UTC, date, datetime

from msgspec import Struct, field


def _utc_today() -> date:
    return datetime.now(UTC).date()


class Options(Struct, frozen=True, kw_only=True):
    patch_process: tuple[str, ...] = ()
    ledgers: str | None = None
    require: str | None = None  # overrides the policy
    today: date = field(default_factory=_utc_today)
    approve: tuple[str, ...] = ()
    approve_all: bool = False
    approve_warnings: bool = False  # what an ordinary review does
    # The verdict and findings need neither of these, and either takes reading the whole project.
    with_tests: bool = False  # list every test, and count each symbol's voters
    with_chains: bool = False  # find a way from a test to each symbol
