"""Calls that alter nothing, and calls whose results differ from run to run."""

# A pure call alters nothing that a check could see, and keeps no argument.
PURE_FUNCTIONS = frozenset(
    "abs all any bool bytes callable chr dict dir enumerate filter float format frozenset getattr hasattr hash id int "
    "isinstance issubclass len list map max min object ord print range repr reversed round set sorted str sum tuple "
    "type vars zip collections.namedtuple".split()
)
PURE_PREFIXES = (
    *("copy.", "dataclasses.", "decimal.", "functools.", "hypothesis.", "itertools.", "json.loads", "json.dumps"),
    *("logging.getLogger", "logging.debug", "logging.info", "math.", "operator.", "os.path.", "platform.", "pprint."),
    *("pytest.", "re.", "sys.stderr.", "sys.stdout.", "textwrap.", "time.", "typing.", "unittest.skip"),
    *("contextlib.closing", "contextlib.suppress", "anyio.fail_after", "asyncio.timeout"),
)
# The exceptions to those prefixes: they change global state.
IMPURE_SUFFIXES = ("getcontext", "setcontext", "localcontext", "tzset", "sleep")
# The methods of what these return are pure.
MAKE_PURE_OBJECTS = ("logging.getLogger", "hypothesis.", "re.")

READS_CLOCK = "reads the clock"
UNSEEDED = "uses unseeded randomness"
# What is wrong with a call, and a pattern for its full name.
ALWAYS_IMPURE = {
    "sleeps": r"(time|asyncio|anyio|trio)\.sleep",
    READS_CLOCK: (
        r"time\.(time|monotonic|perf_counter|process_time)(_ns)?|datetime\.(datetime|date)\.(now|utcnow|today)"
        r"|(arrow|pendulum|pandas\.Timestamp|django\.utils\.timezone)\.(now|utcnow|today)"
    ),
    "uses the network": (
        r"socket\.(socket|create_connection|getaddrinfo|gethostbyname)|urllib\.request\.url(open|retrieve)|urllib3\..*"
        r"|(requests|httpx)\.(get|post|put|patch|delete|head|request|stream|Session|Client|AsyncClient)"
        r"|aiohttp\.(ClientSession|request)|http\.client\.HTTPS?Connection|(ftplib|smtplib)\.[A-Z_]+"
        r"|asyncio\.open_connection"
    ),
    UNSEEDED: r"os\.urandom|secrets\..*|uuid\.uuid[147]|random\.SystemRandom",
}
CLOCK_WITHOUT_ARGUMENTS = ("time.localtime", "time.gmtime", "time.ctime", "time.asctime")
RANDOM_LIBRARIES = ("random", "numpy.random")
# Each is seeded by its own argument, and not by its library's `seed`.
RANDOM_GENERATORS = ("Random", "default_rng", "RandomState", "Generator", "SeedSequence", "PCG64", "MT19937")
