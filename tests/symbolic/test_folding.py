"""Constant folding gives one term to each value, and never a wrong one."""

import random
import textwrap
import warnings

import pytest
from symbolic.term_builder import term

from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import AttributeTerm, BinaryTerm, CallTerm, CompareTerm, SubscriptTerm
from auditor.syntax.tree import Int


@pytest.mark.parametrize(
    ("spelled", "plain"),
    [
        ("60 * 60", "3600"),
        ("{3, 1, 3, 2}", "{1, 2, 3}"),
        ("{'a': 1, 'b': 2, 'a': x}", "{'a': x, 'b': 2}"),
        ("dict({'a': 1}, b=x)", "{'a': 1, 'b': x}"),
        ("{'a': x} | {'b': y}", "{'a': x, 'b': y}"),
        ("[x] + [y]", "[x, y]"),
        ("[x] + y", "[x, *y]"),
        ("[*list(x)]", "list(x)"),
        ("sorted(list(x.keys()))", "sorted(x)"),
        ("[x, y, z][1:]", "[y, z]"),
        ("(x, y)[-1]", "y"),
        ("{'a': x}.get('a')", "x"),
        ("{'a': x}.get('b', y)", "y"),
        ("{'a': x}.items()", "[('a', x)]"),
        ("zip([x, y], (1, 2, 3))", "[(x, 1), (y, 2)]"),
        ("itertools.product([x], [1, 2])", "[(x, 1), (x, 2)]"),
        ("enumerate(reversed([x, y]))", "[(0, y), (1, x)]"),
        ("all([x, True, y])", "x and y"),
        ("range(3)", "[0, 1, 2]"),
        ("range(100)", "range(0, 100, 1)"),
        ("x in [2, 1]", "x in {1, 2}"),
        ("isinstance(x, int | str | Cart)", "isinstance(x, (int, str, Cart))"),
        ("p / 'a' / 'b'", "p / 'a/b'"),
        ("c.readouterr()[1]", "c.readouterr().err"),
        ("'id %s: %r' % (x, y)", "f'id {x}: {y!r}'"),
        ("'%(a).2f%%' % {'a': x}", "f'{x:.2f}%'"),
        ("'{} {b}'.format(x, b=1)", "f'{x} 1'"),
        ("'id ' + repr(x)", "f'id {x!r}'"),
        ("', '.join([x, 'b', 'c'])", "f'{x}, b, c'"),
    ],
)
def test_two_spellings_are_one_term(spelled, plain):
    assert term(spelled) == term(plain)


@pytest.mark.parametrize(
    ("one", "other"),
    [("1", "True"), ("1", "1.0"), ("[x]", "(x,)"), ("'a'", "b'a'"), ("f'{x}'", "f'{x!r}'"), ("{**x, **x}", "{**x}")],
)
def test_different_values_are_different_terms(one, other):
    assert term(one) != term(other)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("1 / 0", BinaryTerm),
        ("[1] + (2,)", BinaryTerm),
        ("'%x' % 255", BinaryTerm),
        ("[1][5]", SubscriptTerm),
        ("[*x, 1][0]", SubscriptTerm),
        ("{'a': 1, **x}['a']", SubscriptTerm),
        ("1000 is 1000", CompareTerm),
        ("1 in [x, 2]", CompareTerm),
        ("len([*x])", CallTerm),
        ("{x: 1}.get('a')", CallTerm),
        ("'{}'.format(*x)", CallTerm),
        ("sorted([2, 1], key=f)", CallTerm),
        ("str({'a', 'b'})", CallTerm),
        ("range(0, 5, 0)", CallTerm),
    ],
)
def test_what_is_unknown_or_raises_is_left_alone(source, kind):
    assert type(term(source)) is kind


@pytest.mark.parametrize(
    "source",
    ["9 ** 9 ** 9", "1 << 10 ** 9", "'a' * 10 ** 9", "10 ** 9 * [0]", "b'%999999999d' % 1", "(2 ** 128) ** 128 * 2"],
)
def test_a_huge_result_is_not_computed(source):
    assert type(term(source)) is BinaryTerm


