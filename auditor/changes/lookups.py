"""Where code looks its names up as it runs. A mock replaces a name in one such place, and nowhere else."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.project.mentions import chains_in, uses_by
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.uses import Chain


class Slot(NamedTuple):
    owner: str  # a module's path, or its dotted name if it is a library's; "" for any object
    name: str


def slots_read_by(project: Project, symbol: Symbol) -> dict[Slot, Resolved | None]:
    """Each with what is found there, where that is known."""
    slots: dict[Slot, Resolved | None] = {}
    for definition in project.bindings(symbol):
        if definition.kind != "import":
            uses = uses_by(definition)
            chains = chains_in(definition)
            attributes = (*uses.attributes, *uses.own, *uses.inherited, *(name for each in chains for name in each[1:]))
            slots |= {Slot("", name): None for name in attributes}
            for chain in chains:
                slots.update(_slots_along(project, symbol.path, chain))
    return slots


def slot_of(project: Project, path: str, owner: Chain, name: str) -> Slot:
    """The slot that `owner.name` stands for in a module."""
    symbol, external, rest = project.resolve(path, owner)
    if symbol and not symbol.qualname and not rest:
        return Slot(symbol.path, name)
    return Slot(external or "", name)


def split_import(dotted: str) -> tuple[Chain, str]:
    """A dotted name's last part, after a chain that imports the rest."""
    module, _, name = dotted.rpartition(".")
    if dotted.startswith(".") and not module.strip("."):
        module += "."
    return (f":{module}",), name


def _slots_along(project: Project, path: str, chain: Chain) -> Iterator[tuple[Slot, Resolved]]:
    first = chain[0]
    meaning = project.resolve(path, (first,))
    if not first.startswith(":"):
        yield Slot(path, first), meaning
        if (meaning.external or "").startswith("builtins."):
            yield Slot("builtins", first), meaning
    elif "." in first:  # An import in a function reads the other module's name each time.
        yield slot_of(project, path, *split_import(first.removeprefix(":"))), meaning
    for length in range(1, len(chain)):
        slot = slot_of(project, path, chain[:length], chain[length])
        if slot.owner:
            yield slot, project.resolve(path, chain[: length + 1])
