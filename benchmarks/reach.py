"""Compare static reach with per-test coverage on one repository.

    python benchmarks/reach.py PATH --python PATH/.venv/bin/python

This runs the repository's tests. The interpreter needs the project, its test dependencies and pytest-cov.
"""

import ast
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from coverage import CoverageData

from auditor.collect.reach import Reach
from auditor.collect.suite import Suite
from auditor.git.repository import Repository
from auditor.project.symbol import Symbol
from auditor.syntax.store import SyntaxStore


def record(root: Path, python: str, data: Path) -> None:
    with tempfile.NamedTemporaryFile(suffix=".ini") as no_settings:
        options = ["--cov=.", "--cov-context=test", "--cov-report=", f"--cov-config={no_settings.name}"]
        environment = os.environ | {"COVERAGE_FILE": str(data), "COVERAGE_CORE": "ctrace"}
        command = [python, "-m", "pytest", "-q", "--tb=no", "--disable-warnings", "-p", "no:cacheprovider", *options]
        subprocess.run(command, cwd=root, env=environment, check=False)


def functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, range]]:
    """Each outermost function with the lines of its body. One with no statements leaves no trace in coverage."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            body = [each for each in child.body if not isinstance(getattr(each, "value", None), ast.Constant)]
            body += [each for each in child.body if not isinstance(each, ast.Expr)]
            if body and (first := min(each.lineno for each in body)) > child.lineno:
                yield prefix + child.name, range(first, (child.end_lineno or first) + 1)
        else:
            yield from functions(child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix)


def executed(root: Path, suite: Suite, data: Path) -> dict[Symbol, set[str]]:
    """The tests that ran each production function. What runs only during collection belongs to no test."""
    coverage = CoverageData(str(data))
    coverage.read()
    found: dict[Symbol, set[str]] = {}
    for path in suite.project.modules("production"):
        contexts = coverage.contexts_by_lineno(str(root / path))
        for qualname, lines in functions(ast.parse((root / path).read_bytes())):
            names = {context for line in lines for context in contexts.get(line, ())}
            tests = {name.rpartition("|")[0].partition("[")[0] for name in names}
            found.setdefault(Symbol(path, qualname), set()).update(tests & suite.tests.keys())
    return found


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.1%})"


@click.command(help=__doc__)
@click.argument("root", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--python", default="python", help="The project's interpreter.")
@click.option("--data", type=click.Path(resolve_path=True, path_type=Path), help="Keep the coverage here for reuse.")
@click.option("--verbose", is_flag=True, help="List each disagreement.")
def main(root: Path, python: str, data: Path | None, verbose: bool) -> None:
    repo = Repository.open(root)
    suite = Suite(repo.work_tree(), SyntaxStore(repo))
    with tempfile.TemporaryDirectory() as folder:
        data = data or Path(folder, "coverage")
        if not data.exists():
            record(root, python, data)
        ran = executed(root, suite, data)
    reach = Reach(suite)
    reached = {symbol: reach.tests_reaching(symbol) for symbol in ran}
    run = [symbol for symbol in ran if ran[symbol]]
    missed = [symbol for symbol in run if not reached[symbol]]
    wrong = [symbol for symbol in ran if reached[symbol] and not ran[symbol]]
    pairs = sum(len(ran[symbol] & reached[symbol]) for symbol in ran)
    click.echo(f"functions that run and are reached:       {share(len(run) - len(missed), len(run))}")
    click.echo(f"functions that never run but are reached: {share(len(wrong), len(ran) - len(run))}")
    click.echo(f"(test, function) pairs that are found:    {share(pairs, sum(map(len, ran.values())))}")
    click.echo(f"pairs found that really run:              {share(pairs, sum(map(len, reached.values())))}")
    for symbol in missed if verbose else ():
        click.echo(f"missed {suite.project.dotted_name(symbol)}: run by {min(ran[symbol])}")
    for symbol in wrong if verbose else ():
        click.echo(f"wrong  {' -> '.join(reach.chain(min(reached[symbol]), symbol))}")


if __name__ == "__main__":
    main()
