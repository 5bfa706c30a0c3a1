"""What the agent reports, a line of JSON each."""

from msgspec import Struct
from msgspec.json import Decoder

Answers = list[tuple[str, str]]  # "admit", "reject" or "error", and why


class Event(Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Alive(Event, frozen=True):
    pass


class Done(Event, frozen=True):
    """The work is over, though the process may take a while to end."""


class Imported(Event, frozen=True):
    strays: dict[str, tuple[str, bool]]  # module -> its file outside the tree, and whether its name is the project's
    clients: list[str]


class Ran(Event, frozen=True):
    actor: str | None  # a test case or a property; None while importing or collecting
    symbols: list[int]


class Unmeasured(Event, frozen=True):
    symbols: list[int]


class Selected(Event, frozen=True):
    cases: list[str]


class Started(Event, frozen=True):
    id: str


class Finished(Event, frozen=True):
    id: str
    outcome: str
    seconds: float = 0
    trials: int = 0  # counted only for a Hypothesis test under a ledger's campaign
    output: str = ""
    cause: str = ""  # the exception's first line


class Uncollected(Finished, frozen=True):
    """A folder, file or class that was skipped, or could not be collected."""


class Answered(Event, frozen=True):
    property: str
    answers: Answers


class Leak(Event, frozen=True):
    property: str
    states: tuple[str, str]


class Sample(Struct, frozen=True):
    text: str
    is_json: bool


class Sampled(Event, frozen=True):
    property: str
    trials: int
    rejected: int
    error: str | None
    first: Sample | None = None
    smallest: Sample | None = None
    answers: Answers = []  # to the smallest


class Examined(Event, frozen=True):
    property: str
    error: str | None


class Ended(Event, frozen=True):
    property: str
    status: int


Common = Alive | Done | Imported | Ran | Unmeasured
FromPytest = Selected | Started | Finished | Uncollected
FromProbes = Answered | Leak | Sampled | Examined | Ended

decode_event = Decoder(Common | FromPytest | FromProbes).decode
