"""Old tests that change places, although one can leave state behind for the other."""

from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import combinations
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.fixtures import PER_TEST
from auditor.collect.lookups import body_words
from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason, wording
from auditor.survival.state import State
from auditor.symbolic.queries import subterms
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.terms import Ref
from auditor.syntax.encoding import digest
from auditor.syntax.nodes import Call, Comprehension, DictDisplay, ListDisplay, SetDisplay
from auditor.syntax.queries import dotted


class _Footprint(NamedTuple):
    """The state that a test touches, and that outlasts it."""

    reads: set[Symbol]
    writes: set[Symbol]
    runs_changed_code: bool


def order_losses(
    pairs: Sequence[tuple[Test, Test]], before: NormalFormBuilder, after: NormalFormBuilder, changed: Set[str]
) -> Iterator[Loss]:
    """`pairs` are old tests, each with what it became. Order counts only beside a change to the code that they run."""
    head = after.suite
    production = {path for path in changed if path.endswith(".py") and head.project.role(path) == "production"}
    if not production:
        return
    state = State(head.project)
    footprint = cache(lambda test: _footprint(test, after, state, production))
    for path in sorted({old.path for old, _ in pairs} & changed):
        now = {old.id: new for old, new in pairs if old.path == path == new.path}
        rank = {test.id: position for position, test in enumerate(head.tests_in(path))}
        in_old_order = [test for test in before.suite.tests_in(path) if test.id in now]
        for first, second in combinations(in_old_order, 2):
            if rank[now[first.id].id] <= rank[now[second.id].id]:
                continue
            one, other = footprint(now[first.id]), footprint(now[second.id])
            shared = (one.writes & other.reads) | (one.reads & other.writes)
            if shared and (one.runs_changed_code or other.runs_changed_code):
                yield _loss(first, second, now[second.id], min(shared))
                break


def _loss(first: Test, second: Test, moved: Test, shared: Symbol) -> Loss:
    return Loss(
        reason=Reason.REORDERED,
        tests=(second.id,),
        path=moved.path,
        qualname=moved.qualname,
        detail=wording(Reason.REORDERED, shared.qualname, first.qualname),
        content=digest((first.id, second.id)),
    )


def _footprint(test: Test, forms: NormalFormBuilder, state: State, production: Set[str]) -> _Footprint:
    """Any code that is handed one of the tests' shared objects may alter it."""
    suite, form = forms.suite, forms.passing_form(test)
    used = [definition for symbol in form.symbols for definition in suite.project.definitions(symbol)]
    if test.definition:
        used.append(test.definition)
    in_bodies = {word for definition in used if definition.function for word in body_words(definition)}
    shared = {symbol for symbol in form.symbols if symbol.name in in_bodies and _is_mutable(suite.project, symbol)}
    shared.update(
        fixture.symbol for fixture in suite.fixtures_of(test) if fixture.scope != PER_TEST and fixture.name in in_bodies
    )

    written = {variable for run in form.runs for step in run.distinct_steps for variable in state.written_by(step)}
    of_modules = {variable for variable in written if not variable.parent.qualname}
    paths = {term.path for term in subterms(form.terms) if type(term) is Ref}
    return _Footprint(shared | state.read_by(form.terms), shared | of_modules, not paths.isdisjoint(production))


def _is_mutable(project: Project, symbol: Symbol) -> bool:
    """Whether a variable holds a list, dict or set, or an object that the project's own code made."""
    for definition in project.definitions(symbol):
        value = assigned(definition) if definition.kind == "variable" else None
        if isinstance(value, (ListDisplay, DictDisplay, SetDisplay, Comprehension)):
            return True
        if isinstance(value, Call) and (maker := dotted(value.function)):
            return maker in (("dict",), ("list",), ("set",)) or bool(project.resolve(symbol.path, maker).symbol)
    return False
