"""Calls whose results differ from run to run."""

import re
from collections.abc import Iterable

from auditor.symbolic.terms import library_call
from auditor.syntax.nodes import Node

_KINDS = {
    "sleeps": r"(time|asyncio|anyio|trio)\.sleep",
    "reads the clock": (
        r"time\.(time|monotonic|perf_counter|process_time)(_ns)?|datetime\.(datetime|date)\.(now|utcnow|today)"
        r"|(arrow|pendulum|pandas\.Timestamp|django\.utils\.timezone)\.(now|utcnow|today)"
    ),
    "uses the network": (
        r"socket\.(socket|create_connection|getaddrinfo|gethostbyname)|urllib\.request\.url(open|retrieve)|urllib3\..*"
        r"|(requests|httpx)\.(get|post|put|patch|delete|head|request|stream|Session|Client|AsyncClient)"
        r"|aiohttp\.(ClientSession|request)|http\.client\.HTTPS?Connection|(ftplib|smtplib)\.[A-Z_]+|asyncio\.open_connection"
    ),
    "uses unseeded randomness": r"os\.urandom|secrets\..*|uuid\.uuid[147]|random\.SystemRandom",
}
_CLOCK_WITHOUT_ARGUMENTS = ("time.localtime", "time.gmtime", "time.ctime", "time.asctime")
_GENERATORS = ("Random", "default_rng", "RandomState", "Generator", "SeedSequence", "PCG64", "MT19937")


def first_impurity(calls: Iterable[Node]) -> str | None:
    """A phrase such as "reads the clock (time.time)", for the first impure library call in a run."""
    seeded = set()
    for term in calls:
        name = library_call(term)
        library, _, function = name.rpartition(".")
        has_argument = any(each != ("const", None) for each in (*term[2], *(kw[2] for kw in term[3])))
        kind = next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, name)), None)
        if name in _CLOCK_WITHOUT_ARGUMENTS and not has_argument:
            kind = "reads the clock"
        if kind is None and library in ("random", "numpy.random"):
            if function == "seed" and has_argument:
                seeded.add(library)
            if not (has_argument if function in _GENERATORS else library in seeded):
                kind = "uses unseeded randomness"
        if kind:
            return f"{kind} ({name})"
    return None
