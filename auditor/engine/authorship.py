"""Which process wrote the patch, and which of the target's tests and ledgers the same process wrote earlier."""

from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec import Struct

from auditor.engine.diff import Diff
from auditor.engine.properties import Property
from auditor.engine.written import surviving_work
from auditor.git.commits import Commit
from auditor.records.identity.identity import Identity, combine, compare
from auditor.records.identity.marks import Identifier
from auditor.records.node_ids import path_of


class Collision(Struct, frozen=True):
    """Earlier work by the patch's own process."""

    shared: str  # such as "the same session, Claude session_01"
    commit: Commit | None = None  # the commit that wrote or rewrote the test, or
    ledger: str | None = None  # the ledger whose author_process says so

    @property
    def source(self) -> str:
        return f"commit {self.commit.id[:8]}" if self.commit else f"author_process in {self.ledger}"


class Authorship:
    def __init__(self, diff: Diff, properties_of: Callable[[str], list[Property]]) -> None:
        self._diff = diff
        self._properties_of = properties_of
        self._independence = diff.policy.independence
        self.identifier = Identifier(diff.policy.agents, diff.workspace.notes)

    @cached_property
    def identity(self) -> Identity:
        """The processes and authors that wrote the patch."""
        diff = self._diff
        identities = [self.identifier.of_label(label) for label in diff.options.patch_process]
        for commit in diff.revisions.commits:
            identity = self.identifier.of_commit(commit)
            counts_authors = self._independence == "author" and self._writes(commit)
            identities.append(identity if counts_authors else Identity(identity.processes))
        if self._independence == "author" and diff.revisions.uncommitted:
            identities.append(Identity((), (diff.repo.user_email().casefold(),)))
        return combine(identities)

    @property
    def can_collide(self) -> bool:
        """Whether enough is known about the patch's process to recognise its earlier work."""
        stricter = {
            "session": (),
            "agent": self.identity.agents,
            "author": self.identity.agents + self.identity.authors,
        }
        return bool(self.identity.names or stricter[self._independence])

    def of_ledger(self, prop: Property) -> Collision | None:
        shared = self._shared(self.identifier.of_label(prop.ledger.author_process)) if self.can_collide else None
        return Collision(shared, ledger=prop.path) if shared else None

    def of_test(self, test_id: str) -> Collision | None:
        """Whether the patch's process also wrote a test that is older than the patch."""
        if not self.can_collide:
            return None
        for prop in self._properties_of(test_id):
            if prop.on_target and (collision := self.of_ledger(prop)):
                return collision
        test_change = self._diff.test_changes.get(test_id)
        base_ids = test_change.origins if test_change and test_change.origins else (test_id,)
        return next((self._earlier_work[old] for old in base_ids if old in self._earlier_work), None)

    def suspects(self) -> set[str]:
        """The only tests at head that can collide through a commit."""
        earlier = self._earlier_work.keys()
        continuing = (
            test for test, change in self._diff.test_changes.items() if not earlier.isdisjoint(change.origins)
        )
        return {*earlier, *continuing}

    def explain(self, test_id: str, written_in: str | None = None) -> str:
        """How an old test's process compares with the patch's, given the commit that last rewrote it."""
        if collision := self.of_test(test_id):
            return f"same: {collision.shared} ({collision.source})"
        commits = self._diff.repo.commits("-n1", written_in) if written_in else []
        author = combine(self.identifier.of_commit(commit, path_of(test_id)) for commit in commits)
        different = compare(self.identity, author, self._independence).answer == "different"
        return f"{'different' if different else 'unknown'}: the patch's is {self.identity}, and the test's is {author}"

    @cached_property
    def _earlier_work(self) -> dict[str, Collision]:
        """The tests that the patch's process wrote on the target, by their ids on the base."""
        found: dict[str, Collision] = {}
        for commit in self._earlier_commits():
            for test_id, path in surviving_work(self._diff.workspace, commit, self._diff.base):
                if test_id not in found and (shared := self._shared(self.identifier.of_commit(commit, path))):
                    found[test_id] = Collision(shared, commit)
        return found

    def _earlier_commits(self) -> Iterator[Commit]:
        repo, base = self._diff.repo, self._diff.revisions.base.commit
        if base is None:
            return
        # git finds a session in a long history much faster than reading every message here does.
        by_name = self._independence == "session" and not self.identifier.notes.tip
        by_name = by_name and all(name.isascii() and name.isprintable() for name in self.identity.names)
        search = ("-i", "-F", *(f"--grep={name}" for name in sorted(self.identity.names))) if by_name else ()
        for commit in repo.commits(*search, base):
            if commit.id not in repo.shallow and self._shared(self.identifier.of_commit(commit)):
                yield commit

    def _shared(self, other: Identity) -> str | None:
        comparison = compare(self.identity, other, self._independence)
        return comparison.evidence if comparison.answer == "same" else None

    def _writes(self, commit: Commit) -> bool:
        """A reviewer's empty approval, or a merge of the target, makes nobody an author of the patch."""
        if len(commit.parents) != 1:
            return not commit.parents
        return any(self._diff.repo.diff(commit.parents[0], commit.id))
