"""How the graph names code."""

from typing import NamedTuple


class Symbol(NamedTuple):
    path: str
    qualname: str  # "" for the module or data file itself

    @property
    def name(self) -> str:
        return self.qualname.rpartition(".")[2]

    @property
    def parent(self) -> "Symbol":
        """The class or module that holds it."""
        return Symbol(self.path, self.qualname.rpartition(".")[0])

    def child(self, name: str) -> "Symbol":
        return Symbol(self.path, f"{self.qualname}.{name}" if self.qualname else name)


class Resolved(NamedTuple):
    """What a dotted name stands for. With neither a symbol nor an external name, it is unbound."""

    symbol: Symbol | None  # where it is defined, with imports and re-exports followed
    external: str | None  # or its whole name outside the repository, such as "pytest.mark.skip"
    rest: tuple[str, ...]  # the attributes left after `symbol`


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_private(name: str) -> bool:
    return name.startswith("_") and not is_dunder(name)
