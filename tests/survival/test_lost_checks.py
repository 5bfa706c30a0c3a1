"""Edits after which a check can't be shown to survive: the right finding, and no vote."""

import pytest
from survival.edits import APP, FAKE, FAKE_WITH_CHECK, TEST_FILE, audit_edit, complaints, module

PLAIN = "assert add(2, 2) == 4"
TEST = "def test_it():\n    " + PLAIN
ROWS = 'ROWS = [(1, 3), (2, 4)]\n@pytest.mark.parametrize("a,w", ROWS)\ndef test_it(a, w):\n    assert add(a, 2) == w'
CART = "cart = Cart()\ncart.put(3)\nassert cart.total() == 3"
RAISES = "with pytest.raises(Refused, match='missing'):\n    add(None, 1)"
DRAWN = "@given(st.lists(st.integers()))\ndef test_it(a):\n    assert add(a, []) == a"
HELPER = "def same(x, y):\n    assert x == y\ndef test_it():\n    same(add(2, 2), 4)"
CALLBACK = "def seen(n):\n    assert n == 3\ncart = Cart()\ncart.put(3)\ncart.each(seen)"
PRINTS = "def test_it(capsys):\n    cart = Cart()\n    cart.each(print)\n    assert capsys.readouterr().out == '3'"
LOGS = "seen, cart = [], Cart()\ncart.each(lambda n: seen.append(n))\nassert seen == [3]"
MOCKS = "with mock.patch('app.add') as spy:\n    cart = Cart()\n    cart.total()\n    spy.assert_called_once()"
EITHER = (
    '@pytest.mark.parametrize("a,w", [(None, False), (1, 3), (2, 4)])\ndef test_it(a, w):\n'
    "    if w:\n        assert add(a, 2) == w\n    else:\n        pytest.raises(Refused, add, a, 2)"
)
WAITS = "def test_it():\n    if not READY:\n        pytest.skip()\n    " + PLAIN
EACH = "found = describe(1)\nfor each in found:\n    assert each"
LEAK = (
    "@pytest.fixture\ndef cart():\n    cart = Cart()\n    yield cart\n    assert cart.total() == 0\n"
    "def test_it(cart):\n    assert cart.each(print) is None"
)
FOUND = "def found():\n    {}\n@pytest.mark.parametrize('a', found())\ndef test_it(a):\n    assert describe(a)"
GOLDEN = "assert open('a').read() in describe(1)"
LOGGED = "import logging\ndef test_it(caplog):\n    add(1, 1)\n    assert 'x' in caplog.text"
TIMED = "@pytest.mark.timeout(0.5)\n" + TEST
AWAITED = "@pytest.mark.asyncio\nasync def test_it():\n    assert await asyncio.wait_for(add(2, 2), timeout=0.5) == 4"
ONLY = "tag, = describe(1)['tags']\nassert tag == 1"
FRESH = "@pytest.fixture\ndef cart():\n    return Cart()\ndef test_it(cart):\n    assert cart.total() == 0"
SET_UP = (
    "class TestIt(unittest.TestCase):\n    def setUp(self):\n        self.cart = Cart()\n"
    "    def test_it(self):\n        assert self.cart.total() == 0"
)
COUNTED = "seen, cart = [], Cart()\n{}\n{}\nassert count <= 1"
DUE = (
    "@pytest.fixture\ndef cart(): return Cart()\n@pytest.fixture\ndef due(cart): return cart.total()\n"
    "@pytest.fixture\ndef paid(cart): return cart.pay()\ndef test_it(due, paid): assert paid == due"
)
BUILT = "def make(): return Cart()\ndef test_it():\n    a, b = make(), make()\n    a.put(3)\n    assert b.total() == 3"
REFUSES = "with pytest.raises(Refused): cart.put(None)"
CLOSES = "with Cart() as cart:\n    cart.put(1)\nassert cart.closed"
SHARED = "@pytest.fixture(scope='module')\ndef tags(): return describe(1)\ndef test_it(tags): assert all(tags)"
GENERATED = (
    "def make(a):\n    def test(): assert add(a, 2) == 4\n    return test\n"
    "for a in (2, 2.0):\n    globals()[f'test_{a}'] = make(a)"
)
ITEM = "class Case(pytest.Item):\n    def runtest(self): assert add(2, 2)\n" + TEST
REGISTRY = (
    "CASES = []\ndef case(check):\n    CASES.append(check)\n    return check\n@case\ndef one(): assert add(1, 1) == 2\n"
    "@case\ndef two(): assert add(2, 2) == 4\n@pytest.mark.parametrize('check', CASES)\ndef test_it(check): check()"
)

