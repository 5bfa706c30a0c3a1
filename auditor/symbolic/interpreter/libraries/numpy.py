"""`numpy.testing`. Its assertions go by their last names, since other libraries copy them."""

from auditor.symbolic.interpreter.model import Library, LibraryCall
from auditor.symbolic.interpreter.model_parts import close_to_places, comparing, expect_call, operands
from auditor.symbolic.normalise.claims import ZERO, approx
from auditor.symbolic.terms import Term
from auditor.syntax.tree import Float

_DEFAULT_RTOL = Float(1e-7)


def _all_close(call: LibraryCall) -> Term | None:
    if len(operands(call)) < 2:
        return None
    named = call.keyword_terms()
    subject, expected, *options = call.interpreter.to_terms(operands(call))
    given = dict(zip(("rtol", "atol"), options, strict=False)) | named
    is_default = "rtol" not in given and "atol" not in given
    return approx(subject, expected, given.get("rtol", _DEFAULT_RTOL), given.get("atol", ZERO), is_default)


LIBRARY = Library(
    assertions={
        "assert_equal": comparing("=="),
        "assert_array_equal": comparing("=="),
        "assert_array_less": comparing("<"),
        "assert_allclose": _all_close,
        "assert_almost_equal": close_to_places(default_places=7, units=1.5),
        "assert_array_almost_equal": close_to_places(default_places=6, units=1.5),
    },
    functions={
        "numpy.testing.assert_raises": expect_call,
        "numpy.testing.assert_warns": expect_call,
    },
)
