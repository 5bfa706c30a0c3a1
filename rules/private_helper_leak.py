from collections.abc import Iterator

from auditor.changes.privates import NewPrivates, naming_sites
from auditor.collect.leaks import PrivateLeak, find_leaks
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK
from auditor.engine.sample_records import PROPERTY, TEST_PROPERTY, ledger

ID = "private-helper-leak"
_SHOWN = 3
_REMEDY = "Check the behaviour through the public interface."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    groups: dict[tuple[str, bool], list[PrivateLeak]] = {}
    for leak in _leaks(patch):
        is_ledgered = patch.is_ledgered(leak.user) if isinstance(leak.user, str) else leak.user is not None
        groups.setdefault((leak.site.path, is_ledgered), []).append(leak)
    for (path, is_ledgered), leaks in groups.items():
        names = sorted({leak.private for leak in leaks})
        users = sorted({_label(leak) for leak in leaks})
        yield Finding(
            rule=ID,
            severity="error" if is_ledgered else "note",
            action="fix" if is_ledgered else "review",
            message=f"{'The ledgered property ' if is_ledgered else ''}{_few(users)} "
            f"{'names' if len(users) == 1 else 'name'} {_few(names)}, private code that this patch introduces.",
            remedy=_REMEDY if is_ledgered else f"Nothing now. To make it a property: {_REMEDY.lower()}",
            path=path,
            line=patch.line(path, leaks[0].site.qualname),
            tests=tuple(sorted({leak.user for leak in leaks if isinstance(leak.user, str)})),
            evidence=tuple(_chain(patch, leak) for leak in leaks[:_SHOWN]),
            fingerprint=fingerprint(ID, path, names, users),
        )


def _leaks(patch: Patch) -> list[PrivateLeak]:
    if not any(path.endswith(".py") and patch.role(path) == "production" for path in patch.changed):
        return []
    project = patch.head.project
    privates = NewPrivates(patch.base.project, project, patch.changed - patch.unreadable.keys(), patch.renames)
    if not privates:
        return []
    checks = [prop.check for prop in patch.properties if prop.check]
    naming = project.spelling(privates.spellings, "test")
    edited = (path for path in patch.changed if patch.role(path) == "test")
    sites = naming_sites(project, privates, {*naming, *edited, *(check.path for check in checks)})
    if not sites:
        return []
    return list(find_leaks(patch.head, sites, checks))


def _label(leak: PrivateLeak) -> str:
    place = leak.user or leak.site
    return place if isinstance(place, str) else "::".join(filter(None, place))


def _few(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"


def _chain(patch: Patch, leak: PrivateLeak) -> str:
    test = patch.head.tests.get(leak.user) if isinstance(leak.user, str) else None
    between = [patch.head.project.dotted_name(each) for each in leak.way if not test or each != test.function]
    return " -> ".join((_label(leak), *between, leak.private))


_EXTRACTED = {BOOK: "def fee(amount):\n    return _cents(amount)\n\n\ndef _cents(amount):\n    return amount // 100\n"}
_MIRROR = """\
from shop.book import _cents, fee


def test_fee_is_small():
    for amount in range(500):
        assert fee(amount) <= amount
        assert fee(amount) == _cents(amount)
"""
_MOCKED = """\
from unittest import mock

from shop.book import fee


def test_mocked():
    with mock.patch("shop.book._cents", return_value=1):
        assert fee(5) == 1
"""

RULE = Rule(
    id=ID,
    summary="Test code names a private function, class, constant, attribute or module that the patch introduced.",
    severity="error if the test is ledgered, else note",
    what=(
        "A new name with a leading underscore that test code uses directly, through an alias or helper, or in a "
        "string such as `patch`'s. Calling public code that uses it is fine, and so is a rename."
    ),
    why="Whoever wrote the test has seen the patch's insides. Such a test tends to restate the code, bugs included.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A ledgered property compares the code with its own new helper",
            base={**PROPERTY, **ledger()},
            patch={**_EXTRACTED, TEST_PROPERTY: _MIRROR},
            severity="error",
            says="names shop.book._cents",
        ),
        Example(
            title="A new test mocks the new helper",
            patch={**_EXTRACTED, "tests/test_mocked.py": _MOCKED},
            severity="note",
            says="test_mocked names shop.book._cents",
        ),
        Example(
            title="A property calls public code that uses the new helper",
            base={**PROPERTY, **ledger()},
            patch={**_EXTRACTED},
            severity=None,
        ),
    ),
    check=check,
)
