"""One place that needs something which is not there."""

from typing import NamedTuple

from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Statement


class Dangling(NamedTuple):
    user: Symbol  # the definition, module or packaging file that needs it
    needs: str  # completes "… needs", as in "shop.book.tax" or "the dependency requests"
    cause: str  # completes "…, which", as in "the patch removes"
    certain: bool  # false if it was matched only by name, or something that can't be seen may supply it
    statement: Statement | None = None
    name: str = ""  # the bare name of a deleted symbol


REMOVED = "the patch removes"
UNDEFINED = "nothing defines"
