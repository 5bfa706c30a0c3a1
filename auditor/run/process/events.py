"""What the agent reports, a line of JSON each."""

from msgspec import Struct
from msgspec.json import Decoder

Answers = list[tuple[str, str]]  # "admit", "reject" or "error", and why


class AgentEvent(Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Alive(AgentEvent, frozen=True):
    pass


class Done(AgentEvent, frozen=True):
    """The work is over, though the process may take a while to end."""


class Imported(AgentEvent, frozen=True):
    strays: dict[str, tuple[str, bool]]  # module -> its file outside the tree, and whether its name is the project's
    clients: list[str]


class Ran(AgentEvent, frozen=True):
    actor: str | None  # a test case or a property; None while importing or collecting
    symbols: list[int]


class Unmeasured(AgentEvent, frozen=True):
    symbols: list[int]


class Selected(AgentEvent, frozen=True):
    cases: list[str]


class Started(AgentEvent, frozen=True):
    id: str


class Finished(AgentEvent, frozen=True):
    id: str
    outcome: str
    seconds: float = 0
    trials: int = 0  # counted only for a Hypothesis test under a ledger's campaign
    output: str = ""
    cause: str = ""  # the exception's first line


class Uncollected(Finished, frozen=True):
    """A folder, file or class that was skipped, or could not be collected."""


class Answered(AgentEvent, frozen=True):
    property: str
    answers: Answers


class Leak(AgentEvent, frozen=True):
    property: str
    states: tuple[str, str]


class Sample(Struct, frozen=True):
    text: str
    is_json: bool


class Sampled(AgentEvent, frozen=True):
    property: str
    trials: int
    rejected: int
    error: str | None
    first: Sample | None = None
    smallest: Sample | None = None
    answers: Answers = []  # to the smallest


class Examined(AgentEvent, frozen=True):
    property: str
    error: str | None


class Ended(AgentEvent, frozen=True):
    property: str
    status: int


Common = Alive | Done | Imported | Ran | Unmeasured
FromPytest = Selected | Started | Finished | Uncollected
FromProbes = Answered | Leak | Sampled | Examined | Ended

decode_event = Decoder(Common | FromPytest | FromProbes).decode
