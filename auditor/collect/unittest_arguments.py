"""The command lines of unittest, Django's runner and doctest."""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from auditor.collect.settings import Runner

_ALIASES = {"-s": "--start-directory", "-p": "--pattern", "-t": "--top-level-directory", "-h": "--help"}
_WITH_VALUE = frozenset(
    {"--start-directory", "--pattern", "--top-level-directory", "-k", "--tag", "--exclude-tag", "--settings"}
    | {"--testrunner", "--pythonpath", "--configuration", "-o", "--option"}
)
# These change no result. Some take a number.
_REPORTING = frozenset(
    {"-v", "-vv", "-vvv", "-q", "-f", "-c", "-b", "-r", "-d", "--verbose", "--quiet", "--failfast", "--fail-fast"}
    | {"--catch", "--buffer", "--locals", "--durations", "--verbosity", "--noinput", "--no-input", "--keepdb"}
    | {"--parallel", "--shuffle", "--reverse", "--timing", "--debug-sql", "--traceback", "--no-color", "--force-color"}
    | {"--no-faulthandler", "--top-level-directory", "--with-coverage"}
)


class UnittestArguments(Struct, frozen=True):
    labels: tuple[str, ...]  # paths and dotted names; with none, the working folder is searched
    discovers: bool
    pattern: str
    options: dict[str, tuple[str, ...]]  # spelled as pytest would, where it has the like


def parse_unittest_arguments(words: Iterable[str], runner: Runner) -> UnittestArguments:
    options, labels = _split(words)
    discovers = runner == "unittest" and "discover" in labels
    if discovers:  # Its start, pattern and top may be given by position.
        labels.remove("discover")
        options = {
            name: (value,) for name, value in zip(("--start-directory", "--pattern"), labels, strict=False)
        } | options
        labels = []
    labels += options.pop("--start-directory", ())
    *_, pattern = options.pop("--pattern", ("test*.py",))
    if patterns := options.pop("-k", ()):
        options["-k"] = (" or ".join(each.strip("*") for each in patterns),)
    if expression := _tag_expression(options.pop("--tag", ()), options.pop("--exclude-tag", ())):
        options["-m"] = (expression,)
    return UnittestArguments(tuple(labels), discovers, pattern, options)


def _split(words: Iterable[str]) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The options that may matter, with their values, and the other words."""
    options: dict[str, tuple[str, ...]] = {}
    labels = []
    pending = deque(words)
    while pending:
        word = pending.popleft()
        if not word.startswith("-"):
            if not word.isdigit() and word != "auto":  # These are the values of reporting options.
                labels.append(word)
            continue
        spelling, equals, value = word.partition("=")
        name = _ALIASES.get(spelling, spelling)
        if name in _WITH_VALUE and not equals and pending:
            value = pending.popleft()
        if name.rstrip("0123456789") not in _REPORTING:
            options[name] = (*options.get(name, ()), value)
    return options, labels


def _tag_expression(included: tuple[str, ...], excluded: tuple[str, ...]) -> str:
    """Django's tags as an expression for `-m`."""
    terms = [f"not {tag}" for tag in excluded]
    if included:
        terms.insert(0, f"({' or '.join(included)})")
    return " and ".join(terms)
