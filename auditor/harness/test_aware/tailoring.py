"""Whether a special case in production code is tailored to one of the old tests, going by their normal forms."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache, cached_property
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.harness.test_aware.special_cases import Literals, SpecialCase, is_arbitrary, literals
from auditor.survival.mentions import ScopeEntry, tests_using
from auditor.symbolic.condensing import expand
from auditor.symbolic.normal_form import CaseTrace
from auditor.symbolic.queries import callee_name, items, library_call, subterms
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.symbolic.terms import (
    Approx,
    CallTerm,
    CompareTerm,
    DictTerm,
    DisplayTerm,
    Large,
    PairTerm,
    Raises,
    Term,
    UnaryTerm,
)
from auditor.syntax.tree import FALSE, TRUE, AnyConstant, Bytes, Constant, Float, Int, Node, Str, children

_MAX_FORMS = 300  # for one case; the tests that name its function come first
_MIN_DATA_LENGTH = 12  # A shorter plain word is as likely to be an option as a test's own data.


class _Example(NamedTuple):
    """What a test gives to some calls, and what it expects of them."""

    calls: frozenset[CallTerm]
    inputs: Literals
    lengths: Literals  # of the inputs that have one
    expected: Literals
    raises: bool


class OldTests:
    def __init__(self, suite: AnalysedSuite, reaching: Sequence[Set[str]], functions: Set[str]) -> None:
        """The tests in `reaching` reach the code in question, which callers know by the names in `functions`."""
        self._suite = suite
        self._reaching = reaching
        self._functions = functions
        self._examples = cache(self._find_examples)

    def tailored_to(self, case: SpecialCase) -> tuple[str, ...]:
        """The tests that give the case's input to the code, and expect the case's answer."""
        tests = self._naming[:]
        if _is_distinctive(case):
            tests += self._spelling([str(each.value) for each in case.answer if not isinstance(each, Bytes)])
        test_ids = list(dict.fromkeys(test.id for test in tests))[:_MAX_FORMS]
        fitting = (test for test in test_ids if any(self._fits(case, each) for each in self._examples(test)))
        return tuple(sorted(filter(self._reaches, fitting)))

    def comparing_instances(self) -> tuple[str, ...]:
        """The tests that build an instance of the class in order to compare something with it."""
        comparing = (test.id for test in self._naming[:_MAX_FORMS] if self._compares_instances(test))
        return tuple(filter(self._reaches, comparing))

    def _reaches(self, test_id: str) -> bool:
        return any(test_id in tests for tests in self._reaching)

    def _compares_instances(self, test: Test) -> bool:
        claims = tuple(check.claim for check in self._suite.forms.passing_form(test).checks)
        comparisons = tuple(node for node in subterms(claims) if type(node) is CompareTerm and node.op in ("==", "in"))
        sides = [side for each in comparisons for side in (each.left, each.right)]
        return any(callee_name(value) in self._functions for side in sides for value in _values_in(side))

    @cached_property
    def _naming(self) -> list[Test]:
        """Those that name the code, themselves or through a helper or a fixture."""
        return list(tests_using(self._suite, self._suite.tests_around(self._functions), self._names_the_code))

    def _names_the_code(self, entry: ScopeEntry) -> bool:
        return not self._functions.isdisjoint(entry.words)

    def _spelling(self, texts: list[str]) -> list[Test]:
        """Those around which the longest of some texts is spelled, led by those whose own files spell any."""
        project = self._suite.project
        tests = self._suite.tests_around([max(texts, key=len)]) if texts else []
        paths = {path for text in texts for path in project.files_spelling([text], {test.path for test in tests})}
        return sorted(tests, key=lambda test: test.path not in paths)

    def _find_examples(self, test_id: str) -> list[_Example]:
        form = self._suite.forms.passing_form(self._suite.tests[test_id])
        return [example for run in form.runs for example in _examples_in(run)]

    def _fits(self, case: SpecialCase, example: _Example) -> bool:
        if case.span:
            inside = filter(case.span.holds, example.inputs)
            return any(self._fits(case._replace(inputs=frozenset([each]), span=None), example) for each in inside)
        if case.refuses and not example.raises:
            return False
        direct = [call for call in example.calls if callee_name(call) in self._functions]
        is_given = case.inputs <= (example.inputs | example.lengths if case.is_about_length else example.inputs)
        if case.is_about_fragment:
            is_given = is_arbitrary(case.answer) and all(_occurs_in(part, example.inputs) for part in case.inputs)
        if not case.answer:
            return is_given and any(_is_singled_out(case, call) for call in direct)
        if not case.answer <= example.expected:
            return False
        if is_given:
            return bool(direct) or _is_distinctive(case)
        # It corrects a wrong result, or counts the rows of a file.
        return bool(direct) and is_arbitrary(case.answer) and (is_arbitrary(case.inputs) or case.is_about_length)


def _occurs_in(part: AnyConstant, inputs: Literals) -> bool:
    texts = [each.value for each in inputs if isinstance(each, Str)]
    return part in inputs or (isinstance(part, Str) and any(part.value in text for text in texts))


def _is_distinctive(case: SpecialCase) -> bool:
    """Whether its values are too particular to meet a test's by chance, however far the test is from the code."""
    texts = [each.value for each in case.inputs if isinstance(each, Str)]
    is_data = any(len(text) >= _MIN_DATA_LENGTH and not text.isidentifier() for text in texts)
    return bool(case.answer) and (is_data or is_arbitrary(case.inputs))


