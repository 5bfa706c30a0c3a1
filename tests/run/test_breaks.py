"""The breaks that the agent compiles into a module, and the wrong values that it makes."""

import ast
import dataclasses
import enum
import textwrap
from collections import OrderedDict, namedtuple
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from auditor.run.agent.breaks.locate import SyntaxIndex, first_line, is_clause
from auditor.run.agent.breaks.rewrite import Rewriter
from auditor.run.agent.wrong_values import make_wrong, variants_for
from auditor.run.measure.data_breaks import data_switchboard

AWKWARD = """
    from __future__ import annotations
    import contextlib, enum
    log = []

    class Kind(enum.Enum):
        '''Kept.'''
        ONE = 1

    class Box(dict, metaclass=type):
        __size = 2
        def size(self, *more, by=1, **rest):
            '''Kept too.'''
            return super().__len__() + self.__size * by

    def walk(items):
        global log
        for place, (first, *rest) in enumerate(items[1:]):
            if (seen := first) and not rest: continue
            elif place > 5: break
            sent = yield f"{first!r:>{place + 3}}", seen
            del sent
        while False: pass
        try:
            raise KeyError("gone") from None
        except (KeyError, OSError) as error:
            log += [error.args]
        finally:
            with contextlib.suppress(), contextlib.nullcontext(3) as three:
                assert three, "three"
        match items:
            case [_, [-1 | 1 as one], *_] if one: yield one
            case _: yield None

    result = list(walk([[0], [1], [2, 3]])), Box().size(), Box.size.__doc__, Kind.__doc__, [*Kind][0].value, log
"""


def target(line, kind="statement", name="", other_line=None):
    place = {"kind": kind, "line": line, "name": name, "other_line": other_line}
    return {"point": f"s{line}{kind}{name}", "opens_path": False, **place}


def with_every_switch(source):
    module = ast.parse(source)
    lines = {first_line(node) for node in ast.walk(module) if isinstance(node, ast.stmt) or is_clause(node)}
    docstrings = {node.lineno for node in ast.walk(module) if isinstance(getattr(node, "value", 0), ast.Constant)}
    plain = {node.lineno for node in ast.walk(module) if isinstance(node, ast.Expr)} & docstrings
    rewriter = Rewriter(module, is_base=False)
    for line in sorted(lines - plain):
        rewriter.add(target(line), None)
    rewriter.rewrite(module)
    return compile(module, "module.py", "exec")


def test_a_module_behaves_the_same_while_every_switch_is_off():
    source = textwrap.dedent(AWKWARD)
    passed = set()
    switched = {"__auditor_at__": passed.add}
    switched |= {f"__auditor_{name}__": lambda point, value, idle: value for name in ("wrong", "void", "negate")}
    plain = {}
    exec(source, plain)
    exec(with_every_switch(source), switched)
    assert switched["result"] == plain["result"]
    assert len(passed) > 30


def test_real_modules_compile_with_every_switch():
    for path in sorted((ROOT / "auditor/run").rglob("*.py")):
        assert with_every_switch(path.read_text())


def switches(new, old=None, **place):
    module = ast.parse(new)
    other = SyntaxIndex(ast.parse(old)) if old else None
    board = Rewriter(module, is_base=False).add(target(1, other_line=1, **place), other)
    return board, [each for each in board["switches"] if not each["undoes_edit"]]


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        ("send(a, b)", "send(a, b, strict=level)", {"level"}),
        ("x = price * 2 + tax", "x = price * rate + tax", {"rate"}),
        ("if a: pass", "if a and b: pass", {"a and b"}),
        ("if a and c: pass", "if a and b and c: pass", {"b"}),
        ("x = {'a': 1}", "x = {'a': 1, 'b': two}", {"'b'", "two"}),
        ("x = self.a.size + 1", "x = self.b.size + 1", {"self.b.size"}),
        ("x = found.get(key)", "x = found.get(key, None)", {"found.get(key, None)"}),
        ("f(a, help='Old.')", "f(b, help='New.')", {"b"}),
        ("raise Error('old', 400)", "raise Error('new', code)", {"code"}),
        ("raise Bad(text(e), 400)", "raise Bad(str(e), code)", {"code"}),
        ("x = f(f'a{b}', 1)", "x = f(f'c{b}', 1)", {"f'c{b}'"}),
    ],
)
def test_an_edit_is_broken_at_the_part_that_changed(old, new, parts):
    _, found = switches(new, old)
    assert {each["original"] for each in found if each["tier"] == 0} == parts


@pytest.mark.parametrize(
    ("old", "new", "only_removes"),
    [
        ("x = escape(name)", "x = name", True),
        ("if user and user.is_admin: pass", "if user: pass", True),
        ("get(url, verify=True)", "get(url)", True),
        ("x = super(A, self).size()", "x = super().size()", False),
        ("x = list(names)", "x = names", False),
        ("x = max(a, 5)", "x = max(5, a)", False),
    ],
)
def test_what_is_left_of_a_statement_does_not_answer_for_the_part_that_went(old, new, only_removes):
    board, found = switches(new, old)
    assert (board["only_removes"], not found) == (only_removes, only_removes)


def test_old_text_is_not_put_back_if_it_would_make_a_generator():
    board, _ = switches("def f(): x = 1", "def f(): x = yield")
    assert not any(each["undoes_edit"] for each in board["switches"])


