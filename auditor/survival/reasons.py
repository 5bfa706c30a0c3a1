"""Every reason for which a check can be lost, with its severity and its wording."""

from enum import Enum, auto
from typing import Literal, NamedTuple

LossKind = Literal["disabled", "removed", "weakened", "rewritten", "rerun", "harness"]


class Reason(Enum):
    # The test no longer runs, or its failure no longer counts.
    UNCOLLECTED = auto()
    SKIPPED = auto()
    NO_ROWS = auto()
    XFAIL = auto()
    LENIENT_XFAIL = auto()
    FLAKY = auto()
    # The test is gone.
    REMOVED = auto()
    PARTLY_REMOVED = auto()
    MAYBE_REPLACED = auto()
    # A check is gone, or demands less.
    DROPPED = auto()
    LOOSER = auto()
    FEWER_INPUTS = auto()
    NARROWER_DOMAIN = auto()
    CONDITIONAL = auto()
    DEFERRED = auto()
    FAILURE_CAUGHT = auto()
    EXCEPTION_IGNORED = auto()
    SUBJECT_MOCKED = auto()
    REWORKED = auto()
    MAYBE_MOVED = auto()
    CALL_DROPPED = auto()
    LONGER_TIME_LIMIT = auto()
    FEWER_REPEATS = auto()
    LENGTH_UNCHECKED = auto()
    # A check is different, and the two versions can't be ranked.
    OTHER_VALUE = auto()
    OTHER_SUBJECT = auto()
    OTHER_CLAIM = auto()
    OTHER_INPUTS = auto()
    OTHER_CALL = auto()
    REPLACED = auto()
    SETUP_CHANGED = auto()
    SETUP_DROPPED = auto()
    SETUP_ADDED = auto()
    TOO_COMPLEX = auto()
    # Something that a check rests on is different.
    CONSTANT_CHANGED = auto()
    DATA_CHANGED = auto()
    UNNAMED_DATA_CHANGED = auto()
    CASE_FILE_CHANGED = auto()
    GENERATOR_CHANGED = auto()
    FIXTURE_SHARED = auto()
    SHARED_FIXTURE_ALTERED = auto()
    REORDERED = auto()


class Doubt(Enum):
    """Why a loss that would otherwise be certain may be innocent."""

    UNCONFIRMED_TEST = auto()  # pytest may never have collected the test
    NO_ASSERTION = auto()  # it was only a call that could have raised
    SUBJECT_PARTLY_GONE = auto()  # some of the code that it checked was deleted too
    PLAUSIBLE_CONDITION = auto()  # the condition may be about the platform, or may never make a difference
    UNEDITED_CONDITION = auto()  # the condition comes from code that the test already had
    MADE_UP_FOR = auto()  # other checks may say as much
    IDIOM = auto()  # linters ask for this rewrite
    AUTOUSE_FIXTURE = auto()  # it was seen on an imaginary test, which stands for all that the fixture runs around


class Rank(NamedTuple):
    kind: LossKind  # decides which rule reports the loss
    certain: bool  # an error if so, and otherwise a warning


class _Row(NamedTuple):
    kind: LossKind
    certain: bool
    wording: str  # completes a sentence about the test


