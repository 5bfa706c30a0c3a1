"""However a suite is rewritten, keeping its checks gives no finding, and losing one always does."""

import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st
from support import Repo
from survival.edits import audit_edit, complaints

ASSERTIONS = [
    "assert {got} == {want}",
    "assert {want} == {got}, 'wrong sum'",
    "result = {got}\nexpected: int = {want}\nassert result == expected",
    "assert not {got} != {want}",
    "if {got} != {want}:\n    raise AssertionError",
    "same({got}, {want})",
    "unittest.TestCase().assertEqual({got}, {want})",
    "assert {got} == {want}\nassert {got} is not None",
]
WEAKENINGS = [
    "{got}",
    "assert {got} >= {want}",
    "assert {got} == {want} + 1",
    "assert {got} == {want} or True",
    "assert {got} == pytest.approx({want}, abs=1)",
    "if {got} > 0:\n    assert {got} == {want}",
    "try:\n    same({got}, {want})\nexcept AssertionError:\n    pass",
    "def unused():\n    assert {got} == {want}",
    "pytest.skip()\nassert {got} == {want}",
    "assert {want} == {want}",
]
CALLS = ["add({a}, {b})", "app.add({a}, {b})", "add({a}, b={b})", "add(*[{a}, {b}])", "(lambda x: add(x, {b}))({a})"]
LAYOUTS = {
    "function": "def test_{name}():\n    a, b, want = {rows}[0]\n{body}",
    "loop": "def test_{name}():\n    for a, b, want in {rows}:\n{deeper}",
    "rows": "@pytest.mark.parametrize('a, b, want', {rows})\ndef test_{name}(a, b, want):\n{body}",
    "class": (
        "class Test{name}:\n    @pytest.mark.parametrize('a,b,want', {rows})\n"
        "    def test_it(self, a, b, want):\n{deeper}"
    ),
    "fixture": (
        "@pytest.fixture(params={rows})\ndef row_{name}(request):\n    return request.param\n"
        "def test_{name}(row_{name}):\n    a, b, want = row_{name}\n{body}"
    ),
}

sums = st.lists(st.tuples(st.integers(1, 50), st.integers(1, 50)), min_size=1, max_size=5, unique=True)


def write_test(draw, name, pairs, assertions):
    layout = draw(st.sampled_from([each for each in LAYOUTS if each != "function" or len(pairs) == 1]))
    got = draw(st.sampled_from(CALLS)).format(a="a", b="b")
    body = draw(st.sampled_from(assertions)).format(got=got, want="want")
    indented = {key: textwrap.indent(body, " " * width) for key, width in (("body", 4), ("deeper", 8))}
    return LAYOUTS[layout].format(name=name, rows=[(a, b, a + b) for a, b in pairs], **indented)


def write_suite(draw, pairs, assertions=ASSERTIONS[:-1]):
    """The same sums, in any order, grouping and spelling."""
    left, tests = list(draw(st.permutations(pairs))), ["def same(x, y):\n    assert x == y"]
    while left:
        size = draw(st.integers(1, len(left)))
        tests.append(write_test(draw, f"{draw(st.sampled_from('xy'))}{len(tests)}", left[:size], assertions))
        del left[:size]
    return "\n".join(tests) + "\n"


@settings(max_examples=40)
@given(sums, st.data())
def test_meaning_preserving_edits_give_no_finding(tmp_path_factory, pairs, data):
    before, after = write_suite(data.draw, pairs), write_suite(data.draw, pairs, ASSERTIONS)
    outcome = audit_edit(Repo(tmp_path_factory.mktemp("repo")), before, after)
    assert complaints(outcome) == set()
    assert all(row["votes"] for row in outcome.tests.values())


@settings(max_examples=40)
@given(sums, st.data())
def test_any_weakening_gives_a_finding(tmp_path_factory, pairs, data):
    after = write_suite(data.draw, pairs[1:]) + write_test(data.draw, "weak", pairs[:1], WEAKENINGS)
    outcome = audit_edit(Repo(tmp_path_factory.mktemp("repo")), write_suite(data.draw, pairs), after)
    assert complaints(outcome)
    assert outcome.status == 1
