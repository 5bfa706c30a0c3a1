"""Probe the ledgers that have a `check`: on the patch, and on the base where that could change the answer."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.properties import Property
from auditor.engine.run_summary import PropertyFailure
from auditor.records.ledgers.ledger import Case
from auditor.run.probes import verdicts
from auditor.run.probes.probe_pass import REPEATS, Observation, ProbePass, Request, launch_for, request_for
from auditor.run.probes.property_files import overlay_for
from auditor.run.process.events import Sampled
from auditor.run.process.runner import Runner
from auditor.run.process.trial_server import TrialServer
from auditor.run.voters.outcomes import PassedCase

DOUBTING_REPEATS = 4 * REPEATS  # three tosses of a coin agree one time in four, which would not show the base stable


class Checked(Struct, frozen=True, kw_only=True):
    failures: tuple[PropertyFailure, ...] = ()
    held: tuple[Case, ...] = ()
    sampled: Sampled | None = None
    power: float | None = None
    executed: frozenset[str] = frozenset()
    passed: PassedCase | None = None


def run_checks(runner: Runner, props: Sequence[Property]) -> dict[str, Checked]:
    """`props` are all the target's, or all the patch's own."""
    if not props:
        return {}
    patch, fixes = runner.patch, runner.options.fixes
    suite = patch.target if props[0].on_target else patch.head
    overlay = overlay_for(patch, props)
    ledgers = {prop.ledger.property_id: prop.ledger for prop in props}
    requests = {name: request_for(ledger) for name, ledger in ledgers.items()}

    def start_on_base(wanted: list[Request]) -> ProbePass | None:
        return ProbePass(runner, runner.overlays.on_base(suite).overlaid(overlay), wanted) if wanted else None

    probing = ProbePass(runner, runner.overlays.on_patch(suite).overlaid(overlay), list(requests.values()))
    measuring = start_on_base([replace(request, measure=True) for name, request in requests.items() if name in fixes])
    on_patch = probing.observe("Probing the properties")
    on_base = measuring.observe("Measuring their power on the base") if measuring else {}
    failed = {name: verdicts.failures_on_one_tree(ledgers[name], on_patch[name]) for name in ledgers.keys() - fixes}
    retries = [_retry(requests[name], on_patch[name], failed[name]) for name in ledgers if failed.get(name)]
    if retrying := start_on_base(retries):
        on_base |= retrying.observe("Trying the failed properties on the base")

    found = {}
    for name, ledger in ledgers.items():
        compare = verdicts.compare_fix if name in fixes else verdicts.compare
        found[name] = Checked(
            failures=tuple(compare(ledger, on_patch[name], on_base[name])) if name in on_base else (),
            held=tuple(verdicts.held_cases(ledger, on_patch[name])),
            sampled=on_patch[name].sampled,
            power=verdicts.power(on_base[name]) if name in fixes else None,
            executed=frozenset(probing.trace.by_actor.get(name, ())),
        )
    sound = {name: _as_held(requests[name], checked) for name, checked in found.items() if not checked.failures}
    launch = launch_for(runner, runner.overlays.on_patch(suite).overlaid(overlay), list(sound.values()))
    server = TrialServer(runner, launch, None, runner.overlays.on_base(suite).overlaid(overlay))
    server.on_import.update(probing.trace.on_import)
    for name in sound:
        points = probing.trace.by_actor.get(name, {})
        passed = PassedCase(case=name, seconds=on_patch[name].seconds, points=points, server=server)
        found[name] = replace(found[name], passed=passed)
    return found


def _as_held(request: Request, checked: Checked) -> Request:
    """What a trial repeats: the cases that held, each with the answer that it got."""
    expected = ["reject" if case.expect == "reject" else "admit" for case in checked.held]
    return replace(request, payloads=[case.payload for case in checked.held], expected=expected)


def _retry(request: Request, seen: Observation, failures: list[PropertyFailure]) -> Request:
    is_unsteady = any(failure.verdict == "NONDETERMINISTIC" for failure in failures)
    payloads = [*request.payloads, *verdicts.counterexamples(seen)]
    return replace(request, payloads=payloads, repeats=DOUBTING_REPEATS if is_unsteady else REPEATS)
