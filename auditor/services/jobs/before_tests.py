"""Cutting a CI job's commands at the one that runs the tests, through scripts, recipes, tox and nox."""

import re
import shlex

from msgspec import Struct

from auditor.collect.commands.context import DEFAULT, Context, words_of
from auditor.collect.commands.task_calls import RunnerCommand
from auditor.collect.commands.task_files import TaskFiles
from auditor.collect.settings import join, read_text
from auditor.git.tree import Tree
from auditor.syntax.store import SyntaxStore

DEEPEST = 4  # scripts within scripts

# A launcher may be a variable that a script sets, as in `${PREFIX}pytest`.
_PYTEST = re.compile(
    r"(?P<launcher>(uv|poetry|pdm|pipenv|hatch) run (.*? )??|[\w./-]*/bin/|\$\{\w+\})?"
    r"(python[\d.]* (-\w+ )*?-\w*m )?(coverage run (\S+ )*?-m )?(pytest|py\.test)(\s.*)?"
)
_LINTER = re.compile(
    r"((uv|poetry|pdm|pipenv|hatch) run (--?\S+ )*|uvx |python[\d.]* -m |\$\{\w+\})?"
    r"(ruff|flake8|black|isort|pylint|mypy|(based)?pyright|ty|pre-commit|cog|codespell)(\s.*)?"
)
_INSTALLS = re.compile(r"\s(install|sync)(\s|$)")
_SCRIPT = re.compile(r"((ba)?sh (-\w+ )*)?(?P<path>[\w./-]+)(\s.*)?")
_RUNNER = re.compile(
    r"(?P<launcher>(uv (tool )?run|uvx|pipx run|poetry run|pdm run|python[\d.]* -\w*m)( .*)? )?"
    r"(?P<tool>tox|nox|make|just)(?P<arguments>\s.*)?"
)
_COMPUTED = r"\$\{\{.*?\}\}|\$\(.*?\)|\$\{\w+\}|\$\w+"
_TOX_ENVIRONMENT = re.compile(rf"""\s(?P<option>-e|--env|-f|-m)[ =]?(?P<names>"[^"]*"|'[^']*'|({_COMPUTED}|\S)+)""")
_GOES_TO_ROOT = re.compile(r"cd .*(dirname|--show-toplevel).*")
_NEEDS_OWN_FILE = re.compile(r"\$\{?[0-9@*#]|BASH_SOURCE|\bexit\b")
_WITH_DEFAULT = re.compile(r"\$\{[\w-]+:-(?P<default>[^{}]*)\}")
_TOX_FOLDER = ".tox/verify"
_NOX_FOLDER = ".nox/verify"


class TestScript(Struct, frozen=True):
    before: list[str]  # the commands that prepare the tests' environment
    launcher: str  # with "python" after it, runs that environment's Python


class _Call(Struct, frozen=True):
    """A command that starts a task runner."""

    launcher: str
    tool: str
    arguments: str
    file: str  # where its tasks are


def lines_of(script: str) -> list[str]:
    return script.replace("\\\n", " ").splitlines()


