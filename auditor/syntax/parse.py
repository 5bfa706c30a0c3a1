"""Source text to facts."""

import marshal
import sys
import warnings

from auditor.syntax import lower_statements
from auditor.syntax.cst import ParserSyntaxError, parse_module
from auditor.syntax.module import Module
from auditor.syntax.nodes import Node, pack
from auditor.syntax.uses import uses_of

MAX_DEPTH = 400
TOO_DEEP = f"its syntax is nested more than {MAX_DEPTH} levels deep"
_TOO_MANY_STRINGS = "it joins more than 3,000 adjacent string literals"  # libcst's limit

# Every walk over facts recurses a few frames for each level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * MAX_DEPTH))


def parse_source(text: str) -> Module:
    facts = marshal.loads(parse_chunk(text))
    return Module((), error=facts) if isinstance(facts, str) else Module(*facts)


def parse_chunk(text: str) -> bytes:
    """Marshalled statements and doctest, or a marshalled sentence that says why there are none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            lines = parse_module(text).body
            body = lower_statements.block(lines, lower_statements.Place())
            if _is_too_deep(body):
                return marshal.dumps(TOO_DEEP)
            return marshal.dumps((_packed(body), lower_statements.doctest(lines)))
    except ParserSyntaxError as error:
        is_too_long = "shorter concatenated string" in error.message
        return marshal.dumps(_TOO_MANY_STRINGS if is_too_long else f"syntax error on line {error.line}")
    except RecursionError:
        return marshal.dumps(TOO_DEEP)
    except (SyntaxError, ValueError, TypeError) as error:
        return marshal.dumps(f"syntax error: {error}")


def _is_too_deep(body: Node) -> bool:
    level = [body]
    for _ in range(MAX_DEPTH):
        level = [part for item in level for part in item if type(part) is tuple]
        if not level:
            return False
    return True


def _packed(item: Node) -> Node:
    """Close the body of each outermost function."""
    if item and item[0] == "def":
        return (*item[:4], ("packed", pack(item[4]), uses_of(item)), *item[5:])
    if item and type(item[0]) is str and item[0] not in _BLOCKS:
        return item
    return tuple([_packed(part) if type(part) is tuple else part for part in item])


_BLOCKS = frozenset({"class", "if", "for", "while", "try", "except", "with", "match", "case"})
