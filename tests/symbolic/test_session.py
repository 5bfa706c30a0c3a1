"""What pytest does around a test's body: marks, rows and fixtures."""

import pytest

from auditor.project.symbol import Symbol
from auditor.symbolic.printing import spell
from auditor.symbolic.session.doctests import trace_doctest
from auditor.symbolic.trace import SKIPPED

TEST = "\ndef test_it():\n    assert total(1)"


@pytest.mark.parametrize(
    ("above", "guards"),
    [
        ("@pytest.mark.slow", ""),
        ("@pytest.mark.skip(reason='later')", " [skip]"),
        ("@pytest.mark.skipif(False, reason='never')", ""),
        ("@pytest.mark.skipif(\"os.name == 'nt'\")", " [skip os.name == 'nt']"),
        ("@unittest.skipUnless(os.name == 'nt', 'why')", " [skip os.name != 'nt']"),
        ("@pytest.mark.xfail", " [tolerant, xfail]"),
        ("@pytest.mark.xfail(strict=True)", " [xfail]"),
        ("pytestmark = pytest.mark.skip", " [skip]"),
        ("if os.name == 'nt':\n    pytestmark = pytest.mark.skip", " [skip os.name == 'nt']"),
        ("def leave():\n    pytest.skip(allow_module_level=True)\nleave()", " [skip]"),
        ("@pytest.fixture(autouse=True)\ndef always():\n    pytest.skip()", " [skip]"),
    ],
)
def test_guards_from_outside_the_body(follow, above, guards):
    assert follow(above + TEST).checks == ["total(1)" + guards]


def test_each_row_is_run(follow):
    source = """
        @pytest.mark.parametrize("n, expected", [(1, 2), pytest.param(3, 4, marks=pytest.mark.skip)])
        def test_it(n, expected):
            assert total(n) == expected
    """
    assert follow(source).checks == ["total(1) == 2", "total(3) == 4 [skip]"]


def test_a_fixture_gives_rows_too(follow):
    conftest = "import pytest\n@pytest.fixture(params=[1, 2])\ndef n(request):\n    return request.param"
    assert follow("def test_it(n):\n    assert total(n)", conftest=conftest).checks == ["total(1)", "total(2)"]


def test_hypothesis_gives_a_drawn_row_and_its_examples(follow):
    source = """
        @hypothesis.given(hypothesis.strategies.integers())
        @hypothesis.example(5)
        def test_it(n):
            assert total(n)
    """
    drawn, explicit = follow(source).checks
    assert drawn == "total(drawn0) [drawn drawn0: integers(), setting 'max_examples': 100]"
    assert explicit == "total(5)"


def test_a_fixture_runs_up_to_its_yield(follow):
    source = """
        @pytest.fixture
        def cart():
            made = Cart()
            yield made
            reset()
        def test_it(cart):
            assert cart.size == 0
    """
    followed = follow(source)
    assert followed.steps == ["Cart()"]
    assert followed.checks == ["Cart().size == 0"]


def test_a_replayed_fixture_does_what_it_did_the_first_time(follow):
    source = """
        @pytest.fixture
        def cart():
            made = Cart()
            made.put(1)
            assert made.size
            return made
        def test_first(cart):
            assert cart.ok
        def test_second(cart):
            assert cart.ok
    """
    followed = follow(source)
    first, second = (followed.forms.form(test).runs[0] for test in followed.forms.suite.tests.values())
    assert first.behaviour == second.behaviour
    assert followed.checks == ["Cart().size", "Cart().ok"]
    assert first.trace.steps[0].term is second.trace.steps[0].term


def test_a_replayed_container_is_each_tests_own(follow):
    source = """
        @pytest.fixture
        def prices():
            reset()
            return [1]
        @pytest.fixture
        def dearer(prices):
            prices.append(3)
        def test_first(prices, dearer):
            prices.append(2)
            assert total(prices)
        def test_second(prices):
            assert total(prices)
    """
    followed = follow(source)
    first, second = (followed.forms.form(test).runs[0] for test in followed.forms.suite.tests.values())
    assert [spell(run.checks[0].claim) for run in (first, second)] == ["total([1, 3, 2])", "total([1])"]
    assert first.trace.steps[0].term is second.trace.steps[0].term


def test_a_costly_fixture_is_not_charged_to_each_row(follow):
    source = """
        @pytest.fixture
        def files():
            for folder in range(12):
                for name in range(12):
                    for line in range(12):
                        text = f"{folder}/{name}:{line}"
            return {"last": text}
        @pytest.mark.parametrize("n", [ROWS])
        def test_it(files, n):
            assert load(files["last"]) == n
    """
    followed = follow(source.replace("ROWS", ", ".join(map(str, range(100)))))
    assert followed.checks[-1] == "load('11/11:11') == 99"


def test_set_up_hands_values_through_self(follow):
    source = """
        class TestIt(unittest.TestCase):
            def setUp(self):
                self.cart = Cart()
            def test_it(self):
                self.assertTrue(self.cart.ok)
    """
    assert follow(source).checks == ["Cart().ok"]


def test_an_automatic_fixture_hands_values_through_a_global(follow):
    source = """
        @pytest.fixture(autouse=True)
        def fresh():
            global cart
            cart = Cart()
        cart = None
        def test_it():
            assert cart.ok
    """
    assert follow(source).checks == ["Cart().ok"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (TEST, None),
        ("total(1)", "it has no check that can fail"),
        ("@pytest.mark.skip" + TEST, "it is skipped"),
        ("@pytest.mark.xfail" + TEST, "it is expected to fail"),
        ("@pytest.mark.parametrize('n', [])\ndef test_it(n):\n    assert total(n)", "it has no rows to run on"),
        ("class TestIt(unittest.TestCase):\n    async def test_it(self):\n        assert total(1)", "it is skipped"),
    ],
)
def test_why_a_test_cannot_fail(follow, source, reason):
    followed = follow(source)
    found = followed.forms.silence(followed.test)
    assert (found and found.reason) == reason


@pytest.mark.parametrize(
    ("body", "admits_all"),
    [("return True", True), ("return True, 'fine'", True), ("return payload > 0", False), ("assert payload", False)],
)
def test_whether_a_validator_admits_everything(follow, body, admits_all):
    forms = follow(f"def admit(payload):\n    {body}" + TEST).forms
    assert forms.cannot_fail(Symbol("tests/test_shop.py", "admit")) is admits_all


def test_a_doctest_checks_each_example_that_has_output():
    trace = trace_doctest(">>> x = f()\n>>> x\n1\n>>> y  # doctest: +SKIP\n2\n")
    assert [(spell(check.claim), check.guards) for check in trace.checks] == [
        ("x == '1'", set()),
        ("y == '2'", {SKIPPED}),
    ]
    assert len(trace.steps) == 1
