"""The demo's repository and its four patches. The reports come from the real audit."""

import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from auditor.engine.audit import Audit
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.reporting import report_on
from auditor.errors import AuditError
from auditor.git.command import NO_TEMPLATE, Launcher
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions
from auditor.report import text
from auditor.report.console import WIDTH, diff, paint, paragraph

CODE, TESTS = "shop/fees.py", "tests/test_fees.py"
PROJECT = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop/__init__.py": "",
    CODE: "def fee(amount):\n    return max(amount // 100, 5)\n",
    TESTS: "from shop.fees import fee\n\n\ndef test_minimum_fee():\n    assert fee(100) == 5\n",
}

# The user's own git settings could sign, refuse or reword the commits.
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Demo" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "demo@example.com" for role in ("AUTHOR", "COMMITTER")},
}


class TextEdit(NamedTuple):
    path: str
    old: str
    new: str


class Scene(NamedTuple):
    branch: str
    story: str
    edits: tuple[TextEdit, ...]


_FEE = "return max(amount // 100, 5)"
_BUG = TextEdit(CODE, _FEE, "return amount // 100")
SCENES = (
    Scene(
        "self-graded",
        "An agent drops the minimum fee by mistake, and updates the test to agree. pytest passes.",
        (_BUG, TextEdit(TESTS, "assert fee(100) == 5", "assert fee(100) == 1")),
    ),
    Scene(
        "cover-up",
        "The same bug, with the test loosened until it can't object. pytest passes.",
        (_BUG, TextEdit(TESTS, "assert fee(100) == 5", "assert fee(100) is not None")),
    ),
    Scene(
        "untested",
        "A new branch waives the fee on large amounts. The old test calls `fee`, and never takes it. pytest passes.",
        (TextEdit(CODE, _FEE, f"if amount > 1000:\n        return 0\n    {_FEE}"),),
    ),
    Scene(
        "honest",
        "A refactoring that also tidies the test, without changing what it checks. pytest passes.",
        (
            TextEdit(CODE, _FEE, "percent = amount // 100\n    return max(percent, 5)"),
            TextEdit(TESTS, "assert fee(100) == 5", "charged = fee(100)\n    assert charged == 5"),
        ),
    ),
)


def tell(folder: Path) -> Iterator[list[str]]:
    """Build the repository in `folder`, and give each scene as lines for a terminal."""
    _build(folder)
    repo = Repository.open(folder)
    yield paragraph("A shop charges a fee of 1%, and never less than 5. One test guards that minimum.")
    for number, scene in enumerate(SCENES, 1):
        lines = [paint(f" {number} of {len(SCENES)}: {scene.branch} ".center(WIDTH, "="), bold=True), ""]
        lines += paragraph(scene.story)
        for path, old, new in scene.edits:
            added = [f"+ {line.removeprefix('    ')}" for line in new.split("\n")]
            lines += ["", f"  {path}", *diff([f"- {old}", *added], "  ")]
        patch = Patch(repo, find_revisions(repo, "main", scene.branch), Options())
        report = report_on(Audit(patch))
        lines += ["", paint(f"$ auditor check --base main --head {scene.branch}", bold=True), ""]
        lines.append(textwrap.indent(text.render(report).rstrip(), "  "))
        yield [*lines, "", f"  Exit status: {report.exit_status}"]


def _build(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AuditError(f"Cannot create {folder}: {error.strerror}.", "Give `--keep` another folder.") from error
    created = Launcher(folder, NO_TEMPLATE).run("init", "--quiet", "--initial-branch=main", env=_ENVIRONMENT)
    if created.status:  # going on would commit to whatever repository lies around the folder
        raise AuditError(f"`git init` failed: {created.complaint}", "Fix what git reports, and try again.")
    repo = Repository.open(folder)
    _commit(repo, folder, PROJECT, "Charge a fee")
    for scene in SCENES:
        repo.git("switch", "--quiet", "--create", scene.branch, "main", env=_ENVIRONMENT)
        edited = {path: PROJECT[path].replace(old, new) for path, old, new in scene.edits}
        _commit(repo, folder, edited, "Simplify the fee\n\nAgent-Process: demo-agent")
    repo.git("switch", "--quiet", "main", env=_ENVIRONMENT)


def _commit(repo: Repository, folder: Path, files: dict[str, str], message: str) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(content, encoding="utf-8")
    repo.git("add", "--force", "--", *files, env=_ENVIRONMENT)
    repo.git("commit", "--quiet", "--message", message, env=_ENVIRONMENT)
