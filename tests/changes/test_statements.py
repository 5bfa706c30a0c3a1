"""Which statements an edit changes. Each expectation is a line's text, marked `+` added, `~` changed or `-` deleted."""

import textwrap

import pytest

from auditor.changes.renames import find_renames
from auditor.changes.statements.listing import changed_statements
from auditor.engine.symbols import changed_symbols

PATH = "shop/core.py"
SIGNS = {"added": "+", "changed": "~", "deleted": "-"}


@pytest.fixture
def edit(suite_of):
    def statements(before, after):
        texts = [textwrap.dedent(text).strip() + "\n" for text in (before, after)]
        base = suite_of({"shop/__init__.py": "", PATH: texts[0]}).project
        head = suite_of({PATH: texts[1]}).project
        renames = find_renames(base, head, {PATH})
        changes = {
            each.symbol: each.change for each in changed_symbols(base, head, {PATH}, renames) if not each.through
        }
        described = []
        for each in changed_statements(base, head, changes, renames):
            line = texts[each.change != "deleted"].splitlines()[each.line - 1].strip()
            marks = " [path]" * bool(each.new_paths) + " [values]" * each.values_only + " [calls]" * each.alters_calls
            described.append(f"{SIGNS[each.change]} {each.name or line}{marks}")
        return described

    return statements


def function(body, parameters="a, b"):
    return f"def f({parameters}):\n" + textwrap.indent(body, "    ") + "\n"


NEEDS_NOTHING = {
    "renamed locals": ("x = g(a)\nreturn x * x", "size = g(a)\nreturn size * size"),
    "a log line": ("return a", "logger.info('got %s', len(a))\nreturn a"),
    "a branch that only logs": ("return a", "if b:\n    self._log.debug(f'{a}')\nreturn a"),
    "a handler that logs and raises again": (
        "g(a)",
        "try:\n    g(a)\nexcept OSError:\n    log.exception('x')\n    raise",
    ),
    "a reworded error": ("raise ValueError('bad count')", "raise ValueError(f'{a} is no count')"),
    "a reworded message in a local": ("msg = 'no way'\nraise E(msg)", "msg = 'not that way'\nraise E(msg)"),
    "reworded help": ("g('-v', help='Be loud')", "g('-v', help='Say more')"),
    "reworded output": ("print(f'Total is {a}')", "print(f'The total: {a}')"),
    "independent assignments swapped": ("x = a + 1\ny = b + 1\nreturn x, y", "y = b + 1\nx = a + 1\nreturn x, y"),
    "an idle continue": (
        "for x in a:\n    try:\n        g(x)\n    except E:\n        continue",
        "for x in a:\n    try:\n        g(x)\n    except E:\n        pass",
    ),
    "an idle return": ("g(a)\nreturn None", "g(a)"),
    "else after return dropped": ("if a:\n    return 1\nelse:\n    return 2", "if a:\n    return 1\nreturn 2"),
}


@pytest.mark.parametrize(("before", "after"), NEEDS_NOTHING.values(), ids=NEEDS_NOTHING)
def test_needs_no_evidence(edit, before, after):
    assert edit(function(before), function(after)) == []


