"""The facts of a patch: its files, symbols, tests and records. Each is worked out once, when first asked for."""

from collections.abc import Mapping, Set
from functools import cached_property

from msgspec.structs import replace

from auditor.changes.dangling.finder import find_dangling
from auditor.changes.dangling.model import Dangling
from auditor.changes.extent import Departure, ForeignFile, departures, first_tested, foreign_changes
from auditor.changes.model import ChangedStatement
from auditor.changes.renames import find_renames
from auditor.changes.statements.listing import changed_statements
from auditor.collect.reach import Reach
from auditor.engine.obstacle import Obstacle
from auditor.engine.options import Options
from auditor.engine.reverts import find_reverted
from auditor.engine.symbols import ChangedSymbol, changed_symbols
from auditor.engine.unreadable import find_unreadable, without_edits
from auditor.engine.workspace import Workspace
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions
from auditor.harness.changes import harness_changes
from auditor.harness.model import HarnessChange
from auditor.project.layout import is_within
from auditor.project.page_scripts import is_page
from auditor.project.symbol import Symbol
from auditor.records.policy import Policy, load_policy
from auditor.records.records import Records, load_records
from auditor.records.unread_records import UnreadRecord, find_unread_records
from auditor.survival.compare import compare_suites
from auditor.survival.model import Loss, Survival, TestChange
from auditor.survival.reasons import Reason
from auditor.survival.unrun import unrun_losses
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.syntax.encoding import digest
from auditor.syntax.tree import Node

# Normal forms hold reference cycles. After comparing this many tests, free them before the call graph is built.
_MANY_FORMS = 200


