"""Web handlers. A test can reach one through its framework only by asking for its route."""

import re
from collections.abc import Iterator
from functools import cached_property

from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import last_name, subterms
from auditor.syntax.nodes import Attribute, Call, FunctionDef
from auditor.syntax.tree import Str

_WRITING_VERBS = frozenset({"post", "put", "patch", "delete"})
_ROUTING = _WRITING_VERBS | {"get", "route", "api_route", "websocket"}
_PARAMETER = re.compile(r"<[^>]*>|\{[^}]*\}|\([^)]*\)")


class Requests:
    """What one test may ask for, to judge by the words in its strings and names."""

    def __init__(self, forms: list[NormalForm]) -> None:
        self._forms = forms

    def may_reach(self, function: FunctionDef) -> bool:
        """True of any function that has no route. A test may also call a handler, or look its route up, by name."""
        routes = list(_routes_of(function))
        if not routes or any(form.is_opaque for form in self._forms):
            return True
        return any(words <= self._spelled for words in (*routes, _words(function.name)))

    @cached_property
    def _spelled(self) -> set[str]:
        parts = (part for form in self._forms for part in subterms(form.terms))
        return _words(" ".join(part.value if isinstance(part, Str) else last_name(part) for part in parts))


def _routes_of(function: FunctionDef) -> Iterator[set[str]]:
    """For each, the words that a request has to spell."""
    for decorator in function.decorators:
        match decorator:
            case Call(function=Attribute(name=verb), args=(Str(value=route), *_)):
                if verb in _ROUTING and route.startswith("/"):
                    yield _words(_PARAMETER.sub("/", route)) | (_WRITING_VERBS & {verb})


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
