"""The doctests that pytest would find in a module or a text file."""

import posixpath

from auditor.collect.collector import Test
from auditor.collect.settings import read_text
from auditor.git.tree import Tree
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import ClassDef, FunctionDef


def module_doctests(project: Project, path: str) -> list[Test]:
    module = project.module(path)
    module_id = f"{path}::{_imported_name(project, path)}"
    tests: dict[str, Test] = {}
    if module.doctest:
        tests[module_id] = Test(module_id, path, "doctest", doctest=module.doctest)
    for definition in module.definitions():
        node = definition.node
        if not isinstance(node, (FunctionDef, ClassDef)) or not node.doctest:
            continue
        # A decorated def may outlive the rebinding of its name, as a property's getter does.
        if node.decorators or definition in module.find(definition.qualname):
            test_id = f"{module_id}.{definition.qualname}"
            tests[test_id] = Test(test_id, path, "doctest", Symbol(path, definition.qualname), doctest=node.doctest)
    return list(tests.values())


def text_doctests(tree: Tree, path: str) -> list[Test]:
    try:
        text = read_text(tree, path).replace("\r\n", "\n")
    except ValueError:
        return []
    if ">>>" not in text:
        return []
    return [Test(f"{path}::{posixpath.basename(path)}", path, "doctest", doctest=text)]


def _imported_name(project: Project, path: str) -> str:
    """The dotted name under which pytest imports a file."""
    relative = path[len(project.layout.base_folder(path)) :].lstrip("/")
    return relative.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
