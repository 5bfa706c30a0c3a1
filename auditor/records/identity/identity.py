"""Processes, and whether two pieces of work came from the same one."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Independence = Literal["session", "agent", "author"]


class AuthorProcess(Struct, frozen=True):
    """An agent product, one session of it, or a label that somebody chose. Any part may be unknown."""

    agent: str | None = None
    session: str | None = None
    label: str | None = None

    def __str__(self) -> str:
        return self.label or " ".join(filter(None, (self.agent, self.session)))

    @property
    def names(self) -> set[str]:
        """What tells it from other runs of the same product."""
        return {name.casefold() for name in (self.session, self.label) if name}


class Identity(Struct, frozen=True):
    """Who did some work. With no processes it is unknown, which is not to say human."""

    processes: tuple[AuthorProcess, ...] = ()
    authors: tuple[str, ...] = ()  # addresses, in lower case

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(sorted({process.agent for process in self.processes if process.agent}))

    @property
    def names(self) -> set[str]:
        return {name for process in self.processes for name in process.names}

    def __str__(self) -> str:
        return ", ".join(map(str, self.processes)) or "unknown"


class IdentityMatch(Struct, frozen=True):
    answer: Literal["same", "different", "unknown"]
    evidence: str


def combine(identities: Iterable[Identity]) -> Identity:
    """One identity for all the work. A product is not listed again beside its own session."""
    every = list(identities)
    processes = {process for identity in every for process in identity.processes}
    processes -= {AuthorProcess(process.agent) for process in processes if process.session}
    authors = {author for identity in every for author in identity.authors}
    return Identity(tuple(sorted(processes, key=lambda process: (str(process), repr(process)))), tuple(sorted(authors)))


def compare(ours: Identity, theirs: Identity, independence: Independence) -> IdentityMatch:
    if shared := _shared(ours, theirs, independence):
        return IdentityMatch("same", shared)
    if not ours.processes or not theirs.processes:
        return IdentityMatch("unknown", f"{ours} and {theirs}")
    if all(_told_apart(one, other) for one in ours.processes for other in theirs.processes):
        return IdentityMatch("different", f"{ours} and {theirs}")
    return IdentityMatch("unknown", f"{ours} and {theirs}, with no session to tell them apart")


def _shared(ours: Identity, theirs: Identity, independence: Independence) -> str | None:
    for one in ours.processes:
        for other in theirs.processes:
            if one.names & other.names and not _other_products(one, other):
                return f"the same {'session' if other.session else 'label'}, {other}"
    if independence != "session" and (agents := set(ours.agents) & set(theirs.agents)):
        return f"the same agent, {min(agents)}"
    if independence == "author" and (authors := _people(ours) & _people(theirs)):
        return f"the same author, {min(authors)}"
    return None


def _people(identity: Identity) -> set[str]:
    """A label may be its author's address."""
    return {*identity.authors, *(process.label.casefold() for process in identity.processes if process.label)}


def _other_products(one: AuthorProcess, other: AuthorProcess) -> bool:
    return bool(one.agent and other.agent and one.agent != other.agent)


def _told_apart(one: AuthorProcess, other: AuthorProcess) -> bool:
    return _other_products(one, other) or bool(one.names and other.names)
