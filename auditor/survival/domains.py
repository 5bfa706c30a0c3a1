"""Whether one range of inputs includes another: Hypothesis strategies, ranges and tables."""

from auditor.symbolic.normalise.folding import known_range, number
from auditor.symbolic.terms import items, library_call
from auditor.syntax.nodes import FALSE, NONE, TRUE, Node

_POSITIONAL = {
    **dict.fromkeys(("integers", "floats", "decimals", "fractions", "dates", "datetimes"), ("min_value", "max_value")),
    **dict.fromkeys(("lists", "sets", "frozensets", "iterables", "sampled_from"), ("elements",)),
    "text": ("alphabet",),
    "dictionaries": ("keys", "values"),
}
_STRATEGIES = "hypothesis.strategies."


def covers(wide: Node, narrow: Node) -> bool:
    if wide == narrow:
        return True
    ranges = known_range(wide), known_range(narrow)
    if ranges[0] is not None and ranges[1] is not None:
        return all(each in ranges[0] for each in (*ranges[1][:2], *ranges[1][-1:]))
    listed = _listed(wide), _listed(narrow)
    if listed[0] is not None and listed[1] is not None:
        return set(listed[0]) >= set(listed[1])
    if narrow[0] == "call" and narrow[1][0] == "attr" and narrow[1][2] == "filter":
        is_same_filter = wide[0] == "call" and wide[1][0] == "attr" and (wide[1][2], wide[2]) == ("filter", narrow[2])
        return covers(wide[1][1] if is_same_filter else wide, narrow[1][1])
    if narrow[0] == "index" and narrow[2][0] == "slice":
        return covers(wide, narrow[1])
    if len(options := _options(narrow)) > 1:
        return all(covers(wide, each) for each in options)
    if len(options := _options(wide)) > 1:
        return any(covers(each, narrow) for each in options)
    return _covers_strategy(wide, narrow)


def _listed(domain: Node) -> tuple[Node, ...] | None:
    if library_call(domain) == _STRATEGIES + "just":
        values: tuple[Node, ...] = domain[2]
        return values
    if library_call(domain) == _STRATEGIES + "sampled_from" and domain[2]:
        domain = domain[2][0]
    return tuple(("str", each) for each in domain[1]) if domain[0] == "str" else items(domain)


def _options(strategy: Node) -> list[Node]:
    if strategy[:2] == ("binary", "|"):
        return _options(strategy[2]) + _options(strategy[3])
    if library_call(strategy) == _STRATEGIES + "one_of":
        return [option for each in strategy[2] for option in _options(each)]
    return [strategy]


def _covers_strategy(wide: Node, narrow: Node) -> bool:
    name = library_call(wide).removeprefix(_STRATEGIES)
    if not library_call(wide).startswith(_STRATEGIES):
        return False
    outer = _arguments(name, wide)
    if name == "integers" and (values := _listed(narrow)) is not None:
        return all(
            each[0] == "int" and all(_is_wider(key, bound, each) for key, bound in outer.items()) for each in values
        )
    if library_call(wide) != library_call(narrow):
        return False
    inner = _arguments(name, narrow)
    return all(_is_wider(key, outer.get(key), inner.get(key)) for key in outer.keys() | inner.keys())


def _arguments(name: str, strategy: Node) -> dict[str, Node]:
    names = (*_POSITIONAL.get(name, ()), *map(str, range(len(strategy[2]))))
    given = dict(zip(names, strategy[2], strict=False)) | {key: value for _, key, value in strategy[3]}
    defaults = [("min_size", ("int", 0)), ("unique", FALSE), ("exclude_min", FALSE), ("exclude_max", FALSE)]
    return {key: value for key, value in given.items() if value != NONE and (key, value) not in defaults}


def _is_wider(key: str, wide: Node | None, narrow: Node | None) -> bool:
    if wide == narrow:
        return True
    if key.startswith("allow_"):
        return narrow == FALSE or wide == TRUE
    if wide is None or narrow is None:
        return wide is None and key.startswith(("min_", "max_", "unique", "exclude_", "alphabet"))
    bounds = number(wide), number(narrow)
    if key.startswith(("min_", "max_")) and bounds[0] is not None and bounds[1] is not None:
        return bounds[0] <= bounds[1] if key.startswith("min_") else bounds[0] >= bounds[1]
    return covers(wide, narrow)
