"""Test code as a set of small facts, so that two versions can be compared however each is arranged."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from auditor.survival.following.stand_ins import names_of
from auditor.survival.following.supplies import MAKE_STAND_INS, is_stand_in
from auditor.symbolic.condensing import expand
from auditor.symbolic.queries import last_name, library_call, root, subterms
from auditor.symbolic.step_kinds import owner_of
from auditor.symbolic.terms import (
    AttributeTerm,
    BinaryTerm,
    CallTerm,
    ClassSummary,
    CompareTerm,
    External,
    FunctionSummary,
    KeywordTerm,
    PairTerm,
    Patched,
    Ref,
    Stored,
    SubscriptTerm,
    Term,
)
from auditor.syntax.tree import NONE, AnyConstant, Node, Str, children

# Ways to write a stand-in, which say nothing about the code under test.
_PLUMBING = frozenset({*MAKE_STAND_INS, "PropertyMock", "return_value", "side_effect", "new_callable", "environ"})


Role = Literal[
    "input",  # what the test calls, passes, sets or reads
    "stand-in",  # a mock, stub or fake, with its answers
    "surroundings",  # a path, or a step that uses only libraries
]


class Fact(NamedTuple):
    """That the code uses a name, or gives a literal under that name."""

    name: str
    value: AnyConstant | None = None


class Place(NamedTuple):
    """Where in the code a fact arises."""

    names: tuple[str, ...] = ()  # of the calls, parameters, keys and members around it, outermost first
    role: Role = "input"

    def within(self, *names: str) -> "Place":
        return Place((*self.names, *names), self.role)

    def as_part_of(self, role: Role) -> "Place":
        return Place(self.names, role)

    @property
    def innermost(self) -> str:
        return self.names[-1] if self.names else ""


class Facts:
    """Those of some claims and steps. `parameters` names what a call's positional arguments fill, if that is known."""

    def __init__(
        self, claims: Iterable[Term], steps: Sequence[Term], parameters: Callable[[CallTerm], Sequence[str]]
    ) -> None:
        self._parameters = parameters
        self.places: dict[Fact, set[Place]] = {}
        self.methods: set[str] = set()  # of its fakes
        self._first_place: dict[int, Place] = {}  # by the id of a term
        self._seen: set[tuple[int, str]] = set()
        for claim in claims:
            self._read(claim, Place())
        # A step that prepares an object stands where that object is used, so the users have to be read first.
        patches = [step for step in steps if type(step) is Patched]
        for step in (*patches, *reversed(steps)):
            if id(step) not in self._first_place:
                place = self._first_place.get(id(owner_of(step)), Place())
                self._read(step, place.as_part_of("surroundings") if uses_only_libraries(step) else place)
        self.names = {fact.name for fact in self.places}
        self.values = {fact.value for fact in self.places}

    def missing_from(self, other: "Facts") -> dict[Fact, set[Place]]:
        return {fact: places for fact, places in self.places.items() if fact not in other.places}

    def _read(self, node: Node, place: Place) -> None:
        term = expand(node) if isinstance(node, Term) else node
        if isinstance(term, AnyConstant):
            if term != NONE:
                self._note(Fact(place.innermost, term), place)
        elif (id(term), place.innermost) not in self._seen:
            self._seen.add((id(term), place.innermost))
            self._first_place.setdefault(id(term), place)
            self._read_parts(term, place)

    def _read_parts(self, term: Node, place: Place) -> None:
        match term:
            case Patched(target=target, value=value) | Stored(target=target, value=value):
                inside = place.as_part_of("stand-in") if is_stand_in(value) or is_on_stand_in(term) else place
                self._read(target, inside)
                self._read(value, inside.within(*names_along(target)))
            case CallTerm():
                self._read_call(term, place)
            case AttributeTerm(value=owner, name=name) | SubscriptTerm(value=owner, index=Str(value=name)):
                self._note_name(name, place.within(*names_along(owner)))
                self._read(owner, place)
            case KeywordTerm(name=str(name), value=value) | PairTerm(key=Str(value=name), value=value):
                self._read_argument(name, value, place)
            case Ref(path=path):  # Its module tells it from a namesake.
                self._note_name(last_name(term), place)
                self._note_name(PurePosixPath(path).stem, place.within(last_name(term)))
            case External(name=dotted):
                self._note_name(last_name(term), place)
                self._note_name(dotted.partition(".")[0], place.as_part_of("surroundings"))
            case ClassSummary(members=members):
                self.methods |= names_of(members)
                self._read_all(children(term), place)
            case FunctionSummary(result=result, effects=effects):
                self._read_all((result, *effects), place.as_part_of("stand-in"))
            case BinaryTerm(op="/", right=Str()):
                self._read_all(children(term), place.as_part_of("surroundings"))
            case BinaryTerm(op=op) | CompareTerm(op=op):
                self._note_name(op, place)
                self._read_all(children(term), place)
            case _:
                self._read_all(children(term), place)

    def _read_all(self, parts: Iterable[Node], place: Place) -> None:
        for part in parts:
            self._read(part, place)

    def _read_call(self, call: CallTerm, place: Place) -> None:
        if is_stand_in(call):
            place = place.as_part_of("stand-in")
        self._read(call.function, place)
        place = place.within(*names_along(call.function)[-1:])
        parameters = self._parameters(call)
        for name, value in zip(parameters, call.args, strict=False):
            self._read_argument(name, value, place)
        self._read_all((*call.args[len(parameters) :], *call.keywords), place)

    def _read_argument(self, name: str, value: Term, place: Place) -> None:
        self._note_name(name, place)
        self._read(value, place if name in _PLUMBING else place.within(name))

    def _note_name(self, name: str, place: Place) -> None:
        if name and name not in _PLUMBING:
            self._note(Fact(name), place.within(name))

    def _note(self, fact: Fact, place: Place) -> None:
        self.places.setdefault(fact, set()).add(place)


def is_on_stand_in(step: Patched | Stored) -> bool:
    owner = root(step.target)
    if type(owner) is CallTerm and library_call(owner) == "type":  # which is how a mock is given a property
        return all(map(is_stand_in, owner.args))
    return type(owner) is Patched or is_stand_in(owner)


def names_along(term: Term) -> list[str]:
    """`load`, `rows` and `id` for `patch("db.load").return_value.rows["id"]`."""
    return [name for name in _names_along(term) if name not in _PLUMBING]


def _names_along(term: Term) -> Iterator[str]:
    match expand(term):
        case AttributeTerm(value=owner, name=name) | SubscriptTerm(value=owner, index=Str(value=name)):
            yield from _names_along(owner)
            yield name
        case Patched(target=target):
            yield from _names_along(target)
        case Ref() | External() as named:
            yield last_name(named)


def uses_only_libraries(step: Term) -> bool:
    return not isinstance(step, (Patched, Stored)) and Ref not in map(type, subterms(step))