class Commands:
    """Reads the commands of one project's CI jobs."""

    def __init__(self, tree: Tree, store: SyntaxStore) -> None:
        self.tree = tree
        self._task_files = TaskFiles(tree, store, code=())

    def split(self, commands: list[str], depth: int = DEEPEST) -> TestScript | None:
        """None unless one plainly runs the tests. An indented command is inside a block, which can't be cut."""
        for index, command in enumerate(commands):
            if tests := self._as_tests(command.rstrip(), depth):
                earlier = [each for each in commands[:index] if not self.only_lints(each)]
                return TestScript([*earlier, *tests.before], tests.launcher)
        return None

    def only_lints(self, command: str) -> bool:
        """A linter installs nothing, and its failure would leave the patch unmeasured."""
        command = command.rstrip()
        if _LINTER.fullmatch(command):
            return True
        lines = [line.strip() for line in self._stands_for(command)]
        call = self._call(command)
        has_own_environment = call is not None and call.tool in ("tox", "nox")
        installs_for_job = not has_own_environment and any(map(_INSTALLS.search, lines))
        return any(map(_LINTER.fullmatch, lines)) and not installs_for_job

    def _as_tests(self, command: str, depth: int) -> TestScript | None:
        if found := _PYTEST.fullmatch(command):
            launcher = found["launcher"] or ""
            is_temporary = "--with" in launcher or "--isolated" in launcher
            return None if is_temporary else TestScript([], launcher)
        call = self._call(command)
        if call and call.tool == "tox":
            return self._from_tox(call)
        if call and call.tool == "nox":
            return self._from_nox(call)
        tests = self.split(self._stands_for(command), depth - 1) if depth else None
        if tests is None or any(map(_NEEDS_OWN_FILE.search, tests.before)):
            return None
        return tests

    def _from_tox(self, call: _Call) -> TestScript | None:
        """`tox devenv` makes one environment, in a folder of our choice, and runs none of its commands."""
        given = _TOX_ENVIRONMENT.search(call.arguments)
        if given and given["option"] in ("-f", "-m"):  # A factor or a label names no one environment.
            return None
        listed = given["names"] if given else DEFAULT
        names = [listed] if "$" in listed else listed.strip("\"'").split(",")
        for name in names:
            # What the job computes is usually the version of Python.
            if _runs_pytest(self._task_lines(call, re.sub(_COMPUTED, "py", name).strip("\"'"))):
                choice = f" -e {name}" if name else ""
                return TestScript([f"{call.launcher}tox devenv{choice} {_TOX_FOLDER}"], f"{_TOX_FOLDER}/bin/")
        return None

    def _from_nox(self, call: _Call) -> TestScript | None:
        """nox names an environment's folder for its session, its Python and its parameters."""
        for name in self._selected(call):
            if name != DEFAULT and _runs_pytest(self._task_lines(call, name)):
                install = f"{call.launcher}nox --install-only --envdir {_NOX_FOLDER} --session {shlex.quote(name)}"
                return TestScript([install], f'"$(find {_NOX_FOLDER} -maxdepth 2 -name bin -print -quit)"/')
        return None

    def _stands_for(self, command: str) -> list[str]:
        """The lines of the script or the tasks that a command runs, if it is one of the project's."""
        if call := self._call(command):
            return [line for name in self._selected(call) for line in self._task_lines(call, name)]
        script = _SCRIPT.fullmatch(command)
        if script is None:
            return []
        path = join("", script["path"])
        try:
            text = read_text(self.tree, path)
        except ValueError:  # It is a program from elsewhere, or a binary.
            return []
        if not (path.endswith(".sh") or re.match(r"#!.*sh\b", text)):
            return []
        return [line for line in lines_of(text) if not line.startswith("#") and not _GOES_TO_ROOT.fullmatch(line)]

    def _call(self, command: str) -> _Call | None:
        found = _RUNNER.fullmatch(command)
        if found is None:
            return None
        try:
            file = self._task_files.find(found["tool"], "")
        except ValueError:
            return None
        return _Call(found["launcher"] or "", found["tool"], found["arguments"] or "", file) if file else None

    def _selected(self, call: _Call) -> list[str]:
        command = RunnerCommand(call.tool, words_of(re.sub(_COMPUTED, "py", call.arguments)), Context())
        tasks = self._task_files.tasks(call.file, call.tool)
        names = command.select(tasks).names
        return tasks[DEFAULT].needs if names == [DEFAULT] and DEFAULT in tasks else names

    def _task_lines(self, call: _Call, name: str, depth: int = DEEPEST) -> list[str]:
        """Those of the tasks that it needs come first. A recipe's variables have the values that its file gives."""
        task = self._task_files.task(call.file, call.tool, name)
        needed = [line for other in task.needs if depth for line in self._task_lines(call, other, depth - 1)]
        own = [_WITH_DEFAULT.sub(r"\g<default>", script).strip() for script, _ in task.scripts]
        return [*needed, *filter(None, own)]


def _runs_pytest(lines: list[str]) -> bool:
    return any(re.search(r"\bpy\.?test\b", line) and not _INSTALLS.search(line) for line in lines)
