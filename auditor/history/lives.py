"""Every test's past, as a graph. Each version of a test points to the next, so a split forks and a merge joins."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from auditor.closure import reachable
from auditor.history.record import Record, Setback, TestEdit
from auditor.history.result import EventKind, LifeEvent, Lineage

_BEFORE_THE_WALK = -1
_WEAKENING = ("check-weakened", "test-disabled")


class Version(NamedTuple):
    """A test as one change left it."""

    step: int  # the change's position in the walk, oldest first
    test: str


class PastSetback(NamedTuple):
    setback: Setback
    step: int
    event: LifeEvent
    heirs: tuple[Version, ...]  # what the change left of the test. None, if it did away with it


class Lives:
    def __init__(self, oldest_first: Sequence[Record]) -> None:
        self.records = oldest_first
        self.setbacks: list[PastSetback] = []
        self._earlier: dict[Version, list[Version]] = {}
        self._later: dict[Version, list[Version]] = {}
        self._edits: dict[Version, TestEdit] = {}
        self._events: dict[Version, list[LifeEvent]] = {}
        self._latest: dict[str, Version] = {}  # by id, whether or not it is still in use
        self._gone: set[str] = set()
        self._code: dict[str, str] = {}  # by id, from the test's latest edit
        self._seen: set[object] = set()
        for step, record in enumerate(oldest_first):
            self._follow(step, record)

    def lineage(self, test_id: str) -> Lineage:
        """Of a test at the tip. One that merges several is as old as the oldest, and has the past of them all."""
        if test_id not in self._latest:
            return Lineage(id=test_id)
        latest = self._latest[test_id]
        past = sorted({latest, *_reached(self._earlier, [latest])})
        events = tuple(dict.fromkeys(event for version in past for event in self._events.get(version, ())))
        eldest, *_ = past
        is_born = eldest.step != _BEFORE_THE_WALK
        return Lineage(
            id=test_id,
            born=next(event for event in events if event.kind == "born") if is_born else None,
            born_with_code=self._edits[eldest].with_code if is_born else None,
            last_changed=_last(events, "changed"),
            last_edited=_last(events, "changed", "tidied"),
            last_support_change=_last(events, "support"),
            weakened=tuple(event for event in events if event.kind == "weakened"),
            former_ids=tuple(dict.fromkeys(version.test for version in past if version.test != test_id)),
            events=events,
        )

    def heirs_today(self, past: PastSetback) -> list[str]:
        versions = (*past.heirs, *self._descendants(past))
        return sorted({each.test for each in versions if self._latest[each.test] == each} - self._gone)

    def chances_to_restore(self, past: PastSetback) -> Iterator[Version]:
        """The later versions of a test that mean something new, and those of any test that took its id."""
        same_id = self._latest.get(past.setback.loss.test)
        under_its_id = {same_id, *_reached(self._earlier, [same_id])} if same_id else set()
        for version in sorted(self._descendants(past) | under_its_id):
            if version.step > past.step and self._edits[version].kind in ("born", "changed", "support"):
                yield version

    def last_step(self, test_id: str) -> int:
        """That of the last change that touched a test."""
        return self._latest[test_id].step if test_id in self._latest else _BEFORE_THE_WALK

    def _descendants(self, past: PastSetback) -> set[Version]:
        return _reached(self._later, past.heirs)

    def _follow(self, step: int, record: Record) -> None:
        repeated = {edit.test for edit in record.edits if self._is_backport(edit)}
        edits = [edit for edit in record.edits if edit.test not in repeated]
        versions = {self._add(step, edit, record.event): edit for edit in edits}
        for setback in record.setbacks:
            test = setback.loss.test
            if (test in repeated or test in self._gone) and _essence(setback) in self._seen:
                continue
            self._seen.add(_essence(setback))
            heirs = [version for version, edit in versions.items() if test in edit.ancestors]
            itself = [version for version in heirs if version.test == test]
            event = replace(record.event, kind="weakened", detail=setback.loss.message, loss=setback.loss)
            self.setbacks.append(PastSetback(setback, step, event, tuple(itself or heirs)))
            for version in itself or heirs if setback.loss.rule in _WEAKENING else ():
                self._events[version].append(event)
        self._latest |= {version.test: version for version in versions}
        self._gone.update(record.gone)
        self._gone.difference_update(edit.test for edit in edits if edit.ancestors != (edit.test,))

    def _is_backport(self, edit: TestEdit) -> bool:
        """Whether it only repeats, on another branch, what has already been done."""
        if edit.kind == "born":
            return edit.test in self._latest and edit.test not in self._gone
        return edit.ancestors == (edit.test,) and self._code.get(edit.test) == edit.code != ""

    def _add(self, step: int, edit: TestEdit, event: LifeEvent) -> Version:
        version = Version(step, edit.test)
        self._earlier[version] = [self._version_of(ancestor) for ancestor in edit.ancestors]
        for earlier in self._earlier[version]:
            self._later.setdefault(earlier, []).append(version)
        self._edits[version] = edit
        self._events[version] = []
        if edit.ancestors != (edit.test,) or edit.code:
            self._code[edit.test] = edit.code
        if edit.ancestors and edit.ancestors != (edit.test,):
            self._events[version].append(replace(event, kind="moved"))
        if edit.kind != "moved":
            self._events[version].append(replace(event, kind=edit.kind, through=edit.through))
        return version

    def _version_of(self, test_id: str) -> Version:
        return self._latest.setdefault(test_id, Version(_BEFORE_THE_WALK, test_id))


def _reached(edges: Mapping[Version, list[Version]], starts: Iterable[Version]) -> set[Version]:
    """The versions that one or more edges lead to."""
    nearest = (version for start in starts for version in edges.get(start, ()))
    return set(reachable(nearest, lambda version: edges.get(version, ())))


def _essence(setback: Setback) -> object:
    return setback.loss.message, setback.sites, setback.meaning


def _last(events: Sequence[LifeEvent], *kinds: EventKind) -> LifeEvent | None:
    return next((event for event in reversed(events) if event.kind in kinds), None)
