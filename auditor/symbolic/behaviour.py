"""What makes two tests the same: everything in their traces but where in the code it happens."""

from collections.abc import Iterable
from typing import NamedTuple

from auditor.symbolic.terms import Term
from auditor.symbolic.trace import Check, Site, Step, Trace
from auditor.syntax.encoding import digest

_NOWHERE = Site()

DataFlow = tuple[tuple[int | None, ...], ...]


class RunBehaviour(NamedTuple):
    """Equal for two runs that do and check just the same."""

    checks: tuple[Check, ...]
    steps: tuple[Step, ...]
    data_flow: DataFlow  # for each check and step, the positions of the steps that it is made of
    side_claims: tuple[Term, ...]

    @property
    def apart_from_side_checks(self) -> "RunBehaviour":
        return self._replace(side_claims=())


def behaviour_of(trace: Trace, repeats_a_step: bool) -> RunBehaviour:
    return RunBehaviour(
        checks=tuple([Check(check.claim, check.guards, check.position, _NOWHERE) for check in trace.checks]),
        steps=tuple([Step(step.term, step.guards, _NOWHERE) for step in trace.steps]),
        data_flow=_data_flow(trace) if repeats_a_step else (),  # Otherwise the terms say it all.
        side_claims=tuple([check.claim for check in trace.side_checks]),
    )


def digest_of_checks(checks: Iterable[Check]) -> str:
    """Of their claims and guards, whatever their order. Fingerprints rest on it, so it must not change."""
    return digest(sorted({_digest_of(check) for check in checks}))


def _digest_of(check: Check) -> str:
    guards = sorted(digest((guard.kind, guard.term)) for guard in check.guards)
    return digest((check.claim, guards))


def _data_flow(trace: Trace) -> DataFlow:
    positions = {id(step.term): position for position, step in enumerate(trace.steps)}
    inputs = [trace.steps_in(check.claim) for check in trace.checks]
    inputs += [trace.parts(step.term).steps for step in trace.steps]
    return tuple(tuple([positions.get(id(term)) for term in terms]) for terms in inputs)
