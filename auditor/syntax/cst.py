"""libcst's parser, building plain nodes.

The parser looks up each node's class by name in the `libcst` module. The real classes take a fifth of a second to
import and half of the parsing time, for visitors and code generation that we never use. So while it runs, `libcst`
is a stand-in whose classes only hold their fields.
"""

import sys
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING

__all__ = ["ParserSyntaxError", "cst", "parse_module"]

# The parser leaves out a field that it has no value for. These are the ones that we read.
_ABSENT = dict.fromkeys(
    """annotation asname asynchronous cause comma conversion default equal exc finalbody format_spec guard inner_for_in
    keyword lower module msg name orelse pattern rest returns star star_arg star_kwarg step type upper
    value""".split()
)


class ParserSyntaxError(Exception):
    def __init__(self, message: str, lines: object, raw_line: int, raw_column: int) -> None:
        self.message, self.line = message, raw_line


def parse_module(text: str) -> "cst.Module":
    """A tree with the class and field names that libcst documents."""
    parser, real = _native(), sys.modules.get("libcst")
    sys.modules["libcst"] = cst
    try:
        module: cst.Module = parser.parse_module(text)
        return module
    finally:
        del sys.modules["libcst"]
        if real is not None:
            sys.modules["libcst"] = real


def _stand_in() -> ModuleType:
    module = ModuleType("libcst")

    def make_class(name: str) -> type:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(module, name, made := type(name, (SimpleNamespace,), _ABSENT))
        return made

    imported = SimpleNamespace(_initializing=False)  # Python asks at each look-up, and a miss is slow.
    vars(module).update(__getattr__=make_class, __spec__=imported, ParserSyntaxError=ParserSyntaxError)
    return module


@cache
def _native() -> ModuleType:
    package = find_spec("libcst")
    spec = package and PathFinder.find_spec("libcst.native", package.submodule_search_locations)
    if spec is None or spec.loader is None:
        raise ImportError("libcst's native parser is not installed")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


# The type checker sees the real classes, so it checks every field that we read from the stand-in's.
if TYPE_CHECKING:
    import libcst as cst
else:
    cst = _stand_in()
