"""`unittest.mock`: patching, and a mock's assertions about its calls."""

from functools import partial

from auditor.symbolic.interpreter import patching
from auditor.symbolic.interpreter.model import Assertion, Library, LibraryCall
from auditor.symbolic.interpreter.values import Value
from auditor.symbolic.logic import combine
from auditor.symbolic.queries import items
from auditor.symbolic.terms import AttributeTerm, CompareTerm, DictTerm, Term
from auditor.symbolic.terms import call as call_term
from auditor.syntax.tree import Int, Str

# What each assertion says, for the verbs "call" and "await".
_FACTS = {
    "assert_{verb}ed": ("at least once",),
    "assert_{verb}ed_once": ("once",),
    "assert_{verb}ed_with": ("at least once", "last with these"),
    "assert_{verb}ed_once_with": ("once", "last with these"),
    "assert_not_{verb}ed": ("never",),
    "assert_any_{verb}": ("at least once", "ever with these"),
}


def _claim(verb: str, facts: tuple[str, ...], call: LibraryCall) -> Term | None:
    mock = call.receiver
    if mock is None:
        return None
    count = AttributeTerm(mock, f"{verb}_count")
    arguments = call_term("unittest.mock.call", *call.arg_terms(), **call.keyword_terms())
    claims = {
        "never": CompareTerm("==", count, Int(0)),
        "once": CompareTerm("==", count, Int(1)),
        "at least once": CompareTerm(">=", count, Int(1)),
        "last with these": CompareTerm("==", AttributeTerm(mock, f"{verb}_args"), arguments),
        "ever with these": CompareTerm("in", arguments, AttributeTerm(mock, f"{verb}_args_list")),
    }
    return combine("and", [claims[fact] for fact in facts])


def _assertions(verb: str) -> dict[str, Assertion]:
    return {name.format(verb=verb): partial(_claim, verb, facts) for name, facts in _FACTS.items()}


def _patch_dict(call: LibraryCall) -> Value | None:
    """One step for each entry."""
    match call.arg_terms():
        case [mapping, DictTerm() as entries] if items(entries) and not call.keywords:
            if isinstance(mapping, Str):
                mapping = call.interpreter.to_term(patching.imported_by_caller(call, mapping.value))
            steps = [
                patching.patch_item(call.trace, mapping, each.key, each.value) for each in entries.pairs if each.key
            ]
            return steps[-1]
    return None


LIBRARY = Library(
    assertions=_assertions("call") | _assertions("await"),
    functions={
        "unittest.mock.patch": patching.patch,
        "unittest.mock.patch.object": patching.patch,
        "unittest.mock.patch.dict": _patch_dict,
    },
)
