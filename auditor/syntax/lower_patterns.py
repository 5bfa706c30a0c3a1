"""libcst's `match` patterns as our nodes."""

from auditor.syntax.cst import cst
from auditor.syntax.lower_expressions import expression
from auditor.syntax.nodes import AttributePattern, Capture, KeyPattern, Pattern


def pattern(node: cst.CSTNode) -> Pattern:
    if isinstance(node, (cst.MatchValue, cst.MatchSingleton)):
        return Pattern("value", (expression(node.value),))
    if isinstance(node, cst.MatchSequenceElement):
        return pattern(node.value)
    if isinstance(node, cst.MatchOrElement):
        return pattern(node.pattern)
    if isinstance(node, cst.MatchAs):
        inner = [pattern(node.pattern)] if node.pattern else []
        return Pattern("as", (*inner, *_capture(node.name)))
    if isinstance(node, cst.MatchStar):
        return Pattern("star", _capture(node.name))
    if isinstance(node, cst.MatchMapping):
        entries = [KeyPattern(expression(each.key), pattern(each.pattern)) for each in node.elements]
        return Pattern("mapping", (*entries, *_capture(node.rest)))
    if isinstance(node, cst.MatchClass):
        attributes = [AttributePattern(each.key.value, pattern(each.pattern)) for each in node.kwds]
        return Pattern("class", (expression(node.cls), *map(pattern, node.patterns), *attributes))
    if isinstance(node, cst.MatchOr):
        return Pattern("or", tuple(map(pattern, node.patterns)))
    assert isinstance(node, (cst.MatchList, cst.MatchTuple))
    return Pattern("sequence", tuple(map(pattern, node.patterns)))


def _capture(name: cst.Name | None) -> tuple[Capture, ...]:
    return () if name is None else (Capture(name.value),)
