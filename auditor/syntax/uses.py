"""What a piece of code refers to. It is stored with each function, so that the name graph never opens a body."""

from msgspec import Struct

# The names in `a.b.c`, starting at a module-level name. A chain may also start at ":" and a module path, for a name
# imported inside the function. Later parts may be CALL, or a prefix and "*" for a computed name.
Chain = tuple[str, ...]

CALL = "()"
DERIVES = "<subclass>"  # listed among attributes by code that makes a subclass as it runs


class Uses(Struct, frozen=True, array_like=True, gc=False):
    names: tuple[Chain, ...] = ()
    types: tuple[Chain, ...] = ()  # only tested against, as by `isinstance` or `except`
    stores: tuple[Chain, ...] = ()  # module-level containers that it adds to
    attributes: tuple[str, ...] = ()  # of objects whose class is unknown; operators count too
    own: tuple[str, ...] = ()  # attributes of the first parameter
    inherited: tuple[str, ...] = ()  # attributes of `super()`
    imports: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()  # those that could name code, a command or a file


def operator_name(sign: str) -> str:
    """How an operator is listed among attributes, where "*" stands for a computed name."""
    return sign.replace("*", "<star>")
