"""The names that a patch takes out of the modules and classes that it edits."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from auditor.project.bindings import is_dead
from auditor.project.layout import folder_of, module_stem
from auditor.project.project import Project
from auditor.project.stars import star_module
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Assign, Attribute, ClassDef, Display, Expr, For, Statement, WithItem
from auditor.syntax.queries import walk


class Losses:
    """They may still be found elsewhere, as when a method moves to a base class. They only say where to look."""

    def __init__(self, base: Project, head: Project, paths: Iterable[str], renames: Mapping[Symbol, Symbol]) -> None:
        self.modules: set[str] = set()  # the names of deleted modules and folders
        self.by_module: dict[str, set[str]] = {}  # the names that each path no longer binds
        self.members: dict[str, list[Symbol]] = {}  # with the classes on the base that had them
        for path in paths:
            old, new = base.module(path), head.module(path)
            if path not in head.tree.files:
                self.modules.add(module_stem(path))
                self.modules.update(path.split("/")[:-1] if _is_last_in_folder(head, path) else ())
            starred = (source.bindings for source in _lost_stars(base, path, old, new))
            if lost := (_running_names(old) - _running_names(new)).union(*starred):
                self.by_module[path] = lost
            for definition in old.definitions():
                if definition.kind == "class":
                    cls = Symbol(path, definition.qualname)
                    for name in _lost_members(base, head, cls, renames.get(cls, cls)):
                        self.members.setdefault(name, []).append(cls)

    @cached_property
    def globals(self) -> set[str]:
        return self.modules.union(*self.by_module.values())

    @cached_property
    def names(self) -> set[str]:
        return self.globals | self.members.keys()


def stored_attributes(definitions: Iterable[Definition]) -> set[str]:
    """The attributes that some code assigns to, on any object."""
    code = tuple(each.body if each.function else each.node for each in definitions if each.kind != "class")
    targets = [node.targets for node in walk(code) if isinstance(node, Assign)]
    targets += [(node.target,) for node in walk(code) if isinstance(node, (For, WithItem)) and node.target]
    return {name for each in targets for name in _attributes_among(each)}


def own_definitions(project: Project, cls: Symbol) -> list[Definition]:
    return [member for each in project.bindings(cls) if each.members for member in each.members.ordered]


def _attributes_among(targets: Iterable[Expr]) -> Iterator[str]:
    for target in targets:
        if isinstance(target, Attribute):
            yield target.name
        elif isinstance(target, Display):
            yield from _attributes_among(target.items)


def _running_names(module: Module) -> set[str]:
    return {each.name for each in module.ordered if not is_dead(each.conditions)}


def _is_last_in_folder(head: Project, path: str) -> bool:
    return folder_of(path) not in head.layout.holds_code


def _lost_stars(base: Project, path: str, old: Module, new: Module) -> Iterator[Module]:
    kept = {star.node for star in new.bindings.get("*", ())}
    for star in old.bindings.get("*", ()):
        if star.node not in kept:
            yield base.module(base.locate(path, star_module(star)).module)


def _lost_members(base: Project, head: Project, old: Symbol, new: Symbol) -> set[str]:
    before, after = own_definitions(base, old), own_definitions(head, new)
    if _bases(base, old) != _bases(head, new):
        before += [member for ancestor in base.ancestors(old) for member in own_definitions(base, ancestor)]
    kept: set[Statement] = {each.node for each in after}
    rewritten = [each for each in before if each.node not in kept]
    if not rewritten:
        return set()
    unedited = {each.node for each in before}
    offered = {each.name for each in after} | stored_attributes(each for each in after if each.node not in unedited)
    return ({each.name for each in rewritten} | stored_attributes(rewritten)) - offered


def _bases(project: Project, cls: Symbol) -> list[tuple[Expr, ...]]:
    return [each.heading.bases for each in project.bindings(cls) if isinstance(each.heading, ClassDef)]