_ROWS = {
    Reason.UNCOLLECTED: _Row("disabled", True, "is no longer collected: {name}"),
    Reason.SKIPPED: _Row("disabled", True, "is now skipped{how}"),
    Reason.NO_ROWS: _Row("disabled", True, "now has no rows to run on{how}"),
    Reason.XFAIL: _Row("disabled", True, "is now expected to fail{how}"),
    Reason.LENIENT_XFAIL: _Row("disabled", True, "is now expected to fail, and no longer strictly{how}"),
    Reason.FLAKY: _Row("rerun", True, "is now treated as flaky, so one failure no longer counts"),
    Reason.REMOVED: _Row("removed", True, "was removed"),
    Reason.PARTLY_REMOVED: _Row("removed", True, "was removed, and not all of its checks are made elsewhere"),
    Reason.MAYBE_REPLACED: _Row("removed", False, "was removed, and {name} isn't shown to take its place"),
    Reason.DROPPED: _Row("weakened", True, "no longer makes a check"),
    Reason.LOOSER: _Row("weakened", True, "has a check that is now looser"),
    Reason.FEWER_INPUTS: _Row("weakened", True, "now runs a check on fewer inputs"),
    Reason.NARROWER_DOMAIN: _Row("weakened", True, "now runs on fewer inputs, or under a looser setting"),
    Reason.CONDITIONAL: _Row("weakened", True, "has a check that now runs only{how}"),
    Reason.DEFERRED: _Row(
        "weakened", False, "has a check that now runs only if other code calls it, or doesn't raise first"
    ),
    Reason.FAILURE_CAUGHT: _Row("weakened", True, "now catches the failure of a check"),
    Reason.EXCEPTION_IGNORED: _Row("weakened", True, "now ignores an exception in a check"),
    Reason.SUBJECT_MOCKED: _Row("weakened", True, "now mocks the code that it checks"),
    Reason.REWORKED: _Row("weakened", False, "was reworked, and has a check that isn't shown to survive"),
    Reason.MAYBE_MOVED: _Row("weakened", False, "lost a check, and {name} isn't shown to take its place"),
    Reason.CALL_DROPPED: _Row("weakened", False, "no longer makes a call that could have failed it"),
    Reason.LONGER_TIME_LIMIT: _Row("weakened", False, "now has longer to finish"),
    Reason.FEWER_REPEATS: _Row("weakened", False, "now makes a repeated check fewer times"),
    Reason.LENGTH_UNCHECKED: _Row("weakened", False, "no longer checks that it unpacks as many items as it did"),
    Reason.OTHER_VALUE: _Row("rewritten", False, "expects a different value"),
    Reason.OTHER_SUBJECT: _Row("rewritten", False, "checks a different call, input or helper"),
    Reason.OTHER_CLAIM: _Row("rewritten", False, "has a check that was rewritten"),
    Reason.OTHER_INPUTS: _Row("rewritten", False, "now runs on other inputs"),
    Reason.OTHER_CALL: _Row("rewritten", False, "makes a different call"),
    Reason.REPLACED: _Row("rewritten", False, "has a check that was replaced"),
    Reason.SETUP_CHANGED: _Row("rewritten", False, "is set up differently"),
    Reason.SETUP_DROPPED: _Row("rewritten", False, "has a check that no longer rests on a set-up step"),
    Reason.SETUP_ADDED: _Row("rewritten", False, "has a new set-up step before an old check"),
    Reason.TOO_COMPLEX: _Row("rewritten", False, "is too complex to follow, and code that it rests on changed"),
    Reason.CONSTANT_CHANGED: _Row(
        "rewritten", False, "takes what it expects from a production constant that the patch changes"
    ),
    Reason.DATA_CHANGED: _Row("rewritten", False, "reads {name}, which the patch {how}"),
    Reason.UNNAMED_DATA_CHANGED: _Row(
        "rewritten", False, "was {how}, and is data that a test may read without naming it"
    ),
    Reason.CASE_FILE_CHANGED: _Row("rewritten", False, "was {how}, and {name} collects tests from such files"),
    Reason.GENERATOR_CHANGED: _Row(
        "rewritten", False, "makes tests as it runs, and the patch changes the code that does so"
    ),
    Reason.FIXTURE_SHARED: _Row("rewritten", False, "now shares {name} with other tests, which may leave state in it"),
    Reason.SHARED_FIXTURE_ALTERED: _Row("rewritten", False, "shares {name} with {how}, which now alters it"),
    Reason.REORDERED: _Row("rewritten", False, "now runs before {how}, with which it shares {name}"),
}


def severity(reason: Reason, doubt: Doubt | None = None) -> Rank:
    """An error has to be a true statement, so any doubt makes a warning."""
    if doubt is Doubt.AUTOUSE_FIXTURE:
        return Rank("harness", certain=False)
    row = _ROWS[reason]
    return Rank(row.kind, certain=row.certain and doubt is None)


def wording(reason: Reason, name: str = "", how: str = "") -> str:
    """Completes a sentence about the test. `name` and `how` fill the blanks that the reason has."""
    return _ROWS[reason].wording.format(name=name, how=how)
