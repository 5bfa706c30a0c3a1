from auditor.changes.behaviour import Behaviour
from auditor.project.symbol import Symbol
from auditor.syntax.encoding import digest

BOOK = """
import dataclasses
import os.path
from typing import ClassVar, Generic, cast, final

RATE = 1.0
RATE += 1j
if os.name == "nt":
    print(RATE, ...)
for unit in "ab":
    register(unit)

@final
@dataclasses.dataclass(kw_only=True)
class Order(Generic[int], metaclass=type):
    limit: ClassVar[int] = True
    cents: int

def fee(order, *rest, scale=RATE):
    from math import floor
    if False:
        return None
    match order:
        case Order(cents=0) | {"cents": 0, **other}:
            return f"{order.cents!r:>{scale}}"
    def inner(n=b"1"):
        return lambda: os.path.join(n, fee)
    return cast(int, floor(inner().cents))
"""

# As release 3c7ca26 gave them. Approvals rest on these, so never edit them.
DIGESTS = {
    "": "3a79e0d393cef0142c90c097e334040f",
    "RATE": "ff8a77e269c8110c0ae818055e7a355f",
    "unit": "e5ec51cc9b7cc9c716d6497fe63525f9",
    "Order": "374c89ed39210aa2875cbd2b2a942df6",
    "Order.limit": "39647ef53896d7d0719a2057162f1a6e",
    "Order.cents": "f6d7515a214b88f0525f3982bceec55f",
    "fee": "74fea3635994277355e64df8cfb0aea2",
}


def test_the_digests_behind_fingerprints_stay_the_same(project_of):
    behaviour = Behaviour(project_of({"book.py": BOOK}))
    assert {name: digest(behaviour.of(Symbol("book.py", name))) for name in DIGESTS} == DIGESTS
