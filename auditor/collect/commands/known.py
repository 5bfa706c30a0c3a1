"""The test commands that a tree spells out anywhere, reduced to what decides which tests they run."""

from typing import NamedTuple

from msgspec import msgpack

from auditor.collect.commands.command_files import may_hold_commands
from auditor.collect.settings import Runner
from auditor.git.tree import Entry, Tree
from auditor.syntax.encoding import digest
from auditor.syntax.store import SyntaxStore

_CACHE_KIND = "commands"


class KnownCommand(NamedTuple):
    runner: Runner
    folder: str
    words: tuple[str, ...]
    counts: bool  # whether it may run, and its failure would be heeded


def command_entries(tree: Tree) -> frozenset[Entry]:
    """All that a reader of commands may look at."""
    paths = [path for path in tree.files if may_hold_commands(path)]
    linked = [target for path, target in tree.links().items() if may_hold_commands(path) and target in tree.files]
    return frozenset(Entry(path, tree.mode(path), tree.files[path]) for path in paths + linked)


def known_commands(store: SyntaxStore, entries: frozenset[Entry]) -> list[KnownCommand]:
    key = digest([tuple(entry) for entry in sorted(entries)])
    if cached := store.cache.get(_CACHE_KIND, [key]).get(key):
        return msgpack.decode(cached, type=list[KnownCommand])
    commands = _read(Tree(store.repo, entries=entries), store)
    if not store.repo.lacks_objects:
        store.cache.put(_CACHE_KIND, {key: msgpack.encode(commands)})
    return commands


def _read(tree: Tree, store: SyntaxStore) -> list[KnownCommand]:
    # The readers are slow to import, and the answer is usually cached.
    from auditor.collect.commands.follow import Follower  # noqa: PLC0415

    follower = Follower(tree, store, code=())
    found = [each for path in sorted(tree.files) if may_hold_commands(path) for each in follower.readable_in(path)]
    return list(dict.fromkeys(KnownCommand(each.runner, each.folder, each.words, each.counts) for each in found))
