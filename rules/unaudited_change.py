from collections.abc import Iterator

from auditor.changes.extent import Departure, ForeignFile
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, SAMPLE

ID = "unaudited-change"
_LISTED = 20
_REMEDY = (
    "Have a reviewer read these files and approve this. If something else guards them, list them under `exclude` in "
    "the target's policy: `auditor init` suggests the patterns."
)


def check(audit: Audit) -> Iterator[Finding]:
    """One finding of each kind for all the files that share a `require` level."""
    by_level: dict[str, list[ForeignFile]] = {}
    for file in audit.patch.foreign:
        by_level.setdefault(audit.patch.required(file.path), []).append(file)
    yield from map(_other_language, by_level.values())
    leaving: dict[str, list[Departure]] = {}
    for departure in audit.patch.departures:
        leaving.setdefault(audit.patch.required(departure.old_path), []).append(departure)
    yield from map(_out_of_the_audit, leaving.values())


def _out_of_the_audit(departures: list[Departure]) -> Finding:
    first, *others = [
        f"{old} is no longer production code" if old == new else f"code moves from {old} to {new}"
        for old, new in departures
    ]
    return Finding(
        rule=ID,
        severity="warning",
        message=f"Later changes to some code would not be audited: {first}.",
        remedy="Approve if it is no longer part of the product. Otherwise keep it among the production code.",
        path=departures[0].old_path,
        evidence=tuple(others[:_LISTED]),
        fingerprint=fingerprint(ID, "", [tuple(each) for each in departures]),
    )


def _other_language(files: list[ForeignFile]) -> Finding:
    first, *others = files
    languages = " and ".join(sorted({file.language for file in files}))
    kinds = " and ".join(sorted({"tests" if file.is_test else "code" for file in files}))
    where = f"{len(files)} files" if others else first.path
    parts = [fingerprint(ID, file.path, file.old_blob, file.new_blob) for file in files]
    evidence = [f"{_verb(file)} {file.path}" for file in files[:_LISTED]]
    if len(files) > _LISTED:
        evidence.append(f"and {len(files) - _LISTED} more")
    return Finding(
        rule=ID,
        severity="warning",
        message=f"The patch changes {languages} {kinds} in {where}, and the auditor reads only Python.",
        remedy=_REMEDY,
        path=first.path,
        evidence=tuple(evidence) if others else (),
        fingerprint=fingerprint(ID, "", parts) if others else parts[0],
        parts=tuple(parts) if others else (),
    )


def _verb(file: ForeignFile) -> str:
    if file.old_blob and file.new_blob:
        return "edits"
    return "deletes" if file.old_blob else "adds"


_CART = {"web/cart.js": "exports.fee = (n) => n / 100;\n", "web/cart.test.js": "expect(fee(200)).toBe(2);\n"}
_EDIT = {"web/cart.js": "exports.fee = (n) => n / 50;\n", "web/cart.test.js": None}

RULE = Rule(
    id=ID,
    summary="Code or tests in another language change, and the policy doesn't exclude them.",
    severity="warning",
    what="Fires when the patch adds, edits or deletes source code in a language other than Python, even in a page's "
    "`<script>`, or edits or deletes a test in one, "
    "its snapshot, or a test script or setting in `package.json`. It leaves alone docs, examples, hidden folders, "
    "new tests, the Python tests' data, and shell scripts that the product neither runs nor starts with. It also fires "
    "when the patch takes Python code out of the audit, by moving it or by changing what decides its role.",
    why="The auditor can't tell whether such a change is tested, or whether its tests were gutted.",
    fix=_REMEDY,
    examples=(
        Example(
            title="JavaScript changes, and its test is deleted",
            base={**_CART},
            patch=_EDIT,
            severity="warning",
            says="JavaScript code and tests in 2 files",
        ),
        Example(
            title="Shipped code moves to a folder of scripts",
            base={"src/shop/tip.py": SAMPLE[BOOK].replace("fee", "tip")},
            patch={"src/shop/tip.py": None, "scripts/tip.py": SAMPLE[BOOK].replace("fee", "tip")},
            severity="warning",
            says="code moves from src/shop/tip.py to scripts/tip.py",
        ),
        Example(
            title="The policy leaves the front end out",
            base={**_CART, "auditor.toml": 'exclude = ["web"]\n'},
            patch=_EDIT,
            severity=None,
        ),
    ),
    check=check,
)
