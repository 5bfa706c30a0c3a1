"""Edits that keep every check: no finding, and every test keeps its vote."""

import pytest
from survival.edits import FAKE, FAKE_WITH_CHECK, TEST_FILE, audit_edit, complaints, module

PLAIN = "assert add(2, 2) == 4"
ROWS = '@pytest.mark.parametrize("a,want", [(1, 3), (2, 4)])\ndef test_it(a, want):\n    assert add(a, 2) == want'
CART = "cart = Cart()\ncart.put(3)\nassert cart.total() == 3"
RAISES = "with pytest.raises(ValueError):\n    add(None, 1)"
DRAWN = "@given(st.integers(0, 9))\ndef test_it(a):\n    assert add(a, 0) == a"


def unit(body):
    return f"class TestIt(unittest.TestCase):\n    def test_it(self):\n        {body}"


TIMED = "@pytest.mark.timeout({})\ndef test_{}(): assert add(2, 2) == 4\n"
SCOPED = (
    "@pytest.fixture(scope='{}')\ndef price(): return 3\n@pytest.fixture(scope='{}')\ndef cart(): return Cart()\n"
    "def test_it(cart, price): assert cart.total() < price"
)
CLOSED = "cart = Cart()\nassert cart.total() == 0"
REGISTRY = (
    "CASES = []\ndef case(check):\n    CASES.append(check)\n    return check\n@case\ndef one(): assert add(1, 1) == 2\n"
    "{}@pytest.mark.parametrize('check', CASES)\ndef test_it(check): check()"
)
ITEM = "class Case(pytest.Item):\n    def runtest(self): assert add(2, 2)\n{}def test_it(): assert add(2, 2)"
GENERATED = (
    "from app import add\nclass TestRows: ...\ndef check(self): assert add(2, 2)\n"
    "ROWS = [1, {}]\nfor a in ROWS:\n    setattr(TestRows, f'test_{{a}}', check)"
)

