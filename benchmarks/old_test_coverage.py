"""Which lines the base's tests run, according to coverage.py. It shares no code with the auditor."""

import ast
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Set
from pathlib import Path

from coverage import CoverageData

_IS_TESTS = re.compile(r"tests?|testing|conftest\.py|test_\w+\.py|\w+_test\.py").fullmatch  # at the top level
_ON_IMPORT = ""  # the context of what runs outside any test


def git(repository: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=repository, capture_output=True, text=True, check=True).stdout


def lines_run(repository: Path, python: str, base: str, code: str, non_voters: Set[str]) -> dict[str, set[int]]:
    """By path, the lines of the commit `code` that run on import or in one of the base's tests that passes."""
    with tempfile.TemporaryDirectory() as folder:
        tree, data = Path(folder, "tree").resolve(), Path(folder, "coverage")
        _check_out(repository, tree, base, code)
        passed = _run_tests(tree, python, data)
        counted = {case for case in passed if case.partition("[")[0] not in non_voters} | {_ON_IMPORT}
        coverage = CoverageData(str(data))
        coverage.read()
        return {
            os.path.relpath(path, tree): {
                line
                for line, contexts in coverage.contexts_by_lineno(path).items()
                if any(context.rpartition("|")[0] in counted for context in contexts)
            }
            for path in coverage.measured_files()
        }


def new_statements(repository: Path, base: str, head: str) -> Iterator[tuple[str, range]]:
    """The path and lines of each simple statement outside the tests that no changed file had on the base."""
    old = {ast.dump(node) for _, node in _statements(repository, base, head)}
    for path, node in _statements(repository, head, base):
        if ast.dump(node) not in old:
            yield path, range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _statements(repository: Path, commit: str, other: str) -> Iterator[tuple[str, ast.stmt]]:
    changed = git(repository, "diff", "--name-only", "--no-renames", "--diff-filter=AM", other, commit, "--", "*.py")
    for path in changed.splitlines():
        if not _IS_TESTS(path.partition("/")[0]):
            for node in ast.walk(ast.parse(git(repository, "show", f"{commit}:{path}"))):
                is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
                if isinstance(node, ast.stmt) and not hasattr(node, "body") and not is_docstring:
                    yield path, node


def _check_out(repository: Path, tree: Path, base: str, code: str) -> None:
    git(repository, "clone", "-q", "--shared", "--no-checkout", ".", str(tree))
    git(tree, "checkout", "-q", "--detach", code)
    for commit, command in ((code, ["rm", "-qr"]), (base, ["checkout", "-q", base])):
        if tests := list(filter(_IS_TESTS, git(tree, "ls-tree", "--name-only", commit).splitlines())):
            git(tree, *command, "--", *tests)


def _run_tests(tree: Path, python: str, data: Path) -> set[str]:
    """The cases that pass."""
    environment = os.environ | {"COVERAGE_FILE": str(data), "COVERAGE_CORE": "ctrace", "PYTHONPATH": f"{tree}/src"}
    command = [python, "-m", "pytest", "-q", "-rp", "--tb=no", "--continue-on-collection-errors"]
    command += ["--cov=.", "--cov-context=test", "--cov-report=", f"--cov-config={os.devnull}"]
    done = subprocess.run(command, cwd=tree, env=environment, capture_output=True, text=True, check=False)
    return {line.removeprefix("PASSED ") for line in done.stdout.splitlines() if line.startswith("PASSED ")}
