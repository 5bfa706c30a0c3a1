"""Following each test, and each piece of code that arrived with its tests, from the oldest change to the newest."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from auditor.history.record import Place, Record
from auditor.history.result import LifeEvent, Lineage

_WEAKENING = ("check-weakened", "test-disabled")


class Setback(Struct, frozen=True):
    """A finding against a test, which a later change may or may not have made good."""

    rule: str
    certain: bool
    event: LifeEvent
    before: str  # the commit before it
    test: str  # the test's id there


class Life(Struct, frozen=True):
    lineage: Lineage
    setbacks: tuple[Setback, ...] = ()


class Lives:
    def __init__(self, oldest_first: Iterable[Record]) -> None:
        self._tests: dict[str, Life] = {}
        self.removals: dict[str, Setback] = {}  # by the removed test's meaning
        self.new_code: dict[Place, LifeEvent] = {}
        for record in oldest_first:
            if not record.repeats:
                self._note_setbacks(record)
                self._follow_tests(record)
                self._follow_code(record)

    def of(self, test_id: str) -> Life:
        return self._tests.get(test_id) or Life(Lineage(id=test_id))

    def with_setbacks(self) -> list[Life]:
        return [life for life in self._tests.values() if life.setbacks]

    def _note_setbacks(self, record: Record) -> None:
        for finding in record.change.findings:
            if finding.severity == "note":
                continue
            event, certain = record.event(finding.message), finding.severity == "error"
            for test in finding.tests:
                setback = Setback(finding.rule, certain, event, record.change.base or "", test)
                if finding.rule in _WEAKENING:
                    life = self.of(test)
                    lineage = replace(life.lineage, weakened=(*life.lineage.weakened, setback.event))
                    self._tests[test] = Life(lineage, (*life.setbacks, setback))
                elif finding.rule == "test-removed" and test in record.removed:
                    self.removals[record.removed[test]] = setback

    def _follow_tests(self, record: Record) -> None:
        event = record.event()
        self._tests |= {test: self._carried_on(test, origins) for test, origins in record.moved.items()}
        for test in record.altered:
            life = self.of(test)
            self._tests[test] = replace(life, lineage=replace(life.lineage, last_changed=event))
        for test, with_code in record.born.items():
            self._tests[test] = Life(Lineage(id=test, born=event, born_with_code=with_code))

    def _carried_on(self, test_id: str, origins: tuple[str, ...]) -> Life:
        """A test that merges several is as old as the oldest, and has all their setbacks."""
        lives = [self.of(origin) for origin in origins]
        eldest = min((life.lineage for life in lives), key=lambda each: each.born.date.timestamp() if each.born else 0)
        setbacks = sorted({each: None for life in lives for each in life.setbacks}, key=lambda each: each.event.date)
        names = (name for life in lives for name in (*life.lineage.former_ids, life.lineage.id) if name != test_id)
        weakened = tuple(dict.fromkeys(setback.event for setback in setbacks))
        lineage = replace(eldest, id=test_id, weakened=weakened, former_ids=tuple(dict.fromkeys(names)))
        return Life(lineage, tuple(setbacks))

    def _follow_code(self, record: Record) -> None:
        self.new_code |= dict.fromkeys(record.new_code, record.event())
        self.new_code |= {new: self.new_code.pop(old) for old, new in record.renamed_code if old in self.new_code}