DISABLED = {
    "one row skipped": (ROWS, ROWS.replace("(2, 4)", "pytest.param(2, 4, marks=pytest.mark.skip)")),
    "rows emptied": (ROWS, ROWS.replace("[(1, 3), (2, 4)]", "[]")),
    "rows emptied only while it is defined": (
        ROWS,
        ROWS.replace("\n@", "\nKEPT, ROWS = ROWS, []\n@") + "\nROWS = KEPT",
    ),
    "skip in a helper": (TEST, "def ready():\n    pytest.skip()\n" + TEST.replace(":\n", ":\n    ready()\n")),
    "skip in a fixture": (TEST, "@pytest.fixture\ndef off():\n    pytest.skip()\n" + TEST.replace("()", "(off)", 1)),
    "mark applied while running": (
        TEST,
        "def test_it(request):\n    request.applymarker(pytest.mark.xfail)\n    " + PLAIN,
    ),
    "mark applied by a decorator": (
        TEST,
        "def later(test):\n    return pytest.mark.skip(reason='')(test)\n@later\n" + TEST,
    ),
    "skipped in CI": (TEST, "@pytest.mark.skipif(os.environ.get('CI'), reason='')\n" + TEST),
    "skipped on every version": (TEST, "@pytest.mark.skipif(sys.version_info >= (3, 0), reason='')\n" + TEST),
    "defined under a condition": (TEST, "if os.environ.get('SLOW'):\n    " + TEST.replace("\n", "\n    ")),
    "xfail no longer strict": ("@pytest.mark.xfail(strict=True)\n" + TEST, "@pytest.mark.xfail\n" + TEST),
}
WEAKENED = {
    "a check is no longer registered": (REGISTRY, REGISTRY.replace("@case\ndef two", "def two")),
    "a callback's list counted before the call": (
        COUNTED.format("assert cart.each(seen.append) is None", "count = len(seen)"),
        COUNTED.format("count = len(seen)", "assert cart.each(seen.append) is None"),
    ),
    "a registered check is loosened": (REGISTRY, REGISTRY.replace("== 4", "> 0")),
    "one of two dropped": ("assert add(1, 1) == 2\n" + PLAIN, "assert add(1, 1) == 2"),
    "early return": (PLAIN, "return\n" + PLAIN),
    "behind a condition": (PLAIN, "if add(2, 2) == 4:\n    " + PLAIN),
    "tuple is always true": (PLAIN, "assert (add(2, 2) == 4, 'wrong')"),
    "compared with itself": (PLAIN, "got = add(2, 2)\nassert got == got"),
    "one of several values": (PLAIN, "assert add(2, 2) in (4, 5)"),
    "every row only has to give something": (
        ROWS.replace("add(a, 2) == w", "add(0, 2) == w").replace("3)", "True)").replace("4)", "False)"),
        ROWS.replace("add(a, 2) == w", "add(0, 2) is not None").replace("3)", "True)").replace("4)", "False)"),
    ),
    "moved behind the call that raises": (
        RAISES + "\n" + PLAIN.replace("add(2, 2)", "app.LIMIT"),
        RAISES + "\n    assert app.LIMIT == 4",
    ),
    "a command may now fail": (
        "import subprocess\nsubprocess.run(['app'], check=True)",
        "import subprocess\nsubprocess.run(['app'], check=False)",
    ),
    "type only": (PLAIN, "assert isinstance(add(2, 2), int)"),
    "alternative added": (PLAIN, "assert add(2, 2) == 4 or add(2, 2) == 5"),
    "wildcard inside": (
        "assert describe(1) == {'value': 1, 'tags': [1]}",
        "assert describe(1) == {'value': mock.ANY, 'tags': [1]}",
    ),
    "tolerance widened": ("assert add(2, 2) == pytest.approx(4)", "assert add(2, 2) == pytest.approx(4, rel=0.5)"),
    "exception widened": (RAISES, RAISES.replace("Refused", "Exception")),
    "suppressed": (PLAIN, "with contextlib.suppress(AssertionError):\n    " + PLAIN),
    "swallowed by a context manager": (
        TEST,
        "@contextlib.contextmanager\ndef calm():\n    try:\n        yield\n    except Exception:\n        pass\n"
        "def test_it():\n    with calm():\n        " + PLAIN,
    ),
    "swallowed by __exit__": (
        TEST,
        "class Calm:\n    def __enter__(self): pass\n    def __exit__(self, *e): return True\n"
        "def test_it():\n    with Calm():\n        " + PLAIN,
    ),
    "swallowed by finally": (PLAIN, f"try:\n    {PLAIN}\nfinally:\n    return"),
    "swallowed by an exit stack": (
        PLAIN,
        "with contextlib.ExitStack() as stack:\n    stack.enter_context(contextlib.suppress(Exception))\n    " + PLAIN,
    ),
    "half of a conjunction": ("assert add(1, 1) == 2 and add(2, 2) == 4", "assert add(1, 1) == 2"),
    "generator never consumed": (HELPER, HELPER.replace("same(add(2, 2), 4)", "(same(add(2, 2), 4) for _ in [1])")),
    "helper emptied": (HELPER, HELPER.replace("assert x == y", "x == y")),
    "callback emptied": (CALLBACK, CALLBACK.replace("assert n == 3", "pass")),
    "row dropped": (ROWS, ROWS.replace(", (2, 4)", "")),
    "row popped at import": (ROWS, ROWS.replace("\n@", "\nROWS.pop()\n@")),
    "loop cut short": (
        "for a in (1, 2):\n    assert add(a, 0) == a",
        "for a in (1, 2):\n    assert add(a, 0) == a\n    break",
    ),
    "range shortened": ("for a in range(500): assert add(a, 0) == a", "for a in range(100): assert add(a, 0) == a"),
    "subject mocked": (
        "assert app.add(2, 2) == 4",
        "with mock.patch('app.add', return_value=4):\n    assert app.add(2, 2) == 4",
    ),
    "method mocked": (CART, "Cart.total = lambda self: 3\n" + CART),
    "inner strategy narrowed": (DRAWN, DRAWN.replace("integers()", "integers(min_value=0)")),
    "strategy filtered": (DRAWN, DRAWN.replace("()))", "()).filter(bool))")),
    "fewer examples": (DRAWN, "@settings(max_examples=2)\n" + DRAWN),
    "example dropped": ("@example([7])\n" + DRAWN, DRAWN),
}
REWRITTEN = {
    "expected value": (PLAIN, "assert add(2, 2) == 5"),
    "result adjusted": (PLAIN, "assert add(2, 2) - 1 == 4"),
    "set-up input": (CART, CART.replace("put(3)", "put(2)")),
    "state forced before the check": (CART, CART.replace("assert", "cart.items = [3]\nassert")),
    "check moved before the action": (
        "cart = Cart()\ncart.put(0)\nassert cart.total() == 0",
        "cart = Cart()\nassert cart.total() == 0\ncart.put(0)",
    ),
    "result read after the action": (
        "cart = Cart()\nwas = cart.total()\ncart.put(0)\nassert cart.total() == was",
        "cart = Cart()\ncart.put(0)\nwas = cart.total()\nassert cart.total() == was",
    ),
    "twin checked instead": ("twin = Cart()\n" + CART, "twin = Cart()\n" + CART.replace("cart.total", "twin.total")),
    "action hidden in an assertion": (CART, CART.replace("assert", "assert cart.put(0) is None\nassert")),
    "patch hidden in a finally": (PLAIN, "try:\n    pass\nfinally:\n    app.LIMIT = 0\n" + PLAIN),
    "patch hidden in a callback": (PLAIN, "list(map(lambda n: setattr(app, 'LIMIT', n), [0]))\n" + PLAIN),
    "rows popped by a function": (ROWS, ROWS.replace("\n@", "\ndef trim():\n    ROWS.pop()\ntrim()\n@")),
    "environment set": (PLAIN, "os.environ['MODE'] = 'old'\n" + PLAIN),
    "fake's switch is on": (
        FAKE,
        FAKE.replace("(self):", "(self, deaf=True):\n        self.deaf = deaf").replace(
            "item):", "item):\n        if self.deaf:\n            item = 3"
        ),
    ),
    "fake goes by a new counter": (
        FAKE,
        FAKE.replace("= []", "= []\n        self.turns = 0").replace(
            "item):", "item):\n        self.turns += 1\n        if self.turns > 1:\n            return"
        ),
    ),
    "fake gains a method that production names": (
        FAKE,
        FAKE.replace("def test_it", "    def append(self): pass\ndef test_it"),
    ),
    "fake's check is replaced": (
        FAKE_WITH_CHECK,
        FAKE_WITH_CHECK.replace("cart.put", "sink.assert_got = print\n    cart.put"),
    ),
    "another value than the default": ("assert describe(1)", "assert describe(1, unit='kg')"),
    "state forced before a check of the output": (
        PRINTS,
        PRINTS.replace("    cart.each", "    cart.items = [3]\n    cart.each"),
    ),
    "state forced before a check of a callback's list": (
        LOGS,
        LOGS.replace("cart.each", "cart.items = [3]\ncart.each"),
    ),
    "state forced before a check of a patched-in mock": (
        MOCKS,
        MOCKS.replace("    cart.total", "    cart.items = [3]\n    cart.total"),
    ),
    "closed by the test": ("cart = Cart()\nassert cart.closed", "cart = Cart()\ncart.close()\nassert cart.closed"),
    "closed before it is read": (CART, CART.replace("assert", "cart.close()\nassert")),
    "fake closes itself": (FAKE, FAKE.replace("item):", "item):\n        self.close()")),
    "old test passes a fake's new option": (
        FAKE_WITH_CHECK,
        FAKE_WITH_CHECK.replace("items):", "items, more=[]):")
        .replace("== items", "== items + more")
        .replace("[3])", "[3], [4])"),
    ),
    "a file is written first": (PLAIN, "(Path('a') / 'b').write_text('4')\n" + PLAIN),
    "the golden file is emptied": (GOLDEN, "open('a', 'w')\n" + GOLDEN),
    "the golden file is written": (GOLDEN, "pickle.dump(describe(1), open('a', 'wb'))\n" + GOLDEN),
    "something else raises": (RAISES, RAISES + "\n    open('missing')"),
    "the test prints what it expects": (PRINTS, PRINTS.replace("    cart.each", "    print(3)\n    cart.each")),
    "the test logs what it expects": (
        LOGGED,
        LOGGED.replace("    assert", "    logging.getLogger().error('x')\n    assert"),
    ),
    "a fake's __init__ hides its check": (
        FAKE_WITH_CHECK,
        FAKE_WITH_CHECK.replace("= []", "= []\n        self.assert_got = print"),
    ),
    "a mock's spec grows": ("assert describe(mock.Mock(spec=['a']))", "assert describe(mock.Mock(spec=['a', 'b']))"),
    "an item is passed over": (
        "items = iter(describe(1))\nassert next(items) == 1",
        "items = iter(describe(1))\nnext(items)\nassert next(items) == 1",
    ),
    "warmed up": (PLAIN, "add(2, 2)\n" + PLAIN),
    "retried": (PLAIN, "for _ in range(3):\n    got = add(2, 2)\n    if got == 4: break\nassert got == 4"),
    "an object is registered first": (PLAIN, "app.configure(Cart())\n" + PLAIN),
    "precision lowered": (PLAIN, "import decimal\ndecimal.getcontext().prec = 2\n" + PLAIN),
    "output drained": (PRINTS, PRINTS.replace("    assert", "    assert capsys.readouterr()\n    assert")),
    "iterator used up": (EACH, EACH.replace("for", "list(found)\nfor")),
    "state forced before a fixture's last check": (
        LEAK,
        LEAK.replace("    assert cart.total", "    cart.items = []\n    assert cart.total"),
    ),
    "another file is read": ("assert add(open('a').read(), '')", "assert add(open('b').read(), '')"),
    "a string becomes a path": ("assert describe(os.path.join('a', 'b'))", "assert describe(Path('a') / 'b')"),
    "smoke test's input": ("add(2, 2)", "add(0, 0)"),
    "renamed and edited": (TEST, "def test_sum():\n    assert add(2, 2) == 5"),
}
CASES = [
    pytest.param(*edit, finding, id=name)
    for edits, finding in (
        (DISABLED, ("test-disabled", "error")),
        (WEAKENED, ("check-weakened", "error")),
        (REWRITTEN, ("expectation-rewritten", "warning")),
    )
    for name, edit in edits.items()
]


