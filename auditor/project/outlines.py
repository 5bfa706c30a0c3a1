"""The imports and strings by which a module may refer to other files. They are cached apart from its syntax."""

import re
from collections.abc import Iterable, Sequence, Set

import msgspec

from auditor.models.patching import MOCKING_WORDS
from auditor.project.bindings import header, is_dead
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Import, ImportFrom
from auditor.syntax.store import SyntaxStore
from auditor.syntax.use_finder import uses_in
from auditor.syntax.uses import Uses

_CACHE_KIND = "outline"
# "a.b", "a:b" or "a/b.py". A leading ":" marks a string that is handed to an importer.
_MAY_NAME_CODE = re.compile(r":.+|.*\.py|[A-Za-z_]\w*([.:][A-Za-z_]\w*)+").fullmatch
_PATH_LOADERS = frozenset({"spec_from_file_location", "SourceFileLoader", "run_path", "addsitedir", "syspath_prepend"})
_SYS_PATH = (("sys", "path"), (":sys", "path"))
_WORD = re.compile(r"[\w-]+")


class Outline(msgspec.Struct, frozen=True, array_like=True):
    imports: tuple[str, ...]  # dotted names
    code_strings: tuple[str, ...]  # those that may name a module or a script
    names: frozenset[str]  # every part of those imports and strings
    path_parts: frozenset[str]  # what lies between the slashes of any string
    loads_by_path: bool  # it adds to `sys.path`, or loads a module from a file
    uses_mocks: bool

    @classmethod
    def of(cls, imports: Set[str], strings: Set[str], uses: Sequence[Uses] = ()) -> "Outline":
        code_strings = sorted(filter(_MAY_NAME_CODE, strings))
        names = _WORD.findall(" ".join([*imports, *code_strings]))
        path_parts = "/".join(strings).split("/")
        chains = {chain for each in uses for chain in (*each.names, *each.stores)}
        used = {name for each in uses for name in each.attributes} | {chain[-1].rpartition(".")[-1] for chain in chains}
        return cls(
            imports=tuple(sorted(imports)),
            code_strings=tuple(code_strings),
            names=frozenset(names),
            path_parts=frozenset(path_parts),
            loads_by_path=not used.isdisjoint(_PATH_LOADERS) or any(chain[:2] in _SYS_PATH for chain in chains),
            uses_mocks=not MOCKING_WORDS.isdisjoint(used.union(*(each.own for each in uses))),
        )


_DECODER = msgspec.msgpack.Decoder(Outline)


def load_outlines(store: SyntaxStore, blobs: Set[str]) -> dict[str, Outline]:
    if not blobs:
        return {}
    found = {blob: _DECODER.decode(data) for blob, data in store.cache.get(_CACHE_KIND, blobs).items()}
    missing = sorted(blobs - found.keys())
    store.load(missing)
    found |= {blob: _outline(store.module(blob)) for blob in missing}
    readable = [blob for blob in missing if not store.module(blob).error]
    store.cache.put(_CACHE_KIND, {blob: msgspec.msgpack.encode(found[blob]) for blob in readable})
    return found


def strings_in(definition: Definition) -> Iterable[str]:
    """Those in a function, a decorator or a variable's value that could name code or a file."""
    own = definition.uses if definition.kind == "function" else uses_in(header(definition.heading))
    return (*own.strings, *uses_in(definition.decorators).strings) if definition.decorators else own.strings


def _outline(module: Module) -> Outline:
    imports: set[str] = set()
    uses: list[Uses] = []
    definitions = list(module.definitions())
    for scope in (module, *(each.members for each in definitions if each.members)):
        running = [statement for statement, conditions in scope.statements() if not is_dead(conditions)]
        imports.update(import_loaded(each) for each in running if isinstance(each, (Import, ImportFrom)))
        uses.append(uses_in(node for statement in running for node in header(statement)))
    uses += [each.uses for each in definitions if each.kind == "function"]
    uses.append(uses_in(decorator for each in definitions for decorator in each.decorators))
    imports.update(*(each.imports for each in uses))
    # Django imports each of its installed apps.
    imports.update(text for each in module.ordered if each.name.endswith("_APPS") for text in strings_in(each))
    return Outline.of(imports, {text for each in uses for text in each.strings}, uses)
