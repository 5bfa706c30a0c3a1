"""Put a brief together. All but its stubs comes from the target, or from the command line."""

import re
from collections.abc import Sequence

from msgspec import Struct

from auditor.brief import templates
from auditor.brief.api import Api
from auditor.brief.interface import Export, Interface, outermost
from auditor.engine.audit import Audit
from auditor.engine.patch import Patch
from auditor.errors import AuditError
from auditor.project.symbol import Symbol
from auditor.records.ledgers.seals import contents_of
from auditor.records.paths import leaves_root
from auditor.records.writing import record_bytes


class Brief(Struct, frozen=True, kw_only=True):
    files: dict[str, bytes] = {}  # none if there is nothing to write a property for
    subjects: tuple[str, ...] = ()  # the public names that it asks about
    left_out: tuple[str, ...] = ()  # changed code that lacks evidence, to which no public name leads


def make_brief(patch: Patch, task: bytes | None) -> Brief:
    for obstacle in patch.unreadable.values():
        raise AuditError(obstacle.problem, obstacle.remedy)
    project = patch.head.project
    interface = Interface(project)
    ways_in = {symbol: interface.ways_in(symbol) for symbol in _lacking_evidence(patch)}
    left_out = tuple(project.dotted_name(symbol) for symbol, found in ways_in.items() if not found)
    subjects = sorted({symbol for found in ways_in.values() for symbol in found})
    if not subjects:
        return Brief(left_out=left_out)

    names = sorted(filter(None, map(interface.public_name, subjects)))
    exports = sorted(set(filter(None, (interface.export_of(outermost(symbol)) for symbol in subjects))))
    property_id = _unused_id(patch, names[0])
    check = f"{templates.PROPERTIES}/{property_id.replace('-', '_')}.py"
    ledger = f"{templates.LEDGERS}/{property_id}.json"
    fixtures = _sealed_fixtures(patch)
    texts = {f"api/{module}.pyi": text for module, text in Api(patch, interface).files(subjects).items()}
    texts["README.md"] = templates.readme(names, check, ledger, task is not None, bool(fixtures))
    imports = (f"# from {project.layout.module_name(each.module)} import {each.name}" for each in exports)
    texts[check] = templates.CHECK.format(imports="\n".join(imports))
    files = {path: text.encode(errors="backslashreplace") for path, text in texts.items()} | fixtures
    files[ledger] = record_bytes(_blank_ledger(patch, property_id, check, exports))
    if task is not None:
        files["task.md"] = task
    return Brief(files=files, subjects=tuple(names), left_out=left_out)


def _lacking_evidence(patch: Patch) -> list[Symbol]:
    """The symbols at head that have a changed statement with less evidence than it needs."""
    gone = {each.symbol for each in patch.symbols if each.change == "deleted"}
    lacking = []
    for statement, support in Audit(patch).evidence.by_statement.items():
        needs_proof = patch.required(statement.path) in ("proven", "witnessed")
        is_enough = support.evidence == "proven" or (support.evidence == "guarded" and not needs_proof)
        if not is_enough and statement.symbol not in gone:
            lacking.append(statement.symbol)
    return list(dict.fromkeys(lacking))


def _unused_id(patch: Patch, subject: str) -> str:
    taken = {prop.row.id.casefold() for prop in patch.properties}
    stem = "inv-" + "-".join(re.findall(r"[^\W_]+", subject.casefold()))
    numbered = (f"{stem}-{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (stem, *numbered) if each not in taken)


def _blank_ledger(patch: Patch, property_id: str, check: str, exports: Sequence[Export]) -> dict[str, object]:
    return {
        "property_id": property_id,
        "statement": "TODO: what must hold, in a sentence",
        "author_process": "TODO: your name or session",
        "source_sha_before_patch": patch.revisions.base.commit,
        "touches_production_paths": sorted({export.module for export in exports}),
        "status": "unreviewed",
        "check": f"{check}::check",
        "generate": f"{check}::generate",
        "cases": [],
        "campaign": {"seed": 0, "budget": 200},
    }


def _sealed_fixtures(patch: Patch) -> dict[str, bytes]:
    """The target's sets whose seals hold, as they were sealed."""
    files: dict[str, bytes] = {}
    seals = {}
    for prop in patch.properties:
        fixture_set = prop.ledger.fixture_set
        if prop.on_target and fixture_set and prop.seal and not prop.problems:
            seals[fixture_set] = {"fixture_set": fixture_set, "fixture_sha256": prop.seal}
            for path, content in contents_of(patch.records.home_of(fixture_set), fixture_set):
                if not leaves_root(path):
                    files[f"sealed/{path}"] = content
    if seals:
        files["seals.json"] = record_bytes({"sets": list(seals.values())})
    return files
