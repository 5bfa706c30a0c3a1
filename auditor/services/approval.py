"""Whose approval counts. The rules are the same for a review, a label and a manual job, on either service."""

import re
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.options import Options
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions
from auditor.records.identity.marks import Identifier
from auditor.records.identity.notes import GitNotes
from auditor.records.policy import Policy
from auditor.services.api import ServiceError
from auditor.services.model import Offer, Person, PullRequest, Way, Ways

# GitHub's is `ID+LOGIN@users.noreply...`, or only the login in old accounts. GitLab's is `ID-LOGIN@users.noreply...`.
_PRIVATE_ADDRESS = re.compile(r"(?P<name>(?P<id>\d+)[+-].+|.+)@users\.noreply\..+")
_NAMES: dict[Way, str] = {"review": "review", "label": "label", "job": "manual job"}


class Approval(Struct, frozen=True):
    way: Way | None = None
    login: str = ""
    refusals: tuple[str, ...] = ()  # a sentence for each attempt that did not count
    has_void_label: bool = False

    def applied_to(self, options: Options) -> Options:
        """An ordinary review clears warnings. An error takes a deliberate act."""
        if self.way == "review":
            return replace(options, approve_warnings=True)
        if self.way:
            return replace(options, approve_all=True)
        return options

    def sentences(self) -> list[str]:
        if self.way is None:
            return list(self.refusals)
        cleared = "warnings" if self.way == "review" else "errors and warnings"
        return [f"The {_NAMES[self.way]} by `{self.login}` approves the {cleared}.", *self.refusals]


def unanswered(error: ServiceError) -> str:
    return f"Approvals could not be read, so they do not count. {error}"


class Judge:
    """`patch` is the pull request's own commits, and `policy` must be the target's."""

    def __init__(self, request: PullRequest, repo: Repository, patch: Revisions, policy: Policy) -> None:
        self._request = request
        self._policy = policy
        identifier = Identifier(policy.agents, GitNotes(repo))
        # Whoever only merges the target into the branch has written none of it.
        self._commits = {commit: identifier.of_commit(commit) for commit in patch.commits if len(commit.parents) < 2}

    def decide(self, ways: Ways) -> Approval:
        refusals: list[str] = []
        has_void_label = False
        for way in ways.in_use():
            try:
                for offer in self._request.offers(way, ways):
                    login, objection = offer.person.login, self._objection(offer)
                    if objection is None:
                        return Approval(way, login, tuple(refusals), has_void_label)
                    refusals.append(f"The {_NAMES[way]} by `{login}` does not count: {objection}.")
                    has_void_label |= way == "label"
            except ServiceError as error:
                refusals.append(unanswered(error))
        return Approval(refusals=tuple(dict.fromkeys(refusals)), has_void_label=has_void_label)

    def _objection(self, offer: Offer) -> str | None:
        if offer.lapse:
            return offer.lapse
        if offer.person.is_bot:
            return "that account is a bot"
        if not self._policy.self_approval and (part := self._part_in_patch(offer.person)):
            return part
        if not self._request.may_write(offer.person):
            return "that account has no write access"
        return None

    def _part_in_patch(self, person: Person) -> str | None:
        if person.id == self._request.author.id:
            return "that account opened the pull request"
        if any(self._owns(person, commit.author_email) for commit in self._commits):
            return "that account wrote one of the commits"
        if self._asked_the_agent(person):
            return "that account asked the agent for this work"
        return None

    def _asked_the_agent(self, person: Person) -> bool:
        """Agents credit whoever asked as a co-author, and assign the pull request to them.

        A co-author of a person's commit is no such thing: a reviewer becomes one when a suggestion is applied.
        """
        by_agents = [identity for identity in self._commits.values() if identity.processes]
        opened_by_bot = self._request.author.is_bot
        if opened_by_bot and by_agents and person.id in {assignee.id for assignee in self._request.assignees()}:
            return True
        credits = self._commits.values() if opened_by_bot else by_agents
        return any(self._owns(person, address) for identity in credits for address in identity.authors)

    def _owns(self, person: Person, address: str) -> bool:
        address = address.casefold()
        if person.email and address == person.email.casefold():
            return True
        private = _PRIVATE_ADDRESS.fullmatch(address)
        if private and (private["id"] == str(person.id) or private["name"] == person.login.casefold()):
            return True
        return self._accounts.get(address) == person.id

    @cached_property
    def _accounts(self) -> dict[str, int]:
        return self._request.commit_authors()
