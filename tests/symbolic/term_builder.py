"""Build a term from the source of an expression, folding as the interpreter does but without one."""

import ast
import builtins

from auditor.symbolic import terms
from auditor.symbolic.normalise import folding, formatting

_LIBRARIES = {"itertools", "math", "numpy", "pytest", "textwrap", "unittest"}
_OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.BitOr: "|", ast.BitAnd: "&", ast.LShift: "<<", ast.USub: "-", ast.Not: "not", ast.And: "and", ast.Or: "or",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip


def term(source):
    """A one-letter name is a variable. Any other is a builtin, a library or else production code."""
    return _build(ast.parse(source, mode="eval").body)


def _build(node):
    match node:
        case None:
            return None
        case ast.Constant(value):
            return folding.from_value(value)
        case ast.Name(name) if len(name) == 1:
            return terms.Variable(name)
        case ast.Name(name) if name in _LIBRARIES or hasattr(builtins, name):
            return terms.External(name)
        case ast.Name(name):
            return terms.Ref("shop.py", name)
        case ast.Attribute(value, name):
            owner = _build(value)
            if isinstance(owner, terms.External):
                return terms.External(f"{owner.name}.{name}")
            return terms.AttributeTerm(owner, name)
        case ast.List(members) | ast.Tuple(members) | ast.Set(members):
            return folding.container(type(node).__name__.lower(), [_build(each) for each in members])
        case ast.Dict(keys, values):
            return folding.dict_of(map(terms.PairTerm, map(_build, keys), map(_build, values)))
        case ast.Starred(value):
            return terms.StarredTerm(_build(value))
        case ast.BinOp(left, op, right):
            return folding.binary(_OPERATORS[type(op)], _build(left), _build(right))
        case ast.UnaryOp(op, operand):
            return folding.unary(_OPERATORS[type(op)], _build(operand))
        case ast.BoolOp(op, values):
            return terms.BoolTerm(_OPERATORS[type(op)], tuple(map(_build, values)))
        case ast.Compare(left, [op], [right]):
            return folding.compare(_OPERATORS[type(op)], _build(left), _build(right))
        case ast.Subscript(value, key):
            return folding.index(_build(value), _build(key))
        case ast.Slice(lower, upper, step):
            return terms.SliceTerm(_build(lower), _build(upper), _build(step))
        case ast.JoinedStr(parts):
            return formatting.text([_build(part) for part in parts])
        case ast.FormattedValue(value, conversion, spec):
            letter = chr(conversion) if conversion > 0 else None
            return terms.FormatTerm(_build(value), letter, _build(spec))
        case ast.GeneratorExp(element, [loop]):
            clauses = (terms.Over(_build(loop.iter)), *(terms.When(_build(test)) for test in loop.ifs))
            return terms.ComprehensionTerm("generator", _build(element), clauses)
        case ast.Call(function, args, keywords):
            callee, given = _build(function), [_build(each) for each in args]
            named = {each.arg: _build(each.value) for each in keywords}
            return folding.pure_call(callee, given, named) or terms.call(callee, *given, **named)
    raise NotImplementedError(ast.dump(node))
