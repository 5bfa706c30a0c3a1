"""A run record: enough to repeat a run and compare it exactly, with no prompts, paths or times."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from auditor.engine.patch import Patch
from auditor.errors import AuditError
from auditor.records.reading import MAX_BYTES, parse_object
from auditor.records.writing import record_bytes, write_atomically
from auditor.run.options import RunOptions
from auditor.run.probes.properties import Examination
from auditor.run.project_run import ProjectRun

SCHEMA = "provenance-auditor/run/v1"


class Trees(Struct, frozen=True, kw_only=True):
    target: str
    base: str
    head: str
    patch: str  # a digest of the patch's code and tests, uncommitted work included


class PropertyRecord(Struct, frozen=True, kw_only=True):
    id: str
    definition: str  # a digest of the ledger's functions, tests and cases
    seal: str | None = None
    seed: int | None = None
    budget: int | None = None
    trials: int | None = None
    exhausted: bool = False
    verdict: str | None = None


class FailureRecord(Struct, frozen=True, kw_only=True):
    subject: str  # a property's id, or a test's name
    result: str  # its verdict or outcome
    case: str | None = None
    counterexample: str | None = None  # a digest


class RunRecord(Struct, frozen=True, kw_only=True):
    schema: str
    trees: Trees
    interpreter: str
    fixes: tuple[str, ...] = ()
    affected: bool = False
    redact: bool = False
    properties: tuple[PropertyRecord, ...]
    failures: tuple[FailureRecord, ...]


def record_of(patch: Patch, options: RunOptions, run: ProjectRun) -> RunRecord:
    revisions = patch.revisions
    examinations = sorted(run.examinations, key=lambda each: each.probe.id)
    failures = [
        FailureRecord(
            subject=each.probe.id,
            result=failure.verdict,
            case=failure.case and _without_path(failure.case),
            counterexample=failure.counterexample and _digest(failure.counterexample),
        )
        for each in examinations
        for failure in each.probe.failures
    ]
    failures += [FailureRecord(subject=_without_path(each.test), result=each.outcome) for each in run.results.failures]
    return RunRecord(
        schema=SCHEMA,
        trees=Trees(
            target=revisions.target.commit or "",
            base=revisions.base.commit or "",
            head=revisions.head_commit,
            patch=patch_digest(patch),
        ),
        interpreter=f"{run.interpreter.implementation} {run.interpreter.version}",
        fixes=tuple(sorted(set(options.fixes))),
        affected=options.affected,
        redact=options.redact,
        properties=tuple(map(_property_record, examinations)),
        failures=tuple(failures),
    )


def patch_digest(patch: Patch) -> str:
    """Other files are left out, since the record itself may be one."""
    files = patch.revisions.head.files
    return _digest([(path, files.get(path)) for path in sorted(patch.changed) if patch.role(path) != "other"])


def _property_record(examination: Examination) -> PropertyRecord:
    ledger, campaign = examination.prop.ledger, examination.probe.campaign
    floor = ledger.campaign and ledger.campaign.power_floor
    return PropertyRecord(
        id=ledger.property_id,
        definition=_digest([ledger.functions, ledger.tests, ledger.cases, floor]),
        seal=examination.prop.seal,
        seed=campaign.seed if campaign else None,
        budget=campaign.budget if campaign else None,
        trials=campaign.trials if campaign else None,
        exhausted=bool(campaign and campaign.exhausted),
        verdict=examination.probe.verdict,
    )


def _without_path(test: str) -> str:
    return test.partition("::")[2] or test


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def write_record(path: Path, record: RunRecord) -> None:
    write_atomically(path, record_bytes(msgspec.to_builtins(record)))


def read_record(path: Path) -> RunRecord:
    remedy = "Make one with `auditor verify --record FILE`."
    try:
        with path.open("rb") as file:
            members, problems = parse_object(file.read(MAX_BYTES + 1))
        if members is None or problems:
            raise AuditError(problems[0].describe(str(path)), remedy)
        if members.get("schema") != SCHEMA:
            raise AuditError(f"{path}: schema: it is {members.get('schema')!r:.80}, not {SCHEMA!r}.", remedy)
        return msgspec.convert(members, RunRecord)
    except OSError as error:
        raise AuditError(f"Can't read {path}: {error.strerror}.", remedy) from error
    except msgspec.ValidationError as error:
        raise AuditError(f"{path} is not a run record: {error}.", remedy) from error