def test_a_long_range_keeps_its_value_and_gives_its_start():
    long = term("range(5, 10 ** 30)")
    assert folding.known_range(long) == range(5, 10**30)
    assert folding.first_items(long) == tuple(map(Int, range(5, 5 + folding.MAX_RANGE)))


def test_a_copy_is_equal_but_another_object():
    original = term("[x]")
    copied = folding.pure_call(AttributeTerm(original, "copy"), [], {})
    assert copied == original
    assert copied is not original


# A small grammar of well-typed expressions. A word in angle brackets is replaced by an expression of that type.
_LEAVES = {
    "int": ["0", "1", "2", "3", "7", "-1", "-4"],
    "float": ["0.5", "2.0", "-1.25"],
    "str": ["''", "'a'", "'b c'", "' Ab '", "'12'"],
    "list": ["[]", "[1]", "[3, 1, 2]"],
    "dict": ["{}", "{'a': 1}", "{'b c': 2, 'a': 3}"],
    "bool": ["True", "False"],
}
_RULES = {
    "int": """<int> + <int>; <int> - <int>; <int> * <int>; <int> // <int>; <int> % <int>; <int> | <int>; <int> & <int>;
        <int> << 2; <int> ** 2; -<int>; abs(<int>); len(<list>); len(<str>); len(<dict>); sum(<list>); max(<list>);
        min(<int>, <int>); <list>[<int>]; <dict>[<str>]; <dict>.get(<str>, <int>); round(<float>); int(<str>);
        <str>.count(<str>); <str>.encode()[<int>]""",
    "float": "<int> / <int>; <float> * <int>; <float> + <float>; -<float>; float(<int>); round(<float>, 1)",
    "str": """<str> + <str>; <str> * 2; <str>[<int>]; <str>[<int>:<int>]; <str>.strip(); <str>.upper(); str(<int>);
        repr(<str>); str(<list>); '%s-%d' % (<str>, <int>); '{1}{0}'.format(<str>, <float>); <str>.join([<str>, <str>]);
        <str>.encode().decode(); textwrap.dedent(<str>)""",
    "list": """[<int>, <int>]; <list> + <list>; <list> * 2; <list>[<int>:]; <list>[::<int>]; sorted(<list>);
        list(reversed(<list>)); list(range(<int>, <int>)); list(range(<int>, <int>, <int>)); list(<dict>.values());
        sorted({<int>, <int>} | {<int>}); <list>.copy(); list(tuple(<list>))""",
    "dict": "{<str>: <int>, <str>: <int>}; <dict> | <dict>; dict(<dict>, a=<int>); <dict>.copy()",
    "bool": """<int> < <float>; <int> == <int>; <str> >= <str>; <list> != <list>; <dict> == <dict>; <int> in <list>;
        <str> not in <dict>; <str> in <str>; <bool> is True; <list> is not None; not <list>; not <str>; all(<list>);
        any(<list>); bool(<int>); isinstance(<bool>, int); isinstance(<float>, int); <str>.startswith(<str>)""",
}


def _random_expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.15:
        return f"({rng.choice(_LEAVES[kind])})"
    source = rng.choice(_RULES[kind].split(";")).strip()
    for inner in _LEAVES:
        first, *rest = source.split(f"<{inner}>")
        source = first + "".join(_random_expression(rng, inner, depth - 1) + each for each in rest)
    return f"({source})"


@pytest.mark.parametrize("kind", _RULES)
def test_folding_agrees_with_python(kind):
    rng = random.Random(kind)
    valid = folded = 0
    for _ in range(500):
        source = _random_expression(rng, kind, depth=3)
        result = term(source)
        try:
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                expected = eval(source, {"textwrap": textwrap})
        except (ArithmeticError, LookupError, ValueError):
            continue
        valid += 1
        try:
            value = folding.to_value(result)
        except ValueError:
            continue
        folded += 1
        assert repr(value) == repr(expected), source
    assert folded > 0.9 * valid > 200
