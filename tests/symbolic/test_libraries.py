"""What the models of test libraries make of their calls."""

import sys
import textwrap

import pytest

from auditor.symbolic.interpreter import libraries, library, model
from auditor.symbolic.terms import FinishesWithin

CHECKS = {
    "raises": ("with pytest.raises(KeyError):\n    load(1)", ["raises(KeyError, load(1))"]),
    "raises, called": ("pytest.raises(KeyError, load, 1)", ["raises(KeyError, load(1))"]),
    "raises, with a message": (
        "with pytest.raises(KeyError, match='gone'):\n    load(1)",
        ["raises(KeyError, load(1))", "'gone' in str(caught.value)"],
    ),
    "a check after the step that raises": (
        "with pytest.raises(OSError):\n    x = load(1)\n    assert x.ok",
        ["raises(OSError, load(1))"],
    ),
    "warns": ("with pytest.deprecated_call():\n    load(1)", ["warns(DeprecationWarning, load(1))"]),
    "fail": ("if not total(1):\n    pytest.fail('no')", ["total(1)"]),
    "skip": ("if load(1):\n    pytest.skip()\nassert total(1)", ["total(1) [skip load(1)]"]),
    "xfail": ("pytest.xfail()\nassert total(1)", ["total(1) [tolerant, xfail]"]),
    "importorskip": ("pytest.importorskip('yaml')\nassert total(1)", ["total(1) [skip missing('yaml')]"]),
    "importorskip of the project": ("pytest.importorskip('shop')\nassert total(1)", ["total(1)"]),
    "a mock's call": (
        "Cart().log.assert_called_once_with(1)",
        ["Cart().log.call_count == 1", "Cart().log.call_args == mock.call(1)"],
    ),
    "a mock's awaits": ("Cart().log.assert_not_awaited()", ["Cart().log.await_count == 0"]),
    "numpy": ("numpy.testing.assert_array_equal(load(1), [2])", ["load(1) == [2]"]),
    "numpy, with a tolerance": (
        "numpy.testing.assert_allclose(total(1), 2, atol=0.5)",
        ["total(1) == approx(2, abs=0.5, rel=1e-07)"],
    ),
    "assume": ("hypothesis.assume(load(1))\nassert total(1)", ["total(1) [if assume(load(1))]"]),
    "suppress": ("with contextlib.suppress(AssertionError):\n    assert total(1)", ["total(1) [swallowed]"]),
    "asyncio.run": ("async def main():\n    assert total(1)\nasyncio.run(main())", ["total(1)"]),
    "a context manager that swallows": (
        """
        @contextlib.contextmanager
        def quietly():
            try:
                yield
            except Exception:
                pass
        with quietly():
            assert total(1)
        """,
        ["total(1) [swallowed]"],
    ),
    "a cached function": ("@functools.cache\ndef cart():\n    return Cart()\na = cart()\nassert a is cart()", []),
}


@pytest.mark.parametrize(("body", "checks"), CHECKS.values(), ids=CHECKS)
def test_checks(follow, body, checks):
    assert follow(body).checks == checks


@pytest.mark.parametrize(
    ("method", "plain"),
    [
        ("assertEqual(total(1), 2)", "total(1) == 2"),
        ("assertEqual(first=total(1), second=2)", "total(1) == 2"),
        ("assertNotIn(2, load(1))", "2 not in load(1)"),
        ("assertFalse(total(1))", "not total(1)"),
        ("assertIsNone(total(1))", "total(1) is None"),
        ("assertIsInstance(load(1), Cart)", "isinstance(load(1), Cart)"),
        ("assertCountEqual(load(1), [2, 1])", "sorted(load(1)) == [1, 2]"),
    ],
)
def test_a_unittest_assertion_is_a_plain_one(follow, method, plain):
    assert follow(f"class TestIt(unittest.TestCase):\n    def test_it(self):\n        self.{method}").checks == [plain]


@pytest.mark.parametrize(
    "line",
    [
        "monkeypatch.setattr(shop, 'LIMIT', 4)",
        "monkeypatch.setattr('shop.LIMIT', 4)",
        "mocker.patch('shop.LIMIT', new=4)",
        "with mock.patch.object(shop, 'LIMIT', 4): pass",
        "setattr(shop, 'LIMIT', 4)",
    ],
)
def test_every_way_to_patch_is_one_step(follow, line):
    assert follow(f"def test_it(monkeypatch, mocker):\n    {line}").steps == ["patch(LIMIT, 4)"]


@pytest.mark.parametrize("line", ["monkeypatch.setenv('A', 'b')", "mock.patch.dict('os.environ', {'A': 'b'})"])
def test_every_way_to_patch_an_entry_is_one_step(follow, line):
    assert follow(f"def test_it(monkeypatch):\n    {line}").steps == ["patch(os.environ['A'], 'b')"]


def test_a_time_limit_is_a_side_check(follow):
    trace = follow("async def test_it():\n    await asyncio.wait_for(load(1), timeout=2)").trace
    assert [check.claim for check in trace.side_checks] == [FinishesWithin(2)]


@pytest.fixture
def add_library(tmp_path, monkeypatch):
    """Put one more file in `libraries/`."""

    def add(source):
        folder = tmp_path / "libraries"
        folder.mkdir()
        (folder / "added.py").write_text(textwrap.dedent(source))
        monkeypatch.setattr(libraries, "__path__", [*libraries.__path__, str(folder)])
        monkeypatch.setattr(library, "KNOWN", library.load_libraries())

    yield add
    sys.modules.pop(f"{libraries.__name__}.added", None)


def test_the_documented_example_teaches_it_a_library(follow, add_library):
    body = "import pytest_check\npytest_check.equal(total(1), 2)"
    assert follow(body).checks == []
    _, example = model.__doc__.split("For example:")
    add_library(example)
    assert follow(body).checks == ["total(1) == 2"]


def test_two_libraries_may_use_one_name(follow, add_library):
    add_library("""
        from auditor.symbolic.interpreter.model import Library
        from auditor.symbolic.interpreter.model_parts import fail
        from auditor.symbolic.terms import PluginFixture

        LIBRARY = Library(methods={"fail": lambda call: fail(call) if call.receiver == PluginFixture("soft") else None})
    """)
    source = """
        class TestIt:
            def test_it(self, soft):
                if total(1):
                    soft.fail()
                if total(2):
                    self.fail()
    """
    assert follow(source).checks == ["not total(1)", "not total(2)"]
