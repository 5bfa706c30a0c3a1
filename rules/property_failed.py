import hashlib
import shlex
from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.rule import Example, Files, Rule
from auditor.engine.run_findings import production_change
from auditor.engine.run_summary import Probe, PropertyFailure
from auditor.engine.sample import BOOK, REFACTOR
from auditor.engine.sample_records import ledger

ID = "property-failed"
_SUSPECT_POWER = 0.95
_FIX_THE_CODE = "Fix the code. If the property itself is wrong, change its ledger in a pull request of its own."
_REMEDIES = {
    "ERROR": "A check rejects by returning false or with an AssertionError. Fix what raised, or catch it in the check.",
    "NONDETERMINISTIC": "Remove the state, clock or randomness that the answer depends on.",
    "NOT_FIXED": "Finish the fix, or leave out `--fixes`.",
    "DECORATIVE": "Give the ledger a `fixed` case that the base rejects, or leave out `--fixes`.",
    "LEAKY_FIXTURE": "Make reset() restore everything that a sample changes.",
    "UNDERPOWERED": "Aim the generator at the inputs that show the bug.",
}


def check(audit: Audit) -> Iterator[Finding]:
    if audit.run is None:
        return
    for probe in audit.run.summary.probes:
        if probe.failures:
            yield _failure(audit.patch, probe)
        if probe.campaign and probe.campaign.power is not None and probe.campaign.power >= _SUSPECT_POWER:
            yield Finding(
                rule=ID,
                severity="note",
                message=f"{probe.id} fails on {probe.campaign.power:.0%} of the base's samples, "
                "so its generator may be out of domain.",
                remedy="Check that the generator makes inputs which the base was meant to handle.",
                path=probe.path,
                field="generate",
                fingerprint=fingerprint(ID, probe.id, "power"),
            )


def _failure(patch: Patch, probe: Probe) -> Finding:
    first = next((failure for failure in probe.failures if failure.stops), probe.failures[0])
    others = [failure for failure in probe.failures if failure is not first]
    content = [(failure.verdict, failure.case) for failure in probe.failures]
    return Finding(
        rule=ID,
        severity="error" if first.stops else "note",
        action="fix" if first.stops else "review",
        message=f"{probe.id} is {_describe(first)}.{_why_only_a_note(first)}",
        remedy=_remedy(probe, first),
        path=probe.path,
        field=_field(first),
        evidence=(
            *(f"counterexample: {each.counterexample}" for each in probe.failures if each.counterexample),
            *(f"also {_describe(each)}" + (" (on the base too)" if each.shared else "") for each in others),
        ),
        fingerprint=fingerprint(ID, probe.id, content, production_change(patch)),
    )


def _why_only_a_note(failure: PropertyFailure) -> str:
    if failure.stops:
        return ""
    return " The base fails in the same way." if failure.shared else " It has no vote anyway."


def _describe(failure: PropertyFailure) -> str:
    where = f" on {failure.case}" if failure.case else ""
    return f"{failure.verdict}{where}" + (f": {failure.detail.rstrip('.')}" if failure.detail else "")


def _field(failure: PropertyFailure) -> str | None:
    if failure.case:
        return "tests" if "::" in failure.case else "cases"
    fields = {"UNDERPOWERED": "campaign.power_floor", "LEAKY_FIXTURE": "reset", "COUNTEREXAMPLE": "generate"}
    return fields.get(failure.verdict)


def _remedy(probe: Probe, failure: PropertyFailure) -> str:
    if failure.replayable and failure.counterexample:
        name = "found-" + hashlib.sha256(failure.counterexample.encode()).hexdigest()[:6]
        words = ["auditor", "ledger", "case", probe.id, "--id", name, "--expect", "fixed", "--payload"]
        return f"Fix the code. To keep this input as a case: {shlex.join([*words, failure.counterexample])}"
    if failure.stops:
        return _REMEDIES.get(failure.verdict, _FIX_THE_CODE)
    if failure.verdict == "NONDETERMINISTIC":
        return "Repair it on the target, or freeze it there with the ledger's flake_policy."
    return "Repair the property or the code on the target, so that it can vote again."


_CHECK = "tests/fee_property.py"
_WITNESSED: Files = {
    _CHECK: 'from shop.book import fee\n\n\ndef check(bill):\n    return fee(bill["amount"]) == bill["fee"]\n',
    **ledger(
        tests=[],
        check=f"{_CHECK}::check",
        cases=[{"id": "rounded-up", "expect": "reject", "payload": {"amount": 199, "fee": 2}}],
    ),
}

RULE = Rule(
    id=ID,
    summary="Under `verify`, a probe or campaign fails.",
    severity="error; note if the base fails in the same way",
    what=(
        "A ledger's case or campaign that fails on the patch's code. A failure that the base shares only costs the "
        "property its vote, unless the patch adds that ledger or names it in `--fixes`."
    ),
    why="A property that admits its own witness can no longer say no, and a counterexample is a bug with its input.",
    fix=_FIX_THE_CODE,
    examples=(
        Example(
            title="The patch lets a witness through",
            base=_WITNESSED,
            patch={BOOK: "def fee(amount):\n    return round(amount / 100)\n"},
            severity="error",
            says="UNFALSIFIED on rounded-up",
        ),
        Example(title="The witness is still rejected", base=_WITNESSED, patch={**REFACTOR}, severity=None),
    ),
    check=check,
    scope="verify",
)
