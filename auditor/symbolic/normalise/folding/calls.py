"""Fold calls of pure builtins, and of the methods of strings and containers."""

import copy
import itertools
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence

from auditor.symbolic.condensing import expand
from auditor.symbolic.logic import combine
from auditor.symbolic.normalise import formatting
from auditor.symbolic.normalise.folding.containers import MAX_ITEMS, container, dict_of, is_list_comprehension
from auditor.symbolic.normalise.folding.operators import index
from auditor.symbolic.normalise.folding.ranges import range_of
from auditor.symbolic.normalise.folding.values import evaluate
from auditor.symbolic.queries import items
from auditor.symbolic.terms import (
    CONTAINERS,
    AttributeTerm,
    BinaryTerm,
    CallTerm,
    DictTerm,
    External,
    ListTerm,
    PairTerm,
    Term,
    TupleTerm,
    call,
)
from auditor.syntax.tree import NONE, Bytes, Constant, Int, Str

_PURE_FUNCTIONS: dict[str, Callable[..., object]] = {
    **{each.__name__: each for each in (str, repr, int, float, abs, min, max, sum, sorted, round, chr, ord)},
    "textwrap.dedent": textwrap.dedent,
}
_TEXT_METHODS = frozenset(
    "strip lstrip rstrip lower upper title split splitlines startswith endswith join count".split()
)
_BUILTIN_TYPES: dict[str, type] = {
    each.__name__: each for each in (str, bytes, int, float, bool, list, tuple, set, dict)
}
_COLLECTING = ("list", "tuple", "set", "sorted")  # These only iterate over their argument.


def pure_call(function: Term, args: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
    """The result of calling a builtin on terms that are known well enough, or None."""
    if type(function) is AttributeTerm:
        return _method_call(function.value, function.name, args, keywords)
    if type(function) is not External:
        return None
    if function.name == "dict":
        return _dict_call(args, keywords)
    if keywords:
        return None
    return _function_call(function, args)


def _function_call(function: External, args: Sequence[Term]) -> Term | None:
    name = function.name
    if len(args) == 1:
        (only,) = args
        if name in _COLLECTING and (source := _source_of_items(only)):
            return _function_call(function, [source]) or call(function, source)
        if name == "list" and is_list_comprehension(only):
            return only
        if name in ("len", "bool") and isinstance(only, Constant):
            return evaluate(len if name == "len" else bool, only)
    if name in _PURE_FUNCTIONS:
        return evaluate(_PURE_FUNCTIONS[name], *args, ignores_order=name == "sorted")
    if name in ("isinstance", "issubclass"):
        return _type_test(function, args)
    if name == "range":
        return range_of(args)
    sources = []
    for each in args:
        if (members := items(each)) is None:
            return None
        sources.append(members)
    return _iterating_call(name, sources)


def _dict_call(args: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
    if any(name.startswith("*") for name in keywords):
        return None
    pairs: list[PairTerm] = []
    for each in args:
        if type(each) is not DictTerm:
            return None
        pairs += each.pairs
    pairs += [PairTerm(Str(name), value) for name, value in keywords.items()]
    return dict_of(pairs)


def _source_of_items(term: Term) -> Term | None:
    """`x` for `list(x)`, `tuple(x)` or `x.keys()`."""
    match term:
        case CallTerm(function=External(name="list" | "tuple"), args=(source,), keywords=()):
            return expand(source)
        case CallTerm(function=AttributeTerm(value=source, name="keys"), args=(), keywords=()):
            return expand(source)
    return None


def _type_test(function: External, args: Sequence[Term]) -> Term | None:
    match args:
        case [subject, BinaryTerm(op="|") as union]:
            return call(function, subject, TupleTerm(_alternatives(union)))
        case [subject, External(name=name)] if function.name == "isinstance" and name in _BUILTIN_TYPES:
            return evaluate(lambda value: isinstance(value, _BUILTIN_TYPES[name]), subject)
    return None


def _alternatives(term: Term) -> tuple[Term, ...]:
    """`(A, B, C)` for `A | B | C`."""
    if type(term) is BinaryTerm and term.op == "|":
        return _alternatives(term.left) + _alternatives(term.right)
    return (term,)


def _iterating_call(name: str, sources: list[tuple[Term, ...]]) -> Term | None:
    """A call that needs only the items of its arguments, which may be any terms. An iterator becomes a list."""
    if name in ("list", "tuple", "set", "frozenset") and len(sources) <= 1:
        return container(name.removeprefix("frozen"), next(iter(sources), ()))
    if name == "zip" and sources:
        return _list_of_rows(zip(*sources, strict=False))
    if name == "itertools.product" and sources:
        return _list_of_rows(itertools.product(*sources))
    if name == "itertools.chain":
        return ListTerm(tuple(itertools.chain(*sources)))
    if len(sources) != 1:
        return None
    (members,) = sources
    if name == "all":
        return combine("and", members)
    if name == "any":
        return combine("or", members)
    if name == "enumerate":
        return ListTerm(tuple(TupleTerm((Int(position), item)) for position, item in enumerate(members)))
    if name == "len":
        return Int(len(members))
    if name == "reversed":
        return ListTerm(tuple(reversed(members)))
    return None


def _list_of_rows(rows: Iterable[tuple[Term, ...]]) -> Term | None:
    taken = tuple(map(TupleTerm, itertools.islice(rows, MAX_ITEMS + 1)))
    return ListTerm(taken) if len(taken) <= MAX_ITEMS else None


def _method_call(owner: Term, name: str, args: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
    if type(owner) is Str or type(owner) is Bytes:
        return _text_method(owner, name, args, keywords)
    if name == "copy" and type(owner) in CONTAINERS:
        return copy.copy(owner)
    if type(owner) is DictTerm:
        return _dict_method(owner, name, args)
    return None


def _text_method(owner: Str | Bytes, name: str, args: Sequence[Term], keywords: Mapping[str, Term]) -> Term | None:
    if type(owner) is Str and name == "format":
        return formatting.brace_format(owner.value, args, keywords)
    if type(owner) is Str and name == "join":
        match args:
            case [ListTerm() | TupleTerm() as joined] if members := items(joined):
                _, *parts = itertools.chain.from_iterable((owner, member) for member in members)
                return formatting.text(parts)
    is_conversion = name == ("encode" if type(owner) is Str else "decode") and not args
    if not keywords and (is_conversion or name in _TEXT_METHODS):
        return evaluate(lambda text, *rest: getattr(text, name)(*rest), owner, *args)
    return None


def _dict_method(owner: DictTerm, name: str, args: Sequence[Term]) -> Term | None:
    keys = items(owner)
    if keys is None:
        return None
    if name == "get" and args:
        key, *defaults = args
        if not all(isinstance(each, Constant) for each in (key, *keys)):
            return None
        return index(owner, key) if key in keys else next(iter(defaults), NONE)
    if name == "keys":
        return ListTerm(keys)
    if name == "values":
        return ListTerm(tuple(pair.value for pair in owner.pairs))
    if name == "items":
        return ListTerm(tuple(TupleTerm((key, pair.value)) for key, pair in zip(keys, owner.pairs, strict=True)))
    return None
