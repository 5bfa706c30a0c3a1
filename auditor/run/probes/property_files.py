"""A property's own files: from the target, or from beside its held-out ledger."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Set

from auditor.engine.patch import Patch
from auditor.engine.properties import Property
from auditor.project.layout import folders_above, join
from auditor.project.symbol import Symbol
from auditor.records.ledgers.heldout import Files
from auditor.run.voters.outcomes import file_of
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import Import, ImportFrom
from auditor.syntax.parse import parse_source
from auditor.syntax.queries import dotted, walk


def overlay_for(patch: Patch, props: Iterable[Property]) -> dict[str, Files]:
    """What to lay over a tree so that properties run as their ledgers' owners wrote them, wherever they are kept."""
    return {path: home for prop in props for path, home in _files_of(patch, prop).items()}


def _files_of(patch: Patch, prop: Property) -> dict[str, Files]:
    ledger, records = prop.ledger, patch.records if prop.on_target else patch.head_records
    functions = [file_of(reference) for reference in ledger.functions.values()]
    found: dict[str, Files] = {path: records.tree for path in functions if path in records.tree.files}
    named = [*functions, *map(file_of, ledger.tests), *filter(None, [ledger.fixture_set])]
    for path in filter(records.is_beside, named):
        home = records.home_of(path)
        found |= {file: home for file in _around(home, path) if file == path or not _is_production(patch, file)}
    return found


def held_out_reach(patch: Patch, prop: Property) -> Set[Symbol]:
    """What a held-out property's imports lead to. It stands for those changes that no call can be seen to run."""
    starts: set[Symbol] = set()
    attributes: set[str] = set()
    for path in {file_of(name) for name in (*prop.ledger.functions.values(), *prop.ledger.tests)}:
        home = patch.records.home_of(path)
        if patch.records.is_beside(path) and path in home.files:
            module = parse_source(home.read(path).decode("utf-8-sig", "replace"))
            bodies = (each.body for each in module.definitions() if each.kind == "function")
            nodes = [node for body in (module.body, *bodies) for node in walk(body)]
            imported = {
                node.bound_name: import_target(node) for node in nodes if isinstance(node, (Import, ImportFrom))
            }
            for first, *rest in filter(None, map(dotted, nodes)):
                attributes.update(rest)
                if first in imported:
                    found = patch.head.project.resolve_import(path, ".".join([imported[first], *rest])).symbol
                    starts.update([found] if found and found.qualname else ())
    return patch.reach.reached_from(starts, attributes) if starts else frozenset()


def _is_production(patch: Patch, path: str) -> bool:
    """A held-out branch may carry a whole copy of the project, which must not replace the patch's code."""
    return (path in patch.head.tree.files or path in patch.base.tree.files) and patch.role(path) == "production"


def _around(home: Files, path: str) -> Iterator[str]:
    if path not in home.files:
        yield from home.under(path)
        return
    yield path
    folder = posixpath.dirname(path)
    if folder:
        yield from home.under(folder)
    else:  # The top may hold anything at all, so take only what the file names.
        yield from _named_at_top(home, path)
    for above in folders_above(path):
        yield from (file for name in ("__init__.py", "conftest.py") if (file := join(above, name)) in home.files)


def _named_at_top(home: Files, start: str) -> list[str]:
    found = [start]
    for path in found:
        if path.endswith(".py"):
            words = set(re.findall(r"\w[\w.-]*", home.read(path).decode(errors="replace")))
            stems = {word.partition(".")[0] for word in words}
            files = [name for name in sorted(words | {f"{stem}.py" for stem in stems}) if name in home.files]
            files += [
                file for stem in sorted(stems) if f"{stem}/__init__.py" in home.files for file in home.under(stem)
            ]
            found += [file for file in files if file not in found]
    return found
