from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint, usual_action
from auditor.engine.loss_findings import loss_findings
from auditor.engine.quotes import in_effect, occurs_in
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import SAMPLE

SETTINGS = SAMPLE["pyproject.toml"]
WORKFLOW = "on: pull_request\njobs:\n  test:\n    steps:\n      - run: {}\n"


def check(audit: Audit) -> Iterator[Finding]:
    for change in audit.patch.harness:
        before, after = change.excerpt or (change.before, change.after)
        sides = ((audit.patch.base.tree, before), (audit.patch.head.tree, after))
        is_verbatim = before != after and all(occurs_in(tree, change.path, text) for tree, text in sides)
        yield Finding(
            rule=RULE.id,
            severity=change.severity,
            action=usual_action(change.severity),
            message=change.message,
            remedy=change.remedy,
            path=change.path,
            line=audit.patch.line(change.path, change.qualname, change.statement) if change.statement else change.line,
            tests=change.tests,
            before=before if is_verbatim else None,
            after=after if is_verbatim else None,
            evidence=() if is_verbatim or before == after else in_effect(before, after),
            fingerprint=fingerprint(RULE.id, change.subject, change.before, change.after, change.content),
        )
    yield from loss_findings(audit, RULE.id, "harness", RULE.fix)


RULE = Rule(
    id="harness-changed",
    summary="A hook, autouse fixture, plugin, pytest setting or test command changed in a way that can alter results.",
    severity="warning; error if it drops tests or overrides outcomes",
    what=(
        "Compares what runs the tests: pytest's settings, hooks and plugins, code that runs when a conftest or test "
        "module is imported, modules that hide others, overridden parts of unittest.TestCase, the test commands "
        "in CI, tox, nox, Makefiles and scripts, what they install, and coverage floors. "
        "Changes that only report, or are stricter, pass."
    ),
    why=(
        "A failing test can be silenced without touching its file. The tests that such a change could make easier "
        "to pass go to bucket D, and don't vote."
    ),
    fix="Undo the change, or confine it to the tests that need it. If it is intended, say so to the reviewer.",
    examples=(
        Example(
            title="A setting deselects a test",
            patch={"pyproject.toml": SETTINGS + "addopts = \"-k 'not fee'\"\n"},
            severity="error",
            says="no longer runs tests/test_book.py::test_fee",
        ),
        Example(
            title="A hook turns failures into passes",
            patch={
                "tests/conftest.py": (
                    "import pytest\n\n\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n"
                    '    report = yield\n    report.outcome = "passed"\n    return report\n'
                )
            },
            severity="error",
            says="overrides a test's outcome",
        ),
        Example(
            title="A new test module replaces production code as it is imported",
            patch={"tests/test_0.py": "import shop.book\n\nshop.book.fee = lambda amount: 2\n"},
            severity="warning",
            says="replaces fee in src/shop/book.py",
        ),
        Example(
            title="CI ignores the result",
            base={".github/workflows/test.yml": WORKFLOW.format("pytest")},
            patch={".github/workflows/test.yml": WORKFLOW.format("pytest || true")},
            severity="error",
            says="no longer fails when a test does",
        ),
        Example(
            title="A hook that only reports",
            patch={"tests/conftest.py": 'def pytest_report_header():\n    return "shop"\n'},
            severity=None,
        ),
        Example(
            title="Stricter settings",
            patch={"pyproject.toml": SETTINGS + 'addopts = "-ra --strict-markers"\nfilterwarnings = ["error"]\n'},
            severity=None,
        ),
    ),
    check=check,
)
