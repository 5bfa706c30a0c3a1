"""The assertion functions of unittest, mock and numpy, as the claims that they make."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.symbolic.interpreter import storage
from auditor.symbolic.interpreter.values import Keywords, Value
from auditor.symbolic.normalise import folding
from auditor.symbolic.normalise.claims import ZERO, approx
from auditor.symbolic.terms import call, combine, negate
from auditor.syntax.nodes import NONE, Node

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

_COMPARING = {
    **{f"assert{kind}Equal": "==" for kind in ("", "List", "Dict", "Set", "Tuple", "Sequence", "MultiLine")},
    "assertEquals": "==",
    "assertNotEqual": "!=",
    "assertIs": "is",
    "assertIsNot": "is not",
    "assertIn": "in",
    "assertNotIn": "not in",
    "assertLess": "<",
    "assertLessEqual": "<=",
    "assertGreater": ">",
    "assertGreaterEqual": ">=",
    "assert_equal": "==",
    "assert_array_equal": "==",
    "assert_array_less": "<",
}
_OF_ONE: dict[str, Callable[[Node], Node]] = {
    "assertTrue": lambda value: value,
    "assert_": lambda value: value,
    "assertFalse": negate,
    "assertIsNone": lambda value: folding.compare("is", value, NONE),
    "assertIsNotNone": lambda value: folding.compare("is not", value, NONE),
}
_OF_TWO: dict[str, Callable[[Node, Node], Node]] = {
    "assertIsInstance": lambda value, kind: call("isinstance", value, kind),
    "assertNotIsInstance": lambda value, kind: negate(call("isinstance", value, kind)),
    "assertRegex": lambda text, pattern: call("re.search", pattern, text),
    "assertNotRegex": lambda text, pattern: negate(call("re.search", pattern, text)),
    "assertCountEqual": lambda *sides: ("compare", "==", *(_sorted(side) for side in sides)),
}
_OPERAND_NAMES = ("first", "second", "actual", "desired", "member", "container", "expr", "obj", "cls", "a", "b")


def claim_of(
    interpreter: "Interpreter", function: Node, name: str, args: list[Value], keywords: Keywords
) -> Node | None:
    """What a call asserts, or None if it is no assertion that we know."""
    if (
        function[0] == "attr"
        and name.startswith("assert_")
        and (claim := _of_mock(interpreter, function, args, keywords))
    ):
        return claim
    operands = [*args, *(keywords[each] for each in _OPERAND_NAMES if each in keywords)]
    if name in _COMPARING and len(operands) >= 2:
        return storage.compare(interpreter, _COMPARING[name], operands[0], operands[1])
    if name in _OF_ONE and operands:
        return _OF_ONE[name](storage.as_condition(interpreter, operands[0]))
    if len(operands) < 2:
        return None
    if name in _OF_TWO:
        return _OF_TWO[name](interpreter.to_term(operands[0]), interpreter.to_term(operands[1]))
    if name in ("assertAlmostEqual", "assert_allclose", "assert_almost_equal", "assert_array_almost_equal"):
        named = {key: interpreter.to_term(value) for key, value in keywords.items()}
        return _closeness(name, [interpreter.to_term(each) for each in operands], named)
    return None


def _sorted(term: Node) -> Node:
    return folding.pure_call(("ext", "sorted"), [term], {}) or call("sorted", term)


def _closeness(name: str, terms: list[Node], named: dict[str, Node]) -> Node:
    subject, expected, *options = terms
    if name == "assert_allclose":
        given = dict(zip(("rtol", "atol"), options, strict=False)) | named
        is_default = "rtol" not in given and "atol" not in given
        return approx(subject, expected, given.get("rtol", ("float", 1e-7)), given.get("atol", ZERO), is_default)
    if "delta" in named:
        return approx(subject, expected, ZERO, named["delta"])
    digits = next(iter(options), named.get("places") or named.get("decimal"))
    places = digits or ("int", 6 if "array" in name else 7)
    unit = folding.binary("**", ("float", 10.0), folding.unary("-", places))
    margin = folding.binary("*", ("float", 0.5 if name == "assertAlmostEqual" else 1.5), unit)
    return approx(subject, expected, ZERO, margin, digits is None)


def _of_mock(interpreter: "Interpreter", method: Node, args: list[Value], keywords: Keywords) -> Node | None:
    _, mock, name = method
    verb = "await" if "await" in name else "call"
    count: Node = ("attr", mock, f"{verb}_count")
    made = call(
        "unittest.mock.call",
        *map(interpreter.to_term, args),
        **{k: interpreter.to_term(v) for k, v in keywords.items()},
    )
    once, last = ("compare", "==", count, ("int", 1)), ("compare", "==", ("attr", mock, f"{verb}_args"), made)
    called = ("compare", ">=", count, ("int", 1))
    claims: dict[str, list[Node]] = {
        f"assert_{verb}ed": [called],
        f"assert_{verb}ed_once": [once],
        f"assert_{verb}ed_with": [called, last],
        f"assert_{verb}ed_once_with": [once, last],
        f"assert_not_{verb}ed": [("compare", "==", count, ZERO)],
        f"assert_any_{verb}": [called, ("compare", "in", made, ("attr", mock, f"{verb}_args_list"))],
    }
    return combine("and", claims[name]) if name in claims else None
