"""Which of a test's strings may be opened as the name of a file in the repository."""

import re
from collections.abc import Set

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.trees import is_tree, parts_of
from auditor.symbolic.condensing import expand
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import last_name, library_call, subterms
from auditor.symbolic.terms import AttributeTerm, BinaryTerm, CallTerm, Large, Patched, Ref, Stored, Term
from auditor.syntax.module import Definition
from auditor.syntax.tree import Node, Str, Tree
from auditor.syntax.uses import CALL

# The methods of strings and containers, and those that only look at a path's spelling.
_TEXT_METHODS = frozenset({*dir(str), *dir(list), *dir(dict), *dir(set), "name", "suffix", "suffixes", "stem", "parts"})
_TEXT_LIBRARY = re.compile(
    r"(builtins\.)?(len|str|repr|bool|int|any|all|sorted|list|tuple|set|frozenset|dict|isinstance|print|\w+Error)"
    r"|(re|fnmatch|string|textwrap|unittest\.mock)\..*|pathlib\.\w*Path|os\.path\.(basename|dirname|splitext|join)"
)
_TEMPORARY = ("tmp_path", "tmp_path_factory", "mktemp", "mkdtemp", "TemporaryDirectory")
_MAX_FOLLOWED = 30  # production functions


def openable_strings(form: NormalForm, project: Project) -> set[str]:
    """All but those that are only compared, handed to code that works on text alone, or put in a temporary folder."""
    found = set()
    written = {name for step in subterms(form.terms) if (name := _temporary_file_written(step))}
    seen: set[tuple[int, bool]] = set()
    waiting: list[tuple[object, bool]] = [(form.terms, False)]
    while waiting:
        part, is_exposed = waiting.pop()
        if not is_tree(part) or (id(part), is_exposed) in seen:
            continue
        seen.add((id(part), is_exposed))
        if type(part) is Str and is_exposed:
            found.add(part.value)
        elif type(part) is Large:
            waiting.append((expand(part), is_exposed))
        elif type(part) is BinaryTerm and _is_temporary(part):
            waiting.append((part.left, is_exposed))
        elif _lists_temporary_folder(part):
            continue
        else:
            is_exposed = is_exposed or _may_open(part, project)
            waiting += [(inner, is_exposed) for inner in parts_of(_without_own_files(part, written))]
    return found


def _without_own_files(part: Tree, written: Set[Str]) -> Tree:
    """Production code that is given the name of a file which the test has written is meant to find that one."""
    if type(part) is not CallTerm or type(part.function) is not Ref:
        return part
    given = (*part.args, *(each.value for each in part.keywords))
    return (part.function, *(each for each in given if each not in written))


def _temporary_file_written(step: Node) -> Str | None:
    match step:
        case CallTerm(function=AttributeTerm(name="write_text" | "write_bytes", value=path)) if _is_temporary(path):
            path = expand(path)
            return path.right if type(path) is BinaryTerm and type(path.right) is Str else None
    return None


def _lists_temporary_folder(part: Tree) -> bool:
    match part:
        case CallTerm(function=AttributeTerm(name="glob" | "rglob", value=folder)):
            return _is_temporary(folder)
    return False


def _is_temporary(path: Term) -> bool:
    match expand(path):
        case BinaryTerm(op="/", left=folder):
            return _is_temporary(folder)
        case CallTerm(args=(folder, *_)) as made if library_call(made) == "pathlib.Path":
            return _is_temporary(folder)
        case CallTerm(function=function):
            return last_name(function) in _TEMPORARY
        case other:
            return last_name(other) in _TEMPORARY


def _may_open(part: object, project: Project) -> bool:
    if type(part) is not CallTerm:
        return isinstance(part, (Patched, Stored))
    function = part.function
    if type(function) is Ref:
        return not _works_on_text_alone(project, Symbol(function.path, function.qualname))
    if type(function) is AttributeTerm:
        return not (type(function.value) is Str or function.name in ("startswith", "endswith", "count"))
    return not _TEXT_LIBRARY.fullmatch(library_call(part))


def _works_on_text_alone(project: Project, function: Symbol) -> bool:
    """Whether a function, and all that it names, is known to open no file."""
    reached = [function]
    for symbol in reached:  # It grows as we go.
        definitions = project.definitions(symbol)
        if not definitions or len(reached) > _MAX_FOLLOWED:
            return False
        for definition in definitions:
            named = _named_by(project, symbol.path, definition)
            if named is None:
                return False
            reached += [each for each in named if each not in reached]
    return True


def _named_by(project: Project, path: str, definition: Definition) -> list[Symbol] | None:
    """The project's definitions that one uses. None if it may open a file itself."""
    if definition.kind == "variable":
        return []
    uses = definition.uses
    methods = {name for name in (*uses.attributes, *uses.own) if name.isidentifier()}
    if definition.kind != "function" or definition.decorators or uses.imports or methods - _TEXT_METHODS:
        return None
    named = []
    for chain in uses.names:
        calls = chain.index(CALL) if CALL in chain else len(chain)
        symbol, external, rest = project.resolve(path, chain[:calls])
        if {*rest, *chain[calls:]} - _TEXT_METHODS - {CALL}:
            return None
        if symbol:
            named.append(symbol)
        elif not _TEXT_LIBRARY.fullmatch(external or ".".join(chain[:calls])):
            return None
    return named
