"""What each term is directly made of, worked out once however many rows and tests share it."""

from collections.abc import Container
from typing import NamedTuple

from auditor.symbolic.terms import expand, insides, subterms
from auditor.syntax.nodes import Node

_NAMED = frozenset({"fixture", "var"})
ALTERED: Node = ("var", "altered")  # stands among the names for any value that changed in an unknown way


class Parts(NamedTuple):
    term: Node  # Holding it keeps its id from being reused.
    steps: list[Node]  # the outermost steps inside it
    names: set[Node]  # the fixtures and variables outside those


class TermDependencies:
    def __init__(self) -> None:
        self._known: dict[int, Parts] = {}

    def parts(self, term: Node, step_ids: Container[int]) -> Parts:
        found = self._known.get(id(term))
        if found is None:
            found = self._known[id(term)] = Parts(term, [], set())
            for part in subterms(insides(term) if id(term) in step_ids else (term,), step_ids, open_large=False):
                whole = expand(part) if part[0] == "large" else part
                if id(whole) in step_ids:
                    found.steps.append(whole)
                elif whole is not part:
                    inner = self.parts(whole, step_ids)
                    found.steps.extend({id(each): each for each in inner.steps}.values())
                    found.names.update(inner.names)
                elif part[0] in _NAMED or part[0] == "changed":
                    found.names.add(ALTERED if part[0] == "changed" else part)
        return found
