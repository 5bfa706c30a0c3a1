import ast
import marshal
import sys

import libcst
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from auditor.syntax import cst, lower_statements
from auditor.syntax.chunks import cut, join
from auditor.syntax.parse import parse_chunk, parse_source
from auditor.syntax.positions import line_of
from auditor.syntax.printing import show

PIECES = [
    "def f(a, /, b=1, *c, d, **e):\n    return a\n",
    "@deco\n@other(\n    1,\n)\nasync def g():\n    pass\n",
    "class A:\n    x: int = 1\n\n    @property\n    def p(self):\n        return 1\n\n    y = 2\n    def q(): 1\n",
    "class Narrow:\n  def m(self):\n    def inner():\n      pass\n",
    "class Tabbed:\n\tdef m(self):\n\t\tpass\n",
    'TEXT = """\ndef inside_a_string():\n    def deeper(): pass\n"""\n',
    "# a comment with ''' in it\n",
    "product = (a\n@b)\n",
    "if flag:\n    x = 1\n    def conditional(): pass\nelse:\n    class Other: pass\n",
    "try:\n    import a.b as c\nexcept ImportError:\n    from . import *\n",
]


def facts(text):
    return marshal.loads(parse_chunk(text))


@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_chunks_mean_what_the_whole_file_does_or_fail_to_parse(pieces):
    text = "".join(pieces)
    chunks = [facts(chunk) for chunk in cut(text)]
    assert any(isinstance(chunk, str) for chunk in chunks) or join(chunks) == facts(text)


def test_a_class_is_cut_at_its_methods():
    assert len([chunk for chunk in cut(PIECES[2]) if chunk]) == 3


@pytest.mark.parametrize("path", ["auditor/symbolic/normalise/folding.py", "auditor/survival/implication.py"])
def test_facts_lose_nothing_that_shows_in_an_expression(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.Return) and node.value:
            lowered = parse_source(f"_ = {ast.unparse(node.value)}").body
            assert parse_source(show(lowered[0])).body == lowered


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("x = 'a' \"b\"  # joined", 'x = ("ab")', True),
        ("x = f'plain'", "x = 'plain'", True),
        ("x = 0x10", "x = 1_6", True),
        ("x: int = 1", "x = 1", True),
        ("x = 1", "x = True", False),
        ("x = 1", "x = 1.0", False),
        ("x = a[1]", "x = a[1,]", False),
        ("x = r'\\n'", "x = '\\n'", False),
    ],
)
def test_facts_ignore_spelling_and_keep_meaning(first, second, same):
    assert (parse_source(first).body == parse_source(second).body) is same


def test_line_of_a_method():
    assert line_of(b"def q(): pass\n" + PIECES[2].encode(), "A.q") == 10


EVERY_FORM = '''
import a.b as c, d
from . import *
from ..e import (f as g, h,)
type Alias[T] = list[T]
@deco
class A[T](B, *more, metaclass=M, **rest):
    """>>> 1"""
    x: int
    y: int = 1
    async def f(self, a, /, b: int = 1, *, c, **d) -> None:
        global g
        async with a as (b, c), d:
            await x
        async for a, *b in c[1:, ::2, *d][x,]:
            yield from (yield)
        else:
            del a, b.c
def bare(*args): nonlocal z; return
a += 1; a -= 1; a *= 1; a /= 1; a //= 1; a %= 1; a **= 1; a @= 1; a <<= 1; a >>= 1; a |= 1; a &= 1; a ^= 1
_ = +a + -b - ~c * d / e // f % g ** h @ i << j >> k | l & m ^ n
_ = not a == b != c < d <= e > f >= g in h not in i is j is not k and l or (m := n if o else lambda p=1: p)
_ = [a for a in b if c for d in e], {a for a in b}, {a: b for a in c}, (a for a in b), {**a, b: c}, {*a}, ..., 1j, 1.5
_ = f"{a!r:>{b}} {c=} {{" "d", b"e"
while a:
    try:
        raise A from b
    except (A, B) as c:
        raise
    except:
        continue
    else:
        break
    finally:
        assert a, b
try: pass
except* A: assert a
if a: pass
elif b: pass
else: pass
match a:
    case [1, *_] | (None, *b) | {"k": A(c, d=e), **f} | {} if g: pass
    case (x.y as z): pass
    case _: pass
'''


def test_plain_nodes_give_the_facts_that_libcsts_own_do():
    own = lower_statements.block(libcst.parse_module(EVERY_FORM).body, lower_statements.Place())
    assert lower_statements.block(cst.parse_module(EVERY_FORM).body, lower_statements.Place()) == own
    assert sys.modules["libcst"] is libcst


def test_operators_are_spelled_as_written():
    lines = [line for line in EVERY_FORM.splitlines() if line.startswith(("a +=", "_ = +a"))]
    for statement in "; ".join(lines).split("; "):
        assert ast.dump(ast.parse(show(parse_source(statement).body[0]))) == ast.dump(ast.parse(statement))
    for sign in ("==", "!=", "<", "<=", ">", ">=", "in", "not in", "is", "is not", "and", "or"):
        assert show(parse_source(f"_ = a {sign} b").body[0]) == f"_ = a {sign} b"
