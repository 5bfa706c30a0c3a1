import posixpath
from collections.abc import Iterator

from auditor.changes.scratch import is_under, last_parts, scratch_imports
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, Severity, fingerprint, usual_action
from auditor.engine.patch import Patch
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR

ID = "scratch-import"
_REMEDY = "Move what the test needs into the test suite, and delete the scratch code."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    if not any(path.endswith(".py") for path in patch.changed):
        return
    project = patch.head.project
    helpers = (file for path in patch.changed & {*patch.head.test_files} for file in patch.head.support_files(path))
    checks = (prop.check.path for prop in patch.properties if prop.check)
    naming = project.spelling(last_parts(patch.policy.scratch_roots), "test")
    edited = (path for path in patch.changed if patch.role(path) == "test")
    for path in sorted({*naming, *edited, *helpers, *checks} & project.layout.python):
        if imported := scratch_imports(project, path, patch.policy.scratch_roots):
            yield from _finding(audit, path, imported)


def _finding(audit: Audit, path: str, imported: dict[str, str]) -> Iterator[Finding]:
    patch = audit.patch
    suite = patch.head
    files = suite.files_resting_on({path})
    tests = sorted(test.id for file in files for test in suite.tests_in(file))
    older = scratch_imports(patch.base.project, path, patch.policy.scratch_roots)
    name = min(imported, key=lambda name: (name in older, name))
    if is_under(imported[name], path):
        return  # scratch code may import its own kind
    reaching = [test for test in tests if test in audit.reaching_change]
    severity: Severity = "error"
    if name not in older:
        detail = ""
    elif any(is_under(root, changed) for root in imported.values() for changed in patch.changed):
        detail = ", which this patch changes"
    elif any(patch.is_ledgered(test) or test in patch.test_changes for test in reaching):
        detail = ", and it judges this patch"
    elif reaching:
        severity, detail = "note", ". It did so before this patch"
    else:
        return
    yield Finding(
        rule=ID,
        severity=severity,
        action=usual_action(severity),
        message=f"{path} imports {name}, from the scratch root {imported[name]}{detail}.",
        remedy=_REMEDY,
        path=path,
        line=_line(patch, path, imported[name]),
        tests=tuple(tests),
        evidence=tuple(f"{file} -> {path} -> {name}" for file in files[:3] if file != path),
        fingerprint=fingerprint(ID, path, sorted(imported), detail and patch.production_digest),
    )


def _line(patch: Patch, path: str, root: str) -> int:
    source = patch.head.tree.read(path)
    word = posixpath.basename(root.replace(".", "/").strip("/"))
    return source.count(b"\n", 0, max(source.find(word.encode()), 0)) + 1


_TEST = "from {} import WANT\nfrom shop.book import fee\n\n\ndef test_new():\n    assert fee(250) == WANT\n"

RULE = Rule(
    id=ID,
    summary="Test code imports `patch_scratch`, `_agent_tmp` or another scratch root.",
    severity="error; note for an older import in a plain test that reaches the change",
    what=(
        "An import, `sys.path` entry or plugin in test code that names a scratch root, including the policy's "
        "`scratch_roots`. An older one is an error only if the patch changes the scratch code, or is judged by a "
        "ledgered or edited test there."
    ),
    why="Scratch code belongs to the process that wrote the patch. A test that imports it is not independent.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A test takes its expected value from scratch code",
            patch={
                **REFACTOR,
                "patch_scratch/__init__.py": "WANT = 2\n",
                "tests/test_new.py": _TEST.format("patch_scratch"),
            },
            severity="error",
            says="imports patch_scratch.WANT",
        ),
        Example(
            title="A test takes it from a helper in the suite",
            patch={**REFACTOR, "tests/wanted.py": "WANT = 2\n", "tests/test_new.py": _TEST.format("wanted")},
            severity=None,
        ),
    ),
    check=check,
)
