import pytest

from auditor.project.mentions import mentioning
from auditor.syntax.parse import parse_source


def users(code, name):
    return [definition.qualname for definition in mentioning(parse_source(code), {name})]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f():\n    def inner(): return fee()", ["f"]),
        ("def f(x=fee): ...\ndef g(): return book.fee", ["f", "g"]),
        ("from book import fee as charge\ndef f(): return charge()", ["f"]),
        ("class A:\n    def f(self): return self.fee", ["A.f"]),
        ("def f(): return fees, 'a fee'", []),
        ("def fee(n: fee): ...", []),
    ],
)
def test_mentions(code, expected):
    assert users(code, "fee") == expected


def test_a_kind_of_syntax_is_not_a_mention_of_its_name():
    assert users("def f(x): return [x()]", "list") == users("def f(x): return [x()]", "call") == []
