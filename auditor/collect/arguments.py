"""pytest's command line, read into one spelling."""

import shlex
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
_SHORT_WITH_VALUE = "ckmnoprW"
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
        return self.options.get(option, ("",))[-1]


def split_words(text: str) -> list[str]:
    """Split as a shell would. Raises ValueError on an unclosed quote."""
    return list(_split_quoted(text)) if any(mark in text for mark in "'\"\\") else text.split()


@lru_cache(maxsize=4096)
def _split_quoted(text: str) -> tuple[str, ...]:
    """A CI matrix repeats the same lines many times, and shlex is slow."""
    return tuple(shlex.split(text))


def parse_arguments(words: Iterable[str], is_path: Callable[[str], bool]) -> Arguments:
    """Plugins add options that we can't know, so a word after one is its value unless it names a path."""
    options: dict[str, tuple[str, ...]] = {}
    paths = []
    pending = list(words)[::-1]
    while pending:
        word = pending.pop()
        if word == "--":
            paths += pending[::-1]
            break
        if not word.startswith("-") or word == "-":
            paths.append(word)
            continue
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            name = _ALIASES.get(name, name)
            if not equals and pending and _is_value(name, pending[-1], is_path):
                value = pending.pop()
        else:
            name, value = _ALIASES.get(word[:2], word[:2]), ""
            if word[1] in _SHORT_WITH_VALUE:
                value = word[2:].removeprefix("=") or (pending.pop() if pending else "")
            elif word[2:]:
                pending.append("-" + word[2:])
        options[name] = (*options.get(name, ()), value)
    return Arguments(options, tuple(paths))


def _is_value(option: str, word: str, is_path: Callable[[str], bool]) -> bool:
    return not word.startswith("-") and (option in _WITH_PATH or not is_path(word.partition("::")[0]))
