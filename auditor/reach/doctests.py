"""What a doctest's examples use."""

from msgspec.structs import replace

from auditor.cache import Cache
from auditor.syntax.encoding import Decoder, digest, encode
from auditor.syntax.nodes import ClassDef, ExprStatement, FunctionDef, Name, Raise, Statement
from auditor.syntax.parse import parse_source
from auditor.syntax.queries import body_of
from auditor.syntax.use_finder import uses_of
from auditor.syntax.uses import Uses

_CACHE_KIND = "doctest-uses"
_USES = Decoder(Uses)
_SHOWS_RESULTS = ExprStatement(Name("repr"))  # doctest does this to each example's value


def doctest_uses(cache: Cache, text: str) -> Uses:
    key = digest(text)
    if data := cache.get(_CACHE_KIND, [key]).get(key):
        return _USES.decode(data)
    uses = uses_of(_as_function(text))
    cache.put(_CACHE_KIND, {key: encode(uses)})
    return uses


def _as_function(text: str) -> FunctionDef:
    statements = [_as_local(statement) for source in _examples(text) for statement in parse_source(source).body]
    body = (_SHOWS_RESULTS, *statements)
    return FunctionDef("", parameters=(), decorators=(), body=body, is_async=False, annotations=(), doctest=None)


def _examples(text: str) -> list[str]:
    import doctest  # noqa: PLC0415 - it loads pdb and unittest, and most projects have no doctests

    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError:  # pytest reports it as an error
        return []
    return [example.source for example in examples if not example.options.get(doctest.SKIP)]


def _as_local(statement: Statement) -> Statement:
    """An example's statement as it would stand in a function. After a `raise`, the next example still runs."""
    match statement:
        case FunctionDef():
            return replace(statement, body=body_of(statement))
        case ClassDef():
            return replace(statement, body=tuple(map(_as_local, statement.body)))
        case Raise(exception=exception) if exception:
            return ExprStatement(exception)
    return statement
