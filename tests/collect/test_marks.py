"""Which marks reach a test, however they are applied."""

import pytest

ONE = "def test_one(): pass\n"
CLASS = "class TestA:\n    def test_one(self): pass\n"


def labels(suite_of, text):
    suite = suite_of({"marks.py": "import pytest\npytestmark = pytest.mark.shared", "test_a.py": text})
    (test,) = suite.tests.values()
    return suite.labels(test)


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("pytestmark = [mark.a, *[mark.b]] + [mark.c(1)]\n" + ONE, {"a", "b", "c"}),
        ("pytestmark = []\npytestmark.append(mark.a)\npytestmark.insert(0, mark.b)\n" + ONE, {"a", "b"}),
        ("pytestmark: list = [mark.a]\n" + ONE, {"a"}),
        ("from marks import pytestmark\n" + ONE, {"shared"}),
        ("from marks import *\n" + ONE, {"shared"}),
        ("m = mark\n@m.a\n" + ONE, {"a"}),
        ("slow = mark.a.with_args(1)\n@slow\n" + ONE, {"a"}),
        (ONE + "test_one = mark.a(test_one)", {"a"}),
        (ONE + "mark.a(test_one)", {"a"}),
        (CLASS + "TestA.pytestmark = mark.a", {"a"}),
        ("@mark.a\nclass Base: pass\n" + CLASS.replace("TestA", "TestA(Base)"), {"a"}),
        ("if False:\n    pytestmark = mark.a\n" + ONE, set()),
        ("pytestmark = [pytestmark, mark.a]\n" + ONE, {"a"}),
    ],
)
def test_a_mark_reaches_the_test(suite_of, text, marks):
    assert labels(suite_of, "from pytest import mark\n" + text).marks == marks


def test_marks_on_rows_are_told_from_marks_on_the_test(suite_of):
    rows = "import pytest\nROWS = [1, pytest.param(2, marks=[pytest.mark.slow])]\n"
    found = labels(suite_of, rows + "@pytest.mark.parametrize('n', ROWS)\ndef test_one(n): pass")
    assert (found.marks, found.row_marks, found.parametrized) == ({"parametrize"}, {"slow"}, True)
