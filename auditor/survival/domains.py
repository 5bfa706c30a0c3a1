"""Whether one range of inputs includes another: Hypothesis strategies, ranges and tables."""

from auditor.symbolic.normalise.folding import known_range, number
from auditor.symbolic.queries import items, library_call
from auditor.symbolic.terms import AttributeTerm, BinaryTerm, CallTerm, SliceTerm, SubscriptTerm, Term
from auditor.syntax.tree import FALSE, NONE, TRUE, Int, Str

_STRATEGIES = "hypothesis.strategies."
_POSITIONAL = {
    **dict.fromkeys(("integers", "floats", "decimals", "fractions", "dates", "datetimes"), ("min_value", "max_value")),
    **dict.fromkeys(("lists", "sets", "frozensets", "iterables", "sampled_from"), ("elements",)),
    "text": ("alphabet",),
    "dictionaries": ("keys", "values"),
}
_DEFAULTS: dict[str, Term] = {"min_size": Int(0), "unique": FALSE, "exclude_min": FALSE, "exclude_max": FALSE}
_RESTRICTIONS = ("min_", "max_", "unique", "exclude_", "alphabet")  # Leaving one of these out widens a strategy.


def covers(wide: Term, narrow: Term) -> bool:
    if wide == narrow:
        return True
    wide_range, narrow_range = known_range(wide), known_range(narrow)
    if wide_range is not None and narrow_range is not None:
        # The first two values settle the step, and the last settles the end.
        return all(value in wide_range for value in (*narrow_range[:2], *narrow_range[-1:]))
    wide_values, narrow_values = _listed(wide), _listed(narrow)
    if wide_values is not None and narrow_values is not None:
        return set(wide_values) >= set(narrow_values)
    match narrow:
        case CallTerm(function=AttributeTerm(value=unfiltered, name="filter"), args=predicate):
            return covers(_without_filter(wide, predicate), unfiltered)
        case SubscriptTerm(value=whole, index=SliceTerm()):
            return covers(wide, whole)
    if len(options := _options(narrow)) > 1:
        return all(covers(wide, option) for option in options)
    if len(options := _options(wide)) > 1:
        return any(covers(option, narrow) for option in options)
    return type(wide) is CallTerm and _strategy_covers(wide, narrow)


def _strategy_name(term: Term) -> str:
    name = library_call(term)
    return name.removeprefix(_STRATEGIES) if name.startswith(_STRATEGIES) else ""


def _without_filter(strategy: Term, predicate: tuple[Term, ...]) -> Term:
    match strategy:
        case CallTerm(function=AttributeTerm(value=unfiltered, name="filter")) if strategy.args == predicate:
            return unfiltered
    return strategy


def _listed(domain: Term) -> tuple[Term, ...] | None:
    """A domain's values, if they are all written out."""
    if type(domain) is CallTerm:
        if _strategy_name(domain) == "just":
            return domain.args
        if _strategy_name(domain) == "sampled_from" and domain.args:
            domain = domain.args[0]
    if type(domain) is Str:
        return tuple(map(Str, domain.value))
    return items(domain)


def _options(strategy: Term) -> list[Term]:
    """The branches of `a | b` or `one_of(a, b)`."""
    if type(strategy) is BinaryTerm and strategy.op == "|":
        return _options(strategy.left) + _options(strategy.right)
    if type(strategy) is CallTerm and _strategy_name(strategy) == "one_of":
        return [option for argument in strategy.args for option in _options(argument)]
    return [strategy]


def _strategy_covers(wide: CallTerm, narrow: Term) -> bool:
    name = _strategy_name(wide)
    if not name:
        return False
    outer = _arguments(wide)
    if name == "integers" and (values := _listed(narrow)) is not None:
        return all(type(value) is Int and _is_within(value, outer) for value in values)
    if type(narrow) is not CallTerm or _strategy_name(narrow) != name:
        return False
    inner = _arguments(narrow)
    return all(_is_wider(key, outer.get(key), inner.get(key)) for key in outer.keys() | inner.keys())


def _is_within(value: Int, bounds: dict[str, Term]) -> bool:
    return all(_is_wider(key, bound, value) for key, bound in bounds.items())


def _arguments(strategy: CallTerm) -> dict[str, Term]:
    """By name, or by position where the name isn't known. Defaults are left out."""
    names = (*_POSITIONAL.get(_strategy_name(strategy), ()), *map(str, range(len(strategy.args))))
    given = dict(zip(names, strategy.args, strict=False))
    given |= {keyword.name or "**": keyword.value for keyword in strategy.keywords}
    return {key: value for key, value in given.items() if value not in (NONE, _DEFAULTS.get(key))}


def _is_wider(key: str, wide: Term | None, narrow: Term | None) -> bool:
    """Whether one value of a strategy's argument admits all that another does. None is the default."""
    if wide == narrow:
        return True
    if key.startswith("allow_"):
        return narrow == FALSE or wide == TRUE
    if wide is None:
        return key.startswith(_RESTRICTIONS)
    if narrow is None:
        return False
    wide_bound, narrow_bound = number(wide), number(narrow)
    if wide_bound is not None and narrow_bound is not None:
        if key.startswith("min_"):
            return wide_bound <= narrow_bound
        if key.startswith("max_"):
            return wide_bound >= narrow_bound
    return covers(wide, narrow)
