"""How a definition is named, and what a name resolves to."""

from typing import NamedTuple


class Symbol(NamedTuple):
    path: str
    qualname: str  # "" for the module or data file itself

    @property
    def name(self) -> str:
        _, _, name = self.qualname.rpartition(".")
        return name

    @property
    def parent(self) -> "Symbol":
        """The class or module that holds it."""
        holder, _, _ = self.qualname.rpartition(".")
        return Symbol(self.path, holder)

    def child(self, name: str) -> "Symbol":
        return Symbol(self.path, f"{self.qualname}.{name}" if self.qualname else name)


class Resolved(NamedTuple):
    """What a dotted name stands for. With neither a symbol nor an external name, it is unbound."""

    symbol: Symbol | None  # where it is defined, with imports and re-exports followed
    external: str | None  # or its whole name outside the repository, such as "pytest.mark.skip"
    rest: tuple[str, ...]  # the attributes left after `symbol`


UNBOUND = Resolved(None, None, ())


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_private(name: str) -> bool:
    return name.startswith("_") and not is_dunder(name)
