"""Whether a hook that supplies parameter sets still gives the tests every one that it did."""

from collections import Counter
from collections.abc import Iterator, Set

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.collect.table_files import gained_entries, read_table
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.files import data_files
from auditor.harness.hooks.slicing import Writes
from auditor.harness.searches import argument_values, last_word
from auditor.syntax.nodes import Attribute, Call, ClassDef, DictDisplay, Display, Keyword, Name
from auditor.syntax.queries import dotted, final_name, walk
from auditor.syntax.tree import Node, fields, map_children
from auditor.syntax.words import words_in

_READ_EVERY_FIELD = frozenset({"asdict", "astuple", "vars", "fields", "__dict__"})


def keeps_rows(both: Comparison, before: Effect, after: Effect, tests: list[Test]) -> bool:
    """Its tables and data files may gain entries, unless they say what to leave out. Unread fields may change."""
    old, new = before.slice.sources, after.slice.sources
    edited = [symbol for symbol in old if old[symbol] != new.get(symbol)]
    files = [path for path in data_files(both.head, after) if path in both.changed]
    if not edited and not files and before.node == after.node:
        return False  # Something changed, and we haven't found what.
    if before.conditions != after.conditions or not _only_grew(before.node, after.node):
        return False
    unread = _UnreadFields(both.head, after, tests)
    for symbol in edited:
        was, now = unread.removed_from(old[symbol]), unread.removed_from(new.get(symbol, ()))
        if was != now and (symbol in after.slice.filters or not _only_grew(was, now)):
            return False
    return all(_file_only_grew(both, after, path) for path in files)


def _file_only_grew(both: Comparison, effect: Effect, path: str) -> bool:
    if any(isinstance(name, str) and path.endswith(name.lstrip("./")) for name in effect.slice.filters):
        return False
    return bool(gained_entries(read_table(both.base.tree, path), read_table(both.head.tree, path)))


class _UnreadFields:
    """The fields, of the record classes that a table's rows are made from, that neither hook nor tests read."""

    def __init__(self, suite: Suite, effect: Effect, tests: list[Test]) -> None:
        definitions = filter(None, map(suite.lookups.definition, effect.slice.sources))
        # A base class may read any field.
        self._records = {each.name for each in definitions if isinstance(each.node, ClassDef) and not each.node.bases}
        self._read = _fields_read(suite, effect, tests) if self._records else set()

    def removed_from(self, writes: Writes) -> list[tuple[Node, ...]]:
        return [tuple(map(self._pruned, (node, *conditions))) for node, conditions in writes]

    def _pruned(self, node: Node) -> Node:
        is_record = isinstance(node, Call) and final_name(node.function) in self._records
        if isinstance(node, Call) and is_record and self._read.isdisjoint(_READ_EVERY_FIELD):
            kept = tuple(each for each in node.keywords if each.name is None or each.name in self._read)
            node = replace(node, keywords=kept)
        return map_children(node, self._pruned)


def _fields_read(suite: Suite, effect: Effect, tests: list[Test]) -> Set[str]:
    """The attributes that the hook, the tests and the code that they hand a row to may read, other than for a label."""
    reads: Counter[str] = Counter()
    read_by_name: set[str] = set()
    for node in (*_code_around(suite, effect, tests), *_given_a_row(suite, effect, tests)):
        match node:
            case Attribute():
                reads[node.name] += 1
            case Keyword(name="reason" | "id", value=Attribute(name=label)):
                reads[label] -= 1
            case Call(function=Name(id="getattr"), args=(_, name, *_)):
                read_by_name.add(last_word(name))
            case Name() if node.id in _READ_EVERY_FIELD:
                read_by_name.add(node.id)
    return read_by_name.union(+reads)


def _code_around(suite: Suite, effect: Effect, tests: list[Test]) -> list[Node]:
    """Every node in the files of the hook, its tables and the tests. A record's checks on itself decide no row."""
    test_files = {test.path for test in tests}
    paths = test_files.union({effect.path}, (symbol.path for symbol in effect.slice.sources))
    paths.update(*map(suite.support_files, test_files))
    definitions = (each for path in paths for each in suite.project.module(path).definitions())
    return [
        node
        for each in definitions
        if each.name != "__post_init__"
        for node in walk(each.body if each.kind == "function" else each.node)
    ]


def _given_a_row(suite: Suite, effect: Effect, tests: list[Test]) -> Iterator[Node]:
    """Every node in the functions and classes to which a test passes one of the hook's parameters whole."""
    rows = {Name(name) for word in words_in(effect.node) for name in word.replace(",", " ").split()}
    for test in tests:
        if test.definition is None or test.function is None:
            continue
        for call in (node for node in walk(test.definition.body) if isinstance(node, Call)):
            chain = dotted(call.function)
            if not chain or rows.isdisjoint(argument_values(call)):
                continue
            if symbol := suite.project.resolve(test.function.path, chain).symbol:
                found = suite.project.definitions(symbol)
                methods = [member for each in found if each.members for member in each.members.ordered]
                yield from walk(tuple(each.body for each in (*found, *methods)))


def _only_grew(before: object, after: object) -> bool:
    """Whether some syntax is the same, but for new items in its lists and dictionaries."""
    if before == after:
        return True
    if type(before) is not type(after):
        return False
    if isinstance(before, Display) and isinstance(after, Display):
        return set(before.items) <= set(after.items)
    if isinstance(before, DictDisplay) and isinstance(after, DictDisplay):
        return set(before.pairs) <= set(after.pairs)
    if isinstance(before, Node) and isinstance(after, Node):
        return _only_grew(fields(before), fields(after))
    if isinstance(before, (tuple, list)) and isinstance(after, (tuple, list)):
        return len(before) == len(after) and all(map(_only_grew, before, after))
    return False
