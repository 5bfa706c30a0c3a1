"""One spelling for building a path and for reading or writing a whole file: pathlib's."""

from collections.abc import Sequence

from auditor.symbolic.normalise import folding
from auditor.symbolic.queries import argument, library_call
from auditor.symbolic.terms import AttributeTerm, BinaryTerm, CallTerm, External, PluginFixture, StarredTerm, Term, call
from auditor.symbolic.tracer import Tracer
from auditor.syntax.tree import Str

AS_METHODS = {"os.path.exists": "exists", "os.path.isfile": "is_file", "os.path.isdir": "is_dir", "os.remove": "unlink"}

_TMP_PATH = PluginFixture("tmp_path")  # also stands for `tmpdir`
_PATH = "pathlib.Path"
_OPEN_FUNCTIONS = (External("open"), External("io.open"))
_DEFAULT_MODE = Str("r")
_METHOD_BY_MODE = {"r": "read_text", "rb": "read_bytes", "w": "write_text", "wb": "write_bytes"}
_TMPDIR_METHODS = {
    "read": "read_text",
    "read_binary": "read_bytes",
    "write": "write_text",
    "write_binary": "write_bytes",
}


def path_term(function: Term, args: Sequence[Term]) -> Term | None:
    """The result of a call that only builds a path. One that gives a string becomes `str(path)`."""
    if not args or StarredTerm in map(type, args):
        return None
    first, *rest = args
    if type(function) is External:
        if function.name == _PATH:
            return _joined(first, rest)
        if function.name == "os.path.join":
            return call("str", _joined(first, rest))
        if function.name == "os.path.dirname":
            return call("str", AttributeTerm(as_path(first), "parent"))
        if function.name == "os.fspath" and _is_path(first):
            return call("str", first)
    if type(function) is AttributeTerm and function.name in ("joinpath", "join") and _is_path(function.value):
        return _joined(function.value, args)
    return None


def opened(trace: Tracer, function: Term, args: Sequence[Term], keywords: dict[str, Term]) -> Term | None:
    """The handle that a call gives, if it opens a file to read or replace it."""
    if type(function) is AttributeTerm and function.name == "open" and _is_path(function.value):
        args = [function.value, *args]
    elif function not in _OPEN_FUNCTIONS:
        return None
    options = dict(keywords)
    match args:
        case [file]:
            given_mode = options.pop("mode", _DEFAULT_MODE)
        case [file, given_mode]:
            pass
        case _:
            return None
    if type(given_mode) is not Str:
        return None
    mode = given_mode.value.replace("t", "")
    if mode not in _METHOD_BY_MODE:
        return None
    path = as_path(file)
    handle = call("open", path, Str(mode), **options)
    if mode.startswith("w"):
        _truncate(trace, path)
    if trace.expecting:  # Opening it may be what is expected to raise.
        trace.step(handle)
    return handle


def as_method_of_path(trace: Tracer, function: Term, keywords: dict[str, Term]) -> tuple[Term, dict[str, Term]]:
    """`Path(name).read_text` for `open(name).read`, with the options that the file was opened with."""
    if type(function) is not AttributeTerm or not function.name.startswith(("read", "write")):
        return function, keywords
    owner, name = function.value, function.name
    if type(owner) is CallTerm and (method := _whole_file_method(owner, name)):
        options = {option.name: option.value for option in owner.keywords if option.name is not None}
        return method, options | keywords
    if not _is_path(owner):
        return function, keywords
    if name.startswith("write"):
        _truncate(trace, owner)
    return AttributeTerm(owner, _TMPDIR_METHODS.get(name, name)), keywords


def _whole_file_method(handle: CallTerm, name: str) -> Term | None:
    """The method of a path that does what `read` or `write` does on a handle that was just opened."""
    if name not in ("read", "write") or library_call(handle) != "open" or not handle.args:
        return None
    path, *_ = handle.args
    mode = argument(handle, "mode", 1)
    method = _METHOD_BY_MODE.get(mode.value, "") if type(mode) is Str else ""
    return AttributeTerm(path, method) if method.startswith(name) else None


def as_path(term: Term) -> Term:
    """A `Path` for a path or a string."""
    match term:
        case CallTerm(function=External(name="str"), args=(inner,)):
            term = inner
    return term if _is_path(term) else call(_PATH, term)


def _truncate(trace: Tracer, path: Term) -> None:
    """Opening a file to write empties it, whatever becomes of the handle."""
    trace.step(call(AttributeTerm(path, "truncate")), for_effect=True)


def _is_path(term: Term) -> bool:
    while True:
        if type(term) is BinaryTerm and term.op == "/":
            term = term.left
        elif type(term) is AttributeTerm and term.name == "parent":
            term = term.value
        else:
            return term == _TMP_PATH or library_call(term) == _PATH


def _joined(start: Term, parts: Sequence[Term]) -> Term:
    path = as_path(start)
    for part in parts:
        path = folding.binary("/", path, part)
    return path