class Diff:
    def __init__(
        self, repo: Repository, revisions: Revisions, options: Options, workspace: Workspace | None = None
    ) -> None:
        self.repo = repo
        self.revisions = revisions
        self.options = options
        self.workspace = workspace or Workspace(repo)

    # The diff

    @cached_property
    def changed(self) -> frozenset[str]:
        return self.revisions.head.changes(self.revisions.base)

    @cached_property
    def target(self) -> AnalysedSuite:
        return self.workspace.suite(self.revisions.target)

    @cached_property
    def base(self) -> AnalysedSuite:
        return self.workspace.suite(self.revisions.base)

    @cached_property
    def head(self) -> AnalysedSuite:
        """The suite at head, in which a file that can't be read keeps its old text."""
        tree = self.revisions.head
        if self.unreadable:
            tree = without_edits(tree, self.revisions.base, self.unreadable.keys())
        return self.workspace.suite(tree)

    @cached_property
    def unreadable(self) -> dict[str, Obstacle]:
        paths = self.changed | self.revisions.head.submodule_changes(self.revisions.base)
        audited = {path for path in paths if not self.policy.excludes(path)}
        found = find_unreadable(self.base, self.workspace.suite(self.revisions.head), audited)
        return {obstacle.path: obstacle for obstacle in found if obstacle.path}

    def role(self, path: str) -> str:
        """A changed file's role at head, or at the base if the patch deleted it."""
        return (self.head if path in self.head.tree.files else self.base).project.role(path)

    def line(self, path: str, qualname: str, part: Node | None = None) -> int | None:
        """The line at head of a definition, or of a statement or decorator in it."""
        blob = self.revisions.head.files.get(path)
        if blob is None or not path.endswith(".py"):
            return None
        return self.workspace.store.source_map(blob).line(qualname, part)

    @cached_property
    def reverted(self) -> bool:
        """Whether the patch's code and tests exactly undo one change on the target."""
        return find_reverted(self.repo, self.revisions, lambda path: self.role(path) != "other") is not None

    # Production code

    @cached_property
    def audited(self) -> frozenset[str]:
        """The changed files in which production code is compared."""
        paths = {path for path in self.changed - self.unreadable.keys() if not self.policy.excludes(path)}
        newly_tested = first_tested(self.base.project, self.head.project, paths, self.renames)
        unread = {each.path for each in self.foreign if not is_page(each.path)}  # A page is more than its scripts.
        return frozenset(paths - newly_tested - unread)

    @cached_property
    def foreign(self) -> list[ForeignFile]:
        """Changed code and tests in other languages."""
        paths = {path for path in self.changed if not self.policy.excludes(path)}
        return foreign_changes(self.base.project, self.head.project, paths)

    @cached_property
    def departures(self) -> list[Departure]:
        found = departures(self.base.project, self.head.project, self.changed, self.policy.excludes)
        if found and self.survival.losses:  # A script leaves with its last test, and that has a finding already.
            return [each for each in found if not self.base.project.roles.is_only_tested(each.old_path)]
        return found

    @cached_property
    def symbols(self) -> list[ChangedSymbol]:
        found = changed_symbols(self.base.project, self.head.project, self.audited, self.renames)
        return [each for each in found if not self.policy.excludes(each.symbol.path)]  # such as a constant's readers

    @cached_property
    def statements(self) -> list[ChangedStatement]:
        """Those that need evidence."""
        edited = {each.symbol: each.change for each in self.symbols if not each.through}
        return changed_statements(self.base.project, self.head.project, edited, self.renames)

    @cached_property
    def dangling(self) -> list[Dangling]:
        if any(self.role(path) == "production" for path in self.unreadable):  # What seems gone may have moved there.
            return []
        found = find_dangling(self.base.project, self.head.project, self.audited, self.renames)
        return [each for each in found if not self.policy.excludes(each.user.path)]

    @property
    def changes_production(self) -> bool:
        unread = [*self.unreadable, *(each.path for each in self.foreign)]
        return bool(self.symbols) or any(self.role(path) == "production" for path in unread)

    @cached_property
    def production_digest(self) -> str:
        """Stands for the production change in a fingerprint: a rebase leaves it as it is, and an edit doesn't."""
        project, files = self.head.project, self.head.tree.files
        versions = (
            (each.id, [found.digest for found in project.bindings(each.symbol)] or files.get(each.symbol.path))
            for each in self.symbols
        )
        return digest(sorted(versions, key=repr))

    @cached_property
    def renames(self) -> dict[Symbol, Symbol]:
        return find_renames(self.base.project, self.head.project, self.changed)

    @cached_property
    def reach(self) -> Reach:
        return self.workspace.reach(self.head, {path for path in self.changed if self.role(path) != "other"})

    def statically_reaching(self, symbol: Symbol) -> Set[str]:
        """The tests from which the call graph leads to a symbol. Rules use `Audit.reaching`, which knows of a run."""
        return self.reach.tests_reaching(symbol)

    # Tests

    @cached_property
    def survival(self) -> Survival:
        survival = compare_suites(self.base, self.head, self.changed, self.renames)
        audited = {path for path in self.changed if not self.policy.excludes(path)}
        survival.losses.extend(unrun_losses(self.base, self.head, audited, self.renames))
        survival = replace(survival, losses=[loss for loss in survival.losses if not self._is_left_to_seal(loss)])
        if len(survival.fates) > _MANY_FORMS:
            self.workspace.collect_garbage()
        if any(self.role(path) == "test" for path in self.unreadable):  # A test that seems gone may have moved there.
            return replace(survival, losses=[loss for loss in survival.losses if loss.kind != "removed"])
        return survival

    def _is_left_to_seal(self, loss: Loss) -> bool:
        """Data that only a ledger names is judged by that ledger's seal."""
        if loss.reason is not Reason.UNNAMED_DATA_CHANGED:
            return False
        sealed = (file.ledger.fixture_set for file in self.records.ledgers if file.ledger.fixture_sha256)
        return any(is_within(loss.path, fixture_set) for fixture_set in sealed if fixture_set)

    @property
    def test_changes(self) -> Mapping[str, TestChange]:
        """By head id, for the tests that the patch may have affected. Any other is as it was."""
        return self.survival.fates

    @cached_property
    def harness(self) -> list[HarnessChange]:
        return harness_changes(self.base, self.head, self.changed)

    def harness_change_of(self, test_id: str) -> HarnessChange | None:
        return self._harness_by_test.get(test_id)

    @cached_property
    def _harness_by_test(self) -> dict[str, HarnessChange]:
        return {test_id: change for change in reversed(self.harness) for test_id in change.tests}

    # Records

    @cached_property
    def policy(self) -> Policy:
        return load_policy(self.revisions.target)

    def required(self, path: str | None) -> str:
        """The `require` level for a file, or for the patch as a whole."""
        if self.options.require:
            return self.options.require
        return self.policy.require_for(path) if path else self.policy.default_require

    @cached_property
    def records(self) -> Records:
        """The target's, which alone have authority."""
        return load_records(self.repo, self.revisions.target, self.policy, self.options.ledgers)

    @cached_property
    def unread_records(self) -> list[UnreadRecord]:
        """Files on the target that look like records, but are misnamed or misplaced."""
        return list(find_unread_records(self.records))

    @cached_property
    def base_records(self) -> Records:
        return self.records.at(self.revisions.base)

    @cached_property
    def head_records(self) -> Records:
        return self.records.at(self.revisions.head)
