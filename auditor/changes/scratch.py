"""Imports of scratch code: folders that an agent keeps for its own working files."""

import re
from collections.abc import Iterator

from auditor.project.bindings import is_dead
from auditor.project.mentions import packed
from auditor.project.project import Project
from auditor.syntax.nodes import Node, dotted, walk

_LOADERS = frozenset(
    {"import_module", "__import__", "importorskip", "run_module", "run_path", "spec_from_file_location"}
    | {"SourceFileLoader", "syspath_prepend", "addsitedir"}
)


def scratch_imports(project: Project, path: str, roots: tuple[str, ...]) -> dict[str, str]:
    """What a file imports from under any of `roots`, each with its root. A root is a dotted name or a folder."""
    return project.memo.recall((path, roots, "scratch"), _scratch_imports, project, path, roots)


def is_under(root: str, path: str) -> bool:
    """Whether the root's parts stand together anywhere in a path."""
    return _slashed(root) in _slashed(path.removesuffix(".py"))


def _scratch_imports(project: Project, path: str, roots: tuple[str, ...]) -> dict[str, str]:
    project.memo.note(path)
    data = packed(project.module(path))
    found = {}
    for root in roots:
        if _slashed(root).split("/")[-2].encode() not in data:
            continue
        for name in project.imported_names(path):
            is_named = _slashed(name).startswith(_slashed(root))
            if is_named or any(is_under(root, file) for file in project.locate(path, name)[0][-1:]):
                found[name.removesuffix(".*")] = root
        found |= {text: root for text in _loaded_by_string(project, path) if is_under(root, text)}
    return found


def _slashed(name: str) -> str:
    return "/" + "/".join(filter(None, re.split(r"[./\\]", name))) + "/"


def _loaded_by_string(project: Project, path: str) -> Iterator[str]:
    """The strings given to `import_module` and its kin, put on `sys.path`, or listed in `pytest_plugins`."""
    module = project.module(path)
    code: list[Node] = [node for node, conditions in module.statements() if not is_dead(conditions)]
    code += [found.body for found in module.definitions() if found.kind == "function"]
    for node in walk(tuple(code)):
        if _loads(node):
            names = (part[1] for part in walk(node[2:]) if part[0] == "name")
            values = tuple(found.node[2] for name in names for found in module.live(name) if found.node[0] == "assign")
            yield from (part[1] for part in walk((node[2:], values)) if part[0] == "str")


def _loads(node: Node) -> bool:
    if node[0] == "assign":
        return ("name", "pytest_plugins") in node[1]
    chain = dotted(node[1]) if node[0] == "call" else None
    return chain is not None and (chain[-1] in _LOADERS or chain[:2] == ("sys", "path"))
