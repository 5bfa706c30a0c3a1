"""One spelling for building a path and for reading or writing a whole file: pathlib's."""

from collections.abc import Sequence
from functools import reduce

from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import call, library_call
from auditor.symbolic.trace import Trace
from auditor.syntax.nodes import Node, keyword

_TEMPORARY: Node = ("fixture", "tmp_path")  # also stands for `tmpdir`
_PATH = "pathlib.Path"
_BY_MODE = {"r": "read_text", "rb": "read_bytes", "w": "write_text", "wb": "write_bytes"}
AS_METHODS = {"os.path.exists": "exists", "os.path.isfile": "is_file", "os.path.isdir": "is_dir", "os.remove": "unlink"}
_OF_TMPDIR = {"read": "read_text", "read_binary": "read_bytes", "write": "write_text", "write_binary": "write_bytes"}


def path_term(function: Node, args: Sequence[Node]) -> Node | None:
    """The result of a call that only builds a path, or a handle on one. A string stays a string."""
    if not args or any(each[0] == "star" for each in args):
        return None
    match function:
        case ("ext", "pathlib.Path"):
            return _joined(args)
        case ("ext", "os.path.join"):
            return call("str", _joined(args))
        case ("ext", "os.path.dirname"):
            return call("str", ("attr", as_path(args[0]), "parent"))
        case ("ext", "os.fspath") if _is_path(args[0]):
            return call("str", args[0])
        case ("attr", path, "joinpath" | "join") if _is_path(path):
            return _joined([path, *args])
    return None


def opened(trace: Trace, function: Node, args: Sequence[Node], keywords: dict[str, Node]) -> Node | None:
    """The handle that a call gives, if it opens a file to read or replace it."""
    if function[0] == "attr" and function[2] == "open" and _is_path(function[1]):
        args = [function[1], *args]
    elif function not in (("ext", "open"), ("ext", "io.open")):
        return None
    options = dict(keywords)
    given = args[1] if len(args) == 2 else options.pop("mode", ("str", "r"))
    mode = given[1].replace("t", "") if given[0] == "str" else ""
    if len(args) not in (1, 2) or mode not in _BY_MODE:
        return None
    handle = call("open", as_path(args[0]), ("str", mode), **options)
    if mode.startswith("w"):
        _empty(trace, handle[2][0])
    return trace.step(handle) if trace.expecting else handle


def as_method_of_path(trace: Trace, function: Node, keywords: dict[str, Node]) -> tuple[Node, dict[str, Node]]:
    """`Path(name).read_text` for `open(name).read`, with the options that the file was opened with."""
    if function[0] != "attr":
        return function, keywords
    _, owner, name = function
    mode = keyword(owner, "mode", 1) if name in ("read", "write") and library_call(owner) == "open" else None
    if mode and mode[0] == "str" and (method := _BY_MODE.get(mode[1], "")).startswith(name):
        return ("attr", owner[2][0], method), {key: value for _, key, value in owner[3]} | keywords
    if name.startswith(("read", "write")) and _is_path(owner):
        if name.startswith("write"):
            _empty(trace, owner)
        return ("attr", owner, _OF_TMPDIR.get(name, name)), keywords
    return function, keywords


def _empty(trace: Trace, path: Node) -> None:
    """Opening a file to write has this effect, whatever becomes of the handle."""
    trace.step(call(("attr", path, "truncate")), for_effect=True)


def _is_path(term: Node) -> bool:
    while term[:2] == ("binary", "/") or (term[0] == "attr" and term[2] == "parent"):
        term = term[2] if term[0] == "binary" else term[1]
    return term == _TEMPORARY or library_call(term) == _PATH


def as_path(term: Node) -> Node:
    inner: Node = term[2][0] if library_call(term) == "str" and len(term[2]) == 1 else term
    return inner if _is_path(inner) else call(_PATH, inner)


def _joined(parts: Sequence[Node]) -> Node:
    return reduce(lambda path, part: folding.binary("/", path, part), parts[1:], as_path(parts[0]))