def test_leaving_out_a_cache_is_no_break():
    assert not switches("@functools.lru_cache(2)\ndef f(): pass", kind="decorator")[1]
    assert switches("@login_required\ndef f(): pass", kind="decorator")[1]


def breaks_at_mark(source, **place):
    source = textwrap.dedent(source)
    line = source[: source.index("# here")].count("\n") + 1
    return Rewriter(ast.parse(source), is_base=False).add(target(line, **place), None)["switches"]


def in_function(*body):
    return "def f(a):\n" + "".join(f"    {line}\n" for line in body)


@pytest.mark.parametrize(
    ("source", "is_equivalent"),
    [
        (in_function("x = 0  # here", "if a: x = 1", "else: x = 2", "return x"), True),
        (in_function("x = 0  # here", "try: x = g()", "except E: raise", "return x"), True),
        (in_function("x = 0  # here", "if a: x = 1", "return x"), False),
        (in_function("x = 0  # here", "x = x + a", "return x"), False),
        (in_function("x = 0  # here", "try: x = g()", "except E: pass", "return x"), False),
        (in_function("x = 0  # here", "try: x = g()", "finally: log(x)"), False),
        (in_function("global x", "x = 0  # here", "g()", "x = 1"), False),
        (in_function("h = lambda: x", "x = 0  # here", "h()", "x = 1"), False),
        (in_function("x = 0  # here", "g(**locals())", "x = 1"), False),
        (in_function("x = None  # here", "for x in a: pass", "return x"), False),
        (in_function("a._log = None  # here") + in_function("a._log = g()", "a._log.write(1)"), True),
        (in_function("a._log = None  # here") + in_function("if a._log: a._log.write(1)"), False),
        (in_function("a._log = None  # here") + in_function("a._log.write(1)", "return getattr(a, '_log')"), False),
        (in_function("a.log = None  # here") + in_function("a.log.write(1)"), False),
        (in_function("a._log = None  # here"), False),
        (in_function("x = open(a)", "y = x.read()", "x.close()  # here"), True),
        (in_function("x = open(a)", "keep(x)", "x.close()  # here"), False),
        (in_function("x = open(a)", "a.kept = x", "x.close()  # here"), False),
        (in_function("x = Archive(a)", "x.close()  # here"), False),
        (in_function("a.close()  # here"), False),
    ],
)
def test_no_break_is_made_where_it_could_change_nothing(source, is_equivalent):
    assert (not breaks_at_mark(source)) == is_equivalent


@pytest.mark.parametrize(
    ("name", "body", "is_equivalent"), [("__get__", "a", True), ("__get__", "b", False), ("get", "a", False)]
)
def test_only_a_parameter_that_a_protocol_asks_for_may_go_unread(name, body, is_equivalent):
    source = f"def {name}(a, b=None):  # here\n    return {body}\n"
    assert (not breaks_at_mark(source, kind="default", name="b")) == is_equivalent


def test_a_size_that_only_tunes_is_broken_by_zero_alone():
    assert [each["broken"] for each in breaks_at_mark("READ_CHUNK_SIZE = 64 * 1024  # here")] == ["0"]
    assert len(breaks_at_mark("MAX_UPLOAD_SIZE = 64 * 1024  # here")) > 1


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 2


class Markup(str):
    pass


@dataclasses.dataclass(frozen=True)
class Point:
    x: int


Pair = namedtuple("Pair", "left right")
SCALARS = st.one_of(
    st.booleans(),
    st.integers(),
    st.floats(-1e6, 1e6),
    st.text(),
    st.binary(),
    st.decimals(0, 100, places=2),
    st.fractions(min_value=0),
    st.dates(),
    st.sampled_from([Colour.RED, Markup("<b>"), PurePosixPath("a/b"), Point(1), Pair(1, 2), OrderedDict(a=1)]),
)
VALUES = st.one_of(
    SCALARS,
    st.lists(SCALARS),
    st.tuples(SCALARS, SCALARS),
    st.sets(st.integers(), min_size=1),
    st.dictionaries(st.text(), SCALARS, min_size=1),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(VALUES)
def test_a_wrong_value_differs_has_the_same_type_and_leaves_the_original_alone(value):
    before = repr(value)
    made = [make_wrong(value, variant) for variant in variants_for(value)]
    wrong = [each for each in made if each is not value]
    assert wrong
    assert all(type(each) is type(value) and each != value for each in wrong)
    assert repr(value) == before


def test_looking_at_a_value_runs_none_of_its_code():
    class Touchy:
        def __getattribute__(self, name):
            raise AssertionError(name)

        def __bool__(self):
            raise AssertionError

    assert not variants_for(Touchy())


def test_a_data_file_is_broken_at_its_new_value_and_still_parses():
    old, new = b'{\n"a": 1,\n"rate": 20, "unit": "x"\n}\n', b'{\n"a": 1,\n"rate": 29, "unit": "x"\n}\n'
    sharp, emptied, undone = data_switchboard("s0", new, old).switches
    assert (sharp.line, sharp.data) == (3, new.replace(b"29", b"28"))
    assert (emptied.data, undone.data, undone.undoes_edit) == (b"", old, True)
