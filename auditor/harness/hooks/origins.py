"""Whose object a value is: pytest's, a library's, the repository's, or the code's own."""

from typing import Literal, NamedTuple

from auditor.harness.hooks.vocabulary import LEADS_TO
from auditor.project.symbol import Resolved, Symbol


class Origin(NamedTuple):
    """`parts` are the attributes taken on the way, from `symbol` if there is one. "[]" is some element."""

    owner: Literal["pytest", "copy", "library", "repository"]  # "copy": a new list of pytest's items
    parts: tuple[str, ...] = ()
    symbol: Symbol | None = None

    @property
    def name(self) -> str:
        return ".".join(self.parts)

    def child(self, part: str) -> "Origin":
        return self._replace(parts=(*self.parts, part))


Bindings = dict[str, Origin | None]  # None for an object that the code itself owns


def from_pytest(parameter: str) -> Origin:
    return Origin("pytest", (LEADS_TO.get(parameter, parameter),))


def module_origin(path: str) -> Origin:
    return Origin("repository", (), Symbol(path, ""))


def library_origin(name: str) -> Origin:
    return Origin("library", tuple(name.split(".")))


def resolved_origin(found: Resolved) -> Origin | None:
    if found.symbol:
        return Origin("repository", found.rest, found.symbol)
    return library_origin(found.external) if found.external else None


def lists_tests(origin: Origin) -> bool:
    return origin.owner == "copy" or origin == from_pytest("items")


def copied(origin: Origin | None) -> Origin | None:
    """The origin of a new list made from something. Only copies of the list of tests are followed."""
    return Origin("copy") if origin and lists_tests(origin) else None
