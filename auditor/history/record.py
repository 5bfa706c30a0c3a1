"""What is kept of a walk, in memory and in the cache."""

from msgspec import Struct

from auditor.history.result import Change, LifeEvent, OpenItem

Place = tuple[str, str]  # a symbol's path and qualified name


class Record(Struct, frozen=True, omit_defaults=True):
    change: Change
    lasting: bool = True  # False if a fetch or a fix could change it, so that it isn't cached
    repeats: bool = False  # its branch's own records tell what happened to the tests
    born: dict[str, bool] = {}  # each new test, and whether it reaches code that changed with it
    moved: dict[str, tuple[str, ...]] = {}  # head id -> the base ids that it carries on
    altered: tuple[str, ...] = ()  # older tests whose meaning changed, by head id
    removed: dict[str, str] = {}  # tests removed without their subject, with their meanings
    new_code: tuple[Place, ...] = ()  # added symbols that no voter reached
    renamed_code: tuple[tuple[Place, Place], ...] = ()

    def event(self, detail: str = "") -> LifeEvent:
        change = self.change
        return LifeEvent(
            commit=change.head,
            date=change.date,
            author=change.author,
            agents=change.agents,
            detail=detail or change.subject,
        )


class TipState(Struct):
    """What is kept of the newest commit: its tests, and what past changes have left open there."""

    tests: list[str]
    open: list[OpenItem]
