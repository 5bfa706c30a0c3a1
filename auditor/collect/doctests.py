"""The doctests that pytest would find in a module or a text file."""

import posixpath

from auditor.collect.collector import Test
from auditor.collect.settings import read_text
from auditor.git.tree import Tree
from auditor.project.project import Project
from auditor.project.symbol import Symbol


def module_doctests(project: Project, path: str) -> list[Test]:
    module = project.module(path)
    imported_as = path[len(project.layout.base_folder(path)) :].lstrip("/")
    name = imported_as.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    tests = [Test(f"{path}::{name}", path, "doctest", doctest=module.doctest)] if module.doctest else []
    for definition in module.definitions():
        if definition.kind in ("function", "class") and definition.node[-1]:
            test_id, symbol = f"{path}::{name}.{definition.qualname}", Symbol(path, definition.qualname)
            if definition in module.find(definition.qualname) or definition.decorators:  # a property and its setter
                tests.append(Test(test_id, path, "doctest", symbol, doctest=definition.node[-1]))
    return list({test.id: test for test in tests}.values())


def text_doctests(tree: Tree, path: str) -> list[Test]:
    try:
        text = read_text(tree, path).replace("\r\n", "\n")
    except ValueError:
        return []
    return [Test(f"{path}::{posixpath.basename(path)}", path, "doctest", doctest=text)] if ">>>" in text else []