EDITS = {
    "operands swapped": (PLAIN, "assert 4 == add(2, 2)"),
    "bound mirrored": ("assert add(2, 2) > 3", "assert 3 < add(2, 2)"),
    "keyword arguments": (PLAIN, "assert add(b=2, a=2) == 4"),
    "constant extracted": (PLAIN, "FOUR = 2 * 2\ndef test_it():\n    assert add(2, 2) == FOUR"),
    "helper extracted": (PLAIN, "def same(x, y):\n    assert x == y\ndef test_it():\n    same(add(2, 2), 4)"),
    "double negative": (PLAIN, "assert not add(2, 2) != 4"),
    "if and fail": (PLAIN, "if add(2, 2) != 4:\n    pytest.fail('wrong')"),
    "local import": (PLAIN, "from app import add as plus\nassert plus(2, 2) == 4"),
    "printing": (PLAIN, "got = add(2, 2)\nprint(got)\nassert got == 4"),
    "conjunction split": ("assert add(1, 1) == 2 and add(2, 2) == 4", "assert add(1, 1) == 2\n" + PLAIN),
    "rows to loop": (ROWS, "for a, want in [(2, 4), (1, 3)]:\n    assert add(a, 2) == want"),
    "rows to dict": (ROWS, "for a, want in {1: 3, 2: 4}.items():\n    assert add(a, 2) == want"),
    "rows to all": (ROWS, "assert all(add(a, 2) == a + 2 for a in range(1, 3))"),
    "rows to fixture": (
        ROWS,
        "@pytest.fixture(params=[1, 2])\ndef a(request):\n    return request.param\n"
        "def test_it(a):\n    assert add(a, 2) == a + 2",
    ),
    "rows to subtests": (
        ROWS,
        unit("for a in (1, 2):\n            with self.subTest(a): self.assertEqual(add(a, 2), a + 2)"),
    ),
    "longer range": ("for a in range(9): assert add(a, 0) == a", "for a in range(900): assert add(a, 0) == a"),
    "still longer range": ("for a in range(99): assert add(a, 0) == a", "for a in range(900): assert add(a, 0) == a"),
    "fixture extracted": (
        CART,
        "@pytest.fixture\ndef cart():\n    made = Cart()\n    made.put(3)\n    yield made\n    made.items.clear()\n"
        "def test_it(cart):\n    assert cart.total() == 3",
    ),
    "setUp to body": (
        "class TestIt(unittest.TestCase):\n    def setUp(self):\n        self.cart = Cart()\n"
        "    def test_it(self):\n        self.cart.put(3)\n        self.assertEqual(self.cart.total(), 3)",
        CART,
    ),
    "tests merged": (
        "def test_a():\n    c = Cart()\n    c.put(1)\n    assert c.total() == 1\n"
        "def test_b():\n    c = Cart()\n    c.put(2)\n    assert c.total() == 2",
        "for n in (1, 2):\n    c = Cart()\n    c.put(n)\n    assert c.total() == n",
    ),
    "check gained midway": (CART, "cart = Cart()\nassert cart.total() == 0\ncart.put(3)\nassert cart.total() == 3"),
    "duplicate deleted": (f"def test_a():\n    {PLAIN}\ndef test_b():\n    {PLAIN}", f"def test_a():\n    {PLAIN}"),
    "bound to equality": ("assert add(2, 2) >= 3", PLAIN),
    "parts to whole": (
        "got = describe(1)\nassert got['value'] == 1\nassert 'tags' in got\nassert len(got) == 3",
        "assert describe(1) == {'tags': [1], 'text': 'number 1', 'value': 1}",
    ),
    "None ruled out by use": ("assert describe(1) is not None", "assert describe(1)['value'] == 1"),
    "tolerance tightened": ("assert abs(add(.1, .2) - .3) < 1e-3", "assert add(.1, .2) == pytest.approx(.3)"),
    "almost equal to approx": (
        unit("self.assertAlmostEqual(add(.1, .2), .3)"),
        "assert add(.1, .2) == pytest.approx(.3)",
    ),
    "exception narrowed": (RAISES, "with pytest.raises(Refused, match='missing'):\n    add(None, 1)"),
    "assertRaises to raises": (unit("self.assertRaises(ValueError, add, None, 1)"), RAISES),
    "try to raises": ("try:\n    add(None, 1)\nexcept ValueError:\n    pass\nelse:\n    assert False", RAISES),
    "unittest vocabulary": (
        unit("self.assertIn('tags', describe(1)); self.assertIsInstance(add(1, 1), int); self.assertFalse(add(0, 0))"),
        "assert 'tags' in describe(1)\nassert isinstance(add(1, 1), int)\nassert not add(0, 0)",
    ),
    "mock vocabulary": (
        "m = mock.Mock()\nc = Cart()\nc.put(1)\nc.each(m)\nassert m.call_count == 1",
        "m = mock.Mock()\nc = Cart()\nc.put(1)\nc.each(m)\nm.assert_called_once_with(1)",
    ),
    "patch to monkeypatch": (
        "with mock.patch('app.LIMIT', 3):\n    " + PLAIN,
        "def test_it(monkeypatch):\n    monkeypatch.setattr(app, 'LIMIT', 3)\n    " + PLAIN,
    ),
    "format to f-string": (
        "for n in (1, 2): assert describe(n)['text'] == 'number %s' % n",
        "for n in (1, 2): assert describe(n)['text'] == f'number {n}'",
    ),
    "wrapper that only passes on": (
        PLAIN,
        "def logged(f):\n    @functools.wraps(f)\n    def run(*a, **k):\n        print(f)\n        return f(*a, **k)\n"
        "    return run\n@logged\ndef test_it():\n    " + PLAIN,
    ),
    "rows as records": (
        ROWS,
        "from dataclasses import dataclass\n@dataclass\nclass Row:\n    a: int\n    want: int = 4\n"
        "@pytest.mark.parametrize('row', [Row(1, 3), Row(a=2)])\n"
        "def test_it(row):\n    assert add(row.a, 2) == row.want",
    ),
    "list taken apart": ("assert [add(1, 2), add(2, 2)] == [3, 4]", ROWS),
    "partial application": (PLAIN, "assert functools.partial(add, 2)(2) == 4"),
    "union of types": ("assert isinstance(add(1, 1), (int, float))", "assert isinstance(add(1, 1), int | float)"),
    "message to match": (
        RAISES.replace("):", ") as caught:") + "\nassert 'missing' in str(caught.value)",
        RAISES.replace("ValueError", "ValueError, match='missing'"),
    ),
    "pattern extended": (
        RAISES.replace("ValueError", "ValueError, match='a is'"),
        RAISES.replace("ValueError", "ValueError, match='^a is m.ssing$'"),
    ),
    "literal named by production": ("assert add(5, 5) == 10", "assert add(5, 5) == app.LIMIT"),
    "length to strict zip": (
        "got = add([1], [2])\nassert len(got) == 2\nfor each, want in zip(got, [1, 2]): assert each == want",
        "for each, want in zip(add([1], [2]), [1, 2], strict=True): assert each == want",
    ),
    "setitem to setenv": (
        "def test_it(monkeypatch):\n    monkeypatch.setitem(os.environ, 'A', '1')\n    " + PLAIN,
        "def test_it(monkeypatch):\n    monkeypatch.setenv('A', '1')\n    " + PLAIN,
    ),
    "default spelled out": ("assert describe(1)['value'] == 1", "assert describe(1, unit=None)['value'] == 1"),
    "fake gains a method": (
        FAKE,
        FAKE.replace("def test_it", "    def forget(self):\n        self.got = []\ndef test_it"),
    ),
    "fake gains a log": (
        FAKE,
        FAKE.replace("= []", "= []\n        self.turns = 0").replace("item):", "item):\n        self.turns += 1"),
    ),
    "fake gains a switch": (
        FAKE,
        FAKE.replace("(self):", "(self, broken=False):\n        self.broken = broken").replace(
            "item):", "item):\n        if self.broken:\n            raise OSError"
        ),
    ),
    "check moved into a fake": (FAKE, FAKE_WITH_CHECK),
    "check moved out of a fake": (FAKE_WITH_CHECK, FAKE),
    "driver extracted": (
        CART,
        "class Shopper:\n    def __init__(self, cart):\n        self.cart = cart\n"
        "    def buy(self, price):\n        self.cart.put(price)\n        return self\n"
        "    @property\n    def owed(self):\n        return self.cart.total()\n"
        "def test_it():\n    assert Shopper(Cart()).buy(3).owed == 3",
    ),
    "static helper extracted": (
        PLAIN,
        "class Check:\n    @staticmethod\n    def same(x, y):\n        assert x == y\n"
        "def test_it():\n    Check.same(add(2, 2), 4)",
    ),
    "dead code in a raises block goes": (RAISES + "\n    assert app.LIMIT", RAISES),
    "closed after it is read": (
        "cart = Cart()\ngot = cart.total()\nassert got == 0",
        "cart = Cart()\ngot = cart.total()\ncart.close()\nassert got == 0",
    ),
    "fake gains annotations and a repr": (
        FAKE,
        FAKE.replace("Sink:", "Sink:\n    got: list\n    def __repr__(self):\n        return 'sink'"),
    ),
    "fake's check gains an option": (
        FAKE_WITH_CHECK.replace("got ==", "got[0:] =="),
        FAKE_WITH_CHECK.replace("got ==", "got[start:] ==").replace("items):", "items, start=0):"),
    ),
    "os.path to pathlib": (
        "with open(os.path.join(os.path.dirname(__file__), 'a', 'b'), 'r') as file:\n"
        "    assert add('', '') == file.read()",
        "assert add('', '') == (Path(__file__).parent / 'a/b').read_text()",
    ),
    "tmpdir to tmp_path": (
        "def test_it(tmpdir):\n    file = tmpdir.join('a')\n    file.write('1')\n    assert describe(file.strpath)",
        "def test_it(tmp_path):\n    file = tmp_path / 'a'\n    with open(file, 'w') as out:\n"
        "        out.write('1')\n    assert describe(str(file))",
    ),
    "patch.dict to setenv": (
        "with mock.patch.dict(os.environ, {'A': '1'}):\n    " + PLAIN,
        "def test_it(monkeypatch):\n    monkeypatch.setenv('A', '1')\n    " + PLAIN,
    ),
    "mock given a spec": ("assert describe(mock.Mock())", "assert describe(mock.Mock(spec=Cart))"),
    "label applied by a decorator": (
        PLAIN,
        "def slow(test):\n    print(test.__name__)\n    return pytest.mark.slow(test)\n@slow\ndef test_it():\n    "
        + PLAIN,
    ),
    "exception alias": (RAISES.replace("ValueError", "IOError"), RAISES.replace("ValueError", "OSError")),
    "pattern escaped": (
        RAISES.replace("ValueError", "ValueError, match='missing.'"),
        "import re\n" + RAISES.replace("ValueError", "ValueError, match=re.escape('missing.')"),
    ),
    "key ruled in by use": ("assert 'text' in describe(1)", "assert '1' in describe(1)['text']"),
    "file ruled in by use": ("assert add(Path('a'), 1).exists()", "assert add(Path('a'), 1).is_file()"),
    "printing what was captured": (
        "def test_it(capsys):\n    add(1, 1)\n    assert capsys.readouterr().out == 'x'",
        "def test_it(capsys):\n    add(1, 1)\n    out = capsys.readouterr().out\n    print(out)\n    assert out == 'x'",
    ),
    "captured output unpacked": (
        "def test_it(capsys):\n    add(1, 1)\n    assert capsys.readouterr().out == 'x'",
        "def test_it(capsys):\n    add(1, 1)\n    out, _ = capsys.readouterr()\n    assert out == 'x'",
    ),
    "time limit added, tightened, or only a guard against hanging": (
        "def test_a(): " + PLAIN + "\n" + TIMED.format(2, "b") + TIMED.format(10, "c"),
        TIMED.format(1, "a") + TIMED.format(1, "b") + TIMED.format(60, "c"),
    ),
    "a line that was pasted twice": (PLAIN + "\n" + PLAIN, PLAIN),
    "unpacking gives way to the whole value": (
        "a, b = describe(1)['tags']\nassert a == 1\nassert b == 2",
        "assert describe(1)['tags'] == [1, 2]",
    ),
    "a read is named where it was made": (
        "cart = Cart()\ncart.put(3)\nassert cart.items == [3]",
        "cart = Cart()\ncart.put(3)\nitems = cart.items\nCart().put(1)\nassert items == [3]",
    ),
    "a sleep after the old checks": (PLAIN, PLAIN + "\nimport time; time.sleep(1)\nassert add(1, 1) == 2"),
    "a constant's fixture is shared, and a cart's no longer is": (
        SCOPED.format("function", "module"),
        SCOPED.format("session", "function"),
    ),
    "a loop that copies becomes a comprehension": (
        "found = []\nfor each in describe(1):\n    found.append(each)\nassert found == [1]",
        "assert [each for each in describe(1)] == [1]",
    ),
    "two reads swap sides": (
        "cart = Cart()\nassert cart.total() == cart.due()",
        "cart = Cart()\nassert cart.due() == cart.total()",
    ),
    "closing() added": (CLOSED, CLOSED.replace("cart = Cart()\n", "with contextlib.closing(Cart()) as cart: ")),
    "another check is registered": (REGISTRY.format(""), REGISTRY.format("@case\ndef two(): assert add(2, 2) == 4\n")),
    "a hook's item reports more": (ITEM.format(""), ITEM.format("    def reportinfo(self): return self.path\n")),
    "a hook's item names its result": (
        ITEM.format(""),
        ITEM.format("").replace("assert add(2, 2)", "a = add(2, 2); assert a", 1),
    ),
    "one more test is generated": (
        {TEST_FILE: module(PLAIN), "tests/test_b.py": GENERATED.format("")},
        {"tests/test_b.py": GENERATED.format("3")},
    ),
    "a nose-style check is named": ("app.eq_(add(2, 2), 4)", "four = add(2, 2)\napp.eq_(four, 4)"),
    "more repeats": ("for _ in range(9): " + PLAIN, "for _ in range(900): " + PLAIN),
    "wildcards trimmed": (
        RAISES.replace("Error", "Error, match='.*is m.*'"),
        RAISES.replace("Error", "Error, match='is m'"),
    ),
    "skip lifted": ("@pytest.mark.skipif(os.name == 'nt', reason='')\ndef test_it():\n    " + PLAIN, PLAIN),
    "strategy widened": (DRAWN, DRAWN.replace("(0, 9)", "(min_value=-5)")),
    "more examples": (DRAWN, "@example(3)\n@settings(max_examples=500, deadline=None)\n" + DRAWN),
    "autouse fixture that reports": (
        PLAIN,
        "@pytest.fixture(autouse=True)\ndef noted(request):\n    request.node.user_properties.append(('a', 1))\n"
        "def test_it():\n    " + PLAIN,
    ),
}


@pytest.mark.parametrize(("before", "after"), EDITS.values(), ids=EDITS)
def test_checks_survive(repo, before, after):
    outcome = audit_edit(repo, before, after)
    assert complaints(outcome) == set()
    assert {(row["bucket"], row["votes"]) for row in outcome.tests.values()} == {("B", True)}


def test_a_sweep_between_tests_changes_no_answer(repo, monkeypatch):
    monkeypatch.setattr("auditor.survival.unaffected._STEPS_BETWEEN_SWEEPS", 0)
    code = (
        "@pytest.fixture\ndef total():\n    return lambda a, strict=False: {}\n"
        "def test_a(total): assert total(1) == 3\ndef test_b(total): assert total(2, True) == 4\n"
        "def test_c(total): assert total(3) == 5"
    )
    outcome = audit_edit(repo, code.format("add(a, 2)"), code.format("4 if strict else add(a, 2)"))
    assert [row["bucket"] for row in outcome.tests.values()] == ["B", "D", "B"]
