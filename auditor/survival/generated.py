"""Tests that exist only once code has run: a hook's own items and files, and functions that a module sets by name."""

from collections.abc import Iterator, Set

from msgspec.structs import replace

from auditor.collect.lookups import spelled
from auditor.collect.presumed import file_hook
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.survival.data_files import data_loss
from auditor.survival.model import Loss
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.terms import CONTAINERS
from auditor.syntax.module import Module
from auditor.syntax.nodes import Node, body_of, digest, walk

_COLLECTORS = tuple(f"pytest.{name}" for name in ("Item", "Function", "Collector", "File", "Module", "Class"))
_REPORTING = ("repr_failure", "reportinfo", "__repr__")
_NAMESPACES = (("name", "globals"), ("name", "locals"), ("name", "vars"))


def generated_losses(
    before: NormalFormBuilder, after: NormalFormBuilder, changed: Set[str], data: list[str]
) -> Iterator[Loss]:
    """These tests have no ids, so a file's path stands for them. They never vote."""
    base, head = before.suite, after.suite
    yield from _case_files(base, head, changed, data)
    kept = {digest(each) for path in _test_modules(head, changed) for each in _making_tests(after, path)}
    for path in _test_modules(base, changed):
        if lost := [each for each in _making_tests(before, path) if digest(each) not in kept]:
            yield Loss(
                kind="rewritten",
                tests=(path,),
                path=path,
                qualname=next((each[1] for each in lost if each[0] in ("def", "class")), ""),
                detail="makes tests as it runs, and the patch changes the code that does so",
                certain=False,
                content=digest((lost, _making_tests(after, path))),
            )


def _test_modules(suite: Suite, paths: Set[str]) -> list[str]:
    return [path for path in sorted(paths & suite.project.layout.python) if suite.project.role(path) == "test"]


def _case_files(base: Suite, head: Suite, changed: Set[str], data: list[str]) -> Iterator[Loss]:
    new = changed & head.tree.files.keys()
    for path in data:
        hook = file_hook(base.lookups, base.plugins_for(path), path)
        copies = (each for each in new if head.tree.files[each] == base.tree.files[path])
        if hook and not any(file_hook(head.lookups, head.plugins_for(each), each) for each in copies):
            done = "rewritten" if path in head.tree.files else "deleted"
            detail = f"was {done}, and {hook} collects tests from such files"
            yield replace(data_loss(base, head, path, path), detail=detail)


def _making_tests(forms: NormalFormBuilder, path: str) -> list[Node]:
    """The statements that make tests, and the module's own definitions that they use."""
    module = forms.suite.project.module(path)
    found = [_essence(each) for each in module.body if _sets_tests(module, each)]
    found += [_collector(forms, path, each) for each in module.body if _is_collector(module, each)]
    seen: set[str] = set()
    for statement in found:
        for name in sorted({node[1] for node in walk(statement) if node[0] == "name"} - seen):
            seen.add(name)
            used = (each.node for each in module.bindings.get(name, ()) if each.kind in ("function", "variable"))
            found += [part for each in used for part in _rows(each) or [_essence(each)]]
    return found


def _collector(forms: NormalFormBuilder, path: str, cls: Node) -> Node:
    members = [each for each in cls[5] if each[0] != "def" or each[1] not in _REPORTING]
    meaning = forms.meaning_of(Symbol(path, f"{cls[1]}.runtest"))
    parts = (("str", meaning) if meaning and each[:2] == ("def", "runtest") else _essence(each) for each in members)
    return (*cls[:5], tuple(parts))


def _rows(statement: Node) -> list[Node]:
    """A table row by row, so that it may grow."""
    is_table = statement[0] == "assign" and statement[2][0] in CONTAINERS
    return [("assign", statement[1], row) for row in statement[2][1]] if is_table else []


def _is_collector(module: Module, statement: Node) -> bool:
    return statement[0] == "class" and any(spelled(module, base) in _COLLECTORS for base in statement[2])


def _sets_tests(module: Module, statement: Node) -> bool:
    """As with `setattr(TestCart, f"test_{name}", check)`, there or in a function that it calls."""
    if statement[0] not in ("for", "expr", "assign"):
        return False
    called = {node[1][1] for node in walk(statement) if node[0] == "call" and node[1][0] == "name"}
    helpers = [each.body for name in called for each in module.bindings.get(name, ()) if each.kind == "function"]
    for node in walk((statement, *helpers)):
        match node:
            case ("call", ("name", "setattr"), (_, name, _), _) if _is_test_name(name, statement):
                return True
            case ("assign", (("index", ("call", namespace, _, _), name),), _) if namespace in _NAMESPACES:
                if _is_test_name(name, statement):
                    return True
    return False


def _is_test_name(name: Node, statement: Node) -> bool:
    spelling = statement if name[0] == "name" else name
    return any(node[0] == "str" and node[1].lower().startswith("test") for node in walk(spelling))


def _essence(node: Node) -> Node:
    """With bodies unpacked, and without annotations."""
    if node[0] == "def":
        return (*node[:4], body_of(node), node[5])
    return (*node[:3], tuple(map(_essence, node[3])), node[4]) if node[0] == "for" else node
