"""An index of the words in some code, which says what the code may mention without opening a function's body.

Its words are its identifiers, operators and short strings, and the keywords `assert`, `global`, `import` and `yield`.
"""

from functools import lru_cache
from typing import NamedTuple, get_args

from msgspec.structs import astuple

from auditor.syntax.nodes import (
    Assert,
    Attribute,
    Call,
    ComprehensionKind,
    FunctionDef,
    Global,
    Import,
    ImportFrom,
    Name,
    PackedBody,
    ParameterKind,
    Yield,
    YieldFrom,
)
from auditor.syntax.tree import SCALARS, Node, Tree

MAX_WORD = 255  # characters
# Nodes hold these as the kinds of parameters, comprehensions and annotations, though the source doesn't spell them.
UNSPELLED = frozenset({*get_args(ParameterKind), *get_args(ComprehensionKind), "return"})
_KEYWORDS: dict[type, str] = {
    Assert: "assert",
    Yield: "yield",
    YieldFrom: "yield",
    Import: "import",
    ImportFrom: "import",
    Global: "global",
}


class TreeIndex(NamedTuple):
    words: frozenset[str]
    depth: int  # Each node is a level, and so is each tuple of nodes. A packed body counts as one.


def words_in(tree: Tree) -> frozenset[str]:
    if type(tree) is PackedBody:
        return tree.words
    if type(tree) is FunctionDef:
        return _words_in_function(tree)
    return index_of(tree).words


@lru_cache(maxsize=4096)  # Each version of a file is asked about all its functions, and most of them are the same.
def _words_in_function(function: FunctionDef) -> frozenset[str]:
    return index_of(function).words


def index_of(tree: Tree) -> TreeIndex:
    """This runs on every function that is parsed, so one walk finds both."""
    words: set[str] = set()
    level: list[object] = [tree]
    depth = 0
    while level:
        depth += 1
        below: list[object] = []
        for item in level:
            if type(item) is str:
                if len(item) <= MAX_WORD:
                    words.add(item)
            elif type(item) is Name:
                words.add(item.id)
            elif type(item) is tuple:
                below += item
            elif type(item) is Call:
                below += (item.function, item.args, item.keywords)
            elif type(item) is Attribute:
                words.add(item.name)
                below.append(item.value)
            elif type(item) is PackedBody:
                words |= item.words
            elif type(item) not in SCALARS and isinstance(item, Node):
                below += astuple(item)
                if type(item) in _KEYWORDS:
                    words.add(_KEYWORDS[type(item)])
        level = below
    return TreeIndex(frozenset(words), depth)
