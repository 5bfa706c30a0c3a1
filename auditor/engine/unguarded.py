"""Changed symbols that no voter stands behind, gathered into one finding for each file."""

from collections.abc import Iterator

from auditor.changes.behaviour import Behaviour
from auditor.engine.audit import Audit
from auditor.engine.finding import fingerprint
from auditor.engine.patch import Patch
from auditor.engine.result import Evidence
from auditor.engine.symbols import ChangedSymbol
from auditor.syntax.encoding import digest

_NAMED = 3


def by_file(audit: Audit, evidence: Evidence) -> Iterator[list[ChangedSymbol]]:
    files: dict[str, list[ChangedSymbol]] = {}
    for changed in audit.patch.symbols:
        if audit.evidence.by_symbol[changed.symbol].evidence == evidence:
            files.setdefault(changed.symbol.path, []).append(changed)
    return iter(files.values())


def outermost(group: list[ChangedSymbol]) -> list[ChangedSymbol]:
    """Leave out the members of a class that is new as a whole. Functions and classes come first."""
    new_classes = {each.symbol for each in group if each.kind == "class" and each.change == "added"}
    shown = [each for each in group if each.symbol.parent not in new_classes]
    return sorted(shown, key=lambda each: each.kind not in ("function", "class"))


def subject(group: list[ChangedSymbol]) -> str:
    """Such as "the new function shop.book.tax", or "shop.book.fee, shop.book.tax and 2 more"."""
    shown = outermost(group)
    if len(shown) > 1:
        names = [each.id for each in shown[:_NAMED]]
        if len(shown) > _NAMED:
            names.append(f"{len(shown) - _NAMED} more")
        *leading, last = names
        return f"{', '.join(leading)} and {last}"
    (only,) = shown
    if only.through:
        return f"{only.id}, which uses the changed {only.through}"
    kind = "data file" if only.kind == "data" else only.kind
    return f"the {'new' if only.change == 'added' else 'changed'} {kind} {only.id}"


def fingerprint_of(patch: Patch, rule: str, group: list[ChangedSymbol]) -> str:
    """A fingerprint that changes if these symbols are edited again, or a changed variable that they read is."""
    causes = {each.through for each in group}
    covered = [*group, *(each for each in patch.symbols if each.id in causes)]
    behaviour = Behaviour(patch.head.project)
    contents = [
        (each.id, patch.head.tree.files[each.symbol.path] if each.kind == "data" else digest(behaviour.of(each.symbol)))
        for each in covered
    ]
    return fingerprint(rule, group[0].symbol.path, contents)
