"""Terms as text for a finding, written as nearly like Python as they can be."""

from collections.abc import Iterable

from auditor.symbolic import terms
from auditor.symbolic.condensing import expand
from auditor.symbolic.queries import callee_name
from auditor.symbolic.terms import Term, call
from auditor.syntax import nodes
from auditor.syntax.nodes import Expr
from auditor.syntax.printing import show
from auditor.syntax.tree import NONE, Constant, Singleton, Str

_MAX_SHOWN = 240  # characters
_MAX_NODES_SHOWN = 3000  # after which calls are only outlined


def spell(term: Term | terms.Over | terms.When) -> str:
    if isinstance(term, (terms.Over, terms.When)):
        return spell(call(str(term.__struct_config__.tag), term.term))
    return show(_Speller().part(expand(term)))


def display(term: Term) -> str:
    return shorten(spell(term))


def shorten(text: str) -> str:
    if len(text) <= _MAX_SHOWN:
        return text
    return f"{text[: _MAX_SHOWN // 2]} ... {text[-_MAX_SHOWN // 2 :]}"


class _Speller:
    """Turns a term into the syntax that reads most like it."""

    def __init__(self) -> None:
        self._budget = _MAX_NODES_SHOWN

    def part(self, term: Term) -> Expr | nodes.Keyword | nodes.Pair | nodes.FormattedValue | nodes.Assign:
        """Any term, including those that Python can't write as an expression."""
        match term:
            case terms.KeywordTerm():
                return self._keyword(term)
            case terms.PairTerm():
                return self._pair(term)
            case terms.FormatTerm():
                return self._field(term)
            case terms.Stored():
                self._budget -= 1
                return nodes.Assign((self._expression(term.target),), self._expression(term.value))
        return self._expression(term)

    def _expression(self, term: Term) -> Expr:
        if isinstance(term, (terms.KeywordTerm, terms.PairTerm, terms.FormatTerm, terms.Stored)):
            return nodes.Name(show(self.part(term)))
        self._budget -= 1
        if isinstance(term, Constant):
            return term
        if isinstance(term, terms.Large) or (self._budget < 0 and isinstance(term, terms.CallTerm)):
            return nodes.Name(_outline(expand(term)))
        if (name := _name_of(term)) is not None:
            return nodes.Name(name)
        if (plainer := _in_python_terms(term)) is not None:
            return self._expression(plainer)
        return self._as_syntax(term)

    def _as_syntax(self, term: Term) -> Expr:
        expression, optional, each = self._expression, self._optional, self._each
        match term:
            case terms.AttributeTerm():
                return nodes.Attribute(expression(term.value), term.name)
            case terms.CallTerm():
                function, args = expression(term.function), each(term.args)
                self._budget -= 1
                return nodes.Call(function, args, tuple(map(self._keyword, term.keywords)))
            case terms.SubscriptTerm():
                return nodes.Subscript(expression(term.value), expression(term.index))
            case terms.SliceTerm():
                return nodes.Slice(optional(term.lower), optional(term.upper), optional(term.step))
            case terms.FStringTerm():
                self._budget -= 1
                return nodes.FString(tuple(map(self._text_part, term.parts)))
            case terms.ListTerm():
                return nodes.ListDisplay(each(term.items))
            case terms.TupleTerm():
                return nodes.TupleDisplay(each(term.items))
            case terms.SetTerm():
                return nodes.SetDisplay(each(term.items))
            case terms.DictTerm():
                self._budget -= 1
                return nodes.DictDisplay(tuple(map(self._pair, term.pairs)))
            case terms.ComprehensionTerm():
                return nodes.ListDisplay((expression(term.element), Singleton(...)))
            case terms.StarredTerm():
                return nodes.Starred(expression(term.value))
            case terms.BinaryTerm():
                return nodes.BinaryOp(term.op, expression(term.left), expression(term.right))
            case terms.UnaryTerm():
                return nodes.UnaryOp(term.op, expression(term.operand))
            case terms.BoolTerm():
                return nodes.BoolOp(term.op, each(term.values))
            case terms.CompareTerm():
                return nodes.Compare(term.op, expression(term.left), expression(term.right))
            case terms.IfTerm():
                return nodes.IfExp(expression(term.test), expression(term.then), expression(term.otherwise))
            case terms.AwaitTerm():
                return nodes.Await(expression(term.value))
            case terms.YieldTerm():
                return nodes.Yield(expression(term.value))
            case terms.YieldFromTerm():
                return nodes.YieldFrom(expression(term.value))
        raise TypeError(f"{type(term).__name__} has no spelling")

    def _optional(self, term: Term | None) -> Expr | None:
        return None if term is None else self._expression(term)

    def _each(self, items: Iterable[Term]) -> tuple[Expr, ...]:
        self._budget -= 1
        return tuple(map(self._expression, items))

    def _keyword(self, term: terms.KeywordTerm) -> nodes.Keyword:
        self._budget -= 1
        return nodes.Keyword(term.name, self._expression(term.value))

    def _pair(self, term: terms.PairTerm) -> nodes.Pair:
        self._budget -= 1
        return nodes.Pair(self._optional(term.key), self._expression(term.value))

    def _field(self, term: terms.FormatTerm) -> nodes.FormattedValue:
        self._budget -= 1
        return nodes.FormattedValue(self._expression(term.value), term.conversion, None)

    def _text_part(self, term: Term) -> Str | nodes.FormattedValue:
        if isinstance(term, terms.FormatTerm):
            return self._field(term)
        spelled = self._expression(term)
        return spelled if isinstance(spelled, Str) else Str(show(spelled))