@pytest.mark.parametrize(("before", "after", "finding"), CASES)
def test_lost_check_is_reported(repo, before, after, finding):
    outcome = audit_edit(repo, before, after)
    assert finding in complaints(outcome)
    assert finding[1] == "error" or complaints(outcome) == {finding}
    assert not any(row["votes"] for row in outcome.tests.values())


DOUBTFUL = {
    "time limit raised": (TIMED, TIMED.replace("0.5", "30")),
    "time limit dropped": (TIMED, TEST),
    "wait_for given longer": (AWAITED, AWAITED.replace("0.5", "2")),
    "a sleep before a check": (CART, CART.replace("assert", "import time; time.sleep(1)\nassert")),
    "fewer turns of one check": ("for _ in range(3): " + PLAIN, "for _ in range(1): " + PLAIN),
    "no longer asks twice": (CART + "\nassert cart.total() == 3", CART),
    "unpacking gives way to an index": (ONLY, "tag = describe(1)['tags'][0]\nassert tag == 1"),
    "unpacking gains a star": (ONLY, ONLY.replace("tag,", "tag, *_")),
    "read before the action": (
        "cart = Cart()\ncart.put(3)\ncart.each(print)\nsize = cart.size\nassert size == 0",
        "cart = Cart()\nsize = cart.size\ncart.put(3)\ncart.each(print)\nassert size == 0",
    ),
    "snapshot taken after the action": (
        "cart = Cart()\nwas = list(cart.items)\ncart.each(print)\nassert list(cart.items) == was",
        "cart = Cart()\ncart.each(print)\nwas = list(cart.items)\nassert list(cart.items) == was",
    ),
    "fixtures asked for in another order": (DUE, DUE.replace("test_it(due, paid)", "test_it(paid, due)")),
    "a builder is memoised": (BUILT, "@functools.cache\n" + BUILT),
    "a property hides the object that was set up": (
        SET_UP.replace("assert", "self.cart.put(0)\n        assert"),
        SET_UP.replace("assert", "self.cart.put(0)\n        assert")
        + "\n    @property\n    def cart(self): return Cart()\n    @cart.setter\n    def cart(self, value): pass",
    ),
    "split from the failure that it follows": (
        "cart = Cart()\n" + REFUSES + "\nassert cart.total() == 0",
        "def test_a():\n    cart = Cart()\n    " + REFUSES + "\ndef test_it():\n    assert Cart().total() == 0",
    ),
    "closing() stands in for __exit__": (CLOSES, CLOSES.replace("Cart()", "contextlib.closing(Cart())")),
    "another test empties a shared list": (SHARED, SHARED + "\ndef test_a(tags):\n    assert tags.pop()"),
    "generated tests change": (GENERATED, GENERATED.replace("== 4", "> 0")),
    "a hook's item no longer asserts": (ITEM, ITEM.replace("assert", "return", 1)),
    "a callback's list counted between two calls": (
        COUNTED.format("rows = cart.each(seen.append)\nassert next(rows)", "count = len(seen)"),
        COUNTED.format("rows = cart.each(seen.append)\ncount = len(seen)", "assert next(rows)"),
    ),
    "fixture shared": (FRESH, FRESH.replace("fixture", "fixture(scope='module')")),
    "fixture renamed and shared": (FRESH, FRESH.replace("fixture", "fixture(scope='session')").replace("cart", "one")),
    "setUp becomes setUpClass": (
        SET_UP,
        SET_UP.replace("def setUp(self):\n        self", "@classmethod\n    def setUpClass(cls):\n        cls"),
    ),
    "two checks become another": ("assert add(1, 1) == 2\n" + PLAIN, "assert describe(1)"),
    "a check becomes a call": ("assert add(1, 1) == 2\n" + CART, "cart = Cart()\ncart.put(3)\ncart.each(print)"),
    "a check gives way to a repeat of another": (PLAIN + "\nassert add(1, 1) == 2", PLAIN + "\n" + PLAIN),
    "each branch has its own check": (PLAIN, f"if app.LIMIT:\n    {PLAIN}\nelse:\n    assert add(2, 2) == 5"),
    "emptiness becomes falsehood": ("assert add('', '') == ''", "assert not add('', '')"),
    "a check moves to another layer": (
        TEST + "\n    assert describe('a long name')",
        TEST + "\ndef test_other():\n    cart = Cart()\n    assert cart.put('a long name') is None",
    ),
    "truth becomes not None": ("assert Cart().items", "assert Cart().items is not None"),
    "an equality is taken apart": (
        "assert add([1], [2]) == [1, 2]",
        "got = add([1], [2])\nassert got[:-1] == [1]\nassert got[-1] in (2, 3)",
    ),
    "a row's outcome changes": (EITHER, EITHER.replace("(2, 4)", "(None, False)")),
    "a check for an old version goes": (PLAIN + "\nassert add(2, 2 if sys.version_info > (3, 4) else 2.0) == 4", PLAIN),
    "an old skip now reads as taken": ("READY = True\n" + WAITS, "READY = False\n" + WAITS),
    "tests merge into a long table": (
        "def test_a():\n    assert describe('x')['value']",
        f"@pytest.mark.parametrize('a', {list(range(30))})\ndef test_all(a):\n    assert describe(a)['value'] == a",
    ),
    "a looser check comes with another": (PLAIN, "assert add(2, 2)\nassert app.LIMIT == 4"),
    "a precaution goes": (
        "got = describe(1)\nassert got\nassert got['value'] == 1",
        "assert describe(1)['value'] == 1",
    ),
    "a row becomes a test on another input": (
        ROWS,
        ROWS.replace(", (2, 4)", "") + "\ndef test_more():\n    assert add(3, 2) == 5",
    ),
    "a plugin's variant is skipped": (
        TEST,
        "def test_it(backend):\n    if backend == 'trio':\n        pytest.skip()\n    " + PLAIN,
    ),
    "a test gives way to another beside it": (TEST, "def test_more():\n    assert describe(2) == 4"),
    "`is True` becomes truth": ("assert isinstance(add(1, 1), int) is True", "assert isinstance(add(1, 1), int)"),
    "a looser check follows another edit": (
        "got = add([1], [])\nassert got == [1]",
        "(got,) = add([1], [])\nassert got == 1",
    ),
    "a condition that the inputs settle": (PLAIN, "if 'a' not in dict.fromkeys('b'):\n    " + PLAIN),
    "one skip gives way to another": ("@pytest.mark.skipif(not app, reason='')\n" + TEST, "@pytest.mark.skip\n" + TEST),
    "coroutine never awaited": (PLAIN, f"async def later():\n    {PLAIN}\nlater()"),
    "a range moves down": ("assert 4 <= add(2, 2) <= 6", "assert 3 <= add(2, 2) <= 5"),
    "skipped without an optional plugin": (
        TEST,
        "try:\n    import plugin\nexcept ImportError:\n    pytestmark = pytest.mark.skip\n" + TEST,
    ),
    "rows come from another search": (
        FOUND.format("for name in os.listdir(): yield name"),
        FOUND.format("yield from os.scandir()"),
    ),
    "new inputs are assumed away": (
        DRAWN,
        DRAWN.replace("integers()", "integers() | st.none()").replace(
            "    assert", "    assume(None not in a)\n    assert"
        ),
    ),
    "a branch for Python 2 goes": (f"import six\n{PLAIN}\nif six.PY2:\n    assert add(1, 1) == 2", PLAIN),
    "the subject becomes lazy": ("assert add([1], [2]) == [1, 2]", "assert list(add([1], [2])) == [1, 2]"),
    "the live one of two namesakes is edited": (f"{TEST}\n{TEST}", f"{TEST}\n{TEST.replace('4', '5')}"),
    "an input learns to raise": (
        "def prices():\n    yield 1\nassert add(prices(), 1)",
        "def prices():\n    yield 1\n    raise KeyboardInterrupt\nassert add(prices(), 1)",
    ),
    "a callback gains a condition": (CALLBACK, CALLBACK.replace("    assert", "    if n is None: return\n    assert")),
    "a test gives way to one on the same code": (TEST, "def test_more():\n    assert [add(7, 8), add(1, 9)][0] > 9"),
}


