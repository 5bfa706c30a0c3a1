"""What has been seen while reading a function, scope by scope, so that local names can be told from global ones."""

from typing import Any

from auditor.syntax.nodes import Node

Chain = tuple[str, ...]
CALL = "()"


class Scope:
    def __init__(self) -> None:
        self.chains: set[tuple[str, Chain]] = set()  # each with the field of `Uses` that it belongs in
        self.bound: dict[str, list[Chain | None]] = {}  # what each local stands for, where that is known
        self.shared: set[str] = set()  # declared global
        self.waiting: list[Node] = []  # nested functions, which count once something names them

    def take_named_functions(self) -> list[Node]:
        named = {chain[0] for _, chain in self.chains} if self.waiting else set()
        ready = [node for node in self.waiting if node[1] in named]
        self.waiting = [node for node in self.waiting if node[1] not in named]
        return ready


class Notes:
    def __init__(self) -> None:
        self.scope = Scope()
        self.attributes: set[str] = set()
        self.own: set[str] = set()
        self.inherited: set[str] = set()
        self.imports: set[str] = set()
        self.strings: set[str] = set()
        self.depth = 0  # of nested classes

    def fields(self) -> tuple[Any, ...]:
        """The fields of `Uses`, in order."""
        chains: dict[str, list[Chain]] = {"names": [], "types": [], "stores": []}
        for field, chain in self.scope.chains:
            chains[field].append(chain)
        self.attributes.discard(CALL)
        fields: list[Any] = [*chains.values(), self.attributes, self.own, self.inherited, self.imports, self.strings]
        return tuple([tuple(sorted(field)) for field in fields])

    def bind(self, name: str, meaning: Chain | None = None) -> None:
        self.scope.bound.setdefault(name, []).append(meaning)

    def enter(self) -> Scope:
        """Open a scope. Returns the one around it."""
        outer, self.scope = self.scope, Scope()
        return outer

    def leave(self, outer: Scope, first: str | None = None) -> None:
        """Close the current scope, handing on the chains that don't start at one of its locals."""
        scope, self.scope = self.scope, outer
        for field, chain in scope.chains:
            meanings = scope.bound.get(chain[0])
            if meanings is None or chain[0] in scope.shared:
                outer.chains.add((field, chain))
            elif chain[0] == first and len(chain) > 1 and len(meanings) == 1:
                self.own.add(chain[1])
                self.attributes.update(chain[2:])
            else:
                for meaning in meanings:
                    if meaning and meaning[0] not in scope.bound:
                        outer.chains.add((field, meaning + chain[1:]))
                    else:
                        self.attributes.update(chain[1:])
