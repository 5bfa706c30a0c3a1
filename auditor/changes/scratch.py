"""Imports of scratch code: folders that an agent keeps for its own working files."""

import re
from collections.abc import Iterable, Iterator, Set

from auditor.models.imports import LOADERS
from auditor.project.bindings import is_dead, right_hand_side
from auditor.project.mentions import any_word_contains
from auditor.project.project import Project
from auditor.syntax.module import Module
from auditor.syntax.nodes import Assign, Call, Name
from auditor.syntax.queries import body_of, dotted, walk
from auditor.syntax.tree import Node, Str, Tree
from auditor.syntax.words import words_in

_SYS_PATH = ("sys", "path")
_PLUGINS = "pytest_plugins"


def scratch_imports(project: Project, path: str, roots: tuple[str, ...]) -> dict[str, str]:
    """What a file imports from under any of `roots`, each with its root. A root is a dotted name or a folder."""
    return project.memo.recall((path, roots, "scratch"), _scratch_imports, project, path, roots)


def last_parts(roots: Iterable[str]) -> list[str]:
    """Code that imports from under a root spells one of these."""
    return [part for root in roots for part in _parts(root)[-1:]]


def is_under(root: str, path: str) -> bool:
    """Whether the root's parts stand together anywhere in a path."""
    return _slashed(root) in _slashed(path.removesuffix(".py"))


def _scratch_imports(project: Project, path: str, roots: tuple[str, ...]) -> dict[str, str]:
    project.memo.note(path)
    module = project.module(path)
    loaded_texts = list(_loaded_by_string(module))
    found: dict[str, str] = {}
    for root in roots:
        if any_word_contains(module.words, last_parts([root])):
            found |= dict.fromkeys(_imported_from(project, path, root), root)
        found |= {text: root for text in loaded_texts if is_under(root, text)}
    return found


def _imported_from(project: Project, path: str, root: str) -> Iterator[str]:
    for name in project.imported_names(path):
        file = project.locate(path, name).innermost
        if _slashed(name).startswith(_slashed(root)) or (file and is_under(root, file)):
            yield name.removesuffix(".*")


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[./\\]", name) if part]


def _slashed(name: str) -> str:
    return "/" + "/".join(_parts(name)) + "/"


def _loaded_by_string(module: Module) -> Iterator[str]:
    """The strings given to `import_module` and its kin, put on `sys.path`, or listed in `pytest_plugins`."""
    if not _may_load(module.words):
        return
    statements = tuple(statement for statement, conditions in module.statements() if not is_dead(conditions))
    functions = (definition.function for definition in module.definitions() if definition.function)
    function_bodies = tuple(body_of(function) for function in functions if _may_load(words_in(function.body)))
    for node in walk((*statements, *function_bodies)):
        if loaded := _what_it_loads(node):
            names = (part.id for part in walk(loaded) if isinstance(part, Name))
            constants = tuple(right_hand_side(definition) for name in names for definition in module.live(name))
            yield from (part.value for part in walk((loaded, constants)) if isinstance(part, Str))


def _may_load(words: Set[str]) -> bool:
    return not words.isdisjoint(LOADERS) or _PLUGINS in words or set(_SYS_PATH) <= words


def _what_it_loads(node: Node) -> Tree | None:
    if isinstance(node, Assign) and Name(_PLUGINS) in node.targets:
        return node.value
    if isinstance(node, Call):
        chain = dotted(node.function)
        if chain and (chain[-1] in LOADERS or chain[:2] == _SYS_PATH):
            return node.args, node.keywords
    return None
