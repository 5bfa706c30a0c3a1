"""Turn the checks that found no match into losses, a few for each test."""

from collections.abc import Iterator, Mapping, Set

from auditor.source.nodes import Node
from auditor.suite.checks.form import Form, counts
from auditor.suite.checks.terms import root, subterms
from auditor.suite.checks.trace import DEFERRED
from auditor.suite.collect import Test
from auditor.suite.suite import Suite
from auditor.suite.survival import contrast
from auditor.suite.survival.diagnosis import CONDITIONAL, Cause, diagnose, most_like
from auditor.suite.survival.held import Held
from auditor.suite.survival.model import Loss
from auditor.suite.survival.pool import Pool
from auditor.suite.survival.production import ProductionChange
from auditor.suite.survival.wording import to_loss

_SUCCESSOR_LIKENESS = 0.55
_RELATED_LIKENESS = 0.15


class Outcome:
    """What became of one test of the base."""

    def __init__(self, test: Test, form: Form) -> None:
        self.test, self.form = test, form
        self.carried: list[tuple[Held, Held]] = []
        self.lost: list[Held] = []
        self.successors: list[str] = []  # the tests that took its place


class Losses:
    def __init__(
        self,
        base: Suite,
        head: Suite,
        changed: Set[str],
        pool: Pool,
        production: ProductionChange,
        new: Mapping[str, Test],
    ) -> None:
        self._head, self._changed, self._pool, self._production, self._new = head, changed, pool, production, new
        self._base = base
        self._with_new_checks: list[str] = []
        self._tokens: dict[str, frozenset[Node]] = {}

    def of(self, outcomes: list[Outcome]) -> list[Loss]:
        known = {outcome.test.id for outcome in outcomes}
        born = [test for test in self._new if test not in known and test in self._pool.forms]
        for outcome in outcomes:
            carriers = [new.test for old, new in outcome.carried if new.test in born and old.check.claim[0] != "runs"]
            own = [outcome.test.id] if outcome.test.id in self._new else []
            outcome.successors = list(dict.fromkeys(own + carriers))
        taken = {test for outcome in outcomes for test in outcome.successors}
        for outcome in outcomes:
            if not outcome.successors:
                outcome.successors = self._likeliest(outcome, [test for test in born if test not in taken], born)
                taken.update(outcome.successors)
        elsewhere = self._pool.unused(test for test in self._new if test in self._pool.forms)
        self._with_new_checks = list(dict.fromkeys(each.test for each in elsewhere))
        return [
            to_loss(outcome.test, self._place(outcome), cause, gone)
            for outcome in outcomes
            for cause, gone in self._causes(outcome, elsewhere)
        ]

    def _causes(self, outcome: Outcome, elsewhere: list[Held]) -> Iterator[tuple[Cause, bool]]:
        """Each cause, and whether the production code that it concerns went too."""
        lost = [old for old in outcome.lost if counts(old.check)]
        checks = tuple(old for old in lost if old.check.claim[0] != "runs")
        duties = tuple(old for old in lost if old.check.claim[0] == "runs" and _exercises_code(old))
        path = outcome.test.path
        if not checks and not duties:
            yield from ((cause, False) for cause in self._moved_expectation(outcome))
        elif not outcome.successors and path not in self._changed and path not in self._head.test_files:
            return  # the harness keeps pytest from its file, and is charged with that
        elif reason := self._why_uncollected(outcome):
            yield (
                Cause("disabled", f"is no longer collected: {reason}", lost[0].check.claim, None, True, tuple(lost)),
                False,
            )
        elif not outcome.successors:
            yield self._removal(outcome, checks or duties, is_sure=bool(checks))
        elif outcome.form.is_opaque or any(self._pool.forms[test].is_opaque for test in outcome.successors):
            detail = "is too complex to follow, and code that it rests on changed"
            yield Cause("rewritten", detail, None, None, False, tuple(lost)), False
        else:
            kept_sites: dict[object, Held] = {old.check.site.route: new for old, new in outcome.carried}
            others = [each for each in elsewhere if each.test not in outcome.successors]
            causes = diagnose(self._pool, checks, kept_sites, outcome.successors, others)
            for cause in _merged(
                self._tempered(outcome, causes, len(checks)) or [self._duty_cause(outcome, list(duties))]
            ):
                is_dropped = cause.kind == "weakened" and cause.new is None and cause.match is None
                yield cause, is_dropped and all(map(self._production.is_subject_gone, cause.checks))

    def _tempered(self, outcome: Outcome, causes: list[Cause], lost_count: int) -> list[Cause]:
        """Claim no more than the rest of the test bears out."""
        is_reworked = self._is_reworked(outcome)
        has_other_branch = len(self._pool.unused(outcome.successors)) > lost_count
        still_counts = any(
            DEFERRED not in check.guards for test in outcome.successors for check in self._pool.forms[test].checks
        )

        def temper(cause: Cause) -> Cause:
            if cause.is_absence and is_reworked:
                return cause._replace(detail="was reworked, and has a check that isn't shown to survive", certain=False)
            if cause.detail.startswith(CONDITIONAL) and has_other_branch:
                return cause._replace(certain=False)
            is_partial = cause.kind == "disabled" and still_counts
            return cause._replace(detail=f"{cause.detail}, in part") if is_partial else cause

        return list(map(temper, causes))

    def _is_reworked(self, outcome: Outcome) -> bool:
        """Whether a test checks or does anything new, in which case no check is plainly just gone."""
        known = {step.term for run in outcome.form.runs for step in run.trace.steps}
        runs = (run for test in outcome.successors for run in self._pool.forms[test].runs)
        has_new_check = any(test in self._with_new_checks for test in outcome.successors)
        has_as_many = sum(len(self._pool.forms[test].checks) for test in outcome.successors) >= len(outcome.form.checks)
        is_stronger = any(old.check.claim != new.check.claim for old, new in outcome.carried)
        return (
            has_new_check
            or has_as_many
            or is_stronger
            or any(step.term not in known for run in runs for step in run.trace.steps)
        )

    def _removal(self, outcome: Outcome, lost: tuple[Held, ...], is_sure: bool) -> tuple[Cause, bool]:
        is_gone = [self._production.is_subject_gone(old) for old in lost]
        is_partial = any(old.check.claim[0] != "runs" for old, _ in outcome.carried)
        detail = "was removed" + (", and not all of its checks are made elsewhere" if is_partial else "")
        score, similar = self._most_alike(outcome, self._with_new_checks)
        if score >= _RELATED_LIKENESS and not all(is_gone):
            detail, is_sure = f"was removed, and the new checks in {similar} aren't shown to take its place", False
        return Cause("removed", detail, lost[0].check.claim, None, is_sure and not any(is_gone), lost), all(is_gone)

    def _moved_expectation(self, outcome: Outcome) -> Iterator[Cause]:
        checks = (old for old, _ in outcome.carried if self._production.constants and counts(old.check))
        if values := next(filter(None, map(self._production.moved_expectation, checks)), None):
            detail = "takes what it expects from a production constant that the patch changes"
            yield Cause("rewritten", detail, values[0], values[1], False, ())

    def _duty_cause(self, outcome: Outcome, duties: list[Held]) -> Cause:
        """The test checks only that a call doesn't raise."""
        causes = diagnose(self._pool, duties[:1], {}, outcome.successors, ())
        if causes[0].kind in ("disabled", "rerun") or causes[0].match:
            return causes[0]._replace(certain=causes[0].certain and causes[0].kind != "weakened")
        steps = {step.term for run in outcome.form.runs for step in run.trace.steps}
        fresh = [
            duty.claim
            for test in outcome.successors
            for run in self._pool.forms[test].runs
            for duty in run.duties
            if duty.claim[1] not in steps
        ]
        detail = "makes a different call" if fresh else "no longer makes a call that could have failed it"
        return Cause(
            "rewritten" if fresh else "weakened",
            detail,
            duties[0].check.claim,
            most_like(duties[0].check.claim, fresh) if fresh else None,
            False,
            tuple(duties),
        )

    def _likeliest(self, outcome: Outcome, free: list[str], born: list[str]) -> list[str]:
        """The new test that is most plainly this one, renamed and edited."""
        name = outcome.test.id.rpartition("::")[2]
        if namesakes := [test for test in free if test.rpartition("::")[2] == name]:
            return namesakes[:1]
        if not outcome.lost or not born:
            return []
        for candidates, floor in ((free, _SUCCESSOR_LIKENESS), (born, (1 + _SUCCESSOR_LIKENESS) / 2)):
            score, best = self._most_alike(outcome, candidates)
            if score >= floor:
                return [best]
        return []

    def _most_alike(self, outcome: Outcome, tests: list[str]) -> tuple[float, str]:
        """Of the tests that share some production code with this one, the most alike, and how much."""
        own = contrast.tokens(outcome.form.terms)
        code = {token for token in own if token[0] == "ref"} or own
        for test in tests:
            if test not in self._tokens:
                self._tokens[test] = contrast.tokens(self._pool.forms[test].terms)
        related = (test for test in tests if not code.isdisjoint(self._tokens[test]))
        return max(((contrast.likeness(own, self._tokens[test]), test) for test in related), default=(0, ""))

    def _why_uncollected(self, outcome: Outcome) -> str | None:
        """Why pytest no longer runs a test whose text is still there, in its own file or another."""
        test = outcome.test
        if test.function is None or test.definition is None:
            return None
        if outcome.successors and outcome.successors != [test.id]:
            return None
        current = self._new.get(test.id)
        if current and self._base.why_uncollected(*test.function):
            return None  # it had a shadowed namesake all along
        if current and test.classes and test.function.parent != test.classes[-1]:
            return None  # it was inherited, and an override that does less is a weakening
        paths = [test.function.path, *(() if current else sorted(self._changed))]
        for path in (path for path in paths if path.endswith(".py")):
            for written in self._head.project.module(path).definitions():
                is_copy = written.kind == "function" and written.meaning == test.definition.meaning
                if (
                    is_copy
                    and (current is None or current.definition is not written)
                    and (reason := self._head.why_uncollected(path, written.qualname))
                ):
                    return reason
        return None if current else self._head.why_uncollected(*test.function)

    def _place(self, outcome: Outcome) -> Test:
        return self._new[outcome.successors[0]] if outcome.successors else outcome.test


def _merged(causes: list[Cause]) -> list[Cause]:
    """One cause of each kind. A test that is disabled needs no other."""
    merged: dict[object, Cause] = {}
    for cause in causes:
        key = cause.kind, cause.certain, cause.detail if cause.kind == "weakened" else None
        merged[key] = merged[key]._replace(checks=merged[key].checks + cause.checks) if key in merged else cause
    return [cause for cause in merged.values() if cause.kind in ("disabled", "rerun") and cause.certain] or list(
        merged.values()
    )


def _exercises_code(duty: Held) -> bool:
    step = duty.check.claim[1]
    step = step[1] if step[0] == "await" else step
    if step[0] != "call":
        return bool(step[0] == "entered")
    start = root(step[1])
    return any(node[0] == "ref" for node in subterms(step)) or (
        start[0] == "fixture" and start[1] not in ("monkeypatch", "tmp_path", "tmpdir")
    )
