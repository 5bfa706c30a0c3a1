"""Why some checks can't be shown to survive."""

from typing import NamedTuple

from auditor.survival.located_check import LocatedCheck
from auditor.survival.reasons import Doubt, LossKind, Reason, severity
from auditor.symbolic.terms import Term
from auditor.symbolic.trace import Guard, Site

_ABOUT_SETUP = (Reason.SETUP_CHANGED, Reason.SETUP_DROPPED, Reason.SETUP_ADDED)


class Cause(NamedTuple):
    reason: Reason
    checks: tuple[LocatedCheck, ...]  # on the base
    old: Term | None = None  # the claim, step or inputs that changed
    new: Term | None = None
    doubt: Doubt | None = None
    match: LocatedCheck | None = None  # what stands at head in place of the first of `checks`
    is_absence: bool = False  # nothing was found for these checks, which proves less than finding a weaker one
    guard: Guard | None = None  # the new condition that they stand behind
    site: Site | None = None  # where that condition, or a new step, arises at head
    old_site: Site | None = None  # with no `checks`: where the base made the side check that is lost
    name: str = ""  # for the wording: the test that may have taken over, or why pytest passes over this one
    is_mixed: bool = False  # only some of `checks` were lost to a change in their set-up
    is_recounted: bool = False  # the test still unpacks a fixed number of items, but another
    is_partial: bool = False  # the guard disables only some of the test's checks

    @property
    def kind(self) -> LossKind:
        return severity(self.reason, self.doubt).kind

    @property
    def certain(self) -> bool:
        return severity(self.reason, self.doubt).certain

    @property
    def disables(self) -> bool:
        """Whether a failure of the test no longer counts, whatever it checks."""
        return self.kind in ("disabled", "rerun")

    @property
    def first(self) -> LocatedCheck:
        """The check that is quoted."""
        return self.checks[0]

    @property
    def is_about_claim(self) -> bool:
        return bool(self.checks) and self.old == self.first.claim

    @property
    def is_about_setup(self) -> bool:
        """Whether an assertion reads and expects as it did, after other steps or on objects that are made otherwise."""
        if self.is_mixed:
            return False
        return self.reason in _ABOUT_SETUP or (self.reason is Reason.OTHER_SUBJECT and not self.is_restated)

    @property
    def is_restated(self) -> bool:
        """Whether the assertion's own text changed, rather than something that it rests on."""
        if not (self.match and self.new and self.is_about_claim):
            return False
        before, after = self.first.check.site, self.match.check.site
        return (before.statement, before.origin) != (after.statement, after.origin)
