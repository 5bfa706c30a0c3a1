"""Where the name graph takes over from something that followed a test more closely."""

from collections.abc import Set
from typing import NamedTuple

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.protocols import TRIGGERS
from auditor.reach.references import link_uses, links_using
from auditor.reach.vertices import Access, Links
from auditor.syntax.uses import Uses


class LooseEnds(NamedTuple):
    followed: Set[Symbol]  # Only the strings in these still count, since they may name code or commands.
    loose: Set[Symbol]  # code that may be used in any way
    named: Set[Symbol]  # classes and modules whose own statements ran
    made: Set[Symbol]  # classes whose constructors were followed
    attributes: Set[str]  # of unknown objects


def links_from(project: Project, ends: LooseEnds) -> Links:
    """Any special method of a class in use may run, since libraries call them too."""
    links = links_using(project, ends.loose, {*ends.attributes, *TRIGGERS})
    links.edges.update(ends.named)
    links.edges.update(Access("made", cls) for cls in ends.made)
    for symbol in ends.followed:
        for definition in project.bindings(symbol):
            link_uses(project, links, symbol.path, Uses(strings=definition.uses.strings))
    return links
