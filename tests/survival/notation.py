"""Terms written as Python, so that the matcher can be tested without the interpreter.

`app.x` is production code, a one-letter name is a variable, and any other chain of names is a library's.
"""

import ast

from auditor.symbolic import terms
from auditor.syntax.tree import NONE, Float, Int, Singleton, Str

OPERATORS = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Is: "is",
    ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in", ast.Add: "+", ast.BitOr: "|", ast.And: "and", ast.Or: "or",
}  # fmt: skip
DISPLAYS = {ast.List: terms.ListTerm, ast.Tuple: terms.TupleTerm, ast.Set: terms.SetTerm}
LITERALS = {str: Str, int: Int, float: Float}
NAMES = {"st": terms.External("hypothesis.strategies"), "ANY": terms.ANY, "app": terms.Ref("app.py", "")}
CLAIMS = {
    "raises": lambda expected, *steps, match=NONE: terms.Raises(expected, match, steps),
    "warns": lambda expected, *steps, match=NONE: terms.Warns(expected, match, steps),
    "approx": lambda subject, expected, rel, abs: terms.Approx(subject, expected, rel, abs, False),
    "runs": terms.Runs,
}


def term(source):
    return _term(ast.parse(source, mode="eval").body)


def _term(node):
    match node:
        case ast.Constant(value=value):
            return LITERALS.get(type(value), Singleton)(value)
        case ast.Name(id=name):
            return NAMES.get(name) or (terms.Variable(name) if len(name) == 1 else terms.External(name))
        case ast.Attribute():
            return _attribute(_term(node.value), node.attr)
        case ast.Call():
            args, keywords = map(_term, node.args), {each.arg: _term(each.value) for each in node.keywords}
            if claim := CLAIMS.get(ast.unparse(node.func)):
                return claim(*args, **keywords)
            return terms.call(_term(node.func), *args, **keywords)
        case ast.Compare(ops=[op], comparators=[right]):
            return terms.CompareTerm(OPERATORS[type(op)], _term(node.left), _term(right))
        case ast.BinOp():
            return terms.BinaryTerm(OPERATORS[type(node.op)], _term(node.left), _term(node.right))
        case ast.BoolOp():
            return terms.BoolTerm(OPERATORS[type(node.op)], tuple(map(_term, node.values)))
        case ast.UnaryOp(op=ast.Not()):
            return terms.UnaryTerm("not", _term(node.operand))
        case ast.UnaryOp(op=ast.USub()):
            return _term(ast.Constant(-node.operand.value))
        case ast.Subscript():
            return terms.SubscriptTerm(_term(node.value), _term(node.slice))
        case ast.Slice():
            return terms.SliceTerm(*(part and _term(part) for part in (node.lower, node.upper, node.step)))
        case ast.Dict():
            return terms.DictTerm(tuple(map(terms.PairTerm, map(_term, node.keys), map(_term, node.values))))
    return DISPLAYS[type(node)](tuple(map(_term, node.elts)))


def _attribute(owner, name):
    if owner == NAMES["app"]:
        return terms.Ref("app.py", name)
    if isinstance(owner, terms.External):
        return terms.External(f"{owner.name}.{name}")
    return terms.AttributeTerm(owner, name)
