"""How a patch changes what production code offers to a test, and what it asks of the test's stand-ins."""

from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from auditor.models.purity import PURE_FUNCTIONS
from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.following.edited import EditedDefinition, attributes_set
from auditor.survival.following.results import deciding_words
from auditor.survival.following.side import Side
from auditor.survival.versions import is_own_version
from auditor.symbolic.naming import Naming
from auditor.symbolic.normalise.call_arguments import Parameters, positional_names
from auditor.symbolic.queries import last_name
from auditor.symbolic.terms import AttributeTerm, CallTerm, Ref, Term
from auditor.syntax.nodes import Assign, Attribute, BoolOp, Call, Name
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Constant, Node
from auditor.syntax.uses import CALL
from auditor.syntax.words import words_in


class SignatureChange(NamedTuple):
    before: Parameters = ()
    after: Parameters = ()
    old_defaults: frozenset[tuple[str, Node]] = frozenset()  # by parameter, where leaving it out now means another


class InterfaceChange:
    def __init__(self, naming: Naming, old_files: Iterable[str], new_files: Iterable[str]) -> None:
        self._naming = naming
        self._signatures: dict[tuple[Symbol, bool], SignatureChange] = {}
        self._base = base = Side(naming.base, old_files)
        self._head = head = Side(naming.other_side(naming.base), new_files)
        self.taken_up = head.uses_missing_from(base)  # the names that code starts to use
        self.given_up = base.uses_missing_from(head)
        self.vanished = base.words - head.words
        self.arrived = head.words_missing_from(base)
        self.left = base.words_missing_from(head)

    def is_rename(self, old: str, new: str) -> bool:
        """Whether production code no longer has the one name, and starts to use the other."""
        return (old in self.vanished and new in self.taken_up) or (old, new) in self._renamed_attributes

    def is_reexport(self, old: Ref, new: Ref) -> bool:
        """Whether a module now imports, from elsewhere, a name that it used to define."""
        project = self._head.project
        if old.path not in project.tree.files:
            return False
        return project.resolve(old.path, tuple(old.qualname.split("."))).symbol == Symbol(new.path, new.qualname)

    def is_replacement(self, old: Term, new: Term) -> bool:
        """Whether the one function or class is gone, and the other is the project's too."""
        is_gone = last_name(old) in self._base.defined & self.vanished
        return is_gone and (type(new) is Ref or (type(new) is AttributeTerm and new.name in self._head.defined))

    def is_release(self, old: str, new: str) -> bool:
        """Whether the project's own version goes from the one to the other."""
        return is_own_version(self._base.project, old) and is_own_version(self._head.project, new)

    def words_used_before(self, names: Set[str]) -> set[str]:
        """By the code that the patch edits, and by the code with these names, as far as the changed files show."""
        return self._base.words_reached_from(names, known=self._words_used_by_edited_code)

    @cached_property
    def _words_used_by_edited_code(self) -> set[str]:
        own = {word for each in self._edited if each.old.kind != "import" for word in words_in(each.old.meaning)}
        return self._base.words_reached_from(own) | own

    def offers(self, name: str) -> bool:
        """Whether the changed files define a function or class of that name, at head."""
        return name in self._head.defined

    def is_edited(self, name: str) -> bool:
        return name in self._edited_names

    @cached_property
    def _edited_names(self) -> set[str]:
        return {each.new.name for each in self._edited if each.new.kind != "import"}

    def holds_old_code(self, name: str) -> bool:
        """Whether a function is edited, or has code that its callers used to have."""
        return self.is_edited(name) or name in self._extracted

    @cached_property
    def _extracted(self) -> set[str]:
        """The names of the new definitions that an edited function may hand its old work over to."""
        added = [each for symbol, each in self._head.definitions.items() if symbol not in self._base.definitions]
        found = set()
        for caller in self._edited:
            words = words_in(caller.new.meaning)
            found |= {each.name for each in added if each.name in words and caller.may_hand_over_to(each)}
        return found

    @cached_property
    def members_taken_up(self) -> set[str]:
        """With the names that a newly called function uses, however old it is."""
        project = self._head.project
        edited = ((symbol.path, each) for symbol, each in self._head.definitions.items())
        chains = {(path, chain) for path, new in edited for chain in new.uses.names if self.taken_up & set(chain)}
        symbols = {project.resolve(path, tuple(takewhile(CALL.__ne__, chain))).symbol for path, chain in chains}
        symbols |= {symbol for symbol in self._head.definitions if symbol.name in self.taken_up}
        called = (each for symbol in symbols if symbol for each in project.definitions(symbol) if each.function)
        return self.taken_up.union(self.special_methods, *(words_in(each.meaning) for each in called))

    def symbols_behind(self, names: Set[str]) -> frozenset[Symbol]:
        """The definitions that come, go or are edited, and that have or use one of these names."""
        differing = self._differing_words.items()
        return frozenset(symbol for symbol, words in differing if symbol.name in names or not names.isdisjoint(words))

    @cached_property
    def _differing_words(self) -> dict[Symbol, frozenset[str]]:
        before, after = self._base.words_of, self._head.words_of
        found = {each: before.get(each, frozenset()) ^ after.get(each, frozenset()) for each in before | after}
        return {symbol: words for symbol, words in found.items() if words}

    def only_computes(self, name: str) -> bool:
        """Whether a function of the changed files calls nothing that a test would need to keep it from."""
        functions = [each for each in self._head.definitions.values() if each.name == name and each.function]
        calls = (node for each in functions for node in walk(each.body) if type(node) is Call)
        return bool(functions) and all(final_name(each.function) in PURE_FUNCTIONS for each in calls)

    def positional_parameters(self, call: CallTerm, is_base: bool) -> list[str]:
        """The names of those that a call's positional arguments fill. Empty if they aren't known."""
        signature = next(iter(self.signatures(call.function)), SignatureChange())
        given = {each.name for each in call.keywords}
        return [
            name for name in positional_names(signature.before if is_base else signature.after) if name not in given
        ]

    @cached_property
    def deciding(self) -> set[str]:
        """The names that may decide the result of an old function, directly or through code that the patch adds."""
        found = {word for each in self._edited if each.new.function for word in each.deciding_words}
        added = {
            symbol: each for symbol, each in self._head.definitions.items() if symbol not in self._base.definitions
        }
        while reached := [symbol for symbol in added if symbol.name in found]:
            found.update(*(deciding_words(added.pop(symbol)) for symbol in reached))
        return found

    def was_probed(self, member: str) -> bool:
        return member in self._base.probed

    def is_class_taken_up(self, named: Ref) -> bool:
        symbol = Symbol(named.path, named.qualname)
        return symbol.name in self.taken_up and self._head.project.kind(symbol) == "class"

    def is_moved_call(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Whether code stopped calling the one dotted name, and started to call the other, maybe from elsewhere."""
        if old[-1] != new[-1]:
            return old[-1] in self.left and new[-1] in self.arrived
        if old[-1] in self.left or new[-1] in self.arrived:
            return True
        return not self.arrived.isdisjoint(set(new) - set(old))

    @cached_property
    def new_parameters(self) -> set[str]:
        """The names of those that old functions gain."""
        old_functions = {each.name for each in self._base.definitions.values()}
        gained = (each.partition(":") for each in self._head.parameters - self._base.parameters)
        return {parameter for function, _, parameter in gained if function in old_functions}

    @cached_property
    def required_parameters(self) -> set[str]:
        """The names of those that old functions gain, with no default."""
        return {name for each in self._edited for name in each.new_required_parameters}

    @cached_property
    def made_async(self) -> set[str]:
        return {each.new.name for each in self._edited if each.is_made_async}

    @cached_property
    def made_properties(self) -> set[str]:
        return {each.new.name for each in self._edited if each.is_made_property}

    @cached_property
    def special_methods(self) -> set[str]:
        """Those that code starts to call by `with` or `await`."""
        return {name for each in self._edited for name in each.new_special_methods}

    @cached_property
    def reshaped(self) -> set[str]:
        """The functions whose results have a new shape."""
        return {each.new.name for each in self._edited if each.has_new_result_shape}

    @cached_property
    def required_keys(self) -> set[str]:
        return {key for each in self._edited for key in each.new_required_keys} & self.taken_up

    @cached_property
    def edited_words(self) -> set[str]:
        """Those of the code that the patch adds, edits or deletes."""
        return self.arrived.union(self.left, *(words_in(each.new.meaning) for each in self._edited))

    def new_constant(self, term: Term) -> Constant | None:
        """The literal behind a constant or an enum member's value, if the patch adds it."""
        if type(term) is AttributeTerm and term.name == "value":
            term = term.value
        if type(term) is not Ref:
            return None
        symbol = Symbol(term.path, term.qualname.removesuffix(".value"))
        definition = self._head.definitions.get(symbol)
        value = assigned(definition) if definition and symbol not in self._base.definitions else None
        return value if isinstance(value, Constant) else None

    def signatures(self, function: Term) -> list[SignatureChange]:
        """Those that a call may go by. A method of an object whose class is unknown is looked up by its name."""
        if type(function) is Ref:
            return [self._signature(Symbol(function.path, function.qualname), is_bound=False)]
        if type(function) is AttributeTerm:
            return [self._signature(each, is_bound=True) for each in self._methods.get(function.name, ())]
        return []

    def _signature(self, symbol: Symbol, is_bound: bool) -> SignatureChange:
        if (symbol, is_bound) not in self._signatures:
            self._signatures[symbol, is_bound] = self._find_signature(symbol, is_bound)
        return self._signatures[symbol, is_bound]

    def _find_signature(self, symbol: Symbol, is_bound: bool) -> SignatureChange:
        before, after = self._naming.parameters(symbol, is_bound)
        was, now = (self._defaults(side, symbol, given) for side, given in ((self._base, before), (self._head, after)))
        # A default that the header spells out is a promise to callers, so pinning its old value is more than following.
        unedited = {each.name for each in before if each in after}
        return SignatureChange(before, after, frozenset((name, value) for name, value in was - now if name in unedited))

    def _defaults(self, side: Side, symbol: Symbol, parameters: Parameters) -> set[tuple[str, Node]]:
        """What each parameter comes to when it is left out: by the header, or by `name or value` in the body."""
        defaults: list[tuple[str, Node]] = [(each.name, each.default) for each in parameters if each.default]
        definition = side.definitions.get(symbol.child("__init__")) or side.definitions.get(symbol)
        for node in walk(definition.body if definition else ()):
            match node:
                case BoolOp(op="or", values=(Name(id=name), value)) | Assign(targets=(Name(id=name),), value=value):
                    defaults.append((name, value))
        return {(name, _literal(side.project, symbol.path, value)) for name, value in defaults}

    @cached_property
    def _renamed_attributes(self) -> set[tuple[str, str]]:
        """Those of instances. The old name may live on in other classes, but not in its own."""
        found = set()
        for symbol, new in self._head.definitions.items():
            if symbol.name == "__init__" and (old := self._base.definitions.get(symbol)) and old.node != new.node:
                members = [each for member, each in self._head.definitions.items() if member.parent == symbol.parent]
                kept = {name for each in members for name in (each.name, *attributes_set(each))}
                found |= {(was, now) for was, now in EditedDefinition(old, new).renamed_attributes if was not in kept}
        return found

    @cached_property
    def _methods(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for symbol, definition in self._head.definitions.items():
            if definition.function and symbol.parent.qualname and symbol in self._base.definitions:
                found.setdefault(symbol.name, []).append(symbol)
        return found

    @cached_property
    def _edited(self) -> list[EditedDefinition]:
        pairs = ((self._base.definitions.get(symbol), new) for symbol, new in self._head.definitions.items())
        return [EditedDefinition(old, new) for old, new in pairs if old and old.node != new.node]


def _literal(project: Project, path: str, value: Node) -> Node:
    """A value, or the literal that it names."""
    match value:
        case Name(id=name):
            symbol = project.resolve(path, (name,)).symbol
        case Attribute(value=Name(id=owner), name=name):
            symbol = project.resolve(path, (owner, name)).symbol
        case _:
            return value
    values = [assigned(each) for each in project.definitions(symbol)] if symbol else []
    return next((each for each in values if isinstance(each, Constant)), value)
