"""Evidence under `verify`: who noticed when a statement was broken."""

from auditor.changes.model import ChangedStatement
from auditor.engine.evidence.support import Support
from auditor.engine.result import BreakRow, Evidence
from auditor.engine.run_results import Measurement, Notice, Rank

_EVIDENCE: dict[Rank, Evidence] = {"property": "proven", "voter": "guarded", "non-voter": "self-graded"}


def measured_support(statement: ChangedStatement, measurement: Measurement) -> Support | None:
    """None where the run says nothing about the statement, so that its evidence has to be inferred."""
    unnoticed = tuple(
        BreakRow(line=each.line, original=each.original, broken=each.broken) for each in measurement.survivors
    )
    if notice := measurement.notice:
        return Support(_EVIDENCE[notice.rank], _who_noticed(notice), notice.test, notice.properties, True, unnoticed)
    match measurement.unmeasured:
        case "unseen":
            return None
        case "rejected":
            return Support("guarded", "an old test or property that runs it already fails on the patch")
        case "no-break":
            return _by_execution(statement, measurement)
        case "part-not-run":
            return Support("untested", "tests run it, but none comes to the part that changed", measured=True)
        case "budget":
            return Support("untested", "the time budget ran out before a test noticed it broken", unnoticed=unnoticed)
        case "untrusted":
            return Support("untested", "the tests that run it gave no result that can be trusted")
    return Support("untested", _why_unnoticed(statement, measurement), measured=True, unnoticed=unnoticed)


def _who_noticed(notice: Notice) -> str:
    if notice.rank == "property":
        return f"the property {min(notice.properties)} fails when it is broken"
    if notice.rank == "voter":
        return "an old test fails when it is broken"
    return "only a test that can't vote fails when it is broken"


def _why_unnoticed(statement: ChangedStatement, measurement: Measurement) -> str:
    if not (measurement.properties or measurement.voters or measurement.non_voters):
        return "no test opens it" if statement.kind == "data" else "no test runs it"
    if statement.values_only:
        return "only a value or operator changed, and no test fails on the old one"
    return "tests run it, and none fails when it is broken"


def _by_execution(statement: ChangedStatement, measurement: Measurement) -> Support | None:
    """A statement with no way to be wrong, such as a `def` header, needs only to be run."""
    if statement.values_only or statement.alters_calls or statement.change == "deleted":
        return None
    if measurement.properties or measurement.voters:
        return Support("guarded", "an old test runs it, and it can't be broken", min(measurement.voters, default=None))
    if measurement.non_voters:
        return Support("self-graded", "only tests that can't vote run it", min(measurement.non_voters))
    return None
