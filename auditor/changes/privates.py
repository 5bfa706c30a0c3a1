"""The private production names that a patch introduced, and whether a piece of test code names one."""

from collections.abc import Iterable, Iterator, Mapping, Set

from auditor.changes.renames import defined_in, stands_for
from auditor.models.patching import TAKE_NAMES
from auditor.project.bindings import header, is_dead
from auditor.project.layout import module_stem
from auditor.project.mentions import any_word_contains
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_private
from auditor.syntax.import_targets import import_loaded, import_target, text_pattern
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Assign, Attribute, Call, ClassDef, ExprStatement, FunctionDef, Import, ImportFrom, Name
from auditor.syntax.queries import dotted, final_name, walk
from auditor.syntax.tree import Str, Tree
from auditor.syntax.uses import Chain
from auditor.syntax.words import words_in

LocalImports = Mapping[str, str]  # the start of a chain, by the name that an import in the code binds


class NewPrivates:
    def __init__(self, base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> None:
        self._base, self._head = base, head
        self._unheard_of: dict[str, bool] = {}
        paths = [path for path in sorted(changed) if path in head.layout.python and head.role(path) == "production"]
        before, after = defined_in(base, paths), defined_in(head, paths)
        # Renamed code is not new, unless its public name is still there for tests to use.
        renamed = {new for old, new in renames.items() if _is_private(old) or stands_for(head, old) != new}
        new_modules = [Symbol(path, "") for path in paths if path not in base.tree.files]
        self.symbols = set(filter(_is_private, (*new_modules, *after))) - before.keys() - renamed
        # Private members and instance attributes, each with its dotted name. Of several namesakes, the last is shown.
        attributes = {each.name: head.dotted_name(each) for each in sorted(self.symbols) if each.parent.qualname}
        for symbol, definition in after.items():
            if definition.kind == "function" and (symbol not in before or before[symbol].node != definition.node):
                owner = head.dotted_name(symbol.parent)
                attributes |= {name: f"{owner}.{name}" for name in _assigned_privates(definition)}
        self._attributes = {name: label for name, label in attributes.items() if not _occurs(base, paths, name)}
        self._aliases = set(self._new_aliases(paths)) if self.symbols else set()
        self.spellings = {*map(_own_name, self.symbols), *self._aliases, *self._attributes}

    def __bool__(self) -> bool:
        return bool(self.spellings)

    def may_be_among(self, words: Iterable[str]) -> bool:
        """A quick test of whether code with these words could name one."""
        return any_word_contains(words, self.spellings)

    def named_in(self, site: Symbol, code: Tree) -> Iterator[str]:
        """The dotted names of those that some test code spells out."""
        nodes = list(walk(code))
        imports = [node for node in nodes if isinstance(node, (Import, ImportFrom))]
        imported = {statement.bound_name: ":" + import_target(statement) for statement in imports}
        for node in nodes:
            match node:
                case Name() | Attribute():
                    yield from self._in_reference(site, node, imported)
                case Call():
                    yield from self._in_string_arguments(site, node, imported)
                case Str(value=text) if "." in text and " " not in text:  # perhaps patched through a constant
                    yield from self._along_dotted(site.path, text)
                case Import() | ImportFrom():
                    yield from self._in_dotted(site.path, import_loaded(node))

    def _new_aliases(self, paths: list[str]) -> Iterator[str]:
        for path in paths:
            for name in self._head.module(path).bindings.keys() - self._base.module(path).bindings.keys():
                if stands_for(self._head, Symbol(path, name)) in self.symbols:
                    yield name

    def _in_string_arguments(self, site: Symbol, call: Call, imported: LocalImports) -> Iterator[str]:
        """As in `patch("shop._fee")`, `setattr(shop, "_fee", ...)` and `patch.multiple(shop, _fee=...)`."""
        subject = call.args[0] if call.args else None
        function = final_name(call.function)
        if function in TAKE_NAMES and dotted(call.function):
            arguments = (*call.args[:2], *(argument.value for argument in call.keywords))
            dotted_names = attributes = [text_pattern(argument) for argument in arguments]
        elif function == "multiple" and subject:
            attributes = [argument.name or "" for argument in call.keywords]
            dotted_names = [f"{text_pattern(subject)}.{name}" for name in attributes]
        else:
            return
        for name in dotted_names:
            yield from self._in_dotted(site.path, name)
        if subject:
            for name in attributes:
                yield from self._in_reference(site, Attribute(subject, name), imported)

    def _in_dotted(self, path: str, name: str) -> Iterator[str]:
        yield from self._along_dotted(path, name)
        _, dot, last = name.rpartition(".")
        if dot and self._is_new_attribute(last):
            yield self._attributes[last]

    def _along_dotted(self, path: str, name: str) -> Iterator[str]:
        """Those that "a", "a.b" or "a.b.c" resolves to, given "a.b.c"."""
        parts = name.split(".")
        for length, part in enumerate(parts, start=1):
            if part:
                yield from self._in_chain(path, (":" + ".".join(parts[:length]),), part)

    def _in_reference(self, site: Symbol, node: Name | Attribute, imported: LocalImports) -> Iterator[str]:
        name, chain = final_name(node), dotted(node)
        may_be_production = isinstance(node, Attribute) and not self._is_tests_own(site, node)
        if may_be_production and self._is_new_attribute(name):
            yield self._attributes[name]
        elif chain:
            first, *attributes = chain
            yield from self._in_chain(site.path, (imported.get(first, first), *attributes), name)
        if may_be_production and not (chain and self._head.resolve(site.path, chain[:1]).symbol):
            # The owner is unknown, so it may be a module that a fixture or `import_module` handed over.
            for symbol in self.symbols:
                if symbol.qualname == name and self._is_unheard_of(name):
                    yield self._head.dotted_name(symbol)

    def _in_chain(self, path: str, chain: Chain, spelled: str) -> Iterator[str]:
        """An old public name that now leads to a new private one is no leak, so the spelling must be new too."""
        if not is_private(spelled) and spelled not in self._aliases:
            return
        symbol, _, rest = self._head.resolve(path, chain)
        if symbol is None or rest:
            return
        if symbol not in self.symbols and symbol.qualname:
            symbol = stands_for(self._head, symbol)
        if symbol and symbol in self.symbols:
            yield self._head.dotted_name(symbol)

    def _is_new_attribute(self, name: str) -> bool:
        return name in self._attributes and self._is_unheard_of(name)

    def _is_unheard_of(self, name: str) -> bool:
        """On an object of unknown class, a name proves something only if no older code had it."""
        if name not in self._unheard_of:
            self._unheard_of[name] = not _occurs(self._base, self._base.spelling([name], "production"), name)
        return self._unheard_of[name]

    def _is_tests_own(self, site: Symbol, node: Attribute) -> bool:
        """Whether it is like `self._helper`, in a class that extends nothing from production."""
        if node.value not in (Name("self"), Name("cls")):
            return False
        lineage = self._head.mro(site.parent) if site.parent.qualname else ()
        return all(isinstance(cls, str) or self._head.role(cls.path) != "production" for cls in lineage)


def naming_sites(project: Project, privates: NewPrivates, paths: Iterable[str]) -> dict[Symbol, set[str]]:
    """Each definition, import or module body that spells new private names, with those names."""
    sites: dict[Symbol, set[str]] = {}
    for path in paths:
        module = project.module(path)
        if not privates.may_be_among(module.words):
            continue
        running = (statement for statement, conditions in module.statements() if not is_dead(conditions))
        pieces: list[tuple[str, Tree]] = [("", tuple(each for each in running if isinstance(each, ExprStatement)))]
        for definition in module.definitions():
            if not is_dead(definition.conditions) and privates.may_be_among(words_in(definition.node)):
                pieces.append((definition.qualname, _own_code(definition)))
        for qualname, code in pieces:
            site = Symbol(path, qualname)
            if names := set(privates.named_in(site, code)):
                sites.setdefault(site, set()).update(names)
    return sites


def _own_code(definition: Definition) -> Tree:
    """A definition's code, without that of its members."""
    node = definition.node
    match node:
        case FunctionDef():
            return (*node.parameters, *node.decorators, *definition.body)
        case ClassDef():
            return (*node.bases, *node.keywords, *node.decorators)
        case Import() | ImportFrom():
            return node
    return header(node)


def _own_name(symbol: Symbol) -> str:
    return symbol.name or module_stem(symbol.path)


def _is_private(symbol: Symbol) -> bool:
    return is_private(_own_name(symbol)) and _own_name(symbol) != "_"


def _assigned_privates(function: Definition) -> Iterator[str]:
    """The `_total` of `self._total = 0`."""
    targets = tuple(node.targets for node in walk(function.body) if isinstance(node, Assign))
    for node in walk(targets):
        if isinstance(node, Attribute) and isinstance(node.value, Name) and is_private(node.name):
            yield node.name


def _occurs(project: Project, paths: list[str], name: str) -> bool:
    return any(name in project.module(path).words for path in paths)
