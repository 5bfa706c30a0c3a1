"""An index of the words in some code, which says what the code may mention without opening a function's body.

Its words are its identifiers, operators and short strings, and the keywords `assert`, `global`, `import` and `yield`.
"""

from msgspec.structs import astuple

from auditor.syntax.nodes import Assert, Global, Import, ImportFrom, PackedBody, Yield, YieldFrom
from auditor.syntax.tree import SCALARS, Node, Tree

MAX_WORD = 255  # characters
_KEYWORDS: dict[type, str] = {
    Assert: "assert",
    Yield: "yield",
    YieldFrom: "yield",
    Import: "import",
    ImportFrom: "import",
    Global: "global",
}


def words_in(tree: Tree) -> frozenset[str]:
    words: set[str] = set()
    pending: list[object] = [tree]
    for item in pending:
        if type(item) is str:
            if len(item) <= MAX_WORD:
                words.add(item)
        elif type(item) is tuple:
            pending += item
        elif type(item) is PackedBody:
            words |= item.words
        elif type(item) not in SCALARS and isinstance(item, Node):
            pending += astuple(item)
            if type(item) in _KEYWORDS:
                words.add(_KEYWORDS[type(item)])
    return frozenset(words)
