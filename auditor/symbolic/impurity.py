"""Calls whose results differ from run to run."""

import re
from collections.abc import Iterable

from auditor.symbolic.queries import library_call
from auditor.symbolic.terms import CallTerm
from auditor.syntax.tree import NONE

_READS_CLOCK = "reads the clock"
_UNSEEDED = "uses unseeded randomness"
_ALWAYS_IMPURE = {
    "sleeps": r"(time|asyncio|anyio|trio)\.sleep",
    _READS_CLOCK: (
        r"time\.(time|monotonic|perf_counter|process_time)(_ns)?|datetime\.(datetime|date)\.(now|utcnow|today)"
        r"|(arrow|pendulum|pandas\.Timestamp|django\.utils\.timezone)\.(now|utcnow|today)"
    ),
    "uses the network": (
        r"socket\.(socket|create_connection|getaddrinfo|gethostbyname)|urllib\.request\.url(open|retrieve)|urllib3\..*"
        r"|(requests|httpx)\.(get|post|put|patch|delete|head|request|stream|Session|Client|AsyncClient)"
        r"|aiohttp\.(ClientSession|request)|http\.client\.HTTPS?Connection|(ftplib|smtplib)\.[A-Z_]+"
        r"|asyncio\.open_connection"
    ),
    _UNSEEDED: r"os\.urandom|secrets\..*|uuid\.uuid[147]|random\.SystemRandom",
}
_CLOCK_WITHOUT_ARGUMENTS = ("time.localtime", "time.gmtime", "time.ctime", "time.asctime")
_RANDOM_LIBRARIES = ("random", "numpy.random")
_GENERATORS = ("Random", "default_rng", "RandomState", "Generator", "SeedSequence", "PCG64", "MT19937")


def first_impurity(calls: Iterable[CallTerm]) -> str | None:
    """A phrase such as "reads the clock (time.time)", for the first impure library call in a run."""
    seeded: set[str] = set()
    for term in calls:
        name = library_call(term)
        library, _, function = name.rpartition(".")
        if function == "seed" and _has_argument(term):
            seeded.add(library)
        if impurity := _impurity_of(term, seeded):
            return f"{impurity} ({name})"
    return None


def _impurity_of(term: CallTerm, seeded: set[str]) -> str | None:
    name = library_call(term)
    for impurity, pattern in _ALWAYS_IMPURE.items():
        if re.fullmatch(pattern, name):
            return impurity
    if name in _CLOCK_WITHOUT_ARGUMENTS and not _has_argument(term):
        return _READS_CLOCK
    library, _, function = name.rpartition(".")
    if library not in _RANDOM_LIBRARIES:
        return None
    is_seeded = _has_argument(term) if function in _GENERATORS else library in seeded
    return None if is_seeded else _UNSEEDED


def _has_argument(term: CallTerm) -> bool:
    """Whether it is given anything but None."""
    values = (*term.args, *(keyword.value for keyword in term.keywords))
    return any(value != NONE for value in values)