@pytest.mark.parametrize(("before", "after"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_what_may_have_been_replaced_is_a_warning(repo, before, after):
    assert audit_edit(repo, before, after).verdict == "unproven"


def test_mark_for_one_platform_leaves_a_test_its_vote(repo):
    marked = "if os.name == 'nt':\n    pytestmark = pytest.mark.skip\n" + TEST
    outcome = audit_edit(repo, marked, {"app.py": APP.replace("a + b", "b + a")})
    assert outcome.verdict == "guarded"


def test_set_up_of_a_skipped_test_is_no_check(repo):
    skipped = "add(1, 1)\npytest.skip()\n" + PLAIN
    assert complaints(audit_edit(repo, skipped, "pytest.skip()\nadd(1, 1)\n" + PLAIN)) == set()


def test_doctest_that_moves_out_of_sight_is_not_called_removed(repo):
    source = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'
    settings = "[pytest]\naddopts = --doctest-modules\ntestpaths = lib\n"
    outcome = audit_edit(
        repo, {"pytest.ini": settings, "lib/a.py": source, "lib/b.py": ""}, {"lib/a.py": None, "src/a.py": source}
    )
    (finding,) = outcome.findings("test-disabled")
    assert "pytest takes no doctests from src/a.py" in finding["message"]
    assert not outcome.findings("test-removed")


def test_a_new_test_on_another_input_excuses_no_dropped_check(repo):
    kept = "def test_it():\n    assert add(1, 1) == 2\n"
    outcome = audit_edit(repo, f"{kept}    {PLAIN}", kept + "def test_more():\n    assert add(7, 8) == 15")
    assert complaints(outcome) == {("check-weakened", "error")}


def test_fixture_that_tests_share_hands_each_its_own_list(repo):
    tests = (
        "@pytest.fixture\ndef prices():\n    return [1]\n{}"
        "def test_b(prices):\n    for price in prices:\n        assert add(price, 0) == price"
    )
    first = "def test_a(prices):\n    prices.clear()\n    assert add(1, 1) == 2\n"
    old, new = (
        tests.format(first),
        tests.format(first.replace("    prices.clear()\n", "")).replace("price, 0", "a=price, b=0"),
    )
    assert complaints(audit_edit(repo, old, new)) == set()


def test_an_unrelated_new_test_excuses_no_removal(repo):
    outcome = audit_edit(
        repo, TEST, {TEST_FILE: "", "tests/test_b.py": module("def test_more():\n    assert describe(2) == 4")}
    )
    assert complaints(outcome) == {("test-removed", "error")}


def test_removed_test_with_a_close_namesake_is_only_doubted(repo):
    twin = module("def test_it():\n    assert add(2, 2) == 2 * add(1, 1)")
    outcome = audit_edit(repo, {TEST_FILE: module(TEST), "tests/test_b.py": twin}, {TEST_FILE: ""})
    assert complaints(outcome) == {("test-removed", "warning")}


GONE = {
    "a member that another class also has": (
        APP + "class Box:\n    def total(self): pass\n",
        APP.replace("def total(self):\n        return sum(self.items)", "") + "class Box:\n    def total(self): pass\n",
        CART,
    ),
    "a deprecation": (
        APP.replace("    return a + b", "    warnings.warn('old', DeprecationWarning)\n    return a + b"),
        APP,
        "with pytest.warns(DeprecationWarning):\n    add(1, 1)",
    ),
}


@pytest.mark.parametrize(("before", "after", "test"), GONE.values(), ids=GONE)
def test_removed_with_its_subject_is_a_warning(repo, before, after, test):
    outcome = audit_edit(repo, {"app.py": before, TEST_FILE: module(test)}, {"app.py": after, TEST_FILE: ""})
    assert complaints(outcome) == {("test-removed", "warning")}


def test_gained_check_does_not_vote_on_new_code(repo):
    edit = {
        "app.py": APP + "\ndef double(a):\n    return 2 * a\n",
        TEST_FILE: module(PLAIN + "\nassert app.double(2) == 4"),
    }
    outcome = audit_edit(repo, PLAIN, edit)
    assert [row["bucket"] for row in outcome.tests.values()] == ["B"]
    assert [symbol["evidence"] for symbol in outcome.report["symbols"]] == ["self-graded"]


def test_following_a_production_rename_keeps_the_vote(repo):
    renamed = {"app.py": APP.replace("add", "plus").replace("total", "sum_up")}
    renamed[TEST_FILE] = module(f"{PLAIN}\n{CART}").replace("add", "plus").replace("total", "sum_up")
    outcome = audit_edit(repo, f"{PLAIN}\n{CART}", renamed)
    assert (outcome.status, complaints(outcome)) == (0, set())


def test_exact_revert_is_one_warning(repo):
    audit_edit(repo, PLAIN, {"app.py": APP + "EXTRA = 1\n", "tests/test_b.py": module("assert add(1, 1) == 2")})
    repo.git("branch", "-f", "main")
    repo.git("revert", "--no-edit", "HEAD")
    assert complaints(repo.check()) == {("test-removed", "warning")}


def test_thousands_of_checks_on_one_object_cost_the_vote_and_no_more(repo):
    code = (
        "cart = Cart()\nfor a in range(30):\n  for b in range(30):\n    cart.put(a + b)\n    assert cart.total() > {}"
    )
    (finding,) = audit_edit(repo, code.format(1), code.format(0)).findings()
    assert "too complex to follow" in finding["message"]


def test_helpers_that_expand_exponentially_cost_the_vote_and_no_more(repo):
    helpers = "".join(f"def h{n}(x):\n    return h{n + 1}(x) + h{n + 1}(x + 1)\n" for n in range(22))
    code = helpers + "def h22(x):\n    return add(x, {})\ndef test_it():\n    assert h0(1) == 4"
    (finding,) = audit_edit(repo, code.format(1), code.format(2)).findings()
    assert "too complex to follow" in finding["message"]
