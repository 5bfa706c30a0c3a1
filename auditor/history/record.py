"""What is kept of a walk, in memory and in the cache."""

from typing import Literal

from msgspec import Struct

from auditor.history.result import Change, FolderEvidence, LifeEvent, Lineage, LostCheck, OpenItem

Place = tuple[str, str]  # a symbol's path and qualified name

_FOLDER_DEPTH = 2


class TestEdit(Struct, frozen=True, omit_defaults=True):
    """What one change did to a test that is there after it."""

    test: str
    kind: Literal["born", "moved", "tidied", "changed", "support"]  # "moved" if nothing else happened to it
    ancestors: tuple[str, ...] = ()  # the base's tests that it is shown to be, or to be made from
    with_code: bool = False  # it was born with a change to code that it reaches
    through: tuple[str, ...] = ()
    code: str = ""  # a digest of its own code, where the change edited that


class Setback(Struct, frozen=True, omit_defaults=True):
    """A loss, with what it takes to tell later whether it was made good."""

    loss: LostCheck
    sites: tuple[str, ...] = ()  # a digest for each lost assertion. Empty if all were lost
    meaning: str = ""  # of a removed test


class CodeChange(Struct, frozen=True, array_like=True):
    """A symbol that a change added or edited."""

    id: str
    place: Place
    is_new_and_self_graded: bool


class Record(Struct, frozen=True, omit_defaults=True):
    change: Change
    lasting: bool = True  # False if a fetch or a fix could change it, so that it isn't cached
    repeats: bool = False  # its branch's own records tell what happened to the tests
    edits: tuple[TestEdit, ...] = ()
    gone: tuple[str, ...] = ()  # the ids that it puts out of use
    setbacks: tuple[Setback, ...] = ()
    code: tuple[CodeChange, ...] = ()
    renamed_code: tuple[tuple[Place, Place], ...] = ()

    @property
    def event(self) -> LifeEvent:
        change = self.change
        return LifeEvent(
            commit=change.head, date=change.date, author=change.author, agents=change.agents, detail=change.subject
        )


class TipState(Struct):
    """What is kept of the newest commit: its tests, and what past changes have left there."""

    tests: tuple[Lineage, ...]
    open: tuple[OpenItem, ...]
    own_word: tuple[FolderEvidence, ...]


def folder_name(path: str) -> str:
    """A file's folder, cut to a depth that tells a project's parts apart."""
    depth = _FOLDER_DEPTH + 1 if path.startswith("src/") else _FOLDER_DEPTH
    return "/".join(path.split("/")[:-1][:depth]) or "."
