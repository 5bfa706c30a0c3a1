"""The methods of `unittest.TestCase`."""

from auditor.symbolic.interpreter.model import Library, LibraryCall, does_nothing
from auditor.symbolic.interpreter.model_parts import close_to_places, comparing, expect_call, fail, of_one, of_two, skip
from auditor.symbolic.interpreter.values import SELF, Value
from auditor.symbolic.interpreter.with_blocks import SUBTEST
from auditor.symbolic.logic import negate
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import CompareTerm, External, Term, call
from auditor.syntax.tree import NONE

_EQUAL_KINDS = ("", "List", "Dict", "Set", "Tuple", "Sequence", "MultiLine")
_EXPECTING = ("assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "assertWarns", "assertWarnsRegex")


def _fail(library_call: LibraryCall) -> Value | None:
    """Other objects have methods of this name too."""
    return fail(library_call) if library_call.receiver in (None, SELF) else None


def _sorted(term: Term) -> Term:
    return folding.pure_call(External("sorted"), [term], {}) or call("sorted", term)


LIBRARY = Library(
    assertions={
        **{f"assert{kind}Equal": comparing("==") for kind in _EQUAL_KINDS},
        "assertEquals": comparing("=="),
        "assertNotEqual": comparing("!="),
        "assertIs": comparing("is"),
        "assertIsNot": comparing("is not"),
        "assertIn": comparing("in"),
        "assertNotIn": comparing("not in"),
        "assertLess": comparing("<"),
        "assertLessEqual": comparing("<="),
        "assertGreater": comparing(">"),
        "assertGreaterEqual": comparing(">="),
        "assertTrue": of_one(lambda value: value),
        "assert_": of_one(lambda value: value),
        "assertFalse": of_one(negate),
        "assertIsNone": of_one(lambda value: folding.compare("is", value, NONE)),
        "assertIsNotNone": of_one(lambda value: folding.compare("is not", value, NONE)),
        "assertIsInstance": of_two(lambda value, kind: call("isinstance", value, kind)),
        "assertNotIsInstance": of_two(lambda value, kind: negate(call("isinstance", value, kind))),
        "assertRegex": of_two(lambda text, pattern: call("re.search", pattern, text)),
        "assertNotRegex": of_two(lambda text, pattern: negate(call("re.search", pattern, text))),
        "assertCountEqual": of_two(lambda first, second: CompareTerm("==", _sorted(first), _sorted(second))),
        "assertAlmostEqual": close_to_places(default_places=7, units=0.5),
    },
    methods={
        **dict.fromkeys(_EXPECTING, expect_call),
        "fail": _fail,
        "skipTest": skip,
        "subTest": lambda _: SUBTEST,
        "addCleanup": does_nothing,
    },
)
