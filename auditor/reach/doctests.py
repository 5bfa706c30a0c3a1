"""What a doctest's examples use."""

import marshal

from auditor.cache import Cache
from auditor.syntax.nodes import Node, body_of, digest, pack
from auditor.syntax.parse import parse_source
from auditor.syntax.uses import Uses, uses_of

_KIND = "doctest-uses"
_SHOWS_RESULTS: Node = ("expr", ("name", "repr"))


def doctest_uses(cache: Cache, text: str) -> Uses:
    """The examples are read as the body of one function."""
    key = digest(text)
    data = cache.get(_KIND, [key]).get(key)
    if data is None:
        body = (_opened(node) for source in _examples(text) for node in parse_source(source).body)
        data = pack(uses_of(("def", "", (), (), (_SHOWS_RESULTS, *body))))
        cache.put(_KIND, {key: data})
    return Uses(*marshal.loads(data))


def _examples(text: str) -> list[str]:
    import doctest

    try:
        return [
            each.source for each in doctest.DocTestParser().get_examples(text) if not each.options.get(doctest.SKIP)
        ]
    except ValueError:  # pytest reports it as an error
        return []


def _opened(node: Node) -> Node:
    """A statement with the bodies of its functions unpacked, and a top-level `raise` no longer final."""
    if node[0] == "def":
        return (*node[:4], body_of(node), *node[5:])
    if node[0] == "class":
        return (*node[:5], tuple(map(_opened, node[5])), *node[6:])
    return ("expr", node[1]) if node[0] == "raise" and node[1] else node
