"""What the agent reports, a line of JSON each."""

from msgspec import Struct
from msgspec.json import Decoder

Answers = list[tuple[str, str]]  # "admit", "reject" or "error", and why


Points = dict[str, int]  # each point that ran, with the depth of the stack when it first did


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
    points: Points


class Unseen(AgentEvent, frozen=True):
    """Their file ran without its switches."""

    points: list[str]


class Switch(Struct, frozen=True, kw_only=True):
    """A break that a trial can turn on."""

    point: str
    tier: int  # A later tier is blunter, and is tried only if no break of an earlier one can be made.
    line: int
    original: str
    broken: str  # for a value, a trial gives it
    undoes_edit: bool = False
    data: bytes | None = None  # a data file's broken text


class Switchboard(Struct, frozen=True, kw_only=True):
    """The breaks of one statement."""

    point: str
    on_import: bool = False  # it is in no function
    only_removes: bool = False  # it was edited, and only lost a part
    switches: list[Switch] = []


class Switched(AgentEvent, frozen=True):
    boards: list[Switchboard]


class Serving(AgentEvent, frozen=True):
    is_warm: bool  # the collected session can be forked


class Paused(AgentEvent, frozen=True):
    """The tests are over, and the process stays to serve trials."""


class Waiting(AgentEvent, frozen=True):
    """A case, or else the whole run, waits for another to finish with something that they share."""

    id: str | None


class Resumed(AgentEvent, frozen=True):
    id: str | None


class Placed(AgentEvent, frozen=True):
    position: int  # of the case that a trial is about to run


class Broke(AgentEvent, frozen=True):
    shape: str  # how a value was altered, with {} for the original


class Exited(AgentEvent, frozen=True):
    status: int


class Selected(AgentEvent, frozen=True):
    cases: list[str]


class Oversized(AgentEvent, frozen=True):
    """A test was left out for having too many cases."""

    id: str


class Started(AgentEvent, frozen=True):
    id: str


class Finished(AgentEvent, frozen=True):
    id: str
    outcome: str
    seconds: float = 0
    trials: int = 0  # counted only for a Hypothesis test under a ledger's campaign
    output: str = ""
    cause: str = ""  # the exception's first line
    by_check: bool = False  # it failed by an assertion, not by a crash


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
    seconds: float = 0


class Ended(AgentEvent, frozen=True):
    property: str
    status: int


Common = Alive | Done | Imported | Ran | Unseen | Switched | Serving | Waiting | Resumed
FromTrials = Placed | Broke | Exited
FromPytest = Selected | Oversized | Started | Finished | Uncollected | Paused
FromProbes = Answered | Leak | Sampled | Examined | Ended

decode_event = Decoder(Common | FromPytest | FromProbes | FromTrials).decode
