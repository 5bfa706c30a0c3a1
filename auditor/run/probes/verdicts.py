"""From what a property did on the two trees to its failures. Nothing here runs anything."""

import json
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.engine.run_summary import PropertyFailure
from auditor.records.ledgers.ledger import Case, Ledger
from auditor.run.probes.probe_pass import Observation
from auditor.run.process.events import Answers, Sampled

FAILURES = (
    "ERROR",
    "NONDETERMINISTIC",
    "FIXTURE_BROKEN",
    "UNFALSIFIED",
    "REGRESSED",
    "NOT_FIXED",
    "DECORATIVE",
    "LEAKY_FIXTURE",
    "COUNTEREXAMPLE",
    "UNDERPOWERED",
)
_WRONG_ANSWERS = {
    ("admit", "reject"): ("FIXTURE_BROKEN", "a pinned valid input was rejected"),
    ("reject", "admit"): ("UNFALSIFIED", "a witness was admitted"),
    ("fixed", "reject"): ("REGRESSED", "a reproducer that passes on the base was rejected"),
}


def failures_on_one_tree(ledger: Ledger, seen: Observation) -> list[PropertyFailure]:
    """Any reproducer that is rejected counts as REGRESSED here, until the base is heard."""
    found = [_of_case(case, answers) for case, answers in zip(ledger.cases, seen.answers, strict=False)]
    if seen.breakdown:
        unanswered = next((case.id for case in ledger.cases[len(seen.answers) :]), None)
        found.append(PropertyFailure(verdict="ERROR", case=unanswered, detail=seen.breakdown))
    if seen.leak:
        detail = f"reset() described {seen.leak[0]}, and later {seen.leak[1]}"
        found.append(PropertyFailure(verdict="LEAKY_FIXTURE", detail=detail))
    if seen.sampled:
        found.append(_of_campaign(seen.sampled))
    return [failure for failure in found if failure]


def counterexamples(seen: Observation) -> list[object]:
    """As found and as shrunk, if they can be sent to the other tree."""
    samples = [seen.sampled.first, seen.sampled.smallest] if seen.sampled else [None]
    payloads = [json.loads(sample.text) for sample in samples if sample and sample.is_json]
    return payloads if len(payloads) == len(samples) else []


def compare(ledger: Ledger, on_patch: Observation, on_base: Observation) -> Iterator[PropertyFailure]:
    """The patch's failures, marked where the base shares them. The base was also sent the counterexamples."""
    theirs = {(failure.verdict, failure.case) for failure in failures_on_one_tree(ledger, on_base)}
    unsteady = {case for verdict, case in theirs if verdict == "NONDETERMINISTIC"}
    for failure in failures_on_one_tree(ledger, on_patch):
        if failure.verdict == "REGRESSED":
            if _answer_to(failure.case, ledger, on_base) == "admit":  # Otherwise its bug is still open.
                yield failure
        elif failure.verdict == "COUNTEREXAMPLE" and (retried := on_base.answers[len(ledger.cases) :]):
            yield replace(failure, shared=all(any(word != "admit" for word, _ in answers) for answers in retried))
        else:
            is_unsteady = bool(unsteady) if failure.verdict == "NONDETERMINISTIC" else failure.case in unsteady
            yield replace(failure, shared=is_unsteady or (failure.verdict, failure.case) in theirs)


def compare_fix(ledger: Ledger, on_patch: Observation, on_base: Observation) -> Iterator[PropertyFailure]:
    """Under `--fixes`, the base has to fail where the patch passes."""
    ours, theirs = failures_on_one_tree(ledger, on_patch), failures_on_one_tree(ledger, on_base)
    for failure in ours:
        if failure.verdict == "REGRESSED" and _answer_to(failure.case, ledger, on_base) != "admit":
            failure = replace(failure, verdict="NOT_FIXED", detail="the reproducer is still rejected")
        yield failure
    reproducers = {case.id for case in ledger.cases if case.expect == "fixed"}
    for failure in theirs:
        decides = failure.case in reproducers or failure.detail == on_base.breakdown
        if decides and failure.verdict in ("ERROR", "NONDETERMINISTIC"):
            yield replace(failure, detail=f"on the base, {failure.detail}")
    rate = power(on_base)
    if reproducers:  # Those of earlier fixes pass on both trees by now, so one new one is enough.
        passing = {_answer_to(case, ledger, seen) for case in reproducers for seen in (on_patch, on_base)} == {"admit"}
    else:
        passing = not ours and not rate and not any(failure.verdict == "FIXTURE_BROKEN" for failure in theirs)
    if passing:
        subject = "its reproducer passes" if reproducers else "it has no `fixed` case, and passes"
        yield PropertyFailure(verdict="DECORATIVE", detail=f"{subject} on the base as well as on the patch")
    floor = ledger.campaign.power_floor if ledger.campaign else None
    if rate is not None and floor is not None and rate < floor:
        detail = f"it fails on {rate:.1%} of the base's samples, and power_floor is {floor:.1%}"
        yield PropertyFailure(verdict="UNDERPOWERED", detail=detail)


def power(on_base: Observation) -> float | None:
    return on_base.sampled.rejected / on_base.sampled.trials if on_base.sampled else None


def held_cases(ledger: Ledger, seen: Observation) -> list[Case]:
    answered = zip(ledger.cases, seen.answers, strict=False)
    return [case for case, answers in answered if _of_case(case, answers) is None]


def _answer_to(case_id: str | None, ledger: Ledger, seen: Observation) -> str | None:
    """The one answer that a case always got."""
    for case, answers in zip(ledger.cases, seen.answers, strict=False):
        if case.id == case_id and len({word for word, _ in answers}) == 1:
            return answers[0][0]
    return None


def _of_case(case: Case, answers: Answers) -> PropertyFailure | None:
    if unsound := _unsound(answers):
        return replace(unsound, case=case.id)
    word, why = answers[0]
    if wrong := _WRONG_ANSWERS.get((case.expect, word)):
        return PropertyFailure(verdict=wrong[0], case=case.id, detail=f"{wrong[1]}: {why}" if why else wrong[1])
    return None


def _of_campaign(sampled: Sampled) -> PropertyFailure | None:
    if sampled.error:
        return PropertyFailure(verdict="ERROR", detail=f"it raised {sampled.error}")
    if sampled.smallest is None:
        return None
    detail = f"sample {sampled.trials} was rejected" + (f": {why}" if (why := sampled.answers[0][1]) else "")
    failure = _unsound([("reject", ""), *sampled.answers]) or PropertyFailure(verdict="COUNTEREXAMPLE", detail=detail)
    is_case = sampled.smallest.is_json and failure.verdict == "COUNTEREXAMPLE"
    return replace(failure, counterexample=sampled.smallest.text, replayable=is_case)


def _unsound(answers: Answers) -> PropertyFailure | None:
    words = [word for word, _ in answers]
    if "error" in words:
        return PropertyFailure(verdict="ERROR", detail=f"it raised {answers[words.index('error')][1]}")
    if len(set(words)) > 1:
        return PropertyFailure(verdict="NONDETERMINISTIC", detail=f"one payload got the answers {', '.join(words)}")
    return None
