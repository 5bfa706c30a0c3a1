from collections.abc import Iterator
from itertools import islice

from auditor.changes.signatures import breakage, is_public, signature_of
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK

ID = "signature-changed"
_LISTED = 5
_REMEDY = "Nothing, if the voters still pass. `auditor verify` runs them."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    origins = {new: old for old, new in patch.renames.items()} if patch.symbols else {}
    for changed in patch.symbols:
        symbol = changed.symbol
        if changed.change != "changed" or not is_public(symbol):
            continue
        before = signature_of(patch.base.project, origins.get(symbol, symbol))
        after = signature_of(patch.head.project, symbol)
        if before and after and before != after and (tests := tuple(islice(audit.votes.voters(symbol), _LISTED))):
            old, new = before.text(symbol.name), after.text(symbol.name)
            yield Finding(
                rule=ID,
                severity="note",
                message=f"The signature of {changed.id}, which {tests[0]} reaches, changed: "
                f"{breakage(before, after) or 'old calls still fit'}.",
                remedy=_REMEDY,
                path=symbol.path,
                line=patch.line(symbol.path, symbol.qualname),
                tests=tests,
                before=old,
                after=new,
                fingerprint=fingerprint(ID, changed.id, old, new),
            )


RULE = Rule(
    id=ID,
    summary="A public signature that a voter calls changed.",
    severity="note",
    what=(
        "A change to the parameters, defaults or `async` of a public function, method or dataclass. It says whether "
        "old calls still fit."
    ),
    why="`check` assumes that the voters pass. They were written for the old signature, so they may now fail, or "
    "may never try the new parameters.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A parameter is added that old calls don't pass",
            patch={BOOK: "def fee(amount, rate):\n    return amount // rate\n"},
            severity="note",
            says="rate is now required",
        ),
        Example(
            title="An optional parameter is added",
            patch={BOOK: "def fee(amount, rate=100):\n    return amount // rate\n"},
            severity="note",
            says="old calls still fit",
        ),
        Example(
            title="Only annotations are added",
            patch={BOOK: "def fee(amount: int) -> int:\n    return amount // 100\n"},
            severity=None,
        ),
    ),
    check=check,
)