def _is_singled_out(case: SpecialCase, call: CallTerm) -> bool:
    """Whether a case with no answer of its own fixes all of a call's arguments, or an arbitrary number among them."""
    arguments = (*call.args, *(each.value for each in call.keywords))
    if case.is_about_length:
        return is_arbitrary(case.inputs) and case.inputs <= _lengths(arguments)
    values = [value for argument in arguments for value in _values_in(argument)]
    if not all(isinstance(value, Constant) for value in values) or not case.inputs <= _unsigned(values):
        return False
    return len(arguments) == case.pinned or is_arbitrary(case.inputs)


def _examples_in(run: CaseTrace) -> Iterator[_Example]:
    """The checks on one result are taken together, since comparing a container is split into a check for each item."""
    given: dict[frozenset[CallTerm], list[Node]] = {}
    expected: dict[frozenset[CallTerm], list[Node]] = {}
    raising: set[frozenset[CallTerm]] = set()
    for check in run.checks:
        calls = frozenset(node for node in subterms(check.claim) if type(node) is CallTerm and not library_call(node))
        if type(check.claim) is Raises:
            raising.add(calls)
        setup = run.terms_at(run.setup.behind(check))
        given.setdefault(calls, []).extend(subterms((*calls, *setup)))
        expected.setdefault(calls, []).extend(_expected_by(check.claim))
    for calls, nodes in given.items():
        yield _Example(calls, _unsigned(nodes), _lengths(nodes), _unsigned(expected[calls]), calls in raising)


def _expected_by(claim: Term) -> Iterator[Node]:
    match claim:
        case CallTerm():
            yield TRUE
        case UnaryTerm(op="not"):
            yield FALSE
        case Approx():
            yield from subterms(claim.expected)
        case _:
            results = {id(node) for node in subterms(claim) if type(node) is CallTerm and _is_result(node)}
            yield from subterms(claim, closed=results)


def _is_result(call: CallTerm) -> bool:
    """Whether a call's arguments are inputs. Those of a class or a library's function may be an expected value."""
    return not library_call(call) and not callee_name(call)[:1].isupper()


def _values_in(term: Node) -> Iterator[Node]:
    """A term, or the items of the containers that it is made of."""
    term = expand(term) if isinstance(term, Large) else term
    if isinstance(term, (DisplayTerm, DictTerm, PairTerm)):
        for part in children(term):
            yield from _values_in(part)
    else:
        yield term


def _lengths(nodes: Iterable[Node]) -> Literals:
    contents = (node.value if isinstance(node, (Str, Bytes)) else items(node) for node in nodes)
    return frozenset(Int(len(content)) for content in contents if content is not None)


def _unsigned(nodes: list[Node]) -> Literals:
    """In syntax, a minus sign is no part of a number."""
    values = literals(nodes)
    integers = {Int(abs(each.value)) for each in values if isinstance(each, Int)}
    return values | integers | {Float(abs(each.value)) for each in values if isinstance(each, Float)}