def _name_of(term: Term) -> str | None:
    """The one word that stands for a term, if there is one."""
    match term:
        case terms.Ref(qualname=""):
            return term.path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[-1]
        case terms.Ref():
            return term.qualname
        case terms.External(name=name) | terms.PluginFixture(name=name) | terms.Variable(name=name):
            return name.removeprefix("unittest.").removeprefix("hypothesis.").removeprefix("strategies.")
        case terms.OpaqueFunction():
            return "function"
        case terms.OpaqueClass():
            return "type"
        case terms.Caught():
            return "caught"
    return None


def _in_python_terms(term: Term) -> Term | None:
    """For a term that mirrors no syntax, a call or comparison that reads like it."""
    match term:
        case terms.FunctionSummary():
            return call("function", *(effect.items[0] for effect in term.effects), returns=term.result)
        case terms.ClassSummary():
            return terms.CallTerm(terms.External("class"), term.header, term.members)
        case terms.Changed(old=inner) | terms.Runs(step=inner):
            return inner
        case terms.FinishesWithin():
            return term.as_call()
        case terms.Approx():
            expected = call("approx", term.expected, rel=term.relative, abs=term.absolute)
            return terms.CompareTerm("==", term.subject, expected)
        case terms.Raises() | terms.Warns():
            pattern = {} if term.pattern == NONE else {"match": term.pattern}
            return call(
                "raises" if isinstance(term, terms.Raises) else "warns", term.expected, *term.steps[-1:], **pattern
            )
        case terms.Each():
            return call("each", term.iterable)
        case terms.Patched():
            return call("patch", term.target, term.value)
        case terms.Raised():
            return call("raised", term.types)
        case terms.Missing():
            return call("missing", term.module, *term.versions)
        case terms.Entered():
            return call("entered", term.term)
        case terms.Matches():
            return call("matches", term.subject)
        case terms.Throws():
            return call("throws", term.exception)
    return None


def _outline(term: Term) -> str:
    """`f(...)` for a call that is too big to show."""
    if name := callee_name(term):
        return f"{name}(...)"
    inner = term.value if isinstance(term, terms.AwaitTerm) else term
    if isinstance(inner, terms.FUNCTIONS):
        return "<function>"
    return "<type>" if isinstance(inner, terms.CLASSES) else "..."
