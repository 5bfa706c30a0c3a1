import pytest

from auditor.changes.signatures import Signature, breakage
from auditor.syntax.parse import parse_source


def signature(parameters):
    (function,) = parse_source(f"def f({parameters}): ...").body
    return Signature(function.parameters)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("a", "a, b=1, *rest, c=2, **options", None),
        ("a, /", "b, /", None),
        ("*, a", "**options", None),
        ("a, *rest", "a", "*rest is gone"),
        ("a, b", "a", "b is gone"),
        ("a", "a, /", "a can no longer be passed by name"),
        ("a", "*, a", "a can no longer be passed by position"),
        ("a, b", "b, a", "a has moved"),
        ("a", "a, b", "b is now required"),
        ("a=0", "a", "a is now required"),
        ("a=0, /", "b=1, /", "the default of b is different"),
    ],
)
def test_breakage(old, new, reason):
    assert breakage(signature(old), signature(new)) == reason
    assert signature(new).text("f") == f"f({new})"
