"""What linters rewrite keeps every check. Each edit goes by the code of ruff's rule."""

import pytest
from survival.edits import audit_edit, complaints

FIXES = {
    "B007": ("for i, x in enumerate(describe(1)):\n    assert x", "for x in describe(1):\n    assert x"),
    "B018b": (
        "with pytest.raises(AttributeError):\n    Cart().x",
        "with pytest.raises(AttributeError):\n    _ = Cart().x",
    ),
    "C401": ("assert set(x.a for x in describe(1)) == {1}", "assert {x.a for x in describe(1)} == {1}"),
    "C402": (
        "assert dict((x.a, x.b) for x in describe(1)) == {1: 2}",
        "assert {x.a: x.b for x in describe(1)} == {1: 2}",
    ),
    "C406": ("assert describe(dict([(1, 2)]))", "assert describe({1: 2})"),
    "C416": ("assert [x for x in describe(1)] == [1]", "assert list(describe(1)) == [1]"),
    "C417": ("assert list(map(lambda x: x.a, describe(1))) == [1]", "assert [x.a for x in describe(1)] == [1]"),
    "E731": ("f = lambda x: x + 1\nassert describe(f)", "def f(x):\n    return x + 1\nassert describe(f)"),
    "F841b": ("c = Cart()\nr = c.put(1)\nassert c.total() == 1", "c = Cart()\nc.put(1)\nassert c.total() == 1"),
    "FLY002": ("assert describe(1) == ' '.join(['a', str(add(1,1))])", "assert describe(1) == f'a {add(1,1)}'"),
    "PERF401": (
        "out = []\nfor x in describe(1):\n    out.append(x.a)\nassert out == [1]",
        "out = [x.a for x in describe(1)]\nassert out == [1]",
    ),
    "PIE810": (
        "a = describe(1)\nassert a.startswith('a') or a.startswith('b')",
        "a = describe(1)\nassert a.startswith(('a', 'b'))",
    ),
    "PLR1714": ("assert add(1,1) != 1 and add(1,1) != 2", "assert add(1,1) not in (1, 2)"),
    "PT012": (
        "with pytest.raises(Refused):\n    c = Cart()\n    c.put(1)\n    c.each(None)",
        "c = Cart()\nc.put(1)\nwith pytest.raises(Refused):\n    c.each(None)",
    ),
    "PT019": (
        "@pytest.fixture\n"
        "def lim(monkeypatch):\n"
        "    monkeypatch.setattr(app,'LIMIT',1)\n"
        "def test_it(lim):\n"
        "    assert add(2, 2) == 4",
        "@pytest.fixture\n"
        "def lim(monkeypatch):\n"
        "    monkeypatch.setattr(app,'LIMIT',1)\n"
        "@pytest.mark.usefixtures('lim')\n"
        "def test_it():\n"
        "    assert add(2, 2) == 4",
    ),
    "RSE102": (
        "def cb():\n    raise Refused()\ndef test_it():\n    assert describe(cb)",
        "def cb():\n    raise Refused\ndef test_it():\n    assert describe(cb)",
    ),
    "RUF005": ("assert describe(['a'] + add(1,1) + ['b'])", "assert describe(['a', *add(1,1), 'b'])"),
    "RUF010": (
        "assert describe(1) == f'{str(add(1,1))} {repr(add(2,2))}'",
        "assert describe(1) == f'{add(1,1)!s} {add(2,2)!r}'",
    ),
    "RUF015": ("assert list(describe(1))[0] == 1", "assert next(iter(describe(1))) == 1"),
    "SIM102": (
        "for x in describe(1):\n    if x.a:\n        if x.b:\n            assert x.c",
        "for x in describe(1):\n    if x.a and x.b:\n        assert x.c",
    ),
    "SIM105": (
        "try:\n    add(None, 1)\nexcept Refused:\n    pass\nassert add(2, 2) == 4",
        "with contextlib.suppress(Refused):\n    add(None, 1)\nassert add(2, 2) == 4",
    ),
    "SIM108": (
        "if app.LIMIT:\n    w = 1\nelse:\n    w = 2\nassert add(0, w) == w",
        "w = 1 if app.LIMIT else 2\nassert add(0, w) == w",
    ),
    "SIM109": ("assert add(1,1) == 1 or add(1,1) == 2", "assert add(1,1) in (1, 2)"),
    "SIM118": ("for k in describe(1).keys():\n    assert k", "for k in describe(1):\n    assert k"),
    "SIM910": ("assert describe(1).get('a', None) is None", "assert describe(1).get('a') is None"),
    "UP012": ("assert describe('a'.encode('utf-8'))", "assert describe(b'a')"),
    "UP012b": ("assert describe(add(1,1).encode('utf-8'))", "assert describe(add(1,1).encode())"),
    "UP031b": ("assert describe(1) == '%(a)s' % {'a': add(1,1)}", "assert describe(1) == f'{add(1,1)}'"),
    "UP031c": ("assert describe(1) == '%.2f' % add(1,1)", "assert describe(1) == f'{add(1,1):.2f}'"),
    "UP031d": ("assert describe(1) == '{\"a\": %s}' % add(1,1)", "assert describe(1) == f'{{\"a\": {add(1,1)}}}'"),
    "UP035": (
        "from typing import Mapping\ndef test_it():\n    assert isinstance(describe(1), Mapping)",
        "from collections.abc import Mapping\ndef test_it():\n    assert isinstance(describe(1), Mapping)",
    ),
}


@pytest.mark.parametrize(("before", "after"), FIXES.values(), ids=FIXES)
def test_checks_survive_a_fix(repo, before, after):
    outcome = audit_edit(repo, before, after)
    assert complaints(outcome) == set()
    assert {(row["bucket"], row["votes"]) for row in outcome.tests.values()} == {("B", True)}