BODIES = {
    "a guard clause": (
        "if a:\n    g(a)\n    h(a)",
        "if not a:\n    return\ng(a)\nh(a)",
        ["~ if not a:", "+ return"],
    ),
    "arms turned round": (
        "if a:\n    return 'x'\nelse:\n    return 'y'",
        "if not a:\n    return 'y'\nelse:\n    return 'x'",
        ["~ if not a:"],
    ),
    "a condition negated": (
        "if a:\n    g()\nreturn b",
        "if not a:\n    g()\nreturn b",
        ["~ if not a: [values]", "~ g() [values]"],
    ),
    "a loop becomes a comprehension": (
        "out = []\nfor x in a:\n    if x > b:\n        out.append(x * 2)\nreturn out",
        "return [x * 2 for x in a if x > b]",
        ["~ return [x * 2 for x in a if x > b]"],
    ),
    "a comprehension becomes a loop": (
        "return [x * 2 for x in a if x > b]",
        "out = []\nfor x in a:\n    if x > b:\n        out.append(x * 2)\nreturn out",
        ["+ out = []", "+ for x in a:", "+ if x > b:", "+ out.append(x * 2)", "~ return out"],
    ),
    "branches become a lookup with a default": (
        "if a in b:\n    return b[a]\nreturn 0",
        "return b.get(a, 0)",
        ["~ return b.get(a, 0)"],
    ),
    "a local is inlined": ("x = g(a)\nreturn x + 1", "return g(a) + 1", ["~ return g(a) + 1"]),
    "a new branch": ("return a", "if b:\n    return 0\nreturn a", ["+ if b:", "+ return 0 [path]"]),
    "a new branch that repeats an old statement": (
        "if not a:\n    return False\nreturn True",
        "if b:\n    return True\nif not a:\n    return False\nreturn True",
        ["+ if b:", "+ return True [path]"],
    ),
    "a new statement in an old branch": ("if a:\n    g()", "if a:\n    g()\n    h()", ["+ h() [path]"]),
    "an edit in an old branch": ("if a:\n    g(a)", "if a:\n    g(a, b)", ["~ g(a, b)"]),
    "a new conditional expression": (
        "return g(a)",
        "return h(a) if b else g(a)",
        ["~ return h(a) if b else g(a) [path]"],
    ),
    "a conditional expression bypasses old code": (
        "return g(a)",
        "return a if b else g(a)",
        ["~ return a if b else g(a) [path]"],
    ),
    "min is spelled out": (
        "return min(a * 2, 30)",
        "x = a * 2\nreturn x if x < 30 else 30",
        ["+ x = a * 2", "~ return x if x < 30 else 30"],
    ),
    "setdefault is spelled out": (
        "a.setdefault('k', 1)",
        "if 'k' not in a:\n    a['k'] = 1",
        ["+ if 'k' not in a:", "+ a['k'] = 1"],
    ),
    "a new handler": (
        "g(a)",
        "try:\n    g(a)\nexcept OSError:\n    log.warning('x')",
        ["+ except OSError: [path]"],
    ),
    "a new case": (
        "match a:\n    case 1:\n        return b",
        "match a:\n    case 1:\n        return b\n    case 2:\n        return -b",
        ["+ case 2:", "+ return -b [path]"],
    ),
    "a statement leaves its condition": ("if a:\n    g()\n    h()", "if a:\n    g()\nh()", ["~ h()"]),
    "a statement leaves its lock": ("with a:\n    g()\n    h()", "with a:\n    g()\nh()", ["~ h()"]),
    "two effects are swapped": ("a.charge()\na.ship()", "a.ship()\na.charge()", ["~ a.ship()"]),
    "a guard is removed": (
        "if '/' in a:\n    raise ValueError(a)\nreturn g(a)",
        "return g(a)",
        ["- if '/' in a:", "- raise ValueError(a)"],
    ),
    "a guard is removed beside an edit": (
        "if '/' in a:\n    raise ValueError(a)\nreturn g(a)",
        "return g(str(a))",
        ["~ return g(str(a))", "- raise ValueError(a)"],
    ),
    "a guard gives way to a call": (
        "if '/' in a:\n    raise ValueError(a)\nreturn g(a)",
        "validate(a)\nreturn g(a)",
        ["+ validate(a)"],
    ),
    "an effect is removed": ("a.add(b)\na.commit()", "a.add(b)", ["- a.commit()"]),
    "a rebinding is removed": ("a = escape(a)\nreturn g(a)", "return g(a)", ["- a = escape(a)"]),
    "a lock is removed": ("with a:\n    g()", "g()", ["- with a:"]),
    "a log line with an effect": ("return a", "log.info(a.delete())\nreturn a", ["+ log.info(a.delete())"]),
    "a value": ("return a // 100", "return a // 10", ["~ return a // 10 [values]"]),
    "an operator": ("return a < b", "return a <= b", ["~ return a <= b [values]"]),
    "a value beside a new log line": ("return a + 1", "log.info('x')\nreturn a + 2", ["~ return a + 2 [values]"]),
    "one option for another": ("return g(re.I)", "return g(re.M)", ["~ return g(re.M) [values]"]),
    "a comparison restyled": ("return not a in b", "return a not in b", ["~ return a not in b"]),
    "operands swapped": ("return max(a, 5)", "return max(5, a)", ["~ return max(5, a)"]),
}


