"""Run some of the voters' cases again, on either tree. Unless asked to, these runs compile no switches."""

from collections.abc import Collection, Mapping
from functools import cached_property

from msgspec.structs import replace

from auditor.records.ledgers.ledger import plain_test_id
from auditor.run.process.events import Finished
from auditor.run.process.overlay import OverlayTree, readable
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import BROKEN, PassOutcomes, file_of
from auditor.run.voters.pytest_pass import Plan, PytestPass
from auditor.run.voters.stand_ins import heads_text, under_old_ids

_ON_BASE = "Trying on the base what did not pass"


class Standby:
    """Most suites skip something, which has to be tried on the base. A pass for that collects in the meantime."""

    def __init__(self, runner: Runner, on_base: OverlayTree, files: Collection[str] | None) -> None:
        self._runner, self._on_base, self._among = runner, on_base, files
        self._started: PytestPass | None = None

    def start(self) -> None:
        if self._started is None and self._files:
            self._started = PytestPass(self._runner, self._on_base, self._files, switches=False, explains=False)

    def take(self) -> tuple[PytestPass | None, set[str]]:
        """The pass, if it was started, and the files that it has collected."""
        started, self._started = self._started, None
        return started, self._files if started else set()

    @cached_property
    def _files(self) -> set[str]:
        suite = self._on_base.tests
        paths = suite.tree.files.keys() & (suite.test_files if self._among is None else self._among)
        return {path for path, source in readable(suite.tree, paths).items() if b"skip" in source or b"xfail" in source}


class Reruns:
    def __init__(
        self,
        runner: Runner,
        on_patch: OverlayTree,
        on_base: OverlayTree,
        files: Collection[str] | None,
        plan: Plan,
        standby: Standby,
    ) -> None:
        """`files` and `plan` are those of the first pass."""
        self._runner, self._on_patch, self._on_base = runner, on_patch, on_base
        self._files, self._plan, self._standby = files, plan, standby
        self.stand_ins: Mapping[str, frozenset[str]] = {}
        self.expected_failures: set[str] = set()  # the cases that "passed" on the base by failing

    def passes_on_base(self, on_patch: Finished, on_base: Finished) -> bool:
        # A strict mark that the patch left in place turns its own CI red.
        if (on_base.outcome, on_patch.outcome) == ("xfailed", "failed"):
            self.expected_failures.add(on_patch.id)
            return file_of(on_patch.id) not in self._runner.patch.changed
        # A test that is slow on the base too may just have been unlucky.
        is_slow = on_patch.outcome == "timed out" and on_base.seconds > self._runner.timeout / 2
        return on_base.outcome == "passed" and not is_slow

    def first_on_base(self, suspects: Mapping[str, Finished]) -> PassOutcomes:
        """Failures are compared by their messages, so the pass that stood by for skips won't do for them."""
        standby, ready = self._standby.take()
        skipped = {case for case, result in suspects.items() if result.outcome not in BROKEN and file_of(case) in ready}
        others = suspects.keys() - skipped
        for_others = self._start(self._on_base, others)
        outcomes = self._run(standby, skipped, _ON_BASE)
        outcomes.add(self._run(for_others, others, _ON_BASE))
        return outcomes

    def on_base(self, cases: Collection[str], times: int) -> list[PassOutcomes]:
        passes = [self._start(self._on_base, cases) for _ in range(times)]  # They collect side by side.
        titles = (f"Repeating it on the base, {number} of {times}" for number in range(1, times + 1))
        return [self._run(each, cases, title) for each, title in zip(passes, titles, strict=True)]

    def on_patch(self, cases: Collection[str], times: int, switches: bool = False) -> list[PassOutcomes]:
        own_text = [case for case in cases if case not in self.stand_ins]
        passes = [self._start(self._on_patch, own_text, switches) for _ in range(times)]
        titles = (f"Repeating it on the patch, {number} of {times}" for number in range(1, times + 1))
        trials = (self._run(each, own_text, title) for each, title in zip(passes, titles, strict=True))
        return [self.with_stand_ins(trial, cases) for trial in trials]

    def with_stand_ins(self, outcomes: PassOutcomes, tests: Collection[str]) -> PassOutcomes:
        """Run head's text for those of `tests` that need it."""
        stand_ins = {test: heirs for test, heirs in self.stand_ins.items() if test in tests}
        if not stand_ins:
            return outcomes
        heirs = {heir for each in stand_ins.values() for heir in each}
        overlay = self._on_patch.overlaid(heads_text(self._runner.patch, heirs))
        started = self._start(overlay, heirs, switches=True)
        ran = self._run(started, heirs, "Trying head's text of tests that no longer run")
        return outcomes.with_cases_of(under_old_ids(ran, stand_ins))

    def in_order_on_base(self, cases: Collection[str]) -> PassOutcomes:
        return self._in_order(self._on_base, cases, "Running the same tests in the same order on the base")

    def in_order_on_patch(self, cases: Collection[str]) -> PassOutcomes:
        own_text = [case for case in cases if case not in self.stand_ins]
        ran = self._in_order(self._on_patch, own_text, "Running the same tests in the same order on the patch")
        return self.with_stand_ins(ran, cases)

    def _in_order(self, overlay: OverlayTree, cases: Collection[str], title: str) -> PassOutcomes:
        """The first pass again, as far as the last of `cases`."""
        if not cases:
            return PassOutcomes()
        whole = self._files is None
        files = {file_of(case) for case in cases} if whole else self._files
        again = PytestPass(self._runner, overlay, files, serial=False, whole=whole, switches=False)
        return again.run(replace(self._plan, until=sorted(set(map(plain_test_id, cases)))), title)

    def _start(self, overlay: OverlayTree, cases: Collection[str], switches: bool = False) -> PytestPass | None:
        files = {file_of(case) for case in cases}
        return PytestPass(self._runner, overlay, files, switches=switches) if cases else None

    def _run(self, started: PytestPass | None, cases: Collection[str], title: str) -> PassOutcomes:
        return started.run(replace(self._plan, only=sorted(cases)), title) if started and cases else PassOutcomes()
