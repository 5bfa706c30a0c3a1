"""The files in a test's temporary folder, which starts empty.

They are known only until the first operation that isn't worked out, since that may have written any of them.
"""

from pathlib import PurePosixPath

from auditor.inference.imitations.surroundings import TEMPORARY_FOLDER
from auditor.inference.machine import Machine
from auditor.inference.values import PLAIN, Arguments, Callback, Foreign, Immutable, Value
from auditor.syntax.tree import FALSE, TRUE, Str

_FUNCTIONS = {"open": "open", "os.path.exists": "exists", "os.path.isfile": "is_file"}  # as a path's methods
_READING = (Str("r"), Str("rb"), Str("rt"))
_METHODS = frozenset("exists is_file open read_bytes read_text touch truncate write_bytes write_text".split())


def call(machine: Machine, name: str, arguments: Arguments) -> Value | None:
    if name not in _FUNCTIONS or not arguments.positional:
        return None
    path, *others = arguments.positional
    return _work_out(machine, path, _FUNCTIONS[name], arguments._replace(positional=others))


def method(machine: Machine, owner: Immutable, name: str) -> Callback | None:
    if name not in _METHODS:
        return None
    return Callback(lambda arguments: _work_out(machine, owner, name, arguments) or machine.unknown(PLAIN))


def _work_out(machine: Machine, given: Value, name: str, arguments: Arguments) -> Value | None:
    path = PurePosixPath(str(given.value) if isinstance(given, (Str, Immutable)) else "")
    is_in_folder = path.parent == TEMPORARY_FOLDER.value
    if not is_in_folder or machine.doubts or machine.files.entries is None or arguments.are_partial:
        return None
    key, files = Str(str(path)), machine.files.entries
    mode = arguments.keywords.get("mode") or next(iter(arguments.positional), Str("r"))
    match name:
        case "exists" | "is_file":
            return TRUE if key in files else FALSE
        case "touch" | "truncate" | "write_bytes" | "write_text" if machine.can_overwrite(machine.files):
            files[key] = next(iter(arguments.positional), PLAIN) if name == "write_text" else PLAIN
            return PLAIN
        case "read_text" if key in files:
            return files[key]
        case "read_text" | "read_bytes" | "open" if key not in files and (name != "open" or mode in _READING):
            raise machine.throw(Foreign("FileNotFoundError"))
    return None
