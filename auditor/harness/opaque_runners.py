"""Edits to something that starts the tests in a language whose commands can't be followed."""

import re
from collections.abc import Iterator

from auditor.collect.commands.command_files import may_hold_commands
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange
from auditor.harness.texts import edited_lines, text_of
from auditor.project.layout import file_name
from auditor.syntax.encoding import digest
from auditor.syntax.nodes import FunctionDef, Import, ImportFrom
from auditor.syntax.printing import show
from auditor.syntax.queries import body_of, walk
from auditor.syntax.tree import Str

_RUNNER = r"(pytest|py\.test|-m\W+unittest|manage\.py\W+test|tox|nox)(\.exe)?"
_STARTS_TESTS = re.compile(rf"""(^|[\s"'&\[=(\\/]){_RUNNER}($|[\s"',\])])""")
_NO_RUN = re.compile(r"\b(install|add|import|echo|Write-Host|COPY)\b", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!!)|::|@?rem\b|//|@?echo\b|Write-(Host|Output)\b", re.IGNORECASE)
_OTHER_SHELLS = (".ps1", ".psm1", ".bat", ".cmd", ".fish", ".zsh", ".csh", ".ksh", ".nu", ".xsh")
# In these, a command stands by itself on its line.
_COMMAND_LISTS = re.compile(
    r"(.*\.)?(Docker|Container)file(\..*)?|(docker-)?compose[\w.-]*\.ya?ml|package\.json|Pipfile|Procfile|Earthfile"
    r"|(buildspec|cloudbuild|codefresh)[\w.-]*\.ya?ml|\.?mise\.toml|(pixi|hatch)\.toml|.*\.mk"
)
_PYTHON_TASKS = ("tasks.py", "fabfile.py", "dodo.py", "duties.py", "pavement.py")
_LAUNCHING = frozenset({"subprocess", "system", "run", "call", "check_call", "Popen", "run_tests", "discover"})


def opaque_runner_changes(both: Comparison) -> Iterator[HarnessChange]:
    for path in sorted(both.changed & both.base.tree.files.keys()):
        before = _running_parts(both.base, path)
        after = _running_parts(both.head, path)
        is_kept = before == after if _is_whole_script(both.base, path) else set(before) <= set(after)
        if before and not is_kept and both.base.tests and not _has_moved(both, path, before):
            yield HarnessChange(
                path=path,
                message=f"{path} starts the tests in a way that can't be followed, and the patch changes it.",
                excerpt=edited_lines(both.base, both.head, path),
                subject=path,
                content=digest(after),
            )


def _has_moved(both: Comparison, path: str, parts: list[str]) -> bool:
    return any(_running_parts(both.head, other) == parts for other in both.changed - {path})


def _running_parts(suite: Suite, path: str) -> list[str]:
    """What of a file may decide how the tests run. Empty if it doesn't start them, or its commands are followed."""
    if path not in suite.tree.files:
        return []
    if path.endswith(".py"):
        return _python_parts(suite, path)
    if _is_whole_script(suite, path):
        lines = _code_lines(suite, path)
        return lines if any(map(_starts_tests, lines)) else []
    if _COMMAND_LISTS.fullmatch(file_name(path)):
        return [line.rstrip(",") for line in _code_lines(suite, path) if _starts_tests(line)]
    return []


def _is_whole_script(suite: Suite, path: str) -> bool:
    """Any of its lines may decide its exit status."""
    if path.endswith(_OTHER_SHELLS):
        return True
    if path.endswith(".py") or "." in file_name(path):
        return path.endswith(".py") and file_name(path) not in _PYTHON_TASKS
    shebang, _, _ = text_of(suite, path).partition("\n")
    is_followed = may_hold_commands(path) and re.search(r"\b(ba|da)?sh\b", shebang)
    return shebang.startswith("#!") and not is_followed


def _code_lines(suite: Suite, path: str) -> list[str]:
    lines = (" ".join(line.split()) for line in text_of(suite, path).splitlines())
    return [line for line in lines if line and not _COMMENT.match(line)]


def _starts_tests(line: str) -> bool:
    return any(_STARTS_TESTS.search(part) and not _NO_RUN.search(part) for part in re.split("&&|;", line))


def _python_parts(suite: Suite, path: str) -> list[str]:
    """A file of tasks has a part for each task that starts the tests. A script is all its statements."""
    name = file_name(path)
    is_named_so = re.fullmatch(r"run_?(all_?)?tests?\w*\.py", name) is not None
    if not is_named_so and name not in _PYTHON_TASKS and (suite.project.role(path) != "other" or name == "noxfile.py"):
        return []
    module = suite.project.module(path)
    if _LAUNCHING.isdisjoint(module.words):
        return []
    statements = [each for each in module.body if not isinstance(each, (Import, ImportFrom))]
    starting = []
    for statement in statements:
        code = body_of(statement) if isinstance(statement, FunctionDef) else statement
        if any(isinstance(node, Str) and _is_test_command(node.value) for node in walk(code)):
            starting.append(statement)
    if name in _PYTHON_TASKS:
        return list(map(show, starting))
    is_followed = {"pytest", "main"} <= module.words and "subprocess" not in module.words
    if starting or (is_named_so and not is_followed):
        return list(map(show, statements))
    return []


def _is_test_command(text: str) -> bool:
    return re.match(r"(\S*python\S* -m |uv run |poetry run |coverage run -m )?(pytest|unittest)( |$)", text) is not None
