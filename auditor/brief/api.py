"""The stub files of a brief: one for each public module."""

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from auditor.brief.interface import Export, Interface, outermost
from auditor.brief.stubs import Member, StubWriter, members_of, name_of
from auditor.engine.patch import Patch
from auditor.project.symbol import Symbol

_DOCSTRING = re.compile(r'""".*?(?<!\\)"""', re.DOTALL)
_DOTTED_NAME = re.compile(r"[^\W\d][\w.]*")


class Api:
    def __init__(self, patch: Patch, interface: Interface) -> None:
        self._patch, self._interface = patch, interface
        self._project = patch.head.project
        self._modules: dict[str, list[Member]] = {}

    def files(self, subjects: Iterable[Symbol]) -> dict[str, str]:
        """By dotted module name. A class is shown whole, with the project's classes that the signatures name."""
        stubs: dict[Export, str] = {}
        pending = [outermost(symbol) for symbol in subjects]
        for symbol in pending:
            export = self._interface.export_of(symbol)
            if export and export not in stubs:
                stubs[export] = self._stub(export)
                pending += self._classes_named(symbol.path, stubs[export])
        by_module: dict[str, list[str]] = {}
        for export, stub in sorted(stubs.items()):
            by_module.setdefault(self._project.layout.module_name(export.module), []).append(stub)
        return {module: "\n\n\n".join(texts) + "\n" for module, texts in by_module.items()}

    def _stub(self, export: Export) -> str:
        symbol = export.symbol
        ancestors = self._project.ancestors(symbol) if self._project.kind(symbol) == "class" else []
        hidden = [each for each in ancestors if each != symbol and not self._interface.public_name(each)]
        writer = StubWriter("\n".join(self._old_source(each.path) for each in (symbol, *hidden)))
        inherited = self._members_of_classes(hidden)
        stubs = ("\n".join(writer.stub(each, export.name, inherited)) for each in self._definitions(symbol))
        return "\n\n\n".join(dict.fromkeys(stubs)) or f"{export.name} = ..."

    def _members_of_classes(self, classes: Iterable[Symbol]) -> list[Member]:
        """The first class to define a name supplies it."""
        found: list[Member] = []
        for node in (node for symbol in classes for node in self._definitions(symbol)):
            if isinstance(node, cst.ClassDef):
                taken = set(map(name_of, found))
                found += [member for member in members_of([node.body]) if name_of(member) not in taken]
        return found

    def _definitions(self, symbol: Symbol) -> list[Member]:
        if symbol.path not in self._modules:
            module = cst.parse_module(self._patch.head.tree.read(symbol.path))
            self._modules[symbol.path] = list(members_of(module.body))
        return [member for member in self._modules[symbol.path] if name_of(member) == symbol.qualname]

    def _classes_named(self, path: str, stub: str) -> Iterator[Symbol]:
        for name in dict.fromkeys(_DOTTED_NAME.findall(_DOCSTRING.sub("", stub))):
            symbol = self._project.resolve(path, tuple(name.split("."))).symbol
            is_ours = symbol and symbol.qualname and self._project.role(symbol.path) == "production"
            if symbol and is_ours and self._project.kind(symbol) == "class":
                yield outermost(symbol)

    def _old_source(self, path: str) -> str:
        base = self._patch.revisions.base
        return base.read(path).decode(errors="replace") if path in base.files else ""
