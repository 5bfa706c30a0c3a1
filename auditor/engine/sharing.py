"""One audit on two cores. The spare one takes the analyses that need no others."""

from functools import partial

from auditor.engine.audit import Audit
from auditor.engine.patch import Patch
from auditor.engine.preload import preload
from auditor.parallel import alongside

_SHARED_FROM = 100  # modules; fewer don't repay a second process


def shared_audit(patch: Patch) -> Audit:
    """An audit with its slow parts done. Whatever the spare core fails to deliver is worked out on first use."""
    preload(patch)
    audit = Audit(patch)
    if _is_worth_sharing(patch):
        with alongside(partial(_analysis, patch, "harness"), partial(_analysis, patch, "dangling")) as analyses:
            _prepare_votes(patch)
            vars(patch).update(next(analyses, {}))
            _ = audit.evidence.by_symbol
            vars(patch).update(next(analyses, {}))
    return audit


def _prepare_votes(patch: Patch) -> None:
    """All that can be done before the harness is known, which may take a test's vote."""
    _ = patch.survival
    for symbol in {each.symbol for each in patch.statements if each.change != "deleted"}:
        patch.reach.around(symbol)


def _is_worth_sharing(patch: Patch) -> bool:
    if patch.options.with_tests:  # Listing every test keeps the spare core busy.
        return False
    is_large = sum(path.endswith(".py") for path in patch.revisions.head.files) >= _SHARED_FROM
    return is_large and bool(patch.audited)


def _analysis(patch: Patch, name: str) -> dict[str, object]:
    """One of the patch's cached properties. If it met a missing object, the main process has to learn of that too."""
    found = getattr(patch, name)
    return {} if patch.repo.lacks_objects else {name: found}
