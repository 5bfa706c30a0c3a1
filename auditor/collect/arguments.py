"""pytest's command line, parsed so that each option has one spelling."""

import shlex
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache

from msgspec import Struct

_ALIASES = {
    "-c": "--config-file",
    "-h": "--help",
    "-n": "--numprocesses",
    "-o": "--override-ini",
    "-V": "--version",
    "-W": "--pythonwarnings",
    "--co": "--collect-only",
    "--collectonly": "--collect-only",
    "--funcargs": "--fixtures",
    "--junitxml": "--junit-xml",
    "--lf": "--last-failed",
    "--setuponly": "--setup-only",
    "--setupplan": "--setup-plan",
    "--sw": "--stepwise",
    "--sw-skip": "--stepwise-skip",
}
_SHORT_WITH_VALUE = frozenset({"-c", "-k", "-m", "-n", "-o", "-p", "-r", "-W"})
# Options whose value may name a file, and so could be mistaken for a test path.
_WITH_PATH = {
    *("--basetemp", "--confcutdir", "--config-file", "--cov", "--cov-config", "--deselect", "--doctest-glob"),
    *("--html", "--ignore", "--ignore-glob", "--junit-xml", "--log-file", "--rootdir", "--durations-path"),
}


class Arguments(Struct, frozen=True):
    options: dict[str, tuple[str, ...]] = {}  # every value given, in order; "" for a flag
    paths: tuple[str, ...] = ()

    def all(self, option: str) -> tuple[str, ...]:
        return self.options.get(option, ())

    def last(self, option: str) -> str:
        values = self.all(option)
        return values[-1] if values else ""


def split_words(text: str) -> list[str]:
    """Split as a shell would. Raises ValueError on an unclosed quote."""
    if any(mark in text for mark in "'\"\\"):
        return list(_split_quoted(text))
    return text.split()


@lru_cache(maxsize=4096)
def _split_quoted(text: str) -> tuple[str, ...]:
    """A CI matrix repeats the same lines many times, and shlex is slow."""
    return tuple(shlex.split(text))


def parse_arguments(words: Iterable[str], is_path: Callable[[str], bool]) -> Arguments:
    options: dict[str, tuple[str, ...]] = {}
    paths: list[str] = []
    pending = deque(words)
    while pending:
        word = pending.popleft()
        if word == "--":
            paths += pending
            break
        if not word.startswith("-") or word == "-":
            paths.append(word)
            continue
        if word.startswith("--"):
            name, value = _long_option(word, pending, is_path)
        else:
            name, value = _short_option(word, pending)
        options[name] = (*options.get(name, ()), value)
    return Arguments(options, tuple(paths))


def _long_option(word: str, pending: deque[str], is_path: Callable[[str], bool]) -> tuple[str, str]:
    """Plugins add options that we can't know, so a word after one is its value unless it names a path."""
    spelling, equals, value = word.partition("=")
    name = _ALIASES.get(spelling, spelling)
    if equals or not pending:
        return name, value
    following = pending[0]
    if following.startswith("-") or (name not in _WITH_PATH and is_path(without_test_name(following))):
        return name, ""
    return name, pending.popleft()


def _short_option(word: str, pending: deque[str]) -> tuple[str, str]:
    """`-kslow`, `-k slow`, or the first of several flags such as `-xq`, whose others are put back."""
    spelling, rest = word[:2], word[2:]
    name = _ALIASES.get(spelling, spelling)
    if spelling not in _SHORT_WITH_VALUE:
        if rest:
            pending.appendleft("-" + rest)
        return name, ""
    value = rest.removeprefix("=")
    if not value and pending:
        value = pending.popleft()
    return name, value


def without_test_name(node_id: str) -> str:
    """The path in "tests/test_a.py::test_one"."""
    path, _, _ = node_id.partition("::")
    return path