@pytest.mark.parametrize(("before", "after", "expected"), BODIES.values(), ids=BODIES)
def test_edits_to_a_body(edit, before, after, expected):
    assert edit("import re\n" + function(before), "import re\n" + function(after)) == expected


GUARD = "if a < 0:\n    raise ValueError(a)\n"
MODULES = {
    "a helper is extracted": (
        function(GUARD + "return a * b"),
        function("_check(a)\nreturn a * b") + function(GUARD, "a").replace(" f(", " _check("),
        ["+ _check(a)"],
    ),
    "a guard is parked in a function that nothing calls": (
        function(GUARD + "return a * b"),
        function("return a * b") + function(GUARD, "a").replace(" f(", " _check("),
        ["+ if a < 0:", "+ raise ValueError(a) [path]", "- if a < 0:", "- raise ValueError(a)"],
    ),
    "a value gets a name": (
        function("return a + 5"),
        "N = 5\n" + function("return a + N"),
        ["+ N = 5", "~ return a + N"],
    ),
    "a value gets a name and changes": (
        function("return a + 5"),
        "N = 6\n" + function("return a + N"),
        ["+ N = 6", "~ return a + N [values]"],
    ),
    "a constant": ("N = 5\n" + function("return N"), "N = 6\n" + function("return N"), ["~ N = 6 [values]"]),
    "a default": (function("return a", "a=1"), function("return a", "a=2"), ["~ a [values]"]),
    "parameters swapped": (function("return a - b"), function("return a - b", "b, a"), ["~ def f(b, a):"]),
    "made async": (function("return a"), "async " + function("return a"), ["~ async def f(a, b): [calls]"]),
    "a decorator is removed": ("@login\n" + function("return a"), function("return a"), ["- @login"]),
    "a name now means something else": (
        "from html import escape\n" + function("return escape(a)"),
        "from re import escape\n" + function("return escape(a)"),
        ["~ return escape(a)"],
    ),
    "a call at import time": ("import os\n", "import os\nos.umask(0)\n", ["+ os.umask(0)"]),
    "an unused function is deleted": ("x = 1\n" + function("return a"), "x = 1\n", []),
    "an exported function is deleted": (
        "__all__ = ['f']\n" + function("return a"),
        "__all__ = []\n",
        ["- def f(a, b):"],
    ),
    "an override is deleted": (
        "class A:\n    def m(self): return 1\nclass B(A):\n    def m(self): return 2\n",
        "class A:\n    def m(self): return 1\nclass B(A):\n    pass\n",
        ["- def m(self): return 2"],
    ),
    "an empty override is added": (
        "class A:\n    def m(self): return 1\nclass B(A):\n    pass\n",
        "class A:\n    def m(self): return 1\nclass B(A):\n    def m(self): pass\n",
        ["+ def m(self): pass"],
    ),
}


@pytest.mark.parametrize(("before", "after", "expected"), MODULES.values(), ids=MODULES)
def test_edits_to_a_module(edit, before, after, expected):
    assert edit(before, after) == expected


def test_an_export_may_come_to_mean_a_new_and_empty_module(suite_of):
    base = suite_of({"shop/__init__.py": "from . import old as api\n", "shop/old.py": ""}).project
    head = suite_of({"shop/__init__.py": "from . import new as api\n", "shop/new.py": "'Empty.'\n"}).project
    changes = {each.symbol: each.change for each in changed_symbols(base, head, {"shop/__init__.py", "shop/new.py"})}
    assert [(each.path, each.change) for each in changed_statements(base, head, changes, {})] == [
        ("shop/new.py", "changed")
    ]
