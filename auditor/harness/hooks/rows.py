"""Whether a hook that supplies parameter sets still gives the tests every one that it did."""

from collections import Counter
from collections.abc import Callable

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.collect.table_files import gained_entries, read_table
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.files import data_files
from auditor.syntax.nodes import Node, walk

_READ_EVERY_FIELD = {"asdict", "astuple", "vars", "fields", "__dict__"}


def keeps_rows(both: Comparison, before: Effect, after: Effect, tests: list[Test]) -> bool:
    """Its tables and data files may gain entries, unless they say what to leave out. Unread fields may change."""
    old, new, filters = before.essence.sources, after.essence.sources, after.essence.filters
    files = [path for path in data_files(both.head, after) if path in both.changed]
    definitions = filter(None, map(both.head.lookups.definition, new))
    records = {each.name for each in definitions if each.kind == "class" and not each.node[2]}  # a base may read any
    read = _fields_read(both.head, after, tests) if records else set()

    def is_unread(record: Node, field: str) -> bool:
        return record[-1] in records and field not in read and read.isdisjoint(_READ_EVERY_FIELD)

    edited = {symbol: _without(old[symbol], is_unread) for symbol in old if old[symbol] != new.get(symbol)}
    now = {symbol: _without(new.get(symbol, ()), is_unread) for symbol in edited}
    return (
        bool(edited or files or before.node != after.node)  # or else the change is one that we haven't found
        and before.conditions == after.conditions
        and _only_grew(before.node, after.node)
        and all(
            was == now[each] or (each not in filters and _only_grew(was, now[each])) for each, was in edited.items()
        )
        and not any(path.endswith(name.lstrip("./")) for path in files for name in filters if isinstance(name, str))
        and all(gained_entries(*(read_table(side.tree, path) for side in (both.base, both.head))) for path in files)
    )


def _fields_read(suite: Suite, effect: Effect, tests: list[Test]) -> set[str]:
    """The attributes that the hook and the tests' own code may read. A record's checks on itself decide no row."""
    paths = {effect.path, *(symbol.path for symbol in effect.essence.sources), *(test.path for test in tests)}
    paths = paths.union(*map(suite.support_files, {test.path for test in tests}))
    code = (each for path in paths for each in suite.project.module(path).definitions() if each.name != "__post_init__")
    nodes = [node for each in code for node in walk(each.body if each.kind == "function" else each.node)]
    labels = (node[2] for node in nodes if node[0] == "kw" and node[1] in ("reason", "id"))
    reads = Counter(node[2] for node in nodes if node[0] == "attr")
    reads -= Counter(label[2] for label in labels if label[0] == "attr")
    by_getattr = (node[2][1][-1] for node in nodes if node[:2] == ("call", ("name", "getattr")) and node[2][1:])
    return {*reads, *by_getattr, *(name for name in _READ_EVERY_FIELD if ("name", name) in nodes)}


def _without(node: Node, is_unread: Callable[[Node, str], bool]) -> Node:
    if node and node[0] == "call":
        node = (*node[:3], tuple(each for each in node[3] if not (each[1] and is_unread(node[1], each[1]))))
    return tuple(_without(part, is_unread) if type(part) is tuple else part for part in node)


def _only_grew(before: object, after: object) -> bool:
    """Whether some syntax is the same, but for new items in its lists and dictionaries."""
    if before == after:
        return True
    if not (isinstance(before, tuple) and isinstance(after, tuple) and len(before) == len(after)):
        return False
    if before[0] == after[0] and before[0] in ("list", "tuple", "set", "dict"):
        return set(before[1]) <= set(after[1])
    return all(map(_only_grew, before, after))
