"""Source text that uses every kind of syntax."""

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
