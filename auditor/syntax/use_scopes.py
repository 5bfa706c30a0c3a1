"""The uses seen so far in a function, kept scope by scope so that local names can be told from global ones."""

from typing import Literal

from auditor.syntax.nodes import FunctionDef
from auditor.syntax.uses import CALL, Chain, Uses

ChainField = Literal["names", "types", "stores"]  # of `Uses`


class LocalScope:
    def __init__(self) -> None:
        self.chains: set[tuple[ChainField, Chain]] = set()
        self.bound: dict[str, list[Chain | None]] = {}  # what each local stands for, where that is known
        self.declared_global: set[str] = set()
        self.waiting: list[FunctionDef] = []  # nested functions, which count once something names them

    def take_named_functions(self) -> list[FunctionDef]:
        if not self.waiting:
            return []
        named = {chain[0] for _, chain in self.chains}
        ready = [function for function in self.waiting if function.name in named]
        self.waiting = [function for function in self.waiting if function.name not in named]
        return ready


class UseRecorder:
    def __init__(self) -> None:
        self.scope = LocalScope()
        self.attributes: set[str] = set()
        self.own: set[str] = set()
        self.inherited: set[str] = set()
        self.imports: set[str] = set()
        self.strings: set[str] = set()
        self.class_depth = 0

    def uses(self) -> Uses:
        chains: dict[ChainField, list[Chain]] = {"names": [], "types": [], "stores": []}
        for field, chain in self.scope.chains:
            chains[field].append(chain)
        return Uses(
            names=tuple(sorted(chains["names"])),
            types=tuple(sorted(chains["types"])),
            stores=tuple(sorted(chains["stores"])),
            attributes=tuple(sorted(self.attributes - {CALL})),
            own=tuple(sorted(self.own)),
            inherited=tuple(sorted(self.inherited)),
            imports=tuple(sorted(self.imports)),
            strings=tuple(sorted(self.strings)),
        )

    def bind(self, name: str, meaning: Chain | None = None) -> None:
        self.scope.bound.setdefault(name, []).append(meaning)

    def enter(self) -> LocalScope:
        """Open a scope. Returns the one around it."""
        outer, self.scope = self.scope, LocalScope()
        return outer

    def leave(self, outer: LocalScope, receiver: str | None = None) -> None:
        """Close the current scope, handing on the chains that don't start at one of its locals.

        `receiver` is the name of a method's first parameter.
        """
        scope, self.scope = self.scope, outer
        for field, chain in scope.chains:
            start, rest = chain[0], chain[1:]
            meanings = scope.bound.get(start)
            if meanings is None or start in scope.declared_global:
                outer.chains.add((field, chain))
            elif start == receiver and rest and len(meanings) == 1:
                member, *attributes = rest
                self.own.add(member)
                self.attributes.update(attributes)
            else:
                for meaning in meanings:
                    if meaning and meaning[0] not in scope.bound:
                        outer.chains.add((field, meaning + rest))
                    else:
                        self.attributes.update(rest)
