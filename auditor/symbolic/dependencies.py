"""What each term is directly made of, worked out once however many rows and tests share it."""

from collections.abc import Mapping
from typing import NamedTuple

from auditor.symbolic.queries import subterms
from auditor.symbolic.terms import Changed, Large, PluginFixture, Term, Variable
from auditor.syntax.tree import fields

ALTERED = Variable("altered")  # stands among the names for any value that changed in an unknown way


class Parts(NamedTuple):
    term: Term  # Holding it keeps its id from being reused.
    steps: list[Term]  # the outermost steps inside it
    names: set[PluginFixture | Variable]  # the fixtures and variables outside those steps


class TermDependencies:
    def __init__(self) -> None:
        self._by_id: dict[int, Parts] = {}

    def parts(self, term: Term, step_ids: Mapping[int, Term]) -> Parts:
        found = self._by_id.get(id(term))
        if found is None:
            found = self._by_id[id(term)] = self._find(term, step_ids)
        return found

    def _find(self, term: Term, step_ids: Mapping[int, Term]) -> Parts:
        found = Parts(term, [], set())
        inside = fields(term) if id(term) in step_ids else term
        for part in subterms(inside, closed=step_ids, open_large=False):
            if type(part) is Large:
                self._add_large(found, part.digest.term, step_ids)
            elif id(part) in step_ids:
                found.steps.append(step_ids[id(part)])
            elif type(part) is PluginFixture or type(part) is Variable:
                found.names.add(part)
            elif type(part) is Changed:
                found.names.add(ALTERED)
        return found

    def _add_large(self, found: Parts, whole: Term, step_ids: Mapping[int, Term]) -> None:
        if id(whole) in step_ids:
            found.steps.append(whole)
            return
        inner = self.parts(whole, step_ids)
        found.steps.extend({id(step): step for step in inner.steps}.values())
        found.names.update(inner.names)
