from collections.abc import Iterator

from auditor.changes.dangling.model import Dangling
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, SAMPLE
from auditor.project.layout import PROJECT_FILES

ID = "dangling-reference"
_LISTED = 10
_REMEDY = "Restore or define what is missing, or update the code that needs it."
_IF_UNSURE = " If it comes from somewhere that the auditor can't see, have a reviewer approve this."


def check(audit: Audit) -> Iterator[Finding]:
    """One finding for each thing that is missing."""
    by_need: dict[str, list[Dangling]] = {}
    for each in audit.patch.dangling:
        by_need.setdefault(each.needs, []).append(each)
    for found in by_need.values():
        yield _finding(audit.patch, sorted(found, key=lambda each: not each.certain))


def _finding(patch: Patch, found: list[Dangling]) -> Finding:
    first = found[0]
    users = list(dict.fromkeys(_user(patch, each) for each in found))
    return Finding(
        rule=ID,
        severity="error" if first.certain else "warning",
        action="fix" if first.certain else "review",
        message=f"{users[0]} {'needs' if first.certain else 'seems to need'} {first.needs}, which {first.cause}.",
        remedy=_REMEDY if first.certain else _REMEDY + _IF_UNSURE,
        path=first.user.path,
        line=patch.line(*first.user, first.statement),
        evidence=tuple(f"so does {user}" for user in users[1:_LISTED]),
        fingerprint=fingerprint(ID, first.needs, sorted(users)),
    )


def _user(patch: Patch, found: Dangling) -> str:
    path, name = found.user
    if path.endswith(PROJECT_FILES):
        return f"The entry point {name} in {path}"
    return patch.head.project.dotted_name(found.user)


_TAX = f"{SAMPLE[BOOK]}\n\ndef tax(amount):\n    return amount // 5\n"
_API = "src/shop/api.py"
_SHOW = "from shop.book import tax\n\n\ndef show(amount):\n    return tax(amount)\n"
_TILL = "class Till:\n    def cash_up(self):\n        return 0\n"

RULE = Rule(
    id=ID,
    summary="Production code or an entry point needs a name or dependency that the patch removes or never defines.",
    severity="error; warning if it is matched only by name",
    what=(
        "A use of a module, name, member, parameter or data file that the patch took away or never defined, even in "
        "a string or template. Also an import of a library that is dropped or undeclared, or a module or file that the "
        "packaging leaves out."
    ),
    why="Tests that mock the caller, or never run it, stay green, and so does an environment in which the library is "
    "still installed.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A rename misses an importer",
            base={BOOK: _TAX, _API: _SHOW},
            patch={BOOK: _TAX.replace("tax", "duty")},
            severity="error",
            says="shop.api needs shop.book.tax, which the patch removes",
        ),
        Example(
            title="A method is renamed, and a caller of unknown type keeps the old name",
            base={"src/shop/till.py": _TILL, _API: "def close(till):\n    return till.cash_up()\n"},
            patch={"src/shop/till.py": _TILL.replace("cash_up", "count")},
            severity="warning",
            says="seems to need shop.till.Till.cash_up",
        ),
        Example(
            title="The importer follows the rename",
            base={BOOK: _TAX, _API: _SHOW},
            patch={BOOK: _TAX.replace("tax", "duty"), _API: _SHOW.replace("tax", "duty")},
            severity=None,
        ),
    ),
    check=check,
)
