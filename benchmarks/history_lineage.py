"""Compare the births and last changes that `auditor history` gives with git's own log, in any repository.

    auditor history --repo REPOSITORY --unit commit --limit 500 --output history.json
    python benchmarks/history_lineage.py REPOSITORY history.json

Tests are drawn at random, and count only if either side puts the event inside the walk. The reference uses none of the
auditor's code: it reads the log of the test's file, and compares the test's text in each commit and its parent. Layout,
comments, docstrings and annotations don't count. Where the name first appears, the test is the same as one that the
commit removes if that has its name or, as git asks of a renamed file, half of its lines.

`git log -L` won't do. It misses the removal of a decorator, stops at a move, and strays into neighbouring tests.
"""

import ast
import json
import random
import subprocess
import warnings
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import click

Function = ast.FunctionDef | ast.AsyncFunctionDef
AGREES = "agrees"
RENAME_SIMILARITY = 0.5


class Answer(NamedTuple):
    born: str | None
    edited: str | None


@cache
def git(repo: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=repo, capture_output=True, check=True).stdout.decode(errors="replace")


@cache
def tests_in(repo: Path, commit: str, path: str) -> dict[str, str]:
    """The text of each test in a file, by node id."""

    def members(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, str]]:
        for node in body:
            if isinstance(node, ast.ClassDef):
                yield from members(node.body, f"{prefix}{node.name}::")
            elif isinstance(node, Function) and node.name.startswith("test"):
                first = min(each.lineno for each in (node, *node.decorator_list))
                yield prefix + node.name, "\n".join(lines[first - 1 : node.end_lineno])

    if not path.endswith(".py") or not git(repo, "ls-tree", commit, "--", path):
        return {}
    source = git(repo, "show", f"{commit}:{path}")
    lines = source.split("\n")
    return dict(members(ast.parse(source).body, f"{path}::"))


class Plain(ast.NodeTransformer):
    """Takes out docstrings and annotations."""

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, Function | ast.ClassDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        if isinstance(node, Function):
            node.returns = None
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.AnnAssign) and node.value:
            return ast.copy_location(ast.Assign([node.target], node.value), node)
        return node


@cache
def code_of(text: str) -> list[str]:
    """A test's lines in one layout, without its name."""
    tree = ast.parse(f"if True:\n{text}" if text[0].isspace() else text)
    function = next(node for node in ast.walk(tree) if isinstance(node, Function))
    function.name = "_"
    return ast.unparse(Plain().visit(function)).split("\n")


def removed_by(repo: Path, commit: str) -> dict[str, str]:
    paths = git(repo, "diff-tree", "-r", "--name-only", "-z", f"{commit}^", commit).split("\0")
    old = {test: text for path in paths for test, text in tests_in(repo, f"{commit}^", path).items()}
    return {test: text for test, text in old.items() if test not in tests_in(repo, commit, file_of(test))}


def file_of(test_id: str) -> str:
    return test_id.partition("::")[0]


def former_id(test_id: str, text: str, removed: dict[str, str]) -> str | None:
    def fit(old: str) -> tuple[bool, float]:
        has_its_name = old.rpartition("::")[-1] == test_id.rpartition("::")[-1]
        return has_its_name, SequenceMatcher(None, code_of(removed[old]), code_of(text)).ratio()

    best = max(removed, key=fit, default=None)
    return best if best and fit(best) > (False, RENAME_SIMILARITY) else None


def ask_git(repo: Path, tip: str, walked: set[str], test_id: str) -> Answer:
    edited, path = None, file_of(test_id)
    for commit in git(repo, "log", "--format=%H", "--no-merges", tip, "--", path).split():
        text = tests_in(repo, commit, path).get(test_id) if commit in walked else None
        if text is None:
            continue
        if not git(repo, "log", "-n1", "--format=%P", commit).strip():
            return Answer(commit, edited)
        before = tests_in(repo, f"{commit}^", path)
        if test_id in before:
            if before[test_id] != text and code_of(before[test_id]) != code_of(text):
                edited = edited or commit
            continue
        removed = removed_by(repo, commit)
        former = former_id(test_id, text, removed)
        if former is None:
            return Answer(commit, edited)
        if code_of(removed[former]) != code_of(text):
            edited = edited or commit
        earlier = ask_git(repo, f"{commit}^", walked, former)
        return Answer(earlier.born, edited or earlier.edited)
    return Answer(None, edited)


def explain(test: dict[str, Any], key: str, theirs: Answer, wanted: str | None) -> str:
    events = {(event["commit"], event["kind"]) for event in test["events"]}
    if commit_of(test[key]) == wanted:
        return AGREES
    if key == "last_changed" and (wanted, "tidied") in events:
        return "git's commit only tidied it"
    if (theirs.born, "moved") in events:
        return "we link it to an earlier test, and git does not"
    if commit_of(test["born"]) not in (theirs.born, None):
        return "git links it to a removed test with like lines"
    return "other"


def commit_of(event: dict[str, Any] | None) -> str | None:
    return event["commit"] if event else None


@click.command(help=__doc__)
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("report", type=click.File())
@click.option("--sample", default=100, show_default=True, help="How many of each kind of event, at most.")
@click.option("--seed", default=0, show_default=True)
def main(repo: Path, report: Any, sample: int, seed: int) -> None:
    history = json.load(report)
    walked = {change["head"] for change in history["changes"]}
    warnings.simplefilter("ignore")  # Old code has invalid escapes.
    tallies: dict[str, Counter[str]] = {"born": Counter(), "last_changed": Counter(), "last_edited": Counter()}
    for test in random.Random(seed).sample(history["tests"], len(history["tests"])):
        if all(tally.total() >= sample for tally in tallies.values()):
            break
        if test["id"] not in tests_in(repo, history["tip"], file_of(test["id"])):
            continue  # inherited, or a doctest
        theirs = ask_git(repo, history["tip"], walked, test["id"])
        for key, wanted in (("born", theirs.born), ("last_changed", theirs.edited), ("last_edited", theirs.edited)):
            ours = commit_of(test[key])
            if (ours or wanted) and tallies[key].total() < sample:
                outcome = explain(test, key, theirs, wanted)
                tallies[key][outcome] += 1
                if outcome != AGREES:
                    click.echo(f"{key} of {test['id']}: we say {ours!s:.8}, git {wanted!s:.8}: {outcome}")
    for key, tally in tallies.items():
        click.echo(f"{key}: {tally.pop(AGREES, 0)} agree; the rest: {dict(tally)}")


if __name__ == "__main__":
    main()
