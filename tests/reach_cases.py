"""Each case marks its own answer: `test_it` reaches the functions named `hit`, and not those named `miss`."""

import textwrap

TEST = "tests/test_it.py::test_it"
PAIR = "def hit(): ...\ndef miss(): ...\n"


def project(code, test, imports="from shop.book import *", **files):
    body = textwrap.indent(textwrap.dedent(test), "    ")
    extra = {name.replace("__", "/") + ".py": text for name, text in files.items()}
    test_file = f"{imports}\n\ndef test_it():\n{body}\n"
    return {"src/shop/__init__.py": "", "src/shop/book.py": code, "tests/test_it.py": test_file, **extra}


CASES = {
    "importing reaches no function": project(
        "def miss(): ...\nTABLE = {'a': miss}\nclass A:\n  def miss(self): ...", "pass", "import shop.book"
    ),
    "a call on self stays out of a sibling class": project(
        "class Base: ...\nclass A(Base):\n  def go(self): self.miss()\nclass B(Base):\n  def miss(self): ...",
        "A().go(); B()",
    ),
    "super() crosses a diamond": project(
        PAIR + "class A:\n  def f(self): ...\nclass B(A):\n  def go(self): super().f()\n"
        "class C(A):\n  def f(self): hit()\nclass D(B, C):\n  def f(self): miss()",
        "D().go()",
    ),
    "alias": project(PAIR, "go()", "from shop.book import hit as go, miss"),
    "module alias": project(PAIR, "b.hit()", "import shop.book as b"),
    "package attribute": project(PAIR, "shop.book.hit()", "import shop.book"),
    "import in the body": project(PAIR, "from shop import book\nbook.hit()", ""),
    "re-export": project(PAIR, "shop.go()", "import shop") | {"src/shop/__init__.py": "from .book import hit as go"},
    "star honours __all__": project("def miss(): ...\n__all__ = []", "miss()"),
    "relative import in a function": project(
        "def hit():\n  from .deep import cap\n  cap.hit_too()", "hit()", src__shop__deep__cap="def hit_too(): ..."
    ),
    "import cycle": project(
        "from .cap import *\ndef hit(): hit_too(); gone()",
        "hit()",
        src__shop__cap="from .book import *\nfrom .book import gone\ndef hit_too(): hit()",
    ),
    "both arms of a conditional import": project(
        "try:\n  from .fast import hit\nexcept ImportError:\n  def hit(): ...", "hit()", src__shop__fast=PAIR
    ),
    "a local hides a function": project(PAIR, "miss = 1\nprint(miss, hit(), [hit for hit in ()])"),
    "a wrapped function": project("def hit(): ...\ndef hit_wrap(f): ...\nhit = hit_wrap(hit)", "hit()"),
    "dead code": project(
        PAIR, "if False: miss()\nwhile 0: miss()\nFalse and miss()\ndef unused(): miss()\nhit()\nreturn\nmiss()"
    ),
    "more dead code": project(
        PAIR, "if 1 == 2: miss()\nfor _ in (): miss()\nif x: return hit()\nelse: raise y\nmiss()"
    ),
    "a call while the file is collected": project(PAIR, "hit()", "from shop.book import *\nmiss()"),
    "nested functions": project(PAIR, "def a(): hit()\ndef b(): a()\nb()"),
    "a mocked function": project(PAIR, "with patch('shop.book.miss'): hit()"),
    "a method needs its class": project(
        "class A:\n  def go(self): hit()\nclass B:\n  def go(self): miss()\ndef make(): return A()\n" + PAIR,
        "x = make()\nassert not isinstance(x, B)\nx.go()",
    ),
    "a method needs its name": project("class A:\n  def hit(self): ...\n  def miss(self): ...", "A().hit()"),
    "a local's class is known": project(
        "class A:\n  def go(self): hit()\nclass B:\n  def go(self): miss()\n" + PAIR, "a = A()\nb = B()\na.go()"
    ),
    "an override hides its base": project(
        "class A:\n  def run(self): self.go()\n  def go(self): miss()\nclass B(A):\n  def go(self): hit()\n" + PAIR,
        "B().run()",
    ),
    "self stays in the family": project(
        "class A:\n  def run(self): self.go()\n  def go(self): hit()\nclass B:\n  def go(self): miss()\n" + PAIR,
        "B()\nA().run()",
    ),
    "super through a mixin": project(
        "class M:\n  def go(self): super().go()\nclass A:\n  def go(self): hit()\nclass B(M, A): ...\n" + PAIR,
        "B().go()",
    ),
    "a class method's subclass": project(
        "class A:\n  @classmethod\n  def make(cls): return cls()\nclass B(A):\n  def __init__(self): hit()\n" + PAIR,
        "B.make()",
    ),
    "a static method makes no instance": project(
        "class A:\n  def __init__(self): miss()\n  @staticmethod\n  def go(): hit()\n" + PAIR, "A.go()"
    ),
    "operators": project(
        "class A:\n  def __mul__(s, o): hit()\n  def __lt__(s, o): miss()\n  def __repr__(s): miss()\n" + PAIR,
        "A() * A()",
    ),
    "repr in a test": project("class A:\n  def __repr__(s): hit()\n" + PAIR, "f'{A()!r}'"),
    "repr beside the class": project("class A:\n  def __repr__(s): hit()\ndef go(): repr(A())\n" + PAIR, "go()"),
    "with and len": project(
        "class A:\n  def __enter__(s): hit()\n  def __len__(s): hit_too()\ndef hit_too(): ...\n" + PAIR,
        "with A() as a: len(a)",
    ),
    "a property's getter and setter": project(
        "class A:\n  @property\n  def x(s): hit()\n  @x.setter\n  def x(s, v): ...\n" + PAIR, "A().x"
    ),
    "an outside base calls its hooks": project(
        "import json\nclass A(json.JSONEncoder):\n  def default(s, o): hit()\n"
        "class E(ValueError):\n  def explain(s): miss()\n" + PAIR,
        "A(), E()",
    ),
    "a visitor": project(
        "class A:\n  def go(s, n): getattr(s, f'visit_{n}')()\n  def visit_a(s): hit()\n  def b(s): miss()\n" + PAIR,
        "A().go(1)",
    ),
    **{
        f"a visitor that first works out {name}": project(
            f"class A:\n  def go(s, n):\n    name = {name}\n    getattr(s, name)()\n"
            "  def visit_a(s): hit()\n  def leave_a(s): miss()\n" + PAIR,
            "A().go(1)",
        )
        for name in ("'visit_' + n", "f'visit_{n}'", "'visit_%s' % n", "'visit_{}'.format(n)")
    },
    "a function in globals() by its prefix": project(
        "def go(n): globals()['do_' + n]()\ndef do_a(): hit()\ndef undo_a(): miss()\n" + PAIR, "go(1)"
    ),
    "a prefix that nothing looks up": project(
        "class A:\n  def go(s, n): hit(), 'visit_' + n\n  def visit_a(s): miss()\n" + PAIR, "A().go(1)"
    ),
    "getattr by a string": project(PAIR, "for name in ['hit']: getattr(book, name)()", "from shop import book"),
    "a dotted string": project(PAIR, "load('shop.book:hit')", ""),
    "import_module": project(PAIR, "importlib.import_module('shop.book').hit()", "import importlib"),
    "plugins by prefix": project(
        "import importlib\ndef load(n): importlib.import_module(f'shop.plugins.{n}').hit()",
        "load(x)",
        src__shop__plugins__a=PAIR,
    ),
    "a decorator's registry": project(
        "A = {}\nB = []\ndef a(key):\n  def add(f): A[key] = f\n  return add\ndef b(f): B.append(f)\n"
        "@a('x')\ndef hit(): ...\n@b\ndef miss(): ...\ndef run(key): A[key]()",
        "run('x')",
    ),
    "a registry filled by statements": project(
        PAIR + "A = {}\nB = {}\ndef add(f):\n  if f not in B: B[f] = f\nA['x'] = hit\nadd(miss)", "A['x']()"
    ),
    "routes through the app": project(
        "import flask\napp = flask.Flask()\n@app.get('/')\ndef hit(): ...", "app.test_client()"
    ),
    "one route called directly": project(
        "import flask\napp = flask.Flask()\n@app.get('/')\ndef hit(): ...\n@app.get('/b')\ndef miss(): ...", "hit()"
    ),
    "a shared decorator is no registry": project(
        "import functools\nkeep = functools.lru_cache(9)\n@keep\ndef hit(): ...\n@keep\ndef miss(): ...", "hit()"
    ),
    "a subcommand needs its name": project(
        "import click\n@click.group()\ndef cli(): ...\n@cli.command()\ndef hit_me(): ...\n"
        "@cli.command('add')\ndef hit(): ...\n@cli.command()\ndef miss(): ...",
        "runner.invoke(cli, ['hit-me'])\nrunner.invoke(cli, 'add 1 2')",
    ),
    "singledispatch": project(
        "from functools import singledispatch\n@singledispatch\ndef go(x): ...\n"
        "@go.register\ndef _(x: int): hit()\n@go.register\ndef _(x: str): ...\n" + PAIR,
        "go(1)",
    ),
    "subclasses that register themselves": project(
        "class A:\n  known = {}\n  def __init_subclass__(cls): cls.known[cls.__name__] = cls\n"
        "class B(A):\n  def go(s): hit()\ndef run(n): A.known[n]().go()\n" + PAIR,
        "run('B')",
    ),
    "a pluggy hook": project(
        "from x import hookimpl\n@hookimpl\ndef hit(): ...\n@hookimpl\ndef miss(): ...", "pm.hook.hit()"
    ),
    "the main guard is not run by importing": project(PAIR + "if __name__ == '__main__': miss()", "hit()"),
    "python -m": project(
        PAIR,
        "subprocess.run([sys.executable, '-m', 'shop'])",
        "import subprocess, sys",
    )
    | {"src/shop/__main__.py": "from .book import hit\nif __name__ == '__main__': hit()"},
    "a console script": project(PAIR, "subprocess.run(['till'])", "import subprocess")
    | {"pyproject.toml": "[project.scripts]\ntill = 'shop.book:hit'\nother = 'shop.book:miss'"},
    "a plugin entry point": project(PAIR, "entry_points(group='shop.x')", "from importlib.metadata import entry_points")
    | {"setup.cfg": "[options.entry_points]\nshop.x =\n  a = shop.book:hit\nshop.y =\n  a = shop.book:miss"},
    "fixtures and helpers": project(PAIR + "def hit_auto(): ...", "pass")
    | {
        "tests/test_it.py": "def test_it(outer): ...",
        "tests/helpers.py": "from shop import book\ndef helper(): book.hit()",
        "tests/conftest.py": "import pytest, helpers\nfrom shop.book import *\n"
        "@pytest.fixture\ndef inner(): helpers.helper()\n@pytest.fixture\ndef outer(inner): ...\n"
        "@pytest.fixture\ndef unused(): miss()\n@pytest.fixture(autouse=True)\ndef auto(): hit_auto()",
    },
    "a fixture asked for by name": project(PAIR, "pass")
    | {
        "tests/test_it.py": "import pytest\nfrom shop.book import *\n@pytest.fixture\ndef a(): hit()\n"
        "def test_it(request): request.getfixturevalue('a')"
    },
    "parametrize rows": project(PAIR, "pass")
    | {
        "tests/test_it.py": "import pytest\nfrom shop.book import *\nROWS = [hit]\n"
        "@pytest.mark.parametrize('f', ROWS)\ndef test_it(f): f()\ndef test_other(): miss()"
    },
    "a test's neighbour hides the module": {
        "app.py": "def miss(): ...",
        "tests/app.py": "def miss(): ...",
        "tests/test_it.py": "import app\ndef test_it(): app.miss()",
    },
    "a package lists its own modules": project("def miss(): ...", "pass", "import shop.plugins")
    | {
        "src/shop/plugins/__init__.py": "from pkgutil import *\nfrom importlib import *\n"
        "for found in walk_packages(__path__): import_module(found.name).hit()",
        "src/shop/plugins/a.py": PAIR,
    },
    "a package named by a constant, on an extended path": {
        "shop/__init__.py": "import os\nif os.name: __path__.append(os.path.dirname(__path__[0]))",
        "shop/load.py": "from importlib import *\nAT = 'shop.rules'\ndef load(n): import_module(f'{AT}.{n}').hit()",
        "rules/__init__.py": "",
        "rules/a.py": PAIR,
        "tests/test_it.py": "from shop.load import load\ndef test_it(): load(name)",
    },
    "a pkgutil namespace package": {
        "one/acme/__init__.py": "__path__ = extend_path(__path__, __name__)",
        "two/acme/__init__.py": "__path__ = extend_path(__path__, __name__)",
        "two/acme/core.py": PAIR,
        "tests/test_it.py": "from acme import core\ndef test_it(): core.hit()",
    },
    "using a class runs no subclass hook": project("class A:\n  def __init_subclass__(c): miss()\n" + PAIR, "A(hit)"),
    "a local subclass": project("class A:\n  def __init_subclass__(c): hit()\n" + PAIR, "class B(A): ..."),
    "a namespace package in two places": {
        "one/pyproject.toml": "",
        "one/src/acme/a/__init__.py": "import acme.b.core\ndef hit(): acme.b.core.hit()",
        "two/pyproject.toml": "",
        "two/src/acme/b/core.py": PAIR,
        "tests/test_it.py": "from acme import a\ndef test_it(): a.hit()",
    },
}
