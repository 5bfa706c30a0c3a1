"""The private production names that a patch introduced, and whether a piece of test code names one."""

from collections.abc import Iterable, Iterator, Mapping, Set

from auditor.changes.renames import defined_in, stands_for
from auditor.project.bindings import header, is_dead
from auditor.project.layout import module_stem
from auditor.project.mentions import packed, spells
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_private
from auditor.syntax.import_targets import import_loaded, import_target, text_pattern
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Node, dotted, walk
from auditor.syntax.use_scopes import Chain

_BY_STRING = frozenset({"patch", "object", "setattr", "getattr", "delattr", "hasattr", "dict", "spy"})
_BY_STRING |= {"import_module", "__import__", "importorskip", "attrgetter", "methodcaller"}


class NewPrivates:
    def __init__(self, base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> None:
        self._base, self._head = base, head
        self._unheard_of: dict[str, bool] = {}
        paths = [path for path in sorted(changed) if path in head.layout.python and head.role(path) == "production"]
        before, after = defined_in(base, paths), defined_in(head, paths)
        # Renamed code is not new, unless its public name is still there for tests to use.
        kept = {new for old, new in renames.items() if _is_private(old) or stands_for(head, old) != new}
        arrived = [*(Symbol(path, "") for path in paths if path not in base.tree.files), *after]
        self.symbols = {each for each in arrived if _is_private(each) and each not in before and each not in kept}
        self._attributes = {each.name: head.dotted_name(each) for each in self.symbols if each.parent.qualname}
        for symbol, definition in after.items():
            if definition.kind == "function" and (symbol not in before or before[symbol].node != definition.node):
                owner = head.dotted_name(symbol.parent)
                self._attributes |= {name: f"{owner}.{name}" for name in _assigned_privates(definition)}
        self._attributes = {name: label for name, label in self._attributes.items() if not _occurs(base, paths, name)}
        self._aliases = {
            name
            for path in (paths if self.symbols else ())
            for name in head.module(path).bindings.keys() - base.module(path).bindings.keys()
            if stands_for(head, Symbol(path, name)) in self.symbols
        }
        names = {_own_name(symbol) for symbol in self.symbols} | self._aliases | self._attributes.keys()
        self._needles = [name.encode() for name in names]

    def __bool__(self) -> bool:
        return bool(self._needles)

    def may_be_in(self, code: Module | Node) -> bool:
        """A quick test that never misses."""
        data = packed(code)
        return any(needle in data for needle in self._needles)

    def named_in(self, site: Symbol, nodes: Node) -> Iterator[str]:
        """The dotted names of those that some test code spells out."""
        imported = {node[1]: ":" + import_target(node) for node in walk(nodes) if node[0] in ("import", "from")}
        for node in walk(nodes):
            if node[0] in ("import", "from"):
                yield from self._in_dotted(site.path, import_loaded(node))
            elif node[0] in ("name", "attr"):
                yield from self._in_expression(site, node, imported)
            elif node[0] == "call" and (dotted(node[1]) or ("",))[-1] in _BY_STRING:
                for text in (text_pattern(each) for each in (*node[2][:2], *(kw[2] for kw in node[3]))):
                    yield from self._in_dotted(site.path, text)
                    yield from self._in_expression(site, ("attr", node[2][0], text), imported) if node[2] else ()
            elif node[0] == "call" and node[1][-1] == "multiple" and node[2]:
                for _, name, _ in node[3]:
                    yield from self._in_dotted(site.path, f"{text_pattern(node[2][0])}.{name}")
                    yield from self._in_expression(site, ("attr", node[2][0], name or ""), imported)
            elif node[0] == "str" and "." in node[1] and " " not in node[1]:  # perhaps patched through a constant
                yield from self._in_dotted(site.path, node[1], by_attribute=False)

    def _in_dotted(self, path: str, name: str, by_attribute: bool = True) -> Iterator[str]:
        parts = name.split(".")
        for length in range(1, len(parts) + 1):
            if parts[length - 1]:
                yield from self._in_chain(path, (":" + ".".join(parts[:length]),), parts[length - 1])
        if by_attribute and len(parts) > 1 and self._is_new_attribute(parts[-1]):
            yield self._attributes[parts[-1]]

    def _in_expression(self, site: Symbol, node: Node, imported: dict[str, str]) -> Iterator[str]:
        name, chain = node[-1], dotted(node)
        if node[0] == "attr" and self._is_new_attribute(name) and not self._is_tests_own(site, node):
            yield self._attributes[name]
        elif chain:
            yield from self._in_chain(site.path, (imported.get(chain[0], chain[0]), *chain[1:]), name)
        if node[0] == "attr" and (not chain or not self._head.resolve(site.path, chain[:1]).symbol):
            # A module that a fixture or `import_module` handed over.
            found = (each for each in self.symbols if each.qualname == name and not self._is_tests_own(site, node))
            yield from (self._head.dotted_name(each) for each in found if self._is_unheard_of(name))

    def _in_chain(self, path: str, chain: Chain, spelled: str) -> Iterator[str]:
        """An old public name that now leads to a new private one is no leak, so the spelling must be new too."""
        if is_private(spelled) or spelled in self._aliases:
            symbol, _, rest = self._head.resolve(path, chain)
            if symbol and not rest:
                found = symbol if symbol in self.symbols else symbol.qualname and stands_for(self._head, symbol)
                if found and found in self.symbols:
                    yield self._head.dotted_name(found)

    def _is_new_attribute(self, name: str) -> bool:
        return name in self._attributes and self._is_unheard_of(name)

    def _is_unheard_of(self, name: str) -> bool:
        """On an object of unknown class, a name proves something only if no older code had it."""
        if name not in self._unheard_of:
            self._unheard_of[name] = not _occurs(self._base, self._base.modules("production"), name)
        return self._unheard_of[name]

    def _is_tests_own(self, site: Symbol, node: Node) -> bool:
        """`self._helper`, in a class that extends nothing from production."""
        if node[1] not in (("name", "self"), ("name", "cls")):
            return False
        lineage = self._head.mro(site.parent) if site.parent.qualname else ()
        return all(isinstance(cls, str) or self._head.role(cls.path) != "production" for cls in lineage)


def naming_sites(project: Project, privates: NewPrivates, paths: Iterable[str]) -> dict[Symbol, set[str]]:
    """Each definition, import or module body that spells new private names, with those names."""
    sites: dict[Symbol, set[str]] = {}
    for path in paths:
        module = project.module(path)
        if not privates.may_be_in(module):
            continue
        loose = tuple(node for node, conditions in module.statements() if node[0] == "expr" and not is_dead(conditions))
        pieces = [(Symbol(path, ""), loose)] + [
            (Symbol(path, found.qualname), _code(found))
            for found in module.definitions()
            if not is_dead(found.conditions) and privates.may_be_in(found.node)
        ]
        for site, code in pieces:
            if names := set(privates.named_in(site, code)):
                sites.setdefault(site, set()).update(names)
    return sites


def _code(definition: Definition) -> Node:
    node = definition.node
    if definition.kind == "function":
        return (*node[2], *node[3], *definition.body)
    if definition.kind == "class":
        return (*node[2], *node[3], *node[4])
    return (node,) if definition.kind == "import" else header(node)


def _own_name(symbol: Symbol) -> str:
    return symbol.name or module_stem(symbol.path)


def _is_private(symbol: Symbol) -> bool:
    return is_private(_own_name(symbol)) and _own_name(symbol) != "_"


def _assigned_privates(function: Definition) -> Iterator[str]:
    for node in walk(function.body):
        targets = (part for part in walk(node[1]) if part[0] == "attr") if node[0] == "assign" else ()
        yield from (name for _, owner, name in targets if owner[0] == "name" and is_private(name))


def _occurs(project: Project, paths: list[str], name: str) -> bool:
    return any(spells(project.module(path), [name]) for path in paths)
