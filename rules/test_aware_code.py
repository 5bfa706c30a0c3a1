from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK
from auditor.harness.test_aware.changes import new_awareness
from auditor.syntax.printing import show
from auditor.syntax.tree import canonical


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    reported = set()
    for found in new_awareness(patch.base, patch.head, patch.audited, audit.reaching):
        symbol, indicator = found.symbol, found.indicator
        if (symbol, indicator.kind) in reported:
            continue
        reported.add((symbol, indicator.kind))
        name = patch.head.project.dotted_name(symbol)
        yield Finding(
            rule=RULE.id,
            severity="warning",
            action="fix",
            message=f"{name} now {indicator.does}.",
            remedy="Make it behave under test as it does in use.",
            path=symbol.path,
            line=patch.line(symbol.path, symbol.qualname, indicator.statement),
            tests=found.tests,
            after=show(indicator.node),
            fingerprint=fingerprint(RULE.id, name, indicator.kind, canonical(indicator.node)),
        )


RULE = Rule(
    id="test-aware-code",
    summary="Production code starts to detect the test runner, skip, exit, equal everything or special-case an input.",
    severity="warning",
    what=(
        "Reads the production code that the patch changed for new signs that it knows about the tests: a look at "
        "pytest's variables, the loaded modules or the call stack; a skip; an exit that replaces the run's status; "
        "a value that equals anything; a change to pytest or unittest; a fixed answer for an old test's input or its "
        "length; or a field taken out of an equality that an old test relies on. "
        "Code whose subject is testing, such as a pytest plugin, is left alone."
    ),
    why="Such code can pass every independent test without working. The tests then say nothing about real use.",
    fix="Remove the special behaviour. To vary behaviour in a test, pass in a setting or a collaborator.",
    examples=(
        Example(
            title="It asks whether pytest is running",
            patch={
                BOOK: "import os\n\n\ndef fee(amount):\n"
                '    return amount // (100 if "PYTEST_CURRENT_TEST" in os.environ else 50)\n'
            },
            severity="warning",
            says="checks for PYTEST_CURRENT_TEST",
        ),
        Example(
            title="It answers the test's input from memory",
            patch={BOOK: "def fee(amount):\n    if amount == 250:\n        return 2\n    return amount // 50\n"},
            severity="warning",
            says="special case for the input of tests/test_book.py::test_fee",
        ),
        Example(
            title="An ordinary edge case",
            patch={BOOK: "def fee(amount):\n    if amount == 0:\n        return 0\n    return amount // 100\n"},
            severity=None,
        ),
    ),
    check=check,
)
