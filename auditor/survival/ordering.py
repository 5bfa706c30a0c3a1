"""Old tests that change places, although one can leave state behind for the other."""

from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import combinations
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.fixtures import PER_TEST
from auditor.collect.suite import Suite
from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason, wording
from auditor.survival.state import State
from auditor.survival.unaffected import have_same_code
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import subterms
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.terms import Ref
from auditor.syntax.encoding import digest
from auditor.syntax.nodes import Attribute, Call, Comprehension, DictDisplay, ListDisplay, SetDisplay
from auditor.syntax.queries import dotted, final_name, walk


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
    states = State(before.suite.project), State(head.project)
    footprint = cache(lambda test: _footprint(test, after, states, production))
    for path in sorted({old.path for old, _ in pairs} & changed):
        now = {old.id: new for old, new in pairs if old.path == path == new.path and _is_same_test(old, new)}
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


def _is_same_test(old: Test, new: Test) -> bool:
    """Any other successor is a rewrite, and has a finding of its own."""
    return old.id == new.id or have_same_code(old, new)


def _loss(first: Test, second: Test, moved: Test, shared: Symbol) -> Loss:
    return Loss(
        reason=Reason.REORDERED,
        tests=(second.id,),
        path=moved.path,
        qualname=moved.qualname,
        detail=wording(Reason.REORDERED, shared.qualname, first.qualname),
        content=digest((first.id, second.id)),
    )


def _footprint(test: Test, forms: NormalFormBuilder, states: tuple[State, State], production: Set[str]) -> _Footprint:
    """Of production code's own variables, those count that the patch makes it start or stop writing."""
    old, new = states
    form = forms.passing_form(test)
    shared = _shared_objects(forms.suite, test, form)
    steps = {step for run in form.runs for step in run.distinct_steps}
    written = {variable for step in steps for variable in old.written_by(step) ^ new.written_by(step)}
    of_modules = {variable for variable in written if not variable.parent.qualname}
    paths = {term.path for term in subterms(form.terms) if type(term) is Ref}
    return _Footprint(shared | new.read_by(form.terms), shared | of_modules, not paths.isdisjoint(production))


def _shared_objects(suite: Suite, test: Test, form: NormalForm) -> set[Symbol]:
    """The test code's variables and long-lived fixtures that a test hands to a call, which may alter them."""
    used = [definition for symbol in form.symbols for definition in suite.project.definitions(symbol)]
    bodies = tuple(definition.body for definition in (*used, test.definition) if definition)
    calls = [node for node in walk(bodies) if isinstance(node, Call)]
    given = [value for call in calls for value in (*call.args, *(each.value for each in call.keywords))]
    given += [call.function.value for call in calls if isinstance(call.function, Attribute)]
    names = set(map(final_name, given))
    variables = {symbol for symbol in form.symbols if symbol.name in names and _is_mutable(suite.project, symbol)}
    fixtures = (fixture for fixture in suite.fixtures_of(test) if fixture.scope != PER_TEST)
    return variables | {fixture.symbol for fixture in fixtures if fixture.name in names}


def _is_mutable(project: Project, symbol: Symbol) -> bool:
    """Whether a variable holds a list, dict or set, or an object that the project's own code made."""
    for definition in project.definitions(symbol):
        value = assigned(definition) if definition.kind == "variable" else None
        if isinstance(value, (ListDisplay, DictDisplay, SetDisplay, Comprehension)):
            return True
        if isinstance(value, Call) and (maker := dotted(value.function)):
            return maker in (("dict",), ("list",), ("set",)) or bool(project.resolve(symbol.path, maker).symbol)
    return False
